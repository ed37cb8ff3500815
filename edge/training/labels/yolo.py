"""YOLO label folders: a text file for each image, and a list of class names."""

from pathlib import Path

import numpy as np
import yaml

from edge.capture import images
from edge.errors import UserError, one_line
from edge.training.labels.classes import HEAD, IGNORE, ClassMeanings, postures_in
from edge.training.labels.media import files_under
from edge.training.labels.records import JOINT_COUNT, Person, Picture

# Roboflow and Ultralytics; CVAT's "YOLO 1.1"; Roboflow's "Darknet"; labelImg.
NAME_LISTS = ("data.yaml", "obj.names", "_darknet.labels", "classes.txt")
_SLACK = 0.05  # exports round, and let boxes overhang the picture a little


def read_yolo(folder: Path, name_list: Path, room: str, classes: ClassMeanings) -> list[Picture]:
    names = _class_names(name_list)
    pictures = []
    for image in files_under(folder, images.SUFFIXES):
        picture = Picture(image, room, [])
        file = _label_file(image, folder)
        lines = _text(file).splitlines() if file else []  # by YOLO's convention, no file means nobody
        for number, line in enumerate(lines, 1):
            if line.strip():
                picture.people.append(_person(line, picture, names, classes, f"{file}, line {number}"))
        pictures.append(picture)
    if not any(picture.people for picture in pictures):
        raise UserError(f"{folder}: no image has a YOLO label file, beside it or under labels/")
    return pictures


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{file}: is not UTF-8 text") from error


def _class_names(file: Path) -> dict[int, str]:
    if file.suffix != ".yaml":
        return dict(enumerate(_text(file).strip().splitlines()))
    try:
        names = (yaml.safe_load(_text(file)) or {})["names"]
        pairs = enumerate(names) if isinstance(names, list) else names.items()
        return {int(number): str(name) for number, name in pairs}
    except (yaml.YAMLError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise UserError(f"{file}: needs the list of class `names`: {one_line(error)}") from error


def _label_file(image: Path, folder: Path) -> Path | None:
    beside = image.with_suffix(".txt")
    parts = ["labels" if part == "images" else part for part in beside.relative_to(folder).parts]
    return next((file for file in (beside, folder.joinpath(*parts)) if file.is_file()), None)


def _person(line: str, picture: Picture, names: dict[int, str], classes: ClassMeanings, where: str) -> Person:
    try:
        number, *rest = (float(field) for field in line.split())
    except ValueError as error:
        raise UserError(f"{where}: must hold numbers separated by spaces, not {line.strip()!r}") from error
    if number not in names:
        raise UserError(f"{where}: class {number:g} is not among the {len(names)} class names")
    values = np.array(rest)
    has_joints = len(values) == 4 + 3 * JOINT_COUNT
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
        person.joints = values[4:].reshape(JOINT_COUNT, 3) * (*picture.size, 1)
    meaning = classes.of(names[int(number)], where)
    person.behaviours, person.ignored, person.head_only = (
        postures_in(meaning),
        IGNORE in meaning,
        HEAD in meaning,
    )
    return person
