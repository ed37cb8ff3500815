"""The periods of retention, which the database remembers."""

import threading

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine

from edge.errors import UserError
from edge.hub.settings import Keep
from edge.hub.storage.periods import periods_of, set_periods
from edge.hub.storage.retention import purge
from tests.hub.support import DAY, NINE, Store, counts, event, text_of


def left_after(store, days):
    purge(store.engine, NINE + days * DAY, threading.Event())
    return store.count("counts"), store.count("minutes"), store.count("alerts")


def test_only_a_named_period_changes_and_then_for_every_hub(sqlite_store, caplog):
    store, other = sqlite_store, Store(sqlite_store.url)
    store.take(counts(0), event(0, NINE), now=NINE)
    set_periods(store.engine, Keep(seconds_days=500, minutes_days=900))
    set_periods(other.engine, Keep())
    assert left_after(other, 450) == (1, 1, 1)
    assert "Seconds are kept for 500 days. Minutes are kept for 900" in text_of(other.pages().get("/rooms/1"))

    set_periods(store.engine, Keep(seconds_days=7))
    assert "keep.seconds_days is cut from 500 to 7" in caplog.text
    assert left_after(other, 450) == (0, 1, 1)


@pytest.mark.parametrize("wanted", [Keep(seconds_days=500), Keep(minutes_days=7)])
def test_a_period_that_does_not_fit_the_remembered_one_is_refused(sqlite_store, wanted):
    with pytest.raises(UserError, match="cannot be more than"):
        set_periods(sqlite_store.engine, wanted)
    with sqlite_store.engine.connect() as connection:
        assert periods_of(connection) == Keep(30, 400)


def test_a_filled_database_of_0001_opens_whole_and_loses_nothing_until_it_is_told(database, caplog):
    engine = create_engine(database.replace("postgresql:", "postgresql+psycopg:"))
    config, old = Config(), MetaData()
    config.set_main_option("script_location", "edge.hub.storage:migrations")
    samples = {int: 1, str: "第 1", bool: True, dict: {"fps": 5}, object: {"fps": 5}}
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
        old.reflect(connection, only=lambda name, _: name != "alembic_version")
        for name, table in old.tables.items():
            if name != "installation":
                connection.execute(table.insert(), {c.name: samples[c.type.python_type] for c in table.c})

    def everything():
        with engine.connect() as connection:
            return {name: connection.execute(table.select()).all() for name, table in old.tables.items()}

    before, store = everything(), Store(database)
    set_periods(store.engine, Keep())
    assert left_after(store, 0) == (1, 1, 1)
    assert everything() == before and all(before.values())
    assert "did not record keep.seconds_days" in caplog.text
    assert "Seconds are kept until a period is set" in text_of(store.pages().get("/rooms/1"))

    set_periods(store.engine, Keep(seconds_days=30))
    assert left_after(store, 0) == (0, 1, 1)
    set_periods(store.engine, Keep(minutes_days=400))
    assert left_after(store, 0) == (0, 0, 0)
