"""The confusion matrix, its rates, and how sure one can be of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.training.evaluation.groups import resampled_interval


class Confusion(NamedTuple):
    tp: int
    fn: int
    fp: int
    tn: int

    @classmethod
    def of(cls, fights: np.ndarray, alerts: np.ndarray) -> "Confusion":
        cells = fights & alerts, fights & ~alerts, ~fights & alerts, ~fights & ~alerts
        return cls(*(int(cell.sum()) for cell in cells))

    @property
    def balanced_accuracy(self) -> float:
        return (_share(self.tp, self.fn) + _share(self.tn, self.fp)) / 2

    @property
    def rates(self) -> dict[str, float]:
        """NaN where there is nothing to divide by."""
        tp, fn, fp, tn = self
        return {
            "accuracy": _share(tp + tn, fp + fn),
            "PPV": _share(tp, fp),
            "NPV": _share(tn, fn),
            "TPR": _share(tp, fn),
            "TNR": _share(tn, fp),
            "FPR": _share(fp, tn),
            "FNR": _share(fn, tp),
            "FDR": _share(fp, tp),
            "FOR": _share(fn, tn),
        }


def interval(fights: np.ndarray, alerts: np.ndarray, groups: Sequence[str]) -> tuple[float, float]:
    """95% for the balanced accuracy."""
    return resampled_interval(lambda rows: Confusion.of(fights[rows], alerts[rows]).balanced_accuracy, groups)


def describe(fights: np.ndarray, alerts: np.ndarray, groups: Sequence[str]) -> str:
    matrix = Confusion.of(fights, alerts)
    if not fights.any():
        return f"  alerts in {matrix.fp} of {len(alerts)} calm clips"
    lines = [
        "           alert   none",
        f"  fight   {matrix.tp:6} {matrix.fn:6}",
        f"  calm    {matrix.fp:6} {matrix.tn:6}",
        "  " + ", ".join(f"{name} {rate:.3f}" for name, rate in matrix.rates.items() if not math.isnan(rate)),
    ]
    if not fights.all():
        low, high = interval(fights, alerts, groups)
        lines.append(f"  balanced accuracy {matrix.balanced_accuracy:.3f} (95%: {low:.3f} to {high:.3f})")
    return "\n".join(lines)


def _share(these: int, others: int) -> float:
    return these / (these + others) if these + others else math.nan
