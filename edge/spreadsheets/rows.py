"""Finds a CSV file's header and separator, and numbers its rows as a spreadsheet shows them."""

import csv
from itertools import islice
from typing import Callable, Iterable, Iterator, List, NamedTuple, Optional, Tuple

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 100


class Header(NamedTuple):
    number: int
    cells: List[str]
    separator: str


class StrayQuote(Exception):
    """Its message names the row. Whoever catches it knows the file."""


def find_header(lines: Iterable[str], is_header: Callable[[List[str]], bool]) -> Optional[Header]:
    """Titles may stand above it. The separator is whichever parts it, and the rows below it, best."""
    top, found = list(islice(lines, HEADER_WITHIN_LINES)), []
    for separator in SEPARATORS:
        rows = [cells for _, cells in numbered_rows(top, separator, strict=False)]
        above = next((above for above, cells in enumerate(rows) if is_header(cells)), None)
        if above is not None:
            width, widths = len(rows[above]), sorted(len(cells) for cells in rows[above:] if cells)
            fit = min(width, widths[(len(widths) - 1) // 2]), width
            found.append((fit, Header(above + 1, rows[above], separator)))
    return max(found, key=lambda each: each[0])[1] if found else None


def numbered_rows(
    lines: Iterable[str], separator: str, strict: bool = True
) -> Iterator[Tuple[int, List[str]]]:
    """Unless it is strict, an unclosed quote swallows the rows below it."""
    unmarked = (line.lstrip("\ufeff") for line in lines)  # files that were joined each bring their mark
    rows, number = csv.reader(unmarked, delimiter=separator, skipinitialspace=True, strict=strict), 0
    try:
        for number, cells in enumerate(rows, 1):
            yield number, cells
    except csv.Error as error:
        raise StrayQuote(f"row {number + 1} has a stray or unclosed quote") from error
