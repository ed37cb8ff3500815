"""Folds and intervals that keep groups whole, since the clips of one person or scene fare alike."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

RESAMPLES = 2000


def deal_folds(groups: Sequence[str], kind_of: Mapping[str, str], count: int) -> list[np.ndarray]:
    """Masks of the rows to hold out. The groups are dealt out like cards, one kind after another."""
    in_order = sorted(kind_of, key=lambda group: (kind_of[group], group))
    fold_of = {group: place % count for place, group in enumerate(in_order)}
    dealt = np.array([fold_of[group] for group in groups])
    return [dealt == fold for fold in np.unique(dealt)]


def resampled_interval(figure: Callable[[np.ndarray], float], groups: Sequence[str]) -> tuple[float, float]:
    """95% for a figure, which is given the numbers of the rows that were drawn."""
    members = [np.flatnonzero(np.array(groups) == group) for group in sorted(set(groups))]
    draws = np.random.default_rng(0).integers(len(members), size=(RESAMPLES, len(members)))
    figures = [figure(np.concatenate([members[group] for group in draw])) for draw in draws]
    low, high = np.nanpercentile(figures, [2.5, 97.5])
    return float(low), float(high)
