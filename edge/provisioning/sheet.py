"""Reads the spreadsheet, as any locale's Excel saves it."""

import io
import string
import unicodedata
from itertools import islice
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

from edge.errors import UserError
from edge.provisioning.columns import ROOM, SITE, key_for, names_a_room
from edge.spreadsheets.rows import StrayQuote, find_header, numbered_rows

LARGEST_MIB = 16
_UNSEEN = "\u200b\u200e\u200f\u2060\ufeff"  # pasted along with text from web pages
# Chinese and Japanese keyboards type full-width letters and digits.
_NARROW = {ord(plain) + 0xFEE0: plain for plain in string.ascii_letters + string.digits}

NumberedCells = Tuple[int, List[str]]


class Row(NamedTuple):
    number: int  # as the spreadsheet shows it
    cells: Dict[str, str]  # by config key, without the empty ones


class Sheet(NamedTuple):
    rows: List[Row]
    ignored_columns: List[str]


def read_sheet(path: Path, encoding: str) -> Sheet:
    try:
        header, rest = _header_and_rest(_decode(path, encoding))
        keys = _keys(header)
        rows = [_row(number, cells, keys) for number, cells in rest if any(cells) and cells != header]
    except (UserError, StrayQuote) as error:
        raise UserError(f"{path}: {error}") from error
    if not rows:
        raise UserError(f"{path}: has a header, but no rooms")
    return Sheet(rows, [title for title, key in zip(header, keys) if title and not key])


def _decode(path: Path, encoding: str) -> str:
    with path.open("rb") as file:
        content = file.read((LARGEST_MIB << 20) + 1)
    if len(content) > LARGEST_MIB << 20:
        raise UserError(f"is over {LARGEST_MIB} MiB, too large for a list of rooms")
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise UserError(f"there is no encoding called {encoding!r}") from error
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise UserError(
            f"is not {encoding} text. Save it as 'CSV UTF-8', or name its encoding, "
            "as in --encoding cp1252 (western Europe), gbk, cp932 or utf-16"
        )
    return text


def _header_and_rest(text: str) -> Tuple[List[str], Iterator[NumberedCells]]:
    lines = list(io.StringIO(text, newline=""))
    header = find_header(lines, lambda cells: any(names_a_room(_tidy(cell)) for cell in cells))
    if not header:
        raise UserError("needs a header row, with the columns site and room")
    rows = ((number, list(map(_tidy, cells))) for number, cells in numbered_rows(lines, header.separator))
    return list(map(_tidy, header.cells)), islice(rows, header.number, None)


def _tidy(cell: str) -> str:
    """Cells that look alike become alike."""
    return unicodedata.normalize("NFC", " ".join(cell.split())).translate(_NARROW).strip(_UNSEEN + " ")


def _keys(header: List[str]) -> List[Optional[str]]:
    keys = [key_for(title) for title in header]
    for key in filter(None, keys):
        if keys.count(key) > 1:
            titles = [repr(title) for title, other in zip(header, keys) if other == key]
            raise UserError(f"the columns {' and '.join(titles)} mean the same")
    return keys


def _row(number: int, cells: List[str], keys: List[Optional[str]]) -> Row:
    if any(cells[len(keys) :]):
        raise UserError(f"row {number} has more cells than the header; is a separator inside a name?")
    row = Row(number, {key: cell for key, cell in zip(keys, cells) if key and cell})
    for name in (row.cells.get(SITE, ""), row.cells.get(ROOM, "")):
        if "?" in name or "\ufffd" in name:
            raise UserError(f"row {number}: {name!r} has lost letters in saving; save it as 'CSV UTF-8'")
    return row
