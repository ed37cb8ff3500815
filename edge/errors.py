"""Faults that the user can mend. The command line prints them as one line, with no traceback."""


class UserError(Exception):
    """Its message names the cause."""


class BadPicture(UserError):
    """One image, video or frame cannot be analysed. The next may be fine, so callers carry on."""


def one_line(error: object) -> str:
    """A library's message, fit to go inside one of ours."""
    return " ".join(str(error).split())
