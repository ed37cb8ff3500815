"""The mapping file: which columns mean what, which places make an area, and the method's settings."""

import codecs
import enum
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from edge.errors import UserError
from edge.hub.time_zones import zone_named
from edge.schema import between

OTHER = "other"


class Kind(enum.Enum):
    DOOR = "door"
    PAYMENT = "payment"
    NETWORK = "network"


class DateOrder(enum.Enum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


@dataclass(frozen=True, kw_only=True)
class Files:
    """Their columns are given by title or, where there is no header, by number from 1."""

    files: Path
    encoding: str = "utf-8"
    decimal: str | None = None

    def __post_init__(self) -> None:
        try:
            "".encode(codecs.lookup(self.encoding).name)
        except LookupError as error:
            raise UserError(f"there is no encoding called {self.encoding!r}") from error
        if self.decimal not in (None, ".", ","):
            raise UserError('decimal must be "." or ","')


@dataclass(frozen=True)
class LeaveOut:
    column: str
    value: str


@dataclass(frozen=True, kw_only=True)
class Source(Files):
    kind: Kind
    time: str
    place: str
    person: str | None = None  # or else each file is one person's, named by what * stands for
    date: str | None = None
    amount: str | None = None
    date_order: DateOrder | None = None
    leave_out: LeaveOut | None = None


@dataclass(frozen=True, kw_only=True)
class Roster(Files):
    person: str
    class_name: str | None = None
    features: Sequence[str] = ()
    # The columns with what each kind of source calls the person, where that differs.
    door: str | None = None
    payment: str | None = None
    network: str | None = None


@dataclass(frozen=True)
class Area:
    name: str
    places: Sequence[str]


@dataclass(frozen=True)
class Weight:
    feature: str
    value: float = between(0, 100)


@dataclass(frozen=True)
class Mapping:
    source: Sequence[Source]
    area: Sequence[Area]
    roster: Sequence[Roster] = ()
    weight: Sequence[Weight] = ()
    title: str = "Campus routines"
    timezone: str | None = None
    merge_minutes: int = between(1, 720, default=30)  # the paper's xi
    least_days: int = between(1, 366, default=3)
    least_support: float = between(0.01, 1, default=0.2)
    groups: int | None = between(1, 26, default=None)
    beta: float = between(1.5, 20, default=4.0)

    def __post_init__(self) -> None:
        if not self.source:
            raise UserError("needs a [[source]]")
        if self.timezone:
            zone_named(self.timezone)

    def areas_of(self, places: Sequence[str]) -> list[str | None]:
        """The first area that matches each. A campus may list thousands of access points by name."""
        tests = [(area.name, matcher(area.places)) for area in self.area]
        return [next((name for name, fits in tests if fits(place)), None) for place in places]


def plain(text: str) -> str:
    """Texts that differ only in case, width or spacing become the same."""
    seen = re.sub("[\u200b-\u200f\u2060\ufeff]", "", text)
    return " ".join(unicodedata.normalize("NFKC", seen).casefold().split())


def wildcard(pattern: str) -> str:
    """A regular expression in which only * is special: real places have brackets in their names."""
    return "(.*)".join(map(re.escape, pattern.split("*")))


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Tells whether a text fits any of them."""
    names = set(map(plain, patterns))
    wildcards = [re.compile(wildcard(name)) for name in names if "*" in name]
    return lambda text: (name := plain(text)) in names or any(each.fullmatch(name) for each in wildcards)
