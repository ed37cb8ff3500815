"""Deletes what has been kept for long enough.

Age runs from a record's arrival, never from its `time`: a backfill or a wrong clock must not shorten it.
"""

import logging
import threading
import time

from sqlalchemy import Engine, Executable, bindparam, delete, select, update

from edge.hub.storage.counts import DAY_S
from edge.hub.storage.database import writing
from edge.hub.storage.periods import periods_of
from edge.hub.storage.tables import alerts, bells, counts, events, minutes, notices, rejects

log = logging.getLogger(__name__)

_MINUTES_AT_ONCE = 200  # so that the intake never waits long for the database
_THE_MINUTE = (minutes.c.room_id == bindparam("room")) & (minutes.c.time == bindparam("minute"))
_ITS_COUNTS = (counts.c.room_id == bindparam("room")) & counts.c.time.between(
    bindparam("minute"), bindparam("minute") + 59
)


def purge(engine: Engine, now: int, stop: threading.Event) -> None:
    with engine.connect() as connection:
        keep = periods_of(connection)  # each time, since another hub may have changed them
    if keep.seconds_days:
        _purge_seconds(engine, keep.seconds_days, now, stop)
    if keep.minutes_days:
        _purge_minutes(engine, keep.minutes_days, now, stop)


def _purge_seconds(engine: Engine, days: int, now: int, stop: threading.Event) -> None:
    thinning = delete(counts).where(_ITS_COUNTS), update(minutes).where(_THE_MINUTE).values(has_counts=False)
    if done := _for_old_minutes(engine, True, days, now, stop, *thinning):
        log.info("Deleted the seconds of %d minutes that arrived over %d days ago", done, days)
    with writing(engine) as connection:
        connection.execute(delete(rejects).where(rejects.c.arrived_at < now - days * DAY_S))


def _purge_minutes(engine: Engine, days: int, now: int, stop: threading.Event) -> None:
    if done := _for_old_minutes(engine, False, days, now, stop, delete(minutes).where(_THE_MINUTE)):
        log.info("Deleted %d minutes that arrived over %d days ago", done, days)
    with writing(engine) as connection:
        for moment in (events.c.arrived_at, alerts.c.arrived_at, notices.c.due_at, bells.c.rung_at):
            connection.execute(delete(moment.table).where(moment < now - days * DAY_S))


def _for_old_minutes(
    engine: Engine, has_counts: bool, days: int, now: int, stop: threading.Event, *statements: Executable
) -> int:
    old = (
        select(minutes.c.room_id.label("room"), minutes.c.time.label("minute"))
        .where(minutes.c.has_counts == has_counts, minutes.c.arrival_day < now // DAY_S - days)
        .where(~minutes.c.time.between(now - days * DAY_S, now))  # in case the hub's own clock was wrong
        .limit(_MINUTES_AT_ONCE)
        .with_for_update(skip_locked=True)
    )
    done = 0
    while not stop.is_set():
        began = time.monotonic()
        with writing(engine) as connection:
            keys = [dict(row) for row in connection.execute(old).mappings()]
            if not keys:
                break
            for statement in statements:
                connection.execute(statement, keys)
        done += len(keys)
        if engine.name == "sqlite":  # its writers poll for the lock, so leave them room
            time.sleep(time.monotonic() - began)
    return done
