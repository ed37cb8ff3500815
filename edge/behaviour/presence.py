"""The pose network's second opinion on the detector's boxes: it looks closer, and knows a bag from a head."""

import numpy as np

from edge.behaviour.names import POSTURES
from edge.people import People

LIKELY = 0.1  # the least probability of a person who is counted
# Doubtful shapes are people in a class, but furniture in a room with nobody else. So there must be somebody
# for whom the two networks' doubts, multiplied, are below this.
BEYOND_DOUBT = 0.02


def believed(found: People) -> People:
    """Drops the boxes that hold nobody. The postures of the rest then add up to 1.

    Before that, what they lack of 1 is the probability that nobody is there.
    """
    presence = found.postures.sum(axis=1)
    presence[presence == 0] = 1  # a network with no image head has no opinion
    is_certain = (1 - presence) * (1 - found.scores) < BEYOND_DOUBT
    if not is_certain.any():
        return People.nobody()
    people = People(found.boxes, found.scores, found.joints, found.postures / presence[:, np.newaxis])
    # A bag or a coat looks like a head on a desk, and would raise the warning by staying there.
    is_resting = found.postures.argmax(axis=1) == POSTURES.index("boring")
    return people[(presence >= LIKELY) & (is_certain | ~is_resting)]
