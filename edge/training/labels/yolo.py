"""YOLO label folders: a text file for each image, and a list of class names."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from edge.capture import images
from edge.errors import UserError, one_line
from edge.training.labels.classes import HEAD, IGNORE, ClassMeanings, postures_in
from edge.training.labels.media import files_under
from edge.training.labels.records import JOINT_COUNT, VISIBLE, Person, Picture

log = logging.getLogger(__name__)

# Roboflow and Ultralytics; CVAT's "YOLO 1.1"; Roboflow's "Darknet"; labelImg.
NAME_LISTS = ("data.yaml", "obj.names", "_darknet.labels", "classes.txt")
_SLACK = 0.05  # exports round, and let boxes overhang the picture a little


class _Legend(NamedTuple):
    names: dict[int, str]
    numbers_per_joint: int | None = None  # where Ultralytics' kpt_shape says


def name_lists_under(folder: Path) -> list[Path]:
    suffixes = [Path(name).suffix for name in NAME_LISTS]
    return [file for file in files_under(folder, suffixes) if file.name in NAME_LISTS]


def read_yolo(folder: Path, name_lists: Sequence[Path], room: str, classes: ClassMeanings) -> list[Picture]:
    legend = _shared_legend(name_lists, folder)
    pictures, labelled_folders = [], set()
    for image in files_under(folder, images.SUFFIXES):
        picture = Picture(image, room, [])
        if file := _label_file(image, folder):
            labelled_folders.add(image.parent)
        lines = _text(file).splitlines() if file else []  # by YOLO's convention, no file means nobody
        for number, line in enumerate(lines, 1):
            if line.strip():
                picture.people.append(_person(line, picture, legend, classes, f"{file}, line {number}"))
        pictures.append(picture)
    if not any(picture.people for picture in pictures):
        raise UserError(f"{folder}: no image has a YOLO label file, beside it or under labels/")
    for bare in sorted({picture.path.parent for picture in pictures} - labelled_folders):
        log.warning("%s: no image here has a label file, so they all count as showing nobody", bare)
    return pictures


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{file}: is not UTF-8 text") from error


def _shared_legend(name_lists: Sequence[Path], folder: Path) -> _Legend:
    """One export may repeat its class list for each subset, or in two forms."""
    legends = {file: _legend(file) for file in name_lists}
    fullest = max(legends, key=lambda file: legends[file].numbers_per_joint or 0)
    legend = legends[fullest]
    for file, other in legends.items():
        if other != legend and (file.suffix == ".yaml" or other.names != legend.names):
            raise UserError(
                f"{folder}: holds several exports, since {fullest} and {file} differ; "
                "give each export's folder by itself"
            )
    return legend


def _legend(file: Path) -> _Legend:
    if file.suffix != ".yaml":
        return _Legend(dict(enumerate(map(str.strip, _text(file).strip().splitlines()))))
    try:
        settings = yaml.safe_load(_text(file)) or {}
        listed, shape = settings["names"], settings.get("kpt_shape")
        pairs = enumerate(listed) if isinstance(listed, list) else listed.items()
        names = {int(number): str(name) for number, name in pairs}
    except (yaml.YAMLError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise UserError(f"{file}: needs the list of class `names`: {one_line(error)}") from error
    if shape not in (None, [JOINT_COUNT, 2], [JOINT_COUNT, 3]):
        raise UserError(f"{file}: kpt_shape must be [17, 2] or [17, 3], for COCO's joints, not {shape}")
    return _Legend(names, int(shape[1]) if shape else None)


def _label_file(image: Path, folder: Path) -> Path | None:
    beside = image.with_suffix(".txt")
    parts = ["labels" if part == "images" else part for part in beside.relative_to(folder).parts]
    return next((file for file in (beside, folder.joinpath(*parts)) if file.is_file()), None)


def _person(line: str, picture: Picture, legend: _Legend, classes: ClassMeanings, where: str) -> Person:
    try:
        number, *rest = (float(field) for field in line.split())
    except ValueError as error:
        raise UserError(f"{where}: must hold numbers separated by spaces, not {line.strip()!r}") from error
    if number not in legend.names:
        raise UserError(f"{where}: class {number:g} is not among the {len(legend.names)} class names")
    values = np.array(rest)
    has_joints = len(values) == 4 + (legend.numbers_per_joint or 3) * JOINT_COUNT
    if legend.numbers_per_joint and not has_joints and len(values) != 4:
        raise UserError(f"{where}: must give a class, a box and the joints that kpt_shape describes")
    shares = values[:4] if has_joints else values
    if len(shares) < 4 or len(shares) % 2 or not (abs(shares - 0.5) <= 0.5 + _SLACK).all():
        raise UserError(f"{where}: must give a class, then x, y, width and height from 0 to 1, or a polygon")

    points = shares.reshape(-1, 2) * picture.size
    if len(points) == 2:
        centre, size = points
        person = Person(np.r_[centre - size / 2, centre + size / 2])
    else:
        person = Person(np.r_[points.min(axis=0), points.max(axis=0)], outline=[points])
    if has_joints:
        person.joints = _joints(values[4:].reshape(JOINT_COUNT, -1)) * (*picture.size, 1)
    meaning = classes.of(legend.names[int(number)], where)
    person.behaviours, person.ignored, person.head_only = (
        postures_in(meaning),
        IGNORE in meaning,
        HEAD in meaning,
    )
    return person


def _joints(rows: np.ndarray) -> np.ndarray:
    """Without a visibility, a joint that has no label lies at 0, 0, or below."""
    return rows if rows.shape[1] == 3 else np.c_[rows, VISIBLE * (rows > 0).all(axis=1)]
