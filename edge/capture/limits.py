"""What every picture file is held to before it is decoded."""

import os
from pathlib import Path

from edge.errors import BadPicture

MOST_PIXELS = 64_000_000
LONGEST_SIDE = 16384


def check_file(path: Path) -> None:
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise BadPicture("is not a file")
        with path.open("rb") as file:
            if not file.read(1):
                raise BadPicture("is empty")
    except IsADirectoryError as error:
        raise BadPicture(
            "holds no image or video" if os.access(path, os.R_OK) else "permission denied"
        ) from error
    except FileNotFoundError as error:
        raise BadPicture("no such file") from error
    except OSError as error:
        raise BadPicture(str(error.strerror).lower()) from error


def check_size(width: int, height: int) -> None:
    if width == height == 1:  # a Xavier's OpenCV takes that for a colour, and fails
        raise BadPicture("is a single pixel")
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise BadPicture(
            f"is {width}x{height}; the limit is {MOST_PIXELS // 10**6} megapixels, {LONGEST_SIDE} a side"
        )
