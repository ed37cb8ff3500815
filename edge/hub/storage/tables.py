"""The tables as they are now. Times are Unix seconds: `time` by a box's clock, `..._at` by the hub's."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    MetaData,
    SmallInteger,
    Table,
    Text,
    UniqueConstraint,
)

from edge.behaviour.names import BEHAVIOURS, POSTURES

metadata = MetaData()


def _key(name: str, kind: Any) -> Column:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _needed(name: str, kind: Any) -> Column:
    return Column(name, kind, nullable=False)


# The latest that each room has said.
rooms = Table(
    "rooms",
    metadata,
    Column("id", Integer, primary_key=True),
    _needed("site", Text),
    _needed("name", Text),
    Column("state", Text),
    Column("reason", Text),
    Column("version", Text),
    Column("preview", Boolean),
    Column("muted", Boolean),
    Column("state_at", BigInteger),
    Column("temperature_c", Integer),
    Column("spool_depth", BigInteger),
    Column("health", JSON),
    Column("health_at", BigInteger),
    Column("time", BigInteger),
    Column("people", SmallInteger),
    Column("counts_at", BigInteger),
    UniqueConstraint("site", "name"),
)

# A row for each record. A behaviour that was not published is NULL.
counts = Table(
    "counts",
    metadata,
    _key("room_id", Integer),
    _key("boot", Text),
    _key("seq", BigInteger),
    _needed("time", BigInteger),
    _needed("people", SmallInteger),
    *(Column(name, SmallInteger) for name in BEHAVIOURS),
    Column("frames", SmallInteger),
    Column("phone", SmallInteger),
    Column("phone_judged", SmallInteger),
    _needed("clock_synced", Boolean),
    Index("counts_by_time", "room_id", "time"),
    sqlite_with_rowid=False,
)

# The sums leave out the seconds of small groups, so nothing made from them can give those away.
minutes = Table(
    "minutes",
    metadata,
    _key("room_id", Integer),
    _key("time", BigInteger),
    _needed("seconds", Integer),  # how many records there are
    _needed("withheld", Integer),  # of those, how many show a small group
    _needed("occupied", Integer),  # how many show a larger one
    _needed("hands", Integer),  # how many of those show a raised hand
    _needed("unsynced", Integer),
    _needed("people", BigInteger),
    *(Column(name, BigInteger) for name in POSTURES),
    _needed("phone_seconds", Integer),  # in which a group that is not small was judged for phones
    _needed("phone", BigInteger),
    _needed("phone_judged", BigInteger),
    _needed("has_counts", Boolean),  # false once retention has taken its records
    _needed("arrival_day", Integer),  # of its latest record
    Index("minutes_by_age", "has_counts", "arrival_day"),
    sqlite_with_rowid=False,
)

# When a room went off its timetable, which tells a break from an outage.
bells = Table("bells", metadata, _key("room_id", Integer), _key("rung_at", BigInteger))

events = Table(
    "events",
    metadata,
    _key("room_id", Integer),
    _key("boot", Text),
    _key("seq", BigInteger),
    _needed("payload", Text),
    _needed("arrived_at", BigInteger),
)

# One for each incident, however many events tell of it.
alerts = Table(
    "alerts",
    metadata,
    Column("id", Integer, primary_key=True),
    _needed("room_id", Integer),
    _needed("boot", Text),
    _needed("incident", Text),
    _needed("type", Text),
    _needed("time", BigInteger),
    _needed("last_time", BigInteger),
    _needed("clock_synced", Boolean),
    _needed("arrived_at", BigInteger),
    Column("camera", SmallInteger),
    Column("held_s", Integer),
    Column("verdict", Text),
    Column("judged_by", Text),
    Column("judged_at", BigInteger),
    UniqueConstraint("room_id", "boot", "incident"),
    Index("alerts_by_arrival", "arrived_at"),
    sqlite_autoincrement=True,  # so that a new alert never takes over the notices of a deleted one
)

# Which alert has gone out by which channel. A hub claims one by moving `due_at` on.
notices = Table(
    "notices",
    metadata,
    _key("alert_id", Integer),
    _key("channel", Text),
    _needed("due_at", BigInteger),
    Column("sent_at", BigInteger),
)

# The latest of the messages that could not be understood.
rejects = Table(
    "rejects",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    _needed("arrived_at", BigInteger),
    _needed("topic", Text),
    _needed("reason", Text),
    _needed("payload", Text),
)

# A row for each seat that a hub has taken.
hubs = Table(
    "hubs",
    metadata,
    _key("seat", Integer),
    _needed("rejected", BigInteger),
    Column("connected_at", BigInteger),  # when it was last known to be subscribed
    Column("broker_dropped", BigInteger),
)

# One row: what all the hubs of this database have in common.
installation = Table(
    "installation",
    metadata,
    _key("name", Text),
    _needed("secret", Text),
    Column("seconds_days", Integer),  # the periods of retention; NULL is unknown, and deletes nothing
    Column("minutes_days", Integer),
)
