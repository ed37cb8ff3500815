"""Which box of this frame is which person of the last."""

from typing import Tuple

import numpy as np

from edge.geometry import grown, iou

LEAST_OVERLAP = 0.25
STRIDE = 0.25  # boxes are grown by this, since somebody who walks may leave theirs between two frames


def match(known: np.ndarray, found: np.ndarray, established: np.ndarray) -> Tuple[np.ndarray, np.ndarray]:
    """Pairs boxes one to one, and returns the paired rows of `known` and of `found`.

    The best overlap goes first, and `established` people before newcomers, so that a stray second box on a
    person cannot take their place and be counted beside them.
    """
    overlap = iou(grown(known, STRIDE), grown(found, STRIDE))
    rows, columns = np.nonzero(overlap >= LEAST_OVERLAP)
    best_first = np.argsort(-overlap[rows, columns] - 0.2 * established[rows], kind="mergesort")
    partner_of, taken = {}, set()
    for row, column in zip(rows[best_first].tolist(), columns[best_first].tolist()):
        if row not in partner_of and column not in taken:
            partner_of[row] = column
            taken.add(column)
    return np.array(list(partner_of), int), np.array(list(partner_of.values()), int)
