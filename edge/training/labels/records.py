"""What every label format is read into."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image

from edge.capture.images import FORMATS, read_image
from edge.capture.videos import Video
from edge.errors import BadPicture, naming

# COCO's joints. Pairs are (left, right).
JOINT_COUNT = 17
NOSE = 0
SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES = (5, 6), (7, 8), (9, 10), (11, 12), (13, 14)
UPPER_BODY = slice(0, 11)
MIRRORED = [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15]
HIDDEN, VISIBLE = 1, 2  # a joint's third number; 0 where it has no label
_EXIF_ORIENTATION, _UPRIGHT = 0x0112, 1


@dataclass(eq=False)
class Person:
    box: np.ndarray  # x1, y1, x2, y2
    behaviours: tuple[str, ...] = ()  # any of these is right; empty where nobody said
    joints: np.ndarray = field(default_factory=lambda: np.zeros((JOINT_COUNT, 3)))
    joints_guessed: bool = False  # a model placed them: good enough to paste by, but never taught
    outline: list[np.ndarray] = field(default_factory=list)  # polygons, each (corners, 2)
    ignored: bool = False  # a region that counts neither as a person nor as background
    head_only: bool = False  # the box holds just the head
    found_as: list[np.ndarray] = field(default_factory=list)  # the boxes that the detector gives them

    @property
    def size(self) -> np.ndarray:
        return self.box[2:] - self.box[:2]

    @property
    def has_true_joints(self) -> bool:
        return not self.joints_guessed and bool(self.joints[:, 2].any())


@dataclass(eq=False)
class Picture:
    path: Path
    room: str
    people: list[Person]
    frame: int | None = None  # set where `path` is a video
    single_person: bool = False  # from a clip of one person, so others in view carry no label
    mistakes: list[np.ndarray] = field(default_factory=list)  # the detector's boxes that hold nobody
    strangers: list[np.ndarray] = field(default_factory=list)  # its likely boxes that no label explains

    @cached_property
    def pixels(self) -> np.ndarray:
        """BGR."""
        return read_pixels(self.path, self.frame)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height. Asking keeps no pixels, so that a set of any size can be scored."""
        if "pixels" in vars(self):
            return self.pixels.shape[1], self.pixels.shape[0]
        return self._stored_size

    @cached_property
    def _stored_size(self) -> tuple[int, int]:
        if self.frame is None:
            # The header will do, unless the image is turned, or has a fault that decoding will name.
            with suppress(OSError, SyntaxError, ValueError), Image.open(self.path, formats=FORMATS) as image:
                if image.getexif().get(_EXIF_ORIENTATION, _UPRIGHT) == _UPRIGHT:
                    return image.size
        height, width, _ = read_pixels(self.path, None if self.frame is None else 0).shape
        return width, height

    @property
    def counted(self) -> list[Person]:
        return [person for person in self.people if not person.ignored]


def boxes_of(people: Sequence[Person]) -> np.ndarray:
    return np.array([person.box for person in people], float).reshape(-1, 4)


def read_pixels(path: Path, frame: int | None = None) -> np.ndarray:
    with naming(path):
        if frame is None:
            return read_image(path)
        video = Video(path)
        if next(islice(video.advance(), frame, None), None) is None:
            raise BadPicture(f"has no frame {frame}")
        return video.pixels()


def load_pixels(pictures: Sequence[Picture]) -> None:
    """Decodes everything once, so that loader processes share it and a bad file fails at the start."""

    def load(picture: Picture) -> None:
        # Assigned, because before Python 3.12 a cached property would decode one picture at a time.
        if "pixels" not in vars(picture):
            picture.pixels = read_pixels(picture.path, picture.frame)

    with ThreadPoolExecutor() as threads:
        list(threads.map(load, pictures))
