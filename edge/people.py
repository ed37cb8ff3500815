"""The record that travels between the stages."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from edge.behaviour.names import POSTURES
from edge.skeleton.joints import JOINTS


@dataclass(frozen=True)
class People:
    """Everyone in one frame, as aligned arrays with a row to a person. Positions are in source pixels."""

    boxes: np.ndarray  # (N, 4): x1, y1, x2, y2
    scores: np.ndarray  # (N,): how sure the detector is, from 0 to 1
    joints: np.ndarray  # (N, 18, 3): x, y, confidence; all three are 0 for a joint that is not seen
    postures: np.ndarray  # (N, 5): the image head's probabilities for POSTURES; all 0 if it has none

    def __post_init__(self) -> None:
        n = len(self.scores)
        shapes = self.boxes.shape, self.joints.shape, self.postures.shape
        if shapes != ((n, 4), (n, len(JOINTS), 3), (n, len(POSTURES))):
            raise ValueError(f"arrays of shapes {shapes} do not describe {n} people")

    @classmethod
    def boxes_only(cls, boxes: np.ndarray, scores: np.ndarray) -> "People":
        """People who were found, but of whom nothing else is known."""
        n = len(boxes)
        joints, postures = np.zeros((n, len(JOINTS), 3), np.float32), np.zeros((n, len(POSTURES)), np.float32)
        return cls(boxes, scores, joints, postures)

    @classmethod
    def nobody(cls) -> "People":
        return cls.boxes_only(np.zeros((0, 4), np.float32), np.zeros(0, np.float32))

    def updated(self, rows: np.ndarray, others: "People") -> "People":
        """A copy, with `others` in the place of these rows."""
        arrays = [array.copy() for array in vars(self).values()]
        for array, new in zip(arrays, vars(others).values()):
            array[rows] = new
        return People(*arrays)

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: Any) -> "People":
        """Selects people by a mask or by indices."""
        return People(*(array[rows] for array in vars(self).values()))

    def __add__(self, others: "People") -> "People":
        return People(*map(np.concatenate, zip(vars(self).values(), vars(others).values())))
