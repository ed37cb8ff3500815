"""Finds the images and videos in a folder."""

import logging
import os
from collections import Counter
from pathlib import Path
from typing import List

from edge.capture import images, videos

log = logging.getLogger(__name__)

_UNREADABLE_PICTURES = (".heic", ".heif", ".avif", ".gif", ".dng", ".cr2", ".nef", ".arw")


def files_in(path: Path) -> List[Path]:
    """At any depth and by name, without hidden files such as macOS's ._photo.jpg.

    A path that cannot be listed, or holds nothing to analyse, stands for itself: reading it will say why.
    """
    found: List[Path] = []
    unlisted: List[Path] = []
    for folder, folders, names in os.walk(
        path, onerror=lambda error: unlisted.append(Path(str(error.filename)))
    ):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(folder, name) for name in names if not name.startswith(".")]
    for suffix, count in Counter(file.suffix.lower() for file in found).items():
        if suffix in _UNREADABLE_PICTURES:
            log.warning("%s: skipping %d %s files; save them as JPEG or PNG", path, count, suffix)
    wanted = [file for file in found if file.suffix.lower() in images.SUFFIXES + videos.SUFFIXES]
    return sorted(wanted + unlisted) or [path]
