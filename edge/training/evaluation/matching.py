"""Pairs the people who were found with those who are labelled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from edge.geometry import areas, centres, iou, shared_areas, sizes
from edge.training.labels.records import Person, Picture, boxes_of


@dataclass(frozen=True)
class Outcome:
    """A labelled person, a found one, or the two together."""

    picture: Picture
    label: Person | None  # None for a find that matches nobody
    said: str | None  # None for a person who was missed
    box: np.ndarray  # the label's, if there is one


def outcomes_of(picture: Picture, boxes: np.ndarray, behaviours: Sequence[str]) -> list[Outcome]:
    labels = picture.counted
    found_for = match(labels, boxes)
    outcomes = [
        Outcome(picture, label, behaviours[found_for[number]] if number in found_for else None, label.box)
        for number, label in enumerate(labels)
    ]
    regions = boxes_of([person for person in picture.people if person.ignored])
    is_excused = (shared_areas(boxes, regions) >= areas(boxes)[:, None] / 2).any(axis=1)
    is_excused[list(found_for.values())] = True
    return outcomes + [
        Outcome(picture, None, behaviours[n], boxes[n]) for n in np.flatnonzero(~is_excused).tolist()
    ]


def match(labels: Sequence[Person], found: np.ndarray) -> dict[int, int]:
    """For each label that was found, which box found it. Loose, since sets draw their boxes differently."""
    truth = boxes_of(labels)
    overlap = iou(truth, found)
    holds_head = (shared_areas(truth, found) >= areas(truth)[:, None] / 2) & (overlap >= 0.04)
    holds_head &= centres(truth)[:, 1:] <= found[:, 1] + 0.7 * sizes(found)[:, 1]
    is_head = np.array([label.head_only for label in labels], bool)[:, None]
    allowed = np.where(is_head, holds_head, overlap >= 0.3)
    rows, columns = linear_sum_assignment(np.where(allowed, 1 + overlap, 0), maximize=True)
    return {row: column for row, column in zip(rows, columns, strict=True) if allowed[row, column]}
