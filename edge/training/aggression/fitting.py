"""Fits the learned model. A label is a clip's, so a clip is scored by the worst of its spots and turns."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from edge.aggression.model import Model
from edge.errors import UserError

UNITS, MEMBERS = 8, 6  # of each small network; the model is their mean
DECAY = 0.005
SHARPNESS = 3.0  # of the soft maximum over a clip
STEPS = 80
CAUTION = 1.0  # taken off the logit, since a false alarm costs more than a miss

Rows = Sequence[dict[str, float]]  # one clip's


def fit_model(clips: Sequence[Rows], fights: np.ndarray, weights: np.ndarray) -> Model:
    moving = np.array([bool(rows) for rows in clips])
    for kind, chosen in ("fight", fights), ("calm", ~fights):
        if not moving[chosen].any():
            raise UserError(
                f"no {kind} clip to learn from shows people who move and are large enough to judge"
            )
    names = list(next(rows for rows in clips if rows)[0])
    table = np.vstack([table_of(rows, names) for rows in clips])
    mean, spread = table.mean(axis=0), table.std(axis=0) + 0.02
    lengths = np.array([len(rows) for rows in clips])[moving]
    members = [
        _fit_member((table - mean) / spread, lengths, fights[moving], weights[moving], seed)
        for seed in range(MEMBERS)
    ]
    hidden, hidden_biases, outer, biases = (
        np.concatenate(parts, axis=-1) for parts in zip(*members, strict=True)
    )
    hidden = hidden / spread[:, None]
    bias = float(biases.mean()) - CAUTION
    return Model(names, hidden, hidden_biases - mean @ hidden, outer / MEMBERS, bias)


def table_of(rows: Rows, names: Sequence[str]) -> np.ndarray:
    return np.reshape([[row[name] for name in names] for row in rows], (-1, len(names)))


def worst_logit(model: Model, rows: Rows) -> float:
    return float(model.logits(table_of(rows, model.features)).max(initial=-np.inf))


def _fit_member(
    table: np.ndarray, lengths: np.ndarray, fights: np.ndarray, weights: np.ndarray, seed: int
) -> list[np.ndarray]:
    inputs = table.shape[1]
    starts, clip_of = lengths.cumsum() - lengths, np.repeat(np.arange(len(lengths)), lengths)
    decay = DECAY * np.repeat([1, 0, 1, 0], [inputs * UNITS, UNITS, UNITS, 1])

    def unpack(values: np.ndarray) -> list[np.ndarray]:
        hidden, *rest = np.split(values, np.cumsum([inputs * UNITS, UNITS, UNITS]))
        return [hidden.reshape(inputs, UNITS), *rest]

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        hidden, hidden_biases, outer, bias = unpack(values)
        units = np.maximum(table @ hidden + hidden_biases, 0)
        logits = units @ outer + bias
        peaks = np.maximum.reduceat(logits, starts)
        shares = np.exp(SHARPNESS * (logits - peaks[clip_of]))
        totals = np.add.reduceat(shares, starts)
        worst = peaks + np.log(totals / lengths) / SHARPNESS
        by_logit = (weights * (expit(worst) - fights) / totals)[clip_of] * shares
        by_unit = np.outer(by_logit, outer) * (units > 0)
        parts = (table.T @ by_unit).ravel(), by_unit.sum(axis=0), by_logit @ units, [by_logit.sum()]
        loss = weights @ (np.logaddexp(0, worst) - fights * worst) + decay @ values**2
        return loss, np.concatenate(parts) + 2 * decay * values

    start = np.random.default_rng(seed).normal(0, 0.2, len(decay))
    return unpack(
        minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x
    )
