"""Reads every source into one table of person, minute, area, kind and amount."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from itertools import combinations, count

import numpy as np
import pandas as pd
from tqdm import tqdm

from edge.campus import SMALLEST_GROUP
from edge.campus.cells import as_code, read_number
from edge.campus.ledger import Ledger
from edge.campus.mapping import OTHER, Kind, Mapping, Source
from edge.campus.rosters import Register
from edge.campus.sheets import BadRow, Sheet, sheets_of
from edge.campus.times import DAY, Times, Undecided, joined
from edge.errors import UserError

log = logging.getLogger(__name__)

_RECORD = np.dtype([("person", "i4"), ("minute", "i4"), ("place", "i4"), ("amount", "f4")])
PLACES_NAMED = 30
SUSPECT_AT_MIDNIGHT = 0.02
LEAST_LINKED = 0.5


def read_records(mapping: Mapping, register: Register, ledger: Ledger) -> pd.DataFrame:
    sources = [(source, sheets_of(source, source.person is None)) for source in mapping.source]
    size = sum(sheet.path.stat().st_size for _, sheets in sources for sheet in sheets)
    tables = []
    with tqdm(desc="reading", total=size, unit="B", unit_scale=True, disable=None, leave=False) as bar:
        for source, sheets in sources:
            reader = _Reader(source, sheets, mapping.timezone, register, ledger)
            table = pd.DataFrame(np.fromiter(reader.records(bar.update), _RECORD))
            if table.empty:
                raise UserError(f"{source.files}: holds no records")
            table["area"] = _areas(table, list(reader.places), source, mapping, ledger)
            table["kind"] = pd.Series(
                source.kind.value, table.index, pd.CategoricalDtype([k.value for k in Kind])
            )
            people = table.person.nunique()
            ledger.count_records(len(table), f"{source.kind.value.capitalize()} records read", people)
            ledger.count_records(reader.rows_left_out, "Rows left out by leave_out", people)
            tables.append(table.drop(columns="place"))
    records = pd.concat(tables, ignore_index=True)
    _remark_on_unlinked(records, ledger)
    midnight = (records.minute % DAY == 0).mean()
    if midnight > SUSPECT_AT_MIDNIGHT:
        share = f"{midnight:.0%}" if records.person.nunique() >= SMALLEST_GROUP else "Some"
        ledger.remarks.append(f"{share} of the records are at 00:00 exactly, and may have lost their time.")
    if not (records.area == OTHER).any():
        records["area"] = records.area.cat.set_categories(records.area.cat.categories.drop(OTHER))
    return records


def _remark_on_unlinked(records: pd.DataFrame, ledger: Ledger) -> None:
    """With card numbers in one source and student numbers in another, the groups are just the sources."""
    people = {kind: set(own.unique()) for kind, own in records.person.groupby(records.kind, observed=True)}
    for (kind, own), (other, others) in combinations(people.items(), 2):
        if len(own & others) < LEAST_LINKED * min(len(own), len(others)):
            ledger.remarks.append(
                f"The {kind} and {other} records are mostly of different people. If they name the same people"
                " differently, link them with a [[roster]]."
            )


class _Reader:
    def __init__(
        self, source: Source, sheets: list[Sheet], zone: str | None, register: Register, ledger: Ledger
    ) -> None:
        self._source, self._sheets, self._ledger = source, sheets, ledger
        self._person = cache(partial(register.person, kind=source.kind))
        self._times = Times(zone, source.date_order, self._dates)
        self._amount = lru_cache(100_000)(read_number)
        self.places: dict[str, int] = defaultdict(count().__next__)
        self.rows_left_out = 0

    def records(self, advance: Callable[[int], object]) -> Iterator[tuple[int, int, int, float]]:
        source, leave_out, is_left_out = self._source, self._source.leave_out, cache(self._is_left_out)
        # A column that the source lacks is read as the time once more, and not looked at.
        wanted = (
            source.person,
            source.date,
            source.time,
            source.place,
            source.amount,
            leave_out and leave_out.column,
        )
        columns = [column or source.time for column in wanted]
        for sheet in self._sheets:
            number = 0
            for number, cells in sheet.rows(columns, self._ledger.refuse, advance):
                person, date, time, place, amount, mark = cells
                if leave_out and is_left_out(mark):
                    self.rows_left_out += 1
                    continue
                try:
                    if not place.strip():
                        raise BadRow("the place is missing")
                    yield (
                        self._person(person if source.person else sheet.owner),
                        self._times.minute_of(joined(date, time) if source.date else time),
                        self.places[place],
                        self._amount(amount, sheet.decimal, "the amount") if source.amount else np.nan,
                    )
                except BadRow as fault:
                    self._ledger.refuse(f"{sheet.label}: row {number}: {fault}")
                except Undecided as fault:
                    raise UserError(f"{sheet.label}: row {number}: {fault}") from fault
            self._ledger.rows["Files with no rows"] += not number

    def _is_left_out(self, cell: str) -> bool:
        return self._source.leave_out is not None and as_code(cell) == as_code(self._source.leave_out.value)

    def _dates(self) -> Iterator[str]:
        columns = [self._source.date or self._source.time, self._source.place]
        for sheet in self._sheets:
            for _, (date, _place) in sheet.rows(columns, refuse=lambda _fault: None):  # `records` will say
                yield date


def _areas(
    table: pd.DataFrame, places: list[str], source: Source, mapping: Mapping, ledger: Ledger
) -> pd.Categorical:
    found = mapping.areas_of(places)
    strays = table[np.array([area is None for area in found])[table.place]]
    if len(strays):
        # What only a few people have in that column could point to them, or be their names.
        visitors = strays.groupby("place").person.nunique().nlargest(PLACES_NAMED)
        names = [repr(places[place]) for place in visitors.index[visitors >= SMALLEST_GROUP]]
        among = f", among them {', '.join(names)}" if names else ""
        if len(strays) == len(table):
            raise UserError(
                f"{source.files}: no [[area]] has any of its places{among}; check column and encoding"
            )
        log.warning("%s: %d places are in no [[area]]%s", source.files, strays.place.nunique(), among)
        what = f"Records at places in no area, counted as “{OTHER}”"
        ledger.count_records(len(strays), what, strays.person.nunique())
    areas = list(dict.fromkeys([*(area.name for area in mapping.area), OTHER]))
    return pd.Categorical([area or OTHER for area in found], areas)[table.place.to_numpy()]
