"""Tells a folder's format, reads it, and splits the pictures by room."""

import logging
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from edge.capture.images import SUFFIXES as IMAGE_SUFFIXES
from edge.capture.videos import SUFFIXES as VIDEO_SUFFIXES
from edge.errors import UserError
from edge.training.labels.classes import ClassMeanings
from edge.training.labels.clips import read_clip
from edge.training.labels.coco import is_coco, read_coco
from edge.training.labels.media import files_under
from edge.training.labels.records import Picture
from edge.training.labels.yolo import NAME_LISTS, name_lists_under, read_yolo

log = logging.getLogger(__name__)


def read_labelled(path: Path, classes: ClassMeanings) -> list[Picture]:
    """A COCO file, or a COCO, YOLO or clip folder. It is one room, unless its labels name rooms."""
    if path.is_file():
        return read_coco(path, path.stem, classes)
    room = _folder_name(path)
    json_files, videos = files_under(path, [".json"]), files_under(path, VIDEO_SUFFIXES)
    if name_lists := name_lists_under(path):
        if coco := next(filter(is_coco, json_files), None):
            raise UserError(
                f"{path}: holds several exports, YOLO's {name_lists[0]} and COCO's {coco}; "
                "keep each in a folder of its own, and give those"
            )
        pictures = read_yolo(path, name_lists, room, classes)
    elif json_files:
        pictures = [picture for file in json_files for picture in read_coco(file, room, classes)]
    elif videos:
        return [picture for video in videos for picture in read_clip(video, path, room, classes)]
    else:
        raise UserError(
            f"{path}: holds no COCO .json, no YOLO class list ({', '.join(NAME_LISTS)}) and no videos"
        )
    if videos and all(picture.frame is None for picture in pictures):
        log.warning(
            "%s: skipping %d videos beside the labels; give clips a folder of their own", path, len(videos)
        )
    return pictures


def read_empty(folder: Path) -> list[Picture]:
    """Images that show nobody."""
    room = _folder_name(folder)
    if images := files_under(folder, IMAGE_SUFFIXES):
        return [Picture(image, room, []) for image in images]
    raise UserError(f"{folder}: holds no images")


def name_rooms(pictures: Sequence[Picture], pattern: str) -> None:
    """Takes each picture's room from the part of its file name that `pattern` matches."""
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise UserError(f"--room-pattern {pattern}: is not a regular expression: {error}") from error
    for picture in pictures:
        if match := expression.search(picture.path.name):
            picture.room = match[match.lastindex or 0]
    if not any(expression.search(picture.path.name) for picture in pictures):
        raise UserError(f"--room-pattern {pattern}: matches no file name")


def split_by_room(pictures: Sequence[Picture], rooms: Collection[str]) -> tuple[list[Picture], list[Picture]]:
    """The pictures outside `rooms`, and those inside. Frames are too alike to split at random."""
    known = sorted({picture.room for picture in pictures})
    for room in rooms:
        if room not in known:
            raise UserError(f"there is no room {room!r}; the rooms are {', '.join(known)}")
    return [p for p in pictures if p.room not in rooms], [p for p in pictures if p.room in rooms]


def _folder_name(folder: Path) -> str:
    if not folder.is_dir():
        raise UserError(f"{folder}: there is no such folder")
    return folder.resolve().name
