"""Stores a batch of messages in one transaction."""

import logging
from collections import defaultdict
from typing import Any

from msgspec import structs
from sqlalchemy import Boolean, Connection, Engine, bindparam, case, delete, func, select, tuple_, update

from edge.hub.intake.messages import Counts, Delivery, Event, Health, Malformed, Status, understand
from edge.hub.storage.counts import CountsWriter
from edge.hub.storage.database import writing
from edge.hub.storage.statements import insert, insert_many, packed
from edge.hub.storage.tables import alerts, bells, events, hubs, rejects, rooms

log = logging.getLogger(__name__)

REJECTS_KEPT = 1000
_COMPLAIN_EVERY_S = 60


class Writer:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._counts = CountsWriter(engine)
        self._room_ids: dict[tuple[str, str], int] = {}
        self._complained_at = 0

    def write(self, deliveries: list[Delivery], now: int, seat: int = 0) -> None:
        """When it returns, all of them are committed. When it raises, it can be called again."""
        understood, malformed = [], []
        for delivery in deliveries:
            try:
                understood.append((*understand(delivery.topic, delivery.payload), delivery))
            except Malformed as error:
                malformed.append((delivery, str(error)))
        self._enrol({room for room, _, _ in understood if room not in self._room_ids})

        records, others = [], defaultdict(list)
        for room, message, delivery in understood:
            if type(message) is Counts:
                records.append((self._room_ids[room], message))
            else:
                others[type(message)].append((self._room_ids[room], message, delivery))
        with writing(self._engine) as connection:
            if records:
                self._counts.write(connection, records, now)
            for kind, store in ((Status, _store_statuses), (Health, _store_health), (Event, _store_events)):
                if others[kind]:
                    store(connection, sorted(others[kind], key=lambda row: row[0]), now)
            if malformed:
                _set_aside(connection, malformed, now, seat)
        if malformed and now >= self._complained_at + _COMPLAIN_EVERY_S:
            self._complained_at = now
            log.warning("Set aside a message on %.200r: %.200r", malformed[0][0].topic, malformed[0][1])

    def note_connected(self, seat: int, broker_dropped: int, now: int) -> None:
        news = {"connected_at": now, "broker_dropped": broker_dropped}
        with writing(self._engine) as connection:
            new = insert(connection, hubs).values(seat=seat, rejected=0, **news)
            connection.execute(new.on_conflict_do_update(index_elements=hubs.primary_key, set_=news))

    def _enrol(self, names: set[tuple[str, str]]) -> None:
        if not names:
            return
        with writing(self._engine) as connection:
            new = insert_many(self._engine, rooms, ["site", "name"]).on_conflict_do_nothing()
            connection.execute(new, packed(sorted(names)))
            wanted = tuple_(rooms.c.site, rooms.c.name)
            found = connection.execute(
                select(rooms.c.id, *wanted).where(
                    rooms.c.site.in_({site for site, _ in names}),
                    rooms.c.name.in_({name for _, name in names}),
                )
            ).all()
        self._room_ids.update({(site, name): room_id for room_id, site, name in found})


_UPDATE_ROOM = (
    update(rooms)
    .where(rooms.c.id == bindparam("room_id"))
    .values(version=func.coalesce(bindparam("said_version", type_=rooms.c.version.type), rooms.c.version))
)


# The broker repeats a retained status at each subscription, however long ago the box said it.
_IS_REPEAT = bindparam("is_retained", type_=Boolean) & (rooms.c.state == bindparam("said_state"))
_UPDATE_STATE = _UPDATE_ROOM.values(
    state=bindparam("said_state"), state_at=case((_IS_REPEAT, rooms.c.state_at), else_=bindparam("now"))
)


def _store_statuses(connection: Connection, rows: list[tuple[int, Status, Delivery]], now: int) -> None:
    news = [
        {
            "room_id": room_id,
            "said_version": status.version,
            "said_state": status.state,
            "reason": status.reason,
            "preview": status.preview,
            "muted": status.muted,
            "is_retained": delivery.retained,
            "now": now,
        }
        for room_id, status, delivery in rows
    ]
    connection.execute(_UPDATE_STATE, news)
    for room_id, status, delivery in rows:
        if status.state == "off-timetable" and not delivery.retained:
            connection.execute(
                insert(connection, bells).values(room_id=room_id, rung_at=now).on_conflict_do_nothing()
            )


def _store_health(connection: Connection, rows: list[tuple[int, Health, Delivery]], now: int) -> None:
    news = [
        {
            "room_id": room_id,
            "said_version": health.version,
            "temperature_c": None if health.temperature_c is None else round(health.temperature_c),
            "spool_depth": health.spool_depth,
            "health": {name: value for name, value in structs.asdict(health).items() if value is not None},
            "health_at": now,
        }
        for room_id, health, _ in rows
    ]
    connection.execute(_UPDATE_ROOM, news)


def _store_events(connection: Connection, rows: list[tuple[int, Event, Delivery]], now: int) -> None:
    for room_id, event, delivery in rows:
        common: dict[str, Any] = {"room_id": room_id, "boot": event.boot, "arrived_at": now}
        new = insert(connection, events).values(**common, seq=event.seq, payload=delivery.payload.decode())
        if not connection.execute(new.on_conflict_do_nothing().returning(events.c.seq)).all():
            continue
        time = int(event.time.timestamp())
        new = insert(connection, alerts).values(
            **common,
            incident=str(event.incident),
            type=event.type,
            time=time,
            last_time=time,
            clock_synced=event.clock_synced,
            camera=event.camera,
            held_s=event.held_s and round(event.held_s),
        )
        span = {  # an incident's end can arrive before its start
            "time": case((alerts.c.time > time, time), else_=alerts.c.time),
            "last_time": case((alerts.c.last_time < time, time), else_=alerts.c.last_time),
        }
        connection.execute(
            new.on_conflict_do_update(index_elements=["room_id", "boot", "incident"], set_=span)
        )


def _set_aside(connection: Connection, malformed: list[tuple[Delivery, str]], now: int, seat: int) -> None:
    new = insert(connection, hubs).values(seat=seat, rejected=len(malformed))
    more = {"rejected": hubs.c.rejected + len(malformed)}
    connection.execute(new.on_conflict_do_update(index_elements=hubs.primary_key, set_=more))
    rows = [
        {
            "arrived_at": now,
            "topic": repr(delivery.topic[:200])[1:-1],
            "reason": repr(reason[:200])[1:-1],
            "payload": repr(delivery.payload)[2:-1],
        }
        for delivery, reason in malformed[-REJECTS_KEPT:]
    ]
    connection.execute(rejects.insert(), rows)
    newest = select(func.max(rejects.c.id)).scalar_subquery()
    connection.execute(delete(rejects).where(rejects.c.id <= newest - REJECTS_KEPT))
