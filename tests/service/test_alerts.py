"""What becomes of a suspicion. The cameras are real, and the detector of aggression is played."""

from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from edge.aggression.incidents import LULL_S, Suspicion
from edge.aggression.watch import Lead
from edge.capture.camera import LiveCamera
from edge.capture.frame import Frame
from edge.clock import Clock
from edge.config import AlertSettings, Camera, ClockSettings, Config, Mqtt, Publish, Room
from edge.demo.scene import SCENE
from edge.errors import UserError
from edge.observer import Observation
from edge.pipeline import Sighting
from edge.publishing.events import Events
from edge.room.settings import TimetableSettings
from edge.room.zones import FILE_NAME, Kind, Plan, Zone, Zones, write_plan
from edge.service.alerts import Alerts
from edge.service.duty import Duty
from edge.service.eye import Eye
from edge.service.switches import Switches
from tests.box import TOPIC, stopped
from tests.contract import check_messages, check_payload
from tests.support import people_at, wait_until

CONFIG = Config(Room("north", "101"), Mqtt("mqtt://localhost"))


class Scene:
    """A room in which a fight can be switched on, and whose clock can be wound forward."""

    def __init__(self, folder, monkeypatch, scene, other_sources=(), config=CONFIG):
        self.stack, self.events, self.is_fighting, self.looks = ExitStack(), [], False, []
        self._frame, self.ahead_s, clock = Frame(scene, 0), 0, Clock(ClockSettings())
        self._clock, steady_s, self.search_s, self.searches = clock, clock.steady_s, 0, 0
        monkeypatch.setattr(clock, "steady_s", lambda: steady_s() + self.ahead_s)
        eyes = [
            self.stack.enter_context(closing(Eye(LiveCamera(source, Camera())))) for source in other_sources
        ]
        events = Events("b00t", clock.offset_s, self.events.append)
        self.alerts = Alerts(config, self._watching, Zones(folder), eyes, events, clock)

    def _watching(self, mask):
        self._is_masked = bool(mask) and mask((8, 8))[4, 2]
        return self

    def glance(self, frame, people):
        self.looks.append("other" if people is None else "counting")
        return Lead(frame, None, 1.0)

    def needs_a_search(self, _lead):
        return True

    def follow(self, _lead):
        self.ahead_s, self.searches = self.ahead_s + self.search_s, self.searches + 1
        return Suspicion(0.25, 0.5, 0.9) if self.is_fighting and not self._is_masked else None

    def turn(self, posture="looking"):
        sighting = Sighting(people_at((0, 0, 99, 99)), [posture])
        self.alerts.watch(
            self._frame._replace(time_s=self._clock.steady_s()), Observation(sighting, sighting, None)
        )

    def told(self):
        for event in self.events:
            check_payload("event", event)
        assert [event["seq"] for event in self.events] == list(range(len(self.events)))
        return [(event["type"], event["phase"]) for event in self.events]


@pytest.fixture
def room(tmp_path, monkeypatch, scene):
    with ExitStack() as stack:

        def made(*other_sources, config=CONFIG):
            played = Scene(tmp_path, monkeypatch, scene, other_sources, config)
            stack.push(played.stack)
            return played

        yield made


def test_a_fight_seen_by_two_cameras_is_one_incident_though_a_third_is_dead(room, tmp_path):
    played = room(SCENE, tmp_path / "gone.avi")
    wait_until(lambda: played.turn() or ("other" in played.looks and played.alerts.faults()))
    played.is_fighting, played.looks = True, []
    wait_until(lambda: played.turn() or played.looks.count("other") > 2)
    played.is_fighting, played.ahead_s = False, LULL_S
    played.turn()
    assert played.told() == [("aggression", "start"), ("aggression", "end")]
    assert played.events[0]["incident"] == played.events[1]["incident"] and played.events[0]["x"] == 0.25
    assert played.alerts.faults().startswith("camera 3: ")


def test_another_camera_alerts_while_the_counting_one_is_dead(room):
    played = room(SCENE)
    played.is_fighting = True
    wait_until(lambda: played.alerts.watch(None, None) or played.events)
    assert played.events[0]["camera"] == 2


def test_busy_cameras_take_turns_so_that_no_second_goes_uncounted(room):
    played = room(SCENE, SCENE, SCENE)
    wait_until(lambda: played.turn() or played.looks[-4:] == ["counting", "other", "other", "other"])
    played.search_s, played.searches, played.looks = 0.5, 0, []
    wait_until(lambda: played.turn() or played.looks.count("other") >= 9)
    assert played.searches == played.looks.count("counting")


def test_a_fight_on_a_masked_screen_is_none(room, tmp_path):
    write_plan(tmp_path / FILE_NAME, Plan([Zone("screen", Kind.MASK, [[0, 0], [0.5, 0], [0.5, 1], [0, 1]])]))
    played = room()
    played.is_fighting = True
    played.turn()
    assert played.looks and not played.events


def test_muting_ends_an_incident(room):
    played = room()
    played.is_fighting = True
    played.turn(), played.alerts.rest(), played.alerts.rest()
    assert played.told() == [("aggression", "start"), ("aggression", "end")]


@pytest.mark.parametrize(("published", "told"), [(None, [("head-on-desk", "start")]), (["asking"], [])])
def test_a_head_held_down_is_told_with_no_place_unless_that_posture_is_withheld(room, published, told):
    played = room(config=replace(CONFIG, publish=Publish(behaviours=published)))
    for second in range(0, 60 * AlertSettings.head_on_desk_minutes + 5, 2):
        played.ahead_s = second
        played.turn("boring")
        played.ahead_s += 1.9
        played.alerts.watch(None, None)  # a slow camera's next frame is not there yet
    assert played.told() == told and not any("x" in event for event in played.events)


def test_alerts_are_muted_by_timetable_but_not_by_a_wrong_clock(tmp_path, monkeypatch):
    clock, sport = (
        Clock(ClockSettings(has_battery=True)),
        TimetableSettings("UTC", hours=["Mon-Sun 10:00-11:00"]),
    )
    duty = Duty(replace(CONFIG, alerts=AlertSettings(muted=sport)), Switches(tmp_path), clock)
    muted = []
    for day, hour in ((21000, 9.9), (21000, 10.5), (0, 10.5)):
        monkeypatch.setattr(clock, "unix_s", lambda day=day, hour=hour: 3600 * (24 * day + hour))
        muted.append(duty.is_muted())
    assert muted == [False, True, False]


def test_a_room_has_at_most_four_cameras():
    with pytest.raises(UserError, match="at most 3"):
        replace(CONFIG, other_cameras=[Camera(f"csi://{n}") for n in range(1, 5)])


def test_a_dead_camera_stops_no_counts_and_a_mute_shows_in_the_status(boxes, mosquitto, tmp_path):
    (tmp_path / "dead.avi").write_text("no video")
    listener, daemon = mosquitto.listen(), boxes.start(SCENE, '[[other_cameras]]\nsource = "dead.avi"')

    def status():
        return listener.of("status")[-1].payload

    wait_until(lambda: listener.counts() and "camera 2" in status().get("reason", ""), 60)
    mosquitto.publish(f"{TOPIC}/command", b'{"action": "mute"}')
    wait_until(lambda: status().get("muted") and "reason" not in status())
    assert status()["state"] == "running" and Switches(boxes.state).muted.is_on
    stopped(daemon)
    check_messages(listener.heard)
