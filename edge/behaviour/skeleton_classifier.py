"""The published classifier: 26 features through dense layers of 128, 64 and 16. Too small to need a GPU."""

import zipfile
from typing import Tuple

import numpy as np

from edge.behaviour.probabilities import posture_probabilities
from edge.errors import UserError
from edge.models.manifest import SkeletonModel
from edge.skeleton.features import FEATURE_COUNT, skeleton_features
from edge.skeleton.joints import UPPER_BODY, seen

HIDDEN_WIDTHS = (128, 64, 16)
FEWEST_JOINTS = 2


class SkeletonClassifier:
    """Reads an .npz of `weight0` (inputs, outputs) and `bias0` up to `weight3` and `bias3`.

    Each batch norm follows a ReLU, so it is stored folded into the next layer.
    """

    def __init__(self, model: SkeletonModel) -> None:
        self._behaviours = model.behaviours
        widths = (FEATURE_COUNT, *HIDDEN_WIDTHS, len(model.behaviours))
        wrong_model = UserError(f"{model.file}: is not a {'-'.join(map(str, widths))} skeleton classifier")
        try:
            arrays = dict(np.load(str(model.file), allow_pickle=False))
            self._layers = [(arrays[f"weight{i}"], arrays[f"bias{i}"]) for i in range(len(widths) - 1)]
        except (OSError, EOFError, ValueError, TypeError, KeyError, zipfile.BadZipFile) as error:
            raise wrong_model from error
        for (weight, bias), inputs, outputs in zip(self._layers, widths, widths[1:]):
            if weight.shape != (inputs, outputs) or bias.shape != (outputs,):
                raise wrong_model

    def classify(self, joints: np.ndarray, picture_wh: Tuple[int, int]) -> np.ndarray:
        """Skeletons (N, 18, 3) to probabilities (N, 5) for POSTURES; all 0 where too little is seen."""
        values = skeleton_features(joints, picture_wh)
        for weight, bias in self._layers[:-1]:
            values = np.maximum(values @ weight + bias, 0)
        weight, bias = self._layers[-1]
        probabilities = posture_probabilities(values @ weight + bias, self._behaviours)
        return probabilities * (seen(joints[:, UPPER_BODY]).sum(axis=1, keepdims=True) >= FEWEST_JOINTS)
