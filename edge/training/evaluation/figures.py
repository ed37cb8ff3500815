"""Precision, recall, count error and confusion. docs/accuracy.md defines them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.behaviour.names import BEHAVIOURS, POSTURES
from edge.training.evaluation.matching import Outcome

PEOPLE, MISSED = "people", "missed"
CONFUSION_COLUMNS = (*BEHAVIOURS, MISSED)
FEWEST_FOR_MACRO = 50  # labelled people; a rarer behaviour's F1 is mostly chance
_SIZE_LIMITS = {"under 48 px": 48, "48 to 80 px": 80, "80 to 128 px": 128, "128 px and over": np.inf}
_HEAD_ONLY = "head boxes"
SIZES = (*_SIZE_LIMITS, _HEAD_ONLY)


@dataclass(frozen=True)
class Score:
    labelled: int
    hits: int
    false_alarms: int

    @property
    def precision(self) -> float:
        return self.hits / max(self.hits + self.false_alarms, 1)

    @property
    def recall(self) -> float:
        return self.hits / max(self.labelled, 1)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(self.hits + self.false_alarms + self.labelled, 1)


@dataclass(frozen=True)
class Figures:
    scores: dict[str, Score]  # for PEOPLE and each of POSTURES
    count_error: float
    confusion: list[list[int]]  # a row for each of POSTURES, with CONFUSION_COLUMNS

    @property
    def macro_f1(self) -> float | None:
        common = [self.scores[name].f1 for name in POSTURES if self.scores[name].labelled >= FEWEST_FOR_MACRO]
        return sum(common) / len(common) if common else None


def figures_of(outcomes: Sequence[Outcome]) -> Figures:
    labelled = [outcome for outcome in outcomes if outcome.label]
    found = sum(outcome.said is not None for outcome in labelled)
    scores = {PEOPLE: Score(len(labelled), found, len(outcomes) - len(labelled))}
    # Recall is over the people who have one right answer.
    answers = Counter((o.label.behaviours, o.said or MISSED) for o in outcomes if o.label)
    confusion = [[answers[(name,), said] for said in CONFUSION_COLUMNS] for name in POSTURES]
    for name, row in zip(POSTURES, confusion, strict=True):
        false_alarms = sum(outcome.said == name and _is_wrong(outcome) for outcome in outcomes)
        scores[name] = Score(sum(row), answers[(name,), name], false_alarms)

    surplus = Counter(outcome.picture for outcome in outcomes if outcome.said)
    surplus.subtract(outcome.picture for outcome in labelled)
    return Figures(scores, sum(map(abs, surplus.values())) / max(len(labelled), 1), confusion)


def size_of(outcome: Outcome) -> str:
    """One of SIZES, by the box's longer side."""
    if any(person.head_only for person in outcome.picture.people):
        return _HEAD_ONLY
    side = (outcome.box[2:] - outcome.box[:2]).max()
    return next(name for name, limit in _SIZE_LIMITS.items() if side < limit)


def _is_wrong(outcome: Outcome) -> bool:
    if outcome.label:
        return bool(outcome.label.behaviours) and outcome.said not in outcome.label.behaviours
    # Sets leave out some seated people, but seldom a raised hand.
    return outcome.said == "asking" and any(person.behaviours for person in outcome.picture.counted)
