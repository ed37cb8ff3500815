"""Where in the picture people are counted. The dataclasses are the format of zones.toml."""

import enum
import os
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import List, Sequence, Tuple

import cv2
import numpy as np
import tomli_w

from edge.errors import UserError
from edge.files import replacing
from edge.geometry import sizes
from edge.people import People
from edge.pipeline import Sighting
from edge.room.followed import Followed
from edge.room.ownership import hand_over
from edge.schema import as_table, read_toml
from edge.skeleton.joints import LEFT_SHOULDER, RIGHT_SHOULDER, seen

FILE_NAME = "zones.toml"
MOST_ZONES, MOST_CORNERS, LONGEST_NAME = 32, 64, 60
LEAST_AREA = 1e-5  # of the picture


class Kind(enum.Enum):
    COUNT = "count"
    MASK = "mask"


@dataclass(frozen=True)
class Zone:
    name: str
    kind: Kind
    corners: List[List[float]]  # x and y as shares of the picture, from its top left

    def __post_init__(self) -> None:
        if len(self.name) > LONGEST_NAME:
            raise UserError(f"a zone's name may have at most {LONGEST_NAME} characters")
        if not 3 <= len(self.corners) <= MOST_CORNERS:
            raise UserError(f"zone {self.name!r} needs 3 to {MOST_CORNERS} corners")
        for corner in self.corners:
            if len(corner) != 2 or not all(0 <= share <= 1 for share in corner):
                raise UserError(f"zone {self.name!r}: a corner is [x, y], both from 0 to 1, not {corner}")
        if cv2.contourArea(cv2.convexHull(self._outline())) < LEAST_AREA:
            raise UserError(f"zone {self.name!r} is too thin to hold anybody")

    def holds(self, points: np.ndarray) -> np.ndarray:
        """(N, 2) shares of the picture to (N,). A point on the edge is inside."""
        outline = self._outline()
        return np.array([cv2.pointPolygonTest(outline, (x, y), False) >= 0 for x, y in points.tolist()], bool)

    def _outline(self) -> np.ndarray:
        return np.array(self.corners, np.float32)


@dataclass(frozen=True)
class Plan:
    zones: Sequence[Zone] = ()

    def __post_init__(self) -> None:
        if len(self.zones) > MOST_ZONES:
            raise UserError(f"has {len(self.zones)} zones, and the limit is {MOST_ZONES}")

    def counts(self, points: np.ndarray) -> np.ndarray:
        """Which points are in no mask and, if there are counting zones, in one of those."""
        masks = [zone.holds(points) for zone in self.zones if zone.kind is Kind.MASK]
        wanted = [zone.holds(points) for zone in self.zones if zone.kind is Kind.COUNT]
        everybody = np.ones(len(points), bool)
        return np.any(wanted or [everybody], axis=0) & ~np.any(masks or [~everybody], axis=0)


class Zones:
    """The zones in a storage folder, as they are now."""

    def __init__(self, folder: Path) -> None:
        self._plan = Followed(folder / FILE_NAME, read_plan)

    def counted(self, sighting: Sighting, size_wh: Tuple[int, int]) -> Sighting:
        plan = self._plan.latest()
        if not plan.zones:
            return sighting
        counts = plan.counts(anchors(sighting.people, size_wh))
        return Sighting(sighting.people[counts], list(compress(sighting.behaviours, counts)))

    def masked(self, size_wh: Tuple[int, int]) -> np.ndarray:
        """For each pixel of a picture of this size, whether it lies in a mask."""
        pixels = np.zeros(size_wh[::-1], np.uint8)
        for zone in self._plan.latest().zones:
            if zone.kind is Kind.MASK:
                cv2.fillPoly(pixels, [(np.array(zone.corners) * size_wh).astype(np.int32)], (1,))
        return pixels > 0


def anchors(people: People, size_wh: Tuple[int, int]) -> np.ndarray:
    """Where each person is, in shares of the picture: between the shoulders, since desks hide feet."""
    shoulders = people.joints[:, [RIGHT_SHOULDER, LEFT_SHOULDER]]
    middle = shoulders[..., :2].mean(axis=1)
    # Where they usually are in a box. A tall box is somebody standing, so its width tells more.
    width, height = sizes(people.boxes).T
    guess = people.boxes[:, :2] + np.column_stack([width / 2, np.minimum(0.55 * height, 0.7 * width)])
    return np.clip(np.where(seen(shoulders).all(axis=1, keepdims=True), middle, guess) / size_wh, 0, 1)


def read_plan(path: Path) -> Plan:
    return read_toml(path, Plan) if os.path.lexists(path) else Plan()


def write_plan(path: Path, plan: Plan) -> None:
    with replacing(path) as file:
        file.write(tomli_w.dumps(as_table(plan, path.parent)).encode())
        os.fchmod(file.fileno(), 0o644)  # whatever the writer's umask
        hand_over(file.fileno(), path.parent)
