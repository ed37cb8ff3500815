"""Turns any classifier's output into probabilities in the order of POSTURES."""

from typing import List

import numpy as np

from edge.behaviour.names import POSTURES


def posture_probabilities(logits: np.ndarray, columns: List[str]) -> np.ndarray:
    """(N, columns) to (N, 5). A posture that the classifier does not know gets 0."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities = np.zeros((len(logits), len(POSTURES)), np.float32)
    probabilities[:, [POSTURES.index(name) for name in columns]] = odds / odds.sum(axis=1, keepdims=True)
    return probabilities
