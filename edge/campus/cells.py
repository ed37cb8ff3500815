"""Reads identifiers and numbers."""

import hashlib
import re
import secrets

from edge.campus.mapping import plain
from edge.campus.sheets import BadRow

_NOTHING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "#ref!", "#value!", "#name?"}
_CURRENCY = r"[$€£¥元円 ']|rmb|cny|usd|eur|gbp"


class People:
    """Gives each identifier a number, by way of a hash whose salt lasts for this run only."""

    def __init__(self) -> None:
        self._salt = secrets.token_bytes(32)
        self._numbers: dict[bytes, int] = {}

    def number_of(self, cell: str, issuer: str = "") -> int:
        """The same identifier from another issuer is another person."""
        text = f"{issuer}:{_identifier(cell)}".encode(errors="replace")
        digest = hashlib.blake2b(text, key=self._salt, digest_size=16).digest()
        return self._numbers.setdefault(digest, len(self._numbers))


def is_blank(cell: str) -> bool:
    return plain(cell) in _NOTHING


def as_code(cell: str) -> str:
    """The same for 007, '007, 7 and 7.0, since Excel may have been at one file and not at another."""
    text = plain(cell).strip("'=\"")
    if number := re.fullmatch(r"(\d+|\d{1,3}(?:[,. ]\d{3})+)(?:[.,]00?)?", text):
        return re.sub(r"\D", "", number[1]).lstrip("0") or "0"
    return text


def _identifier(cell: str) -> str:
    code = as_code(cell)
    if code in _NOTHING:
        raise BadRow("the person is missing")
    if re.fullmatch(r"\d([.,]\d+)?e\+\d+", code):
        raise BadRow("a spreadsheet has rounded the identifier, in the manner of 1.23E+11; export it again")
    return code


def read_number(cell: str, decimal: str | None, what: str) -> float:
    text = re.sub(_CURRENCY, "", plain(cell)).replace("\u2212", "-")
    text = re.sub(r"^\((.*)\)$", r"-\1", text)  # an accountant's minus
    readings = set()
    for point in decimal or ".,":
        thousands = "," if point == "." else "."
        whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+"
        if re.fullmatch(rf"[-+]?(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:e[-+]?\d\d?)?", text):
            readings.add(float(text.replace(thousands, "").replace(point, ".")))
    if len(readings) > 1:
        raise BadRow(f'{what} can be read two ways; set decimal = "." or "," in the mapping')
    if not readings and decimal == "." and re.fullmatch(r"[-+]?[\d.]*,\d+", text):
        raise BadRow(f'{what} seems to have a decimal comma; set decimal = "," in the mapping')
    if not readings:
        raise BadRow(f"{what} is not a number" if text else f"{what} is missing")
    if abs(number := readings.pop()) > 1e15:
        raise BadRow(f"{what} is too large")
    return number
