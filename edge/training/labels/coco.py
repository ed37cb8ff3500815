"""COCO label files, as Roboflow and CVAT export them. docs/training.md lists the fields that we add."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from edge.behaviour.names import POSTURES
from edge.errors import UserError, one_line
from edge.files import write_atomically
from edge.training.labels.classes import ANYONE, HEAD, IGNORE, ClassMeanings, postures_in
from edge.training.labels.records import JOINT_COUNT, Person, Picture


def read_coco(file: Path, room: str, classes: ClassMeanings) -> list[Picture]:
    try:
        return _pictures(json.loads(file.read_bytes()), file, room, classes)
    except KeyError as error:
        raise UserError(f"{file}: is not a complete COCO label file: {error} is missing") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise UserError(f"{file}: is not a COCO label file: {one_line(error)}") from error


def is_coco(file: Path) -> bool:
    """Tells labels from the notes that some exports keep as JSON."""
    content = file.read_bytes()
    return all(key in content for key in (b'"images"', b'"annotations"', b'"categories"'))


def write_coco(file: Path, pictures: Sequence[Picture]) -> None:
    """The file points to the pictures where they lie; none is copied."""
    images, annotations = [], []
    for number, picture in enumerate(pictures, 1):
        images.append(
            {
                "id": number,
                "file_name": os.path.relpath(picture.path, file.parent),
                "room": picture.room,
                "frame": picture.frame,
                "single_person": picture.single_person,
            }
        )
        annotations += [{"image_id": number, **_annotation(person)} for person in picture.people]
    labels = {
        "images": images,
        "annotations": [{"id": number, **fields} for number, fields in enumerate(annotations, 1)],
        "categories": [{"id": 1, "name": ANYONE}],
    }
    write_atomically(file, json.dumps(labels, separators=(",", ":")).encode())


def _pictures(labels: Any, file: Path, room: str, classes: ClassMeanings) -> list[Picture]:
    names = {category["id"]: str(category["name"]) for category in labels["categories"]}
    pictures = {image["id"]: _picture(image, file, room) for image in labels["images"]}
    if len(pictures) < len(labels["images"]):
        raise UserError(f"{file}: two images have the same id")
    for annotation in labels["annotations"]:
        where = f"{file}, annotation {annotation.get('id')}"
        if annotation["image_id"] not in pictures or annotation["category_id"] not in names:
            raise UserError(f"{where}: its image_id or category_id is not listed in the file")
        meaning = classes.of(names[annotation["category_id"]], file)
        pictures[annotation["image_id"]].people.append(_person(annotation, meaning, where))
    return list(pictures.values())


def _picture(image: dict[str, Any], file: Path, room: str) -> Picture:
    picture = Picture(
        path=_find_image(file, image["file_name"]),
        room=str(image.get("room") or image.get("source") or room),
        people=[],
        frame=image.get("frame"),
        single_person=bool(image.get("single_person")),
    )
    width, height = (round(float(image.get(side) or 0)) for side in ("width", "height"))
    if width and height and (width, height) != picture.size:
        raise UserError(
            f"{file}: its labels are for {width}x{height} pixels, but {picture.path} has "
            f"{picture.size[0]}x{picture.size[1]}; use the images that were labelled"
        )
    return picture


def _find_image(file: Path, name: str) -> Path:
    # Roboflow keeps images beside the labels; CVAT has annotations/KIND_SUBSET.json and images/SUBSET/,
    # where both KIND and SUBSET may hold underscores.
    words, images = file.stem.split("_"), file.parent.parent / "images"
    subsets = [images / "_".join(words[first:]) for first in range(len(words))]
    for folder in (file.parent, file.parent / "images", *subsets, images):
        path = Path(os.path.normpath(folder / name.replace("\\", "/")))
        if path.is_file():
            return path
    raise UserError(f"{file}: names the image {name}, which is neither beside it nor under images/")


def _person(annotation: dict[str, Any], meaning: Sequence[str], where: str) -> Person:
    x, y, width, height = box = np.array(annotation["bbox"], float)
    if not np.isfinite(box).all() or min(width, height) < 0:
        raise UserError(f"{where}: bbox must be x, y, width and height, not {annotation['bbox']}")
    behaviours = annotation.get("behaviours") or postures_in(meaning)
    if not set(behaviours) <= set(POSTURES):
        raise UserError(f"{where}: behaviours must list some of {', '.join(POSTURES)}")
    person = Person(
        box=np.array([x, y, x + width, y + height]),
        behaviours=postures_in(behaviours),
        joints_guessed=bool(annotation.get("keypoints_guessed")),
        ignored=bool(int(annotation.get("iscrowd") or 0)) or IGNORE in meaning,
        head_only=annotation.get("part") == HEAD or HEAD in meaning,
    )
    if keypoints := annotation.get("keypoints"):
        if len(keypoints) != 3 * JOINT_COUNT:
            raise UserError(f"{where}: keypoints must hold x, y and visibility for COCO's 17 joints")
        person.joints = np.array(keypoints, float).reshape(JOINT_COUNT, 3)
    if isinstance(polygons := annotation.get("segmentation"), list):  # run-length masks go unused
        person.outline = [
            np.array(corners, float).reshape(-1, 2) for corners in polygons if len(corners) >= 6
        ]
    return person


def _annotation(person: Person) -> dict[str, Any]:
    def rounded(values: np.ndarray) -> list[float]:
        return values.astype(float).round(1).ravel().tolist()

    return {
        "category_id": 1,
        "bbox": rounded(np.r_[person.box[:2], person.size]),
        "iscrowd": int(person.ignored),
        "part": HEAD if person.head_only else "body",
        "behaviours": person.behaviours,
        "keypoints": rounded(person.joints) if person.joints[:, 2].any() else [],
        "keypoints_guessed": person.joints_guessed,
        "segmentation": [rounded(polygon) for polygon in person.outline],
    }
