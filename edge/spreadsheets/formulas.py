"""Keeps a spreadsheet from running a name as a formula."""

import re

# Some split cells at a semicolon, whatever the quotes, and some take the full-width signs too.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+@\uff1d\uff0b\uff0d\uff20-])""")


def as_text(cell: str) -> str:
    return _FORMULA.sub(r"\1'", cell)
