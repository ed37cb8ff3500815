"""Small labelled sets: a drawn figure whose every joint is known, and the demo's scene."""

import json
import shutil
from pathlib import Path

import cv2
import numpy as np

from edge.demo.scene import SCENE, SEATS
from edge.training.labels.records import Person, Picture

SKIN, SHIRT, BADGE, WALL = (120, 150, 210), (160, 60, 20), (0, 255, 0), (60, 60, 60)
# fmt: off
STANDING = np.array([
    (100, 50), (105, 45), (95, 45), (112, 48), (88, 48),  # the face
    (125, 80), (75, 80), (135, 120), (65, 120), (135, 160), (65, 160),  # the arms
    (115, 160), (85, 160), (115, 220), (85, 220), (115, 280), (85, 280),  # the legs
])
# fmt: on


def joints(moved=None):
    """COCO joints of someone standing, with those in `moved` put elsewhere."""
    result = np.c_[STANDING, np.full(17, 2.0)]
    for number, place in (moved or {}).items():
        result[number, :2] = place
    return result


def figure(behaviours=(), room="drawn"):
    """Bare forearms, and a green badge on the left shoulder."""
    pixels = np.full((300, 200, 3), WALL, np.uint8)
    cv2.rectangle(pixels, (70, 72), (130, 285), SHIRT, cv2.FILLED)
    cv2.circle(pixels, (100, 48), 22, SKIN, cv2.FILLED)
    for x in (65, 135):
        cv2.line(pixels, (x, 120), (x, 180), SKIN, 14)
    cv2.circle(pixels, (125, 80), 9, BADGE, cv2.FILLED)
    outline = [np.array([(55.0, 25), (145, 25), (145, 285), (55, 285)])]
    return picture_of(
        [Person(np.array([55.0, 25, 145, 285]), behaviours, joints(), outline=outline)], room, pixels
    )


def picture_of(people, room="drawn", pixels=None):
    picture = Picture(Path(f"{room}.png"), room, people)
    picture.pixels = np.full((300, 200, 3), WALL, np.uint8) if pixels is None else pixels
    return picture


def person(box, *behaviours, **more):
    return Person(np.array(box, float), behaviours, **more)


def coco_labels(file_name, annotations, names=("hand-raising",)):
    return {
        "images": [{"id": 7, "file_name": file_name}],
        "categories": [{"id": number, "name": name} for number, name in enumerate(names)],
        "annotations": [
            {"id": n, "image_id": 7, "category_id": 0, **each} for n, each in enumerate(annotations)
        ],
    }


def scene_folder(folder, back_row="looking", front_row="looking"):
    """The demo's scene as a COCO folder, with a class for each row."""
    folder.mkdir(parents=True)
    shutil.copy(SCENE, folder)
    seats = [{"bbox": [x, y, x2 - x, y2 - y], "category_id": int(y > 300)} for x, y, x2, y2 in SEATS]
    (folder / "labels.json").write_text(json.dumps(coco_labels(SCENE.name, seats, (back_row, front_row))))
    return folder


def write_image(path, size=(200, 100)):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), np.zeros((size[1], size[0], 3), np.uint8))


def write_clip(path, frames):
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, frames[0].shape[1::-1])
    for frame in frames:
        writer.write(frame)
    writer.release()


def tiny_dinov2():
    from transformers import Dinov2Config, Dinov2Model

    return Dinov2Model(Dinov2Config(hidden_size=16, num_hidden_layers=3, num_attention_heads=2))
