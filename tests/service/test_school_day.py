"""A day through the real daemon, spool and broker. The clock, the camera and the networks are played."""

import calendar
import threading
from collections import Counter

import numpy as np
import psutil

from edge import daemon
from edge.capture.frame import Frame
from edge.clock import Clock
from edge.config import Analysis, Config, Mqtt, Publish, Room, Storage
from edge.observer import Observation
from edge.pipeline import Sighting
from edge.room.settings import TimetableSettings
from edge.stopwatch import Stopwatch
from tests.box import has_no_gap
from tests.support import people_at, wait_until

MIDNIGHT_S = calendar.timegm((2027, 1, 11, 0, 0, 0))  # a Monday
HOURS = ["Mon-Fri 08:00-12:00", "Mon-Fri 13:00-15:00"]
UNPLUGGED, COVERED, PAUSED = (9.0, 9.25), (10.0, 10.5), (14.0, 14.5)
CLASS = Sighting(people_at((0, 0, 9, 9), (20, 0, 29, 9)), ["asking", "bowing"])


class Day(Clock):
    """A clock that passes only as the daemon sleeps, and sets off what happens at each hour."""

    def __init__(self, mosquitto, listener):
        self._mosquitto, self._listener, self._now_s = mosquitto, listener, 7 * 3600.0
        self.stop, self.used, self.switches = threading.Event(), [], None
        self._happenings = [
            (8.9, self._measure),
            (11.0, mosquitto.stop),
            (13.5, mosquitto.start),
            (PAUSED[0], lambda: self._command("pause")),
            (PAUSED[1], lambda: self._command("resume")),
            (15.5, self._measure),
            (16.0, self.stop.set),
        ]

    def steady_s(self):
        return self._now_s

    def unix_s(self):
        return MIDNIGHT_S + self._now_s

    def sleep(self, seconds):
        self._now_s += max(seconds, 0)
        while self._happenings and self._happenings[0][0] <= self._now_s / 3600:
            self._happenings.pop(0)[1]()

    def fault(self):
        return None

    def during(self, hours):
        return hours[0] <= self._now_s / 3600 < hours[1]

    def _command(self, action):
        self._mosquitto.publish("classroom/v1/north/101/command", b'{"action": "%s"}' % action.encode())
        wait_until(lambda: self.switches.paused.is_on == (action == "pause"))

    def _measure(self):
        process = psutil.Process()
        wait_until(lambda: self._listener.counts() and has_no_gap(self._listener.counts()), 120)
        self.used.append((process.num_fds(), process.num_threads()))


class PlayedCamera:
    ended = is_a_still = False
    dropped_before_newest, fault = 0, None

    def __init__(self, day):
        self._day, self.hours = day, []

    def newest(self, timeout_s):
        self.hours.append((self._day.steady_s() + 0.001) / 3600)
        self.fault = "will not open" if self._day.during(UNPLUGGED) else None
        if self.fault:
            return self._day.sleep(timeout_s)
        return Frame(np.zeros((9, 30, 3), np.uint8), self._day.steady_s())

    def close(self):
        self.fault = None


class PlayedEyes:
    def __init__(self, day):
        self._day, self.stopwatch = day, Stopwatch()

    def fault_in(self, _frame):
        return "the picture is dark" if self._day.during(COVERED) else None

    def see(self, _frame):
        return Observation(CLASS, CLASS, None)

    def glance(self, _frame, _people):
        return None


def test_every_second_of_every_lesson_arrives_and_no_other(mosquitto, tmp_path, monkeypatch, caplog):
    listener = mosquitto.listen()
    day = Day(mosquitto, listener)
    camera, day.switches = PlayedCamera(day), daemon.Switches(tmp_path)
    for name, part in (("Clock", day), ("LiveCamera", camera), ("Switches", day.switches)):
        monkeypatch.setattr(daemon, name, lambda *_, part=part, **__: part)
    for name in ("edge.service.eye.Blindness", "edge.daemon.Observer", "edge.daemon.AggressionWatch"):
        monkeypatch.setattr(name, lambda *_, **__: PlayedEyes(day))
    config = Config(
        Room("north", "101"),
        Mqtt(mosquitto.url),
        storage=Storage(tmp_path),
        analysis=Analysis(fps=1),
        timetable=TimetableSettings("UTC", hours=HOURS),
        publish=Publish(backlog_per_second=100000),
    )

    daemon.run_daemon(config, tmp_path, day.stop)

    wait_until(lambda: listener.state() == "stopped")
    records = {record["seq"]: record for record in listener.counts()}
    by_hour = Counter(int(record["time"][11:13]) for record in records.values())
    expected = {8: 3600, 9: 2700, 10: 1800, 11: 3600, 13: 3600, 14: 1800}
    assert has_no_gap(records.values()) and by_hour.keys() == expected.keys()
    assert all(abs(by_hour[hour] - seconds) <= 1 for hour, seconds in expected.items()), by_hour
    assert [
        hour for hour in camera.hours if not (8 <= hour < 12 or 13 <= hour < 14 or 14.5 <= hour < 15)
    ] == []
    assert [line.split()[1].rstrip(":") for line in caplog.messages if line.startswith("Status")] == [
        *("off-timetable", "running", "no-camera", "running", "blind", "running"),
        *("off-timetable", "running", "paused", "running", "off-timetable"),
    ]
    assert (np.subtract(day.used[1], day.used[0]) <= 0).all()
