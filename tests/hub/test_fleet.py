import time

import pytest

from edge.hub.intake.messages import Delivery
from edge.hub.reporting.fleet import all_rooms, outlook
from tests.hub.support import DAY, NINE, counts, message, text_of

RUNNING, HEALTH = message("status", state="running"), message("health", fps=5)


def status(state, **more):
    return message("status", state=state, **more)


@pytest.mark.parametrize(
    ("heard", "expected"),  # the messages, by how many seconds ago they came
    [
        ({900: RUNNING, 1: counts(0)}, ("live", "", 30)),
        ({9: status("running", reason="camera 2 is down"), 1: counts(0)}, ("live", "camera 2 is down", 30)),
        ({1: counts(0, people=0)}, ("empty", "", 0)),
        ({9000: status("off-timetable")}, ("off-timetable", "", None)),
        ({3: status("paused"), 2: counts(0)}, ("paused", "", None)),
        ({9: status("blind", reason="dark")}, ("blind", "dark", None)),
        ({9: status("no-camera")}, ("blind", "The camera gives no picture", None)),
        ({900: RUNNING, 5: HEALTH}, ("blind", "The box answers, but sends no counts", None)),
        ({3: counts(0), 2: status("lost")}, ("dead", "Lost by the broker", None)),
        ({900: RUNNING, 600: counts(0)}, ("dead", "Silent for 10 min", None)),
        ({900: status("paused"), 300: HEALTH}, ("dead", "Silent for 5 min", None)),
        ({900: status("lost"), 1: counts(0)}, ("live", "", 30)),
        ({900: status("paused"), 1: counts(0, at=NINE - DAY)}, ("paused", "", None)),
        (
            {0: counts(0, at=NINE - DAY)},
            ("live", "Its counts are 24 h old: a backlog, or a slow clock", None),
        ),
        ({1: counts(0, at=7)}, ("live", "Its clock is wrong", 30)),
        ({30: counts(0, at=NINE + 9000 * DAY), 1: counts(1, people=8)}, ("live", "", 8)),
        ({2: RUNNING}, ("starting", "No counts yet", None)),
        ({9: status("lost"), 2: Delivery(RUNNING.topic, b"")}, ("retired", "", None)),
    ],
)
def test_a_rooms_condition(sqlite_store, heard, expected):
    for ago, delivery in heard.items():
        sqlite_store.take(delivery, now=NINE - ago)
    with sqlite_store.engine.connect() as connection:
        (room,) = all_rooms(connection)
    assert outlook(room, NINE) == expected


def test_a_status_that_the_broker_repeats_is_no_sign_of_life(store):
    store.take(RUNNING, message("status", "north/102", state="running"), now=NINE - DAY)
    retained = (
        RUNNING,
        message("status", "north/102", state="paused"),
        message("status", "north/103", state="paused"),
    )
    store.take(*(each._replace(retained=True) for each in retained), now=NINE)
    with store.engine.connect() as connection:
        found = {room.name: (room.heard_at, outlook(room, NINE).condition) for room in all_rooms(connection)}
    assert found == {"101": (NINE - DAY, "dead"), "102": (NINE, "paused"), "103": (NINE, "paused")}


def test_the_fleet_page_puts_trouble_first_and_pages_through_the_rest(store):
    store.take(*(counts(0, at=int(time.time()), room=f"north/{n}") for n in range(1, 151)))
    store.take(
        message("status", "north/77", state="lost"),
        message("status", "north/1", state="running", version="0.2", muted=True),
    )
    store.take(message("health", "north/1", temperature_c=85.2, spool_depth=1200, later_field={}))
    pages = store.pages()
    text = text_of(pages.get("/"))
    assert "150 all 1 dead 149 live" in text and "out of touch with the broker" in text
    assert "Version north 77 dead Lost by the broker" in text
    assert "north 1 live alerts muted 30 85 °C, hot 1,200 0.2 north 2 " in text
    assert "north 150" not in text and "north 150" in text_of(pages.get("/?page=2"))
    assert "1 all 1 live" in text_of(pages.get("/?search=NORTH/149"))
    assert "north 1 " not in text_of(pages.get("/?condition=dead"))
    assert "No room fits" in text_of(pages.get("/?search=%25'%00"))
