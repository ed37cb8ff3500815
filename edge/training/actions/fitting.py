"""Fits the temporal head, by ridge regression."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg

from edge.actions.head import Head
from edge.actions.names import ACTIONS, PHONE
from edge.training.labels.clip_sets import Clip

PENALTY = 0.25  # for each view of a clip
SPREAD_WEIGHT = 0.6  # of how features vary, against their means
PHONE_FAVOUR = 0.1  # a score runs from about 0 to 1
SHARPNESS = 8.0  # from scores to logits
# Of the second opinion on phones. About 2% of people without one pass this in a room left out of the fit.
CHECK_PENALTY, CHECK_THRESHOLD = 3.0, 0.37


class Stills(NamedTuple):
    features: np.ndarray  # (people, F)
    have_phone: np.ndarray  # (people,)


def labels_of(clips: Sequence[Clip]) -> np.ndarray:
    return np.array([ACTIONS.index(clip.action) for clip in clips])


def fit_head(clips: Sequence[Clip], summaries: np.ndarray, stills: Stills, blocks: Sequence[int]) -> Head:
    """`summaries` is (clips, views, 2F), and `blocks` says how many of the F come from each source."""
    views, phone = summaries.shape[1], ACTIONS.index(PHONE)
    rows = summaries.reshape(-1, summaries.shape[2])
    targets = np.eye(len(ACTIONS), dtype=np.float32)[labels_of(clips)].repeat(views, axis=0)

    # Ten clips of one person say less than one each of ten.
    sizes = Counter(clip.group for clip in clips)
    doubt = np.repeat([sizes[clip.group] ** 0.5 for clip in clips], views)
    scales = _scales(rows, [*blocks, *blocks], np.repeat([1, SPREAD_WEIGHT], len(blocks)))
    weights, biases = _ridge(rows, scales, targets, PENALTY * views * doubt / doubt.mean())
    biases[phone] += PHONE_FAVOUR

    looks = np.concatenate([rows[:, : sum(blocks)], stills.features])
    have_phone = np.concatenate([targets[:, phone], stills.have_phone])[:, None]
    scales = _scales(looks, blocks, np.ones(len(blocks)))
    phone_weights, phone_bias = _ridge(looks, scales, have_phone, np.full(len(looks), CHECK_PENALTY))
    return Head(SHARPNESS * weights, SHARPNESS * biases, phone_weights[:, 0], phone_bias[0] - CHECK_THRESHOLD)


def _ridge(
    rows: np.ndarray, scales: np.ndarray, targets: np.ndarray, penalties: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and biases for the rows as they are. The dual form is the smaller, since rows are few."""
    middle = rows.mean(axis=0)
    scaled = (rows - middle) * scales
    likeness = scaled @ scaled.T + 1  # the 1 stands for the bias
    likeness[np.diag_indices(len(rows))] += penalties
    shares = linalg.cho_solve(linalg.cho_factor(likeness), targets)
    weights = (scaled.T @ shares) * scales[:, None]
    return weights, shares.sum(axis=0) - middle @ weights


def _scales(rows: np.ndarray, blocks: Sequence[int], weights: np.ndarray) -> np.ndarray:
    """Gives each block its share of a total variance of 1, without blowing up features that hardly vary."""
    deviations, scales = np.split(rows.std(axis=0), np.cumsum(blocks)[:-1]), []
    for block, share in zip(deviations, weights / weights.sum(), strict=True):
        scale = 1 / (block + 0.3 * block.mean() + 1e-6)
        scales.append(scale * (share / (np.square(block * scale).sum() + 1e-6)) ** 0.5)
    return np.concatenate(scales).astype(np.float32)
