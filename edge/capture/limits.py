"""What every picture file is held to before it is decoded."""

from pathlib import Path

from edge.errors import BadPicture

MOST_PIXELS = 64_000_000
LONGEST_SIDE = 16384


def check_file(path: Path) -> None:
    if not path.exists():
        raise BadPicture("no such file")
    if not path.is_file():
        raise BadPicture("is not a file")
    if path.stat().st_size == 0:
        raise BadPicture("is empty")


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise BadPicture(
            f"is {width}x{height}; the limit is {MOST_PIXELS // 10**6} megapixels, {LONGEST_SIDE} a side"
        )
