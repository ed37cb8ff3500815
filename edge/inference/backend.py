"""The interface that both back ends implement.

with open_backend(settings, state_dir) as backend:
    network = backend.load(model)
    outputs = network.run(backend.upload(pixels), windows)
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from typing import Any, Dict, NamedTuple, Tuple

import numpy as np

from edge.models.manifest import OnnxModel

Outputs = Dict[str, np.ndarray]  # by the model's output names, with a row for each window


class Picture(NamedTuple):
    """A picture where a back end's networks can reach it. It lasts until the next upload."""

    memory: Any
    size_wh: Tuple[int, int]


class Network(ABC):
    largest_batch: int
    engine_s = 0.0  # how long the engine itself has run in all, as against our code around it

    def run(self, picture: Picture, windows: np.ndarray) -> Outputs:
        """Shows the network one or more windows (see windows.py). The next run may overwrite the outputs."""
        if len(windows) <= self.largest_batch:
            return self._run_batch(picture, windows)
        parts = defaultdict(list)
        for start in range(0, len(windows), self.largest_batch):
            for name, rows in self._run_batch(picture, windows[start : start + self.largest_batch]).items():
                parts[name].append(rows.copy())
        return {name: np.concatenate(rows) for name, rows in parts.items()}

    @abstractmethod
    def _run_batch(self, picture: Picture, windows: np.ndarray) -> Outputs: ...


class Backend(ABC):
    """Belongs, with its networks, to the thread that made it."""

    description: str

    @abstractmethod
    def load(self, model: OnnxModel) -> Network: ...

    @abstractmethod
    def upload(self, pixels: np.ndarray) -> Picture:
        """Takes a BGR picture, (height, width, 3) of uint8."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> "Backend":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
