"""Stored counts as CSV, in flat memory."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Engine, Row, Table, or_, select, tuple_

from edge.behaviour.names import BEHAVIOURS
from edge.hub.reporting.clock import ALWAYS, local
from edge.hub.reporting.slices import SMALLEST_GROUP, Slice, is_small_group, shows_phones
from edge.hub.storage.tables import counts, minutes, rooms
from edge.spreadsheets.formulas import as_text

POSTURE_MEANINGS = {
    "asking": "A hand raised, high or with the elbow on the desk",
    "looking": "Seated, head up",
    "bowing": "Head down towards the desk, as in reading or writing",
    "boring": "Head resting on the arms or the desk; no feeling is inferred",
    "standing": "On their feet",
    "unknown": "Too hidden or too small to tell, or in a posture that the school does not publish",
}
_NAMES = {
    "site": "The site. A name that a spreadsheet would take for a formula has an apostrophe in front",
    "room": "The room's id, written in the same way",
}
_EMPTY = "Empty if it was not published or is withheld"
CODEBOOK = {
    "second": {
        **_NAMES,
        "time": "The start of the second, in UTC by the box's clock. No row means missing, not zero",
        "boot": "New at each start of the box's daemon. Import it as text",
        "seq": "Counts from 0 in each boot. A hole in it is a record that has not arrived",
        "people": "Everybody counted. The six columns after it add up to it. Empty if it is withheld",
        **{name: f"People. {meaning}. {_EMPTY}" for name, meaning in POSTURE_MEANINGS.items()},
        "frames": "How many frames were analysed in this second",
        "phone": f"People using a phone, whatever their posture. {_EMPTY}",
        "phone_judged": f"People near enough to judge for that. Under {SMALLEST_GROUP}, both are withheld",
        "clock_synced": "false if the box could not vouch for its clock; the time may then be wrong",
        "withheld": f"true if the counts are left out because fewer than {SMALLEST_GROUP} people were there",
    },
    "minute": {
        **_NAMES,
        "time": "The start of the minute, in UTC by the box's clock. No row means missing, not zero",
        "seconds": "How many records the minute has",
        "withheld_seconds": f"How many of them show 1 to {SMALLEST_GROUP - 1} people, and count in no mean",
        "unsynced_seconds": "How many of them have clock_synced false",
        "people": "The mean of everybody counted. Empty if every second is withheld",
        **{name: f"Mean people. {meaning}. {_EMPTY}" for name, meaning in POSTURE_MEANINGS.items()},
        "phone": f"Mean people using a phone, over the seconds with {SMALLEST_GROUP} or more judged",
        "phone_judged": "Mean people near enough to be judged for that, over the same seconds",
    },
}
_PAGE_ROWS = 5000
_as_text = lru_cache(maxsize=16)(as_text)


class Selection(NamedTuple):
    by: str = "second"
    start: int = -ALWAYS
    end: int = ALWAYS
    withhold: bool = True


def codebook() -> str:
    rows = [(by, *entry) for by, columns in CODEBOOK.items() for entry in columns.items()]
    return _csv([("a_row_per", "column", "meaning"), *rows])


def rooms_named(engine: Engine, site: str | None, name: str | None) -> Sequence[Row]:
    """None stands for any."""
    query = select(rooms.c.id, rooms.c.site, rooms.c.name).order_by(rooms.c.site, rooms.c.name)
    with engine.connect() as connection:
        return [
            row for row in connection.execute(query) if site in (None, row.site) and name in (None, row.name)
        ]


def has_thinned(engine: Engine, chosen: Sequence[Row], selection: Selection) -> bool:
    """Whether retention has taken seconds out of the selection."""
    with engine.connect() as connection:
        if connection.scalar(select(minutes.c.time).where(~minutes.c.has_counts).limit(1)) is None:
            return False
    return _has_row(engine, minutes, ~minutes.c.has_counts, chosen, selection)


def has_small_groups(engine: Engine, chosen: Sequence[Row], selection: Selection) -> bool:
    """Whether any of its seconds counts a few people, or judges a few for phones."""
    few = (column.between(1, SMALLEST_GROUP - 1) for column in (counts.c.people, counts.c.phone_judged))
    return _has_row(engine, counts, or_(*few), chosen, selection)


def export(engine: Engine, chosen: Iterable[Row], selection: Selection) -> Iterator[str]:
    yield _csv([list(CODEBOOK[selection.by])])
    for room in chosen:
        names = _as_text(room.site), _as_text(room.name)
        if selection.by == "minute":
            for page in _pages(engine, minutes, Slice._fields, 1, room.id, selection):
                yield _csv((*names, *_minute(Slice._make(row))) for row in page)
        else:
            columns = (
                "time",
                "boot",
                "seq",
                "people",
                *BEHAVIOURS,
                "frames",
                "phone",
                "phone_judged",
                "clock_synced",
            )
            for page in _pages(engine, counts, columns, 3, room.id, selection):
                yield _csv((*names, *_second(row, selection.withhold)) for row in page)


def _has_row(
    engine: Engine, table: Table, wanted: ColumnElement[bool], chosen: Sequence[Row], selection: Selection
) -> bool:
    query = (
        select(table.c.time).where(wanted, table.c.time.between(selection.start, selection.end - 1)).limit(1)
    )
    with engine.connect() as connection:
        return any(connection.execute(query.where(table.c.room_id == room.id)).all() for room in chosen)


def _pages(
    engine: Engine, table: Table, names: Sequence[str], keys: int, room_id: int, selection: Selection
) -> Iterator[Sequence[Row]]:
    """Ordered by the first `keys` columns. Each page is a short read, so a slow reader holds nothing up."""
    columns = [table.c[name] for name in names]
    query = select(*columns).where(table.c.room_id == room_id).order_by(*columns[:keys]).limit(_PAGE_ROWS)
    query = query.where(table.c.time < selection.end)
    rest = query.where(table.c.time >= selection.start)
    while True:
        with engine.connect() as connection:
            page = connection.execute(rest).all()
        yield page
        if len(page) < _PAGE_ROWS:
            return
        last = page[-1][:keys]
        rest = query.where(table.c.time >= last[0], tuple_(*columns[:keys]) > last)


def _second(row: Row, withhold: bool) -> tuple[Any, ...]:
    time, boot, seq, *people, frames, phone, judged, clock_synced = row
    if withhold and not shows_phones(judged):
        phone = judged = None
    withheld = withhold and is_small_group(people[0])
    flags = "true" if clock_synced else "false", "true" if withheld else "false"
    return (
        _utc(time),
        _as_text(boot),
        seq,
        *([None] * len(people) if withheld else people),
        frames,
        phone,
        judged,
        *flags,
    )


def _minute(minute: Slice) -> tuple[Any, ...]:
    sums = {"people": minute.people, **minute.behaviours()} if minute.shown else {}
    means = [
        round(sums[name] / minute.shown, 2) if name in sums else None for name in ("people", *BEHAVIOURS)
    ]
    phones = [mean and round(mean, 2) for mean in minute.phones() or (None, None)]
    return _utc(minute.time), minute.seconds, minute.withheld, minute.unsynced, *means, *phones


def _utc(time: int) -> str:
    return f"{_utc_minute(time // 60)}{time % 60:02}Z"


@lru_cache(maxsize=16)
def _utc_minute(minute: int) -> str:
    return local(minute * 60).isoformat()[:17]


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
