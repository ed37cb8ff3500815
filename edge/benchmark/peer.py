"""The peer: the full YOLOv4, through our own converter. Random weights take as long as trained ones."""

from pathlib import Path
from typing import List

import numpy as np

from edge.models import darknet
from edge.models.darknet_cfg import Weights
from edge.models.manifest import DetectorModel


class RandomWeights(Weights):
    """Scaled so that a hundred layers neither overflow FP16 nor lose the picture."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.RandomState(seed)
        self.drawn: List[np.ndarray] = []

    def take(self, *shape: int) -> np.ndarray:
        if len(shape) == 4:  # a kernel
            values = self._random.normal(0, 1.2 / np.sqrt(np.prod(shape[1:])), shape)
        elif len(shape) == 2:  # a batch norm's scales, means and variances
            values = self._random.uniform(-0.2, 0.2, shape) + np.array([[1], [0], [1]])
        else:
            values = self._random.normal(0, 0.1, shape)
        self.drawn.append(values.astype(np.float32))
        return self.drawn[-1]

    def check_all_taken(self) -> None:
        """There is always just enough."""


def peer_model(cfg: Path, folder: Path) -> DetectorModel:
    return darknet.convert(cfg, RandomWeights(seed=0), folder / "peer.onnx")
