"""Cross-validation by group, and its figures."""

from collections.abc import Callable, Sequence

import numpy as np

from edge.actions.names import ACTIONS, PHONE
from edge.training.actions.fitting import labels_of
from edge.training.evaluation.groups import deal_folds, resampled_interval
from edge.training.labels.clip_sets import Clip

Figure = Callable[[np.ndarray, np.ndarray], float]  # of the labels and the guesses


def folds(clips: Sequence[Clip], count: int) -> list[np.ndarray]:
    """Masks of the clips to hold out, with each action spread over them."""
    return deal_folds([clip.group for clip in clips], {clip.group: clip.action for clip in clips}, count)


def accuracy(labels: np.ndarray, guesses: np.ndarray) -> float:
    return float(np.mean(labels == guesses))


def phone_balanced_accuracy(labels: np.ndarray, guesses: np.ndarray) -> float:
    truly, said = labels == ACTIONS.index(PHONE), guesses == ACTIONS.index(PHONE)
    return float(said[truly].mean() + 1 - said[~truly].mean()) / 2 if 0 < truly.mean() < 1 else np.nan


def with_interval(figure: Figure, clips: Sequence[Clip], guesses: np.ndarray) -> str:
    """The 95% interval comes from resampling whole groups."""
    labels, groups = labels_of(clips), [clip.group for clip in clips]
    if np.isnan(value := figure(labels, guesses)):
        return "not measured"
    low, high = resampled_interval(lambda rows: figure(labels[rows], guesses[rows]), groups)
    return f"{value:.2f} ({low:.2f}-{high:.2f})"


def table(clips: Sequence[Clip], guesses: dict[str, np.ndarray]) -> str:
    """In Markdown, with a row for each set of guesses."""
    lines = ["| | Seven actions | Phone against the rest |", "|---|---|---|"]
    for name, each in guesses.items():
        figures = (with_interval(figure, clips, each) for figure in (accuracy, phone_balanced_accuracy))
        lines.append(f"| {name} | {' | '.join(figures)} |")
    return "\n".join(lines)


def confusions(clips: Sequence[Clip], guesses: np.ndarray) -> str:
    lines = [f"| Truly \\ called | {' | '.join(ACTIONS)} |", "|---" * (len(ACTIONS) + 1) + "|"]
    for label, action in enumerate(ACTIONS):
        counts = np.bincount(guesses[labels_of(clips) == label], minlength=len(ACTIONS))
        lines.append(f"| {action} | {' | '.join(map(str, counts))} |")
    return "\n".join(lines)
