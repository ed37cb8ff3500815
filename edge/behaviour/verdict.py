"""Names each person's behaviour, or says that it cannot be told."""

from typing import List

import numpy as np

from edge.behaviour.names import BEHAVIOURS, UNKNOWN
from edge.geometry import sizes

SMALLEST_PERSON_PX = 16  # the longer side of their box
LEAST_PROBABILITY = 0.4


def name_behaviours(probabilities: np.ndarray, boxes: np.ndarray) -> List[str]:
    """(N, 5) for POSTURES and (N, 4) to N names. Somebody too hidden to classify has all probabilities 0."""
    can_tell = (probabilities.max(axis=1) >= LEAST_PROBABILITY) & (
        sizes(boxes).max(axis=1) >= SMALLEST_PERSON_PX
    )
    choices = np.where(can_tell, probabilities.argmax(axis=1), BEHAVIOURS.index(UNKNOWN))
    return [BEHAVIOURS[choice] for choice in choices.tolist()]
