import itertools
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sqlalchemy import create_engine, inspect

from edge.errors import UserError
from edge.hub.intake.messages import Counts, Delivery, Event, Health, Status
from edge.hub.intake.seat import Seat
from edge.hub.storage.database import open_database
from edge.hub.storage.retention import purge
from edge.hub.storage.tables import metadata
from tests.hub.postgresql import PASSWORD
from tests.hub.support import DAY, NINE, Store, counts, event, message
from tests.mosquitto import free_port
from tests.support import wait_until


def test_hubs_that_start_together_migrate_once_to_the_present_tables(database):
    with ThreadPoolExecutor(3) as threads:
        first, *_ = threads.map(Store, [database] * 3)
    with first.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    assert first.count("installation") == 1


def test_a_migration_that_fails_leaves_nothing_half_done(database):
    engine = create_engine(database.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE hubs (somebody_elses int)")
    with pytest.raises(UserError, match="already exists"):
        open_database(database)
    assert inspect(engine).get_table_names() == ["hubs"]


def test_rows_outlast_a_reopening_and_a_newer_releases_tables_are_left_alone(store):
    store.take(counts(0))
    assert Store(store.url).count() == 1
    with store.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer release"):
        open_database(store.url)


def test_with_a_stand_in_for_timescale_counts_become_a_hypertable_that_drops_repeats(postgresql):
    url = postgresql.new_database()
    with create_engine(url.replace("postgresql:", "postgresql+psycopg:")).begin() as connection:
        connection.exec_driver_sql(
            "CREATE TABLE asked (relation text, dimension text);"
            "CREATE FUNCTION create_hypertable(relation regclass, time_column_name name,"
            " chunk_time_interval anyelement, create_default_indexes boolean) RETURNS void"
            " AS 'INSERT INTO asked VALUES (relation::text, time_column_name)' LANGUAGE sql"
        )
    store = Store(url.replace("postgresql:", "postgres:"))
    store.take(counts(0))
    store.take(counts(0), counts(1))
    assert store.rows("SELECT * FROM asked") == [("counts", "time")] and store.count() == 2
    assert "time" in inspect(store.engine).get_pk_constraint("counts")["constrained_columns"]


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://hub:{password}@127.0.0.1:{port}/x",
        "postgres://hub@127.0.0.1:{port}/x?password={password}",
        "postgresql://hub:at@{password}@127.0.0.1:{port}/x",
        "postgresql://hub:{password}/x",
        "mysql://hub:{password}@127.0.0.1:{port}/x",
        "host=127.0.0.1 password={password}",
    ],
)
def test_no_complaint_holds_the_password(form):
    with pytest.raises(UserError) as caught:
        open_database(form.format(password=PASSWORD, port=free_port()))
    assert PASSWORD not in str(caught.value) and "\n" not in str(caught.value)


def test_any_order_and_any_repeats_from_two_hubs_give_the_same_rows_and_minutes(store):
    chance = random.Random(1)
    sent = [(room, seq, chance.choice([0, 3, 20, 31])) for room in "abc" for seq in range(150)]
    records = [
        counts(seq, people=people, asking=people // 3, room=f"north/{room}") for room, seq, people in sent
    ]

    def deliver(seed):
        hub, mixed = Store(store.url), random.Random(seed).sample(records * 2, 2 * len(records))
        for start in range(0, len(mixed), 97):
            hub.take(*mixed[start : start + 97])

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(deliver, (1, 2)))

    joined = "JOIN rooms ON id = room_id ORDER BY 1, 2"
    assert store.rows(f"SELECT name, seq, counts.people FROM counts {joined}") == sent
    expected = []
    for room in "abc":
        for minute in range(3):
            people = [n for name, seq, n in sent if name == room and seq // 60 == minute]
            shown = sum(n for n in people if n != 3)
            expected.append((room, NINE + 60 * minute, len(people), people.count(3), shown))
    assert (
        store.rows(f"SELECT name, minutes.time, seconds, withheld, minutes.people FROM minutes {joined}")
        == expected
    )


def test_a_record_is_known_by_its_site_room_topic_boot_and_seq(store):
    store.take(counts(0), counts(0, people=7))
    store.take(counts(0, at=NINE + 500), counts(0, boot="other"), counts(0, room="south/101"), event(0, NINE))
    assert store.rows("SELECT people, time FROM counts") == [(30, NINE)] * 3 and store.count("events") == 1


def test_what_is_absent_stays_absent_and_odd_values_stay_whole(store):
    boot = '007\'); DROP TABLE counts; -- \\ "第" 🙂'
    store.take(counts(2**63 - 1, at=NINE, boring=None, frames=None, boot=boot, later_field=[1]))
    store.take(counts(1, boot="007", time="2025-01-13T10:00:01.75+01:00"))
    assert store.rows("SELECT boot, seq, time, boring, frames FROM counts ORDER BY seq DESC") == [
        (boot, 2**63 - 1, NINE, None, None),
        ("007", 1, NINE + 1, 0, 5),
    ]
    assert store.rows("SELECT seconds, boring, bowing FROM minutes") == [(2, None, 0)]


def test_a_backfill_lands_at_its_own_time_and_does_not_pass_for_the_present(store):
    store.take(counts(0, at=NINE + DAY, people=12, boot="new"), now=NINE + DAY)
    store.take(counts(0), now=NINE + DAY + 1)
    assert store.rows("SELECT time, people FROM rooms") == [(NINE + DAY, 12)]
    assert store.rows("SELECT time FROM minutes ORDER BY time") == [(NINE,), (NINE + DAY,)]


def test_malformed_messages_are_counted_and_set_aside_and_stop_nothing(store):
    topic = counts(0).topic
    payloads = b"", b"\xff\x00", b"[1]", b"{", b'{"x":' + b"[" * 4000, b'{"boot": "\\ud800"}', b" " * 4097
    bad = [Delivery(topic, payload) for payload in payloads]
    bad += [counts(1, **wrong) for wrong in ({"people": -1}, {"unknown": 1}, {"boot": "a\0"}, {"boot": None})]
    bad += [counts(1, time=time) for time in ("yesterday", "2025-01-13T09:00:00", 5)]
    bad += [counts(seq, at=NINE) for seq in (2**63, 1.5, True, "1")]
    bad += [counts(1, people=40000), counts(1, room="/101"), counts(1, room="north/" + "x" * 65)]
    bad += [message("status", state=7), message("health", temperature_c=1e99), event(0, NINE, incident=None)]
    store.take(counts(0), *bad, counts(2))
    assert store.rows("SELECT seq FROM counts ORDER BY seq") == [(0,), (2,)]
    assert store.rows("SELECT rejected FROM hubs") == [(len(bad),)] and store.count("rejects") == len(bad)
    store.take(*bad * 50)
    assert store.rows("SELECT rejected FROM hubs") == [(51 * len(bad),)] and store.count("rejects") == 1000


ANYTHING = st.one_of(
    st.none(),
    st.booleans(),
    st.floats(),
    st.text(st.characters()),
    st.integers(-(10**30), 10**30),
)


def test_no_value_in_any_field_can_stop_the_intake_or_break_a_page(store):
    pages, serial = store.pages(), itertools.count()
    kinds = {counts: Counts, lambda seq, **more: event(seq, NINE, **more): Event}
    kinds[lambda _, **more: message("status", **{"state": "blind", **more})] = Status
    kinds[lambda _, **more: message("health", **more)] = Health

    @settings(max_examples=15)
    @given(ANYTHING)
    @example(7**4000)
    def take(value):
        for make, shape in kinds.items():
            sound = [make(next(serial)) for _ in shape.__struct_fields__]
            payloads = (
                {**json.loads(one.payload), name: value}
                for one, name in zip(sound, shape.__struct_fields__, strict=True)
            )
            store.take(counts(0), *(Delivery(sound[0].topic, json.dumps(one).encode()) for one in payloads))
        assert pages.get("/").status_code == pages.get("/rooms/1").status_code == 200

    take()


def test_a_database_that_cannot_hold_every_name_is_refused_at_the_start(postgresql):
    with pytest.raises(UserError, match="ENCODING UTF8"):
        open_database(postgresql.new_database("LATIN1"))


def test_retention_runs_from_arrival_whatever_the_boxs_clock_says(store, caplog):
    wrong = [
        counts(1, at=5, clock_synced=False),
        counts(2, time="9999-12-31T23:59:59Z"),
        counts(3, at=NINE - 900 * DAY),
    ]
    store.take(counts(0), *wrong, event(0, 5), now=NINE)
    store.take(counts(4, at=NINE + 20 * DAY), now=NINE + 20 * DAY)

    def left_after(days):
        purge(store.engine, NINE + days * DAY, threading.Event())
        return store.count("counts"), store.count("minutes"), store.count("alerts")

    assert [left_after(days) for days in (30, 31, 400, 401)] == [(5, 5, 1), (1, 5, 1), (0, 5, 1), (0, 1, 0)]
    assert "Deleted the seconds of 4 minutes that arrived over 30 days ago" in caplog.messages


def test_running_hubs_have_different_seats_and_one_that_starts_again_has_its_own_back(store):
    first, second = Seat(store.engine), Seat(store.engine)
    assert (first.number, second.number) == (0, 1) and len(first.client_id) <= 23
    first.close()

    def retaken():
        again = Seat(store.engine)
        again.close()
        return again.client_id == first.client_id

    wait_until(retaken)
    second.close()
