import json

import numpy as np
import pytest
from PIL import Image

from edge.errors import UserError
from edge.training.labels.classes import ClassMeanings
from edge.training.labels.coco import write_coco
from edge.training.labels.folders import name_rooms, read_labelled, split_by_room
from edge.training.labels.records import load_pixels
from tests.training.builders import coco_labels, figure, picture_of, write_clip, write_image

BOX = {"bbox": [80, 25, 40, 50]}
YOLO_LINE = "1 0.5 0.5 0.2 0.5\n"
COCO = json.dumps(coco_labels("a.jpg", [BOX]))


def sized(width, height):
    return COCO.replace('"file_name"', f'"width": {width}, "height": {height}, "file_name"')


# Each holds the same raised hand: the image's place, and the text files.
LAYOUTS = {
    "Roboflow COCO": ("train/a.jpg", {"train/_annotations.coco.json": COCO}),
    "CVAT COCO": ("images/default/a.jpg", {"annotations/instances_default.json": COCO}),
    "CVAT COCO, a subset with _": ("images/room_1/a.jpg", {"annotations/person_keypoints_room_1.json": COCO}),
    "COCO with the image's size": ("a.jpg", {"a.json": sized(200, 100)}),
    "COCO beside a hidden folder": (
        "a.jpg",
        {"a.json": COCO, ".trash/classes.txt": "x", ".trash/b.json": ""},
    ),
    "YOLO with its list twice, and notes": (
        "a.jpg",
        {
            "data.yaml": "names: [boring, asking]",
            "classes.txt": "boring\nasking",
            "notes.json": '{"categories": []}',
            "a.txt": YOLO_LINE,
        },
    ),
    "COCO with a byte order mark": ("images/a.jpg", {"labels.json": "\ufeff" + COCO}),
    "Roboflow YOLO": (
        "train/images/a.jpg",
        {"data.yaml": "names: [sleep, Raise_Hand]", "train/labels/a.txt": YOLO_LINE},
    ),
    "CVAT Ultralytics": (
        "images/train/a.jpg",
        {"data.yaml": "names:\n  0: boring\n  1: asking", "labels/train/a.txt": YOLO_LINE},
    ),
    "CVAT YOLO 1.1, saved on Windows": (
        "obj_train_data/a.jpg",
        {"obj.names": "\ufeffboring\r\nasking\r\n", "obj_train_data/a.txt": "\r\n1\t0.5 0.5 0.2 0.5\r\n"},
    ),
    "YOLO polygon": ("a.jpg", {"classes.txt": "boring\nasking", "a.txt": "1 0.4 0.25 0.6 0.25 0.5 0.75"}),
}


def read(folder, image, texts, rules=()):
    write_image(folder / image)
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return read_labelled(folder, ClassMeanings(rules))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_person(tmp_path, layout):
    (picture,) = read(tmp_path / "room-4", *LAYOUTS[layout])
    (person,) = picture.people
    assert (picture.room, picture.size, person.behaviours) == ("room-4", (200, 100), ("asking",))
    assert person.box == pytest.approx([80, 25, 120, 75])
    assert "pixels" not in vars(picture)  # or a large set would fill the memory


def coco(**fields):
    return {"a.json": json.dumps(coco_labels("a.jpg", [{**BOX, **fields}]))}


def yolo(line):
    return {"classes.txt": "boring\nasking", "a.txt": line}


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ({}, "holds no COCO"),
        ({"a.json": COCO[:50]}, "a.json: is not a COCO label file"),
        ({"a.json": "{}"}, "'categories' is missing"),
        ({"a.json": COCO.replace("a.jpg", "b.jpg")}, "names the image b.jpg"),
        ({"a.json": COCO.replace("hand-raising", "phone")}, "--class 'phone=bowing'"),
        (coco(image_id=8), "annotation 0: its image_id"),
        (coco(bbox=[1, 2, -3, 4]), "bbox must be"),
        (coco(behaviours=["dancing"]), "behaviours must list"),
        (coco(keypoints=[1, 2, 2]), "17 joints"),
        (yolo("1 100 50 40 50"), "a.txt, line 1: must give .* from 0 to 1"),
        (yolo("1 0,5 0,5 0,2 0,5"), "line 1: must hold numbers"),
        (yolo("1 0.5 nan 0.2 0.5"), "line 1: must give"),
        (yolo("\n2 0.5 0.5 0.2 0.5"), "line 2: class 2 is not among"),
        ({"classes.txt": "asking"}, "no image has a YOLO label file"),
        ({"data.yaml": "nc: 2"}, "list of class `names`"),
        ({"a.json": sized(1920, 1080)}, "for 1920x1080 pixels, but .*a.jpg has 200x100"),
        ({**yolo(YOLO_LINE), "b/classes.txt": "asking\nboring"}, "several exports, since .* differ"),
        ({**yolo(YOLO_LINE), "b/labels.json": COCO}, "several exports, YOLO's .* and COCO's"),
        ({"data.yaml": "names: [person]\nkpt_shape: [4, 3]"}, "kpt_shape must be"),
        ({"data.yaml": "names: [person]\nkpt_shape: [17, 3]", "a.txt": "0" + " 0.5" * 38}, "that kpt_shape"),
    ],
)
def test_a_bad_label_file_is_refused_with_its_cause(tmp_path, texts, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, "a.jpg", texts)


@pytest.mark.parametrize(("numbers", "placed", "absent"), [(2, " .5 .4", " 0 0"), (3, " .5 .4 2", " 0 0 0")])
def test_yolo_joints_with_or_without_visibility(tmp_path, numbers, placed, absent):
    line = "0 .5 .5 .2 .5" + placed * 10 + absent * 7
    texts = {"data.yaml": f"names: [person]\nkpt_shape: [17, {numbers}]", "a.txt": line}
    (person,) = read(tmp_path, "a.jpg", texts)[0].people
    assert person.box == pytest.approx([80, 25, 120, 75])
    assert person.joints.tolist() == [[100, 40, 2]] * 10 + [[0, 0, 0]] * 7


def test_what_lies_unlabelled_beside_an_export_is_mentioned(tmp_path, caplog):
    write_image(tmp_path / "raw" / "b.jpg")
    read(tmp_path, "a.jpg", {**yolo(YOLO_LINE), "sleeping/a.mp4": ""})
    assert "raw: no image here has a label file" in caplog.text
    assert "skipping 1 videos" in caplog.text


def test_a_turned_photo_has_its_upright_size(tmp_path):
    (picture,) = read(tmp_path, "a.jpg", {"a.json": COCO})
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (200, 100)).save(picture.path, exif=exif)
    assert picture.size == (100, 200) == picture.pixels.shape[1::-1]


def test_a_rule_gives_a_class_several_right_answers(tmp_path):
    texts = {"a.json": COCO.replace("hand-raising", "Using Phone")}
    (picture,) = read(tmp_path, "a.jpg", texts, ["using_phone=bowing+looking"])
    assert picture.people[0].behaviours == ("looking", "bowing")
    with pytest.raises(UserError, match="NAME=MEANING"):
        ClassMeanings(["phone=texting"])


def test_a_damaged_image_is_named(tmp_path):
    pictures = read(tmp_path, "a.jpg", {"a.json": COCO})
    (tmp_path / "a.jpg").write_text("not a picture")
    with pytest.raises(UserError, match=r"a\.jpg: is not an image"):
        load_pixels(pictures)


def test_clips_take_behaviour_and_room_from_their_folders(tmp_path):
    frames = [np.full((48, 64, 3), 10 * number, np.uint8) for number in range(20)]
    write_clip(tmp_path / "sleeping" / "north" / "1.avi", frames)
    pictures = read_labelled(tmp_path, ClassMeanings())
    assert [round(picture.pixels.mean() / 10) for picture in pictures] == [2, 6, 10, 14, 18]
    assert {(picture.room, picture.people[0].behaviours) for picture in pictures} == {("north", ("boring",))}


def test_written_labels_read_back_the_same(tmp_path):
    picture = figure(("looking", "bowing"), room="north")
    picture.path, (before,) = tmp_path / "frames" / "a.png", picture.people
    before.joints_guessed = True
    write_image(picture.path)
    write_coco(tmp_path / "out" / "labels.json", [picture])
    (again,) = read_labelled(tmp_path / "out", ClassMeanings())
    assert (again.path, again.room) == (picture.path, "north")
    np.testing.assert_equal(vars(again.people[0]), vars(before))


def test_rooms_come_from_file_names_and_never_straddle_the_split():
    pictures = [picture_of([], name) for name in ("north_1", "north_2", "south_1")]
    name_rooms(pictures, r"^(\w+)_")
    assert split_by_room(pictures, ["north"]) == (pictures[2:], pictures[:2])
    with pytest.raises(UserError, match="the rooms are north, south"):
        split_by_room(pictures, ["east"])
