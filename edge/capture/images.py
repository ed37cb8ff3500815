"""Reads an image as a viewer would show it. Pillow does it, since OpenCV fills in a cut-off file silently."""

import warnings
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from edge.capture.limits import check_file, check_size
from edge.errors import BadPicture, one_line

FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM")
SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
_DECODERS_ERRORS = (OSError, EOFError, RuntimeError, SyntaxError, ValueError)

Image.MAX_IMAGE_PIXELS = None  # check_size is stricter, and says so more plainly
warnings.filterwarnings("ignore", module="PIL")  # what matters among them is raised, too


def is_image(path: Path) -> bool:
    """By its name, or failing that by its content."""
    if path.suffix.lower() in SUFFIXES:
        return True
    with suppress(*_DECODERS_ERRORS):
        if path.is_file():
            with Image.open(path, formats=FORMATS):
                return True
    return False


def read_image(path: Path) -> np.ndarray:
    """(height, width, 3), BGR and upright, whatever the file's depth and channels."""
    check_file(path)
    try:
        with Image.open(path, formats=FORMATS) as image:
            check_size(*image.size)
            return _as_bgr(ImageOps.exif_transpose(image))
    except Image.UnidentifiedImageError as error:
        raise BadPicture(f"is not an image in any of the formats {', '.join(FORMATS)}") from error
    except _DECODERS_ERRORS as error:
        raise BadPicture(f"is cut off or damaged: {one_line(error)}") from error


def _as_bgr(image: Image.Image) -> np.ndarray:
    if image.mode == "F":
        raise BadPicture("has floating-point pixels, whose range is not known; save it with 8 or 16 bits")
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip to white
        return cv2.cvtColor((np.asarray(image) >> 8).astype(np.uint8), cv2.COLOR_GRAY2BGR)
    return cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR)
