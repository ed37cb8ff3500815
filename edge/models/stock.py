"""The makers' own YOLOv4 files, from a folder or from their release, and checked by SHA-256 either way."""

import http.client
import shutil
import urllib.request
from pathlib import Path
from typing import NamedTuple, Tuple

from tqdm import tqdm

from edge.errors import UserError, one_line
from edge.files import replacing, sha256_of

_CFGS = "https://raw.githubusercontent.com/AlexeyAB/darknet/master/cfg"
_RELEASES = "https://github.com/AlexeyAB/darknet/releases/download"


class Download(NamedTuple):
    url: str
    sha256: str


STOCK = {
    "yolov4": (
        Download(f"{_CFGS}/yolov4.cfg", "a6d0f8e5c62cc8378384f75a8159b95fa2964d4162e33351b00ac82e0fc46a34"),
        Download(
            f"{_RELEASES}/darknet_yolo_v3_optimal/yolov4.weights",
            "e8a4f6c62188738d86dc6898d82724ec0964d0eb9d2ae0f0a9d53d65d108d562",
        ),
    ),
    "yolov4-tiny": (
        Download(
            f"{_CFGS}/yolov4-tiny.cfg", "f858e3724962eedf3ac44e3b6cb3f0c3d9ed067c306bb831f539c578b924c90e"
        ),
        Download(
            f"{_RELEASES}/darknet_yolo_v4_pre/yolov4-tiny.weights",
            "cf9fbfd0f6d4869b35762f56100f50ed05268084078805f0e7989efe5bb8ca87",
        ),
    ),
}


def stock_files(name: str, folder: Path) -> Tuple[Path, Path]:
    """The .cfg and the .weights. Whichever is not in `folder` is downloaded into it."""
    cfg, weights = (fetch(download, folder) for download in STOCK[name])
    return cfg, weights


def fetch(download: Download, folder: Path) -> Path:
    path = folder / download.url.rsplit("/", 1)[1]
    if path.exists():
        _check(path, download, str(path))
        return path
    try:
        with urllib.request.urlopen(download.url, timeout=30) as response, replacing(path) as file:
            with tqdm.wrapattr(response, "read", total=response.length, desc=path.name) as counted:
                shutil.copyfileobj(counted, file)
            file.flush()
            _check(Path(file.name), download, download.url)
    except (OSError, http.client.HTTPException) as error:
        raise UserError(
            f"{download.url}: {one_line(error)}; you can put that file in {folder} yourself"
        ) from error
    return path


def _check(path: Path, download: Download, origin: str) -> None:
    if sha256_of(path) != download.sha256:
        raise UserError(
            f"{origin}: is cut off or not the makers' file: its SHA-256 should be {download.sha256}"
        )
