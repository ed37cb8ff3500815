"""Reads the wanted columns of CSV files, as card systems and any locale's Excel save them.

No message here quotes a cell, since any cell may be an identifier.
"""

import glob
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from edge.campus.mapping import Files, plain, wildcard
from edge.errors import UserError
from edge.spreadsheets.rows import SEPARATORS, Header, StrayQuote, find_header, numbered_rows

ROWS_BETWEEN_PROGRESS = 20_000


class BadRow(Exception):
    """Says what is wrong with a row. Whoever catches it knows which."""


@dataclass
class Sheet:
    path: Path
    label: str  # what messages call it
    owner: str  # what * stands for in its name
    files: Files
    separator: str = ","

    @property
    def decimal(self) -> str | None:
        return self.files.decimal or ("." if self.separator == "," else None)

    def rows(
        self,
        columns: Sequence[str],
        refuse: Callable[[str], None],
        advance: Callable[[int], object] = lambda _bytes: None,
    ) -> Iterator[tuple[int, list[str]]]:
        """Each row's number, as a spreadsheet shows it, with its cells in `columns`."""
        done = 0
        try:
            if not (layout := self._layout(columns)):
                return
            skipped, header, positions = layout
            width = max(len(header), max(positions) + 1)
            with self.path.open("rb") as raw, io.TextIOWrapper(raw, self.files.encoding, newline="") as file:
                for number, row in numbered_rows(file, self.separator):
                    if number % ROWS_BETWEEN_PROGRESS == 0:
                        advance(raw.tell() - done)
                        done = raw.tell()
                    if number <= skipped or not any(row) or row == header:
                        continue
                    if any(row[width:]):
                        refuse(f"{self.label}: row {number} has too many cells; is a separator inside one?")
                    else:
                        row.extend([""] * (width - len(row)))
                        yield number, [row[position] for position in positions]
            advance(self.path.stat().st_size - done)
        except StrayQuote as error:
            raise UserError(f"{self.label}: {error}") from error
        except UnicodeError as error:
            raise UserError(
                f"{self.label}: row {self._first_garbled_row()} is not {self.files.encoding} text; save it"
                ' as "CSV UTF-8", or name the encoding in the mapping, as in encoding = "gbk", "cp1252" or'
                ' "utf-16"'
            ) from error
        except OSError as error:
            raise UserError(f"{self.label}: {error.strerror}") from error

    def _layout(self, columns: Sequence[str]) -> tuple[int, list[str], list[int]] | None:
        """How many rows stand above the data, the row that sets its width, and where the columns are."""
        titles = list(dict.fromkeys(each for each in columns if not each.isdecimal() or int(each) == 0))
        header = self._header(titles)
        if not header:
            return None
        self.separator = header.separator
        if not titles:
            return header.number - 1, [""] * len(header.cells), [int(each) - 1 for each in columns]
        return header.number, header.cells, [self._position(each, header) for each in columns]

    def _header(self, titles: list[str]) -> Header | None:
        """With no titles, the first row of data. None if the file is empty."""
        shortfalls = []

        def is_header(cells: list[str]) -> bool:
            if not "".join(cells).strip(SEPARATORS + " ") or cells[0].startswith("sep="):
                return False
            found = set(map(_title, cells))
            shortfalls.append([title for title in titles if _title(title) not in found])
            return not shortfalls[-1]

        with self.path.open(encoding=self.files.encoding, newline="") as file:
            header = find_header(file, is_header)
        if shortfalls and not header:
            missing = min(shortfalls, key=len)
            raise UserError(
                f"{self.label}: has no header with {' and '.join(map(repr, missing))}; check"
                " the encoding and the titles or, if there is no header, give the columns by number from 1"
            )
        return header

    def _position(self, column: str, header: Header) -> int:
        """A number past the last column may be a title, such as a year."""
        places = [place for place, cell in enumerate(header.cells) if _title(cell) == _title(column)]
        if not places or (column.isdecimal() and 0 < int(column) <= len(header.cells)):
            return int(column) - 1
        if len(places) > 1:
            raise UserError(f"{self.label}: row {header.number} has two columns called {column!r}")
        return places[0]

    def _first_garbled_row(self) -> int:
        with self.path.open(encoding=self.files.encoding, errors="replace") as file:
            try:
                return next((number for number, line in enumerate(file, 1) if "\ufffd" in line), 1)
            except UnicodeError:  # UTF-16 without its mark
                return 1


def _title(text: str) -> str:
    return re.sub("[ _-]", "", plain(text))


def sheets_of(files: Files, named_after_people: bool = False) -> list[Sheet]:
    pattern = str(files.files)
    found = glob.glob(glob.escape(pattern).replace("[*]", "*"))  # noqa: PTH207 - the pattern is absolute
    paths = sorted(path for path in found if Path(path).is_file())  # a pipe could not be read twice
    if not paths:
        raise UserError(f"{pattern}: there is no such regular file")
    sheets = []
    for number, path in enumerate(paths, 1):
        stars = re.fullmatch(wildcard(pattern), path)
        owner = " ".join(stars.groups()) if stars and stars.groups() else Path(path).stem
        hidden = named_after_people and "*" in pattern
        label = f"{pattern} (file {number} of {len(paths)}, by name)" if hidden else path
        sheets.append(Sheet(Path(path), label, owner, files))
    return sheets


def stop(fault: str) -> None:
    raise UserError(fault)
