"""The action model: a network that describes each frame of a person, and a head that judges a few seconds."""

from pathlib import Path
from typing import Optional, Sequence

import numpy as np

from edge.actions.folder import FEATURES, SHIPPED_ACTIONS, for_backend, read_action_manifest
from edge.actions.framing import windows_on
from edge.actions.head import Head, summarise
from edge.actions.prior import Prior, read_prior
from edge.inference.backend import Backend, Picture


class ActionModel:
    """It remembers nothing, so any number of cameras and videos can share it."""

    def __init__(
        self, backend: Backend, prior: Optional[Path] = None, folder: Path = SHIPPED_ACTIONS
    ) -> None:
        self._prior = read_prior(prior) if prior else Prior()
        self._manifest = manifest = read_action_manifest(folder)
        self._head = Head.read(manifest.head.file)
        self.network = backend.load(for_backend(manifest.network, manifest.input, manifest.context))

    def windows_on(self, boxes: np.ndarray, picture: Picture) -> np.ndarray:
        return windows_on(boxes, picture.size_wh, self._manifest.input, self._manifest.context)

    def describe(self, picture: Picture, windows: np.ndarray) -> np.ndarray:
        """(N, 3) to (N, F)."""
        return self.network.run(picture, windows)[FEATURES].copy()

    def judge(self, looks: Sequence[np.ndarray]) -> np.ndarray:
        """What `describe` gave for one window in several frames, to (7,) probabilities for ACTIONS."""
        return self._probabilities(summarise(np.array(looks)))

    def sees_phone(self, looks: Sequence[np.ndarray]) -> bool:
        """Stricter than `judge`, since in a lesson far more students read than use a phone."""
        summary = summarise(np.array(looks))
        return bool(self._head.confirms_phone(summary, self._probabilities(summary)))

    def _probabilities(self, summary: np.ndarray) -> np.ndarray:
        return self._prior.adjust(self._head.probabilities(summary))
