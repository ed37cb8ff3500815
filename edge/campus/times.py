"""Reads a record's time as minutes since 1970 on the campus's own clock.

Seconds are dropped, as Excel drops them on saving, so that its copy of a file gives the same result.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

import dateutil.parser

from edge.campus.mapping import DateOrder, plain
from edge.campus.sheets import BadRow

DAY = 24 * 60
YEARS = range(1990, 2100)
_EPOCH = date(1970, 1, 1)
_EXCEL_DAYS_AT_EPOCH = 25569
_UNIX = re.compile(r"(1\d{9})(\d{3}|\d{6}|[.,]\d+)?")  # in seconds or finer, from 2001 to 2033
_DATE = re.compile(r"(?:[a-z]{3,9},? )?(\d{1,4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d{1,4}) ?[.日]?")
_CLOCK = re.compile(
    r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(:[0-5]\d([.,]\d+)?)? ?((?P<half>[ap])\.?m\.?)? ?"
    r"(?P<zone>z|utc|gmt|(?P<sign>[-+])(?P<hours>[01]\d):?(?P<minutes>[0-5]\d)?)?"
)
_UNREADABLE = "the time is not a date with a time of day, such as 2019-04-01 08:30, nor a Unix time"


class Undecided(Exception):
    """The fault of a whole source, so that skipping the row is no cure."""


class Times:
    """Reads one source's. Dates and times of day repeat, so each is parsed once."""

    def __init__(self, zone: str | None, order: DateOrder | None, all_cells: Callable[[], Iterable[str]]):
        self._zone, self._all_cells = zone, all_cells
        self._orders = {order} if order else None
        self._midnight, self._offset = cache(self._find_midnight), cache(self._find_offset)

    def minute_of(self, cell: str) -> int:
        day, clock = _split(cell)
        if not clock:
            return self._from_number(cell.strip())
        minute, ahead_of_utc = _read_clock(clock)
        minute += self._midnight(day)
        return minute if ahead_of_utc is None else self._local(minute - ahead_of_utc)

    def _from_number(self, text: str) -> int:
        if unix := _UNIX.fullmatch(text):
            return self._local(int(unix[1]) // 60)
        if digits := re.fullmatch(r"(20\d{6})[T ]?(\d\d)(\d\d)(\d\d)?", text):
            return self.minute_of(f"{digits[1]} {digits[2]}:{digits[3]}")
        if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):  # Excel's days, from a cell that lost its format
            return round((float(text.replace(",", ".")) - _EXCEL_DAYS_AT_EPOCH) * DAY * 60) // 60
        if re.fullmatch(r"\d[.,]?\d*E\+\d+", text):
            raise BadRow("a spreadsheet has rounded the time, in the manner of 1.36E+09; export it again")
        raise BadRow(_UNREADABLE if text else "the time is missing")

    def _local(self, utc_minute: int) -> int:
        return utc_minute + self._offset(utc_minute // 15)

    def _find_offset(self, quarter_hour: int) -> int:
        if not self._zone:
            raise Undecided(
                'the time is not local; name the campus\'s zone, as in timezone = "Asia/Shanghai"'
            )
        offset = datetime.fromtimestamp(quarter_hour * 900, ZoneInfo(self._zone)).utcoffset()
        return (offset or timedelta()) // timedelta(minutes=1)

    def _find_midnight(self, day: str) -> int:
        readings = _readings(day)
        if not readings:
            raise BadRow(f"the date is not a day from {YEARS[0]} to {YEARS[-1]}")
        if None not in readings:
            self._orders = self._orders or self._orders_that_fit()
            readings = {order: readings[order] for order in readings if order in self._orders}
        if not readings:
            raise Undecided("the date has its day and month in another order than date_order or the rest")
        if len(set(readings.values())) > 1:
            choices = " or ".join(f'"{order.value}"' for order in readings if order)
            raise Undecided(f"the date can be read two ways; set date_order = {choices} in the mapping")
        return (next(iter(readings.values())) - _EPOCH).days * DAY

    def _orders_that_fit(self) -> set[DateOrder]:
        """One 25/04/2019 anywhere in the source settles what 01/04/2019 means."""
        orders = set(DateOrder)
        for cell in self._all_cells():
            orders = orders.intersection(_readings(_split(cell)[0])) or orders
            if len(orders) == 1:
                break
        return orders


def joined(day: str, clock: str) -> str:
    """From columns of their own. A database writes a date alone as its midnight."""
    return f"{_without_midnight(day)} {clock}"


@lru_cache(maxsize=10_000)
def _without_midnight(day: str) -> str:
    return re.sub(r"[ t](0?0:00(:00(\.0+)?)?|12:00(:00)? ?am)$", "", plain(day))


def _split(cell: str) -> tuple[str, str]:
    hour = cell.find(":") - 2
    return (cell[:hour], cell[hour:]) if hour > 0 else (cell, "")


@lru_cache(maxsize=10_000)
def _readings(text: str) -> dict[DateOrder | None, date]:
    """What the date means in each order that fits it; or under None, if it shows its own order."""
    text = re.sub(r"(?<=\d)t$", "", plain(text)).strip("', ")
    readings: dict[DateOrder | None, date] = {}
    if numbers := _DATE.fullmatch(text) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        for order in [None] if len(numbers[1]) == 4 else DateOrder:
            part = dict(zip(order.value if order else "ymd", numbers.groups(), strict=True))
            year = {2: 2000 + int(part["y"]), 4: int(part["y"])}.get(len(part["y"]), 0)
            with suppress(ValueError):
                readings[order] = date(year, int(part["m"]), int(part["d"]))
    elif len(re.findall(r"\d+", text)) == 2 and re.search("[a-z]{3}", text):  # the month is a word
        with suppress(ValueError, OverflowError):
            readings[None] = dateutil.parser.parse(text, default=datetime(1, 1, 1)).date()
    return {order: day for order, day in readings.items() if day.year in YEARS}


@lru_cache(maxsize=200_000)
def _read_clock(text: str) -> tuple[int, int | None]:
    """Minutes since midnight, and ahead of UTC if it says."""
    clock = _CLOCK.fullmatch(plain(text))
    if not clock:
        raise BadRow(_UNREADABLE)
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    ahead = int(clock["hours"] or 0) * 60 + int(clock["minutes"] or 0)
    return hour * 60 + int(clock["minute"]), (-ahead if clock["sign"] == "-" else ahead) if clock[
        "zone"
    ] else None
