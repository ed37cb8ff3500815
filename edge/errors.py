"""Faults that the user can mend. The command line prints them as one line, with no traceback."""

from contextlib import contextmanager
from pathlib import Path
from typing import Iterator


class UserError(Exception):
    """Its message names the cause."""


class BadPicture(UserError):
    """One image, video or frame cannot be analysed. The next may be fine, so callers carry on."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Says which file a fault in a picture is about."""
    try:
        yield
    except BadPicture as error:
        raise UserError(f"{path}: {error}") from error


def one_line(error: object) -> str:
    """A library's message, fit to go inside one of ours."""
    return " ".join(str(error).split())
