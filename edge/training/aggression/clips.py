"""Sets of clips as fights and calm ones, and their weights and folds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.capture.frame import Frame
from edge.capture.videos import Video
from edge.config import Analysis
from edge.errors import naming
from edge.training.aggression.labels import FightLabels
from edge.training.evaluation.groups import deal_folds
from edge.training.labels.clip_sets import Clip, read_clip_set


@dataclass(frozen=True)
class Example(Clip):
    set: str  # its folder's name, so train/hall and dev/hall are one set
    is_fight: bool

    def frames(self) -> Iterator[Frame]:
        with naming(self.path):
            yield from Video(self.path).frames(Analysis().fps, with_glimpses=True)


def read_examples(folders: Sequence[Path], labels: FightLabels) -> list[Example]:
    sets = [(folder.resolve().name, read_clip_set(folder)) for folder in folders]
    labels.check_all_match([clip for _, clips in sets for clip in clips])
    return [
        Example(clip.path, clip.action, clip.group, name, labels.is_fight(clip))
        for name, clips in sets
        for clip in clips
    ]


def describe_labels(clips: Sequence[Example]) -> str:
    """A line for each set: which labels were read as fights and which as calm, with their clips' counts."""

    def listed(name: str, is_fight: bool) -> str:
        counts = Counter(clip.action for clip in clips if (clip.set, clip.is_fight) == (name, is_fight))
        return ", ".join(f"{label} ({count})" for label, count in sorted(counts.items())) or "none"

    names = dict.fromkeys(clip.set for clip in clips)
    return "\n".join(f"{name}: fights: {listed(name, True)}; calm: {listed(name, False)}" for name in names)


def weights_of(clips: Sequence[Example]) -> np.ndarray:
    """They sum to 1. Each set's fights weigh as much as its calm clips, and as those of any other set."""
    alike = Counter((clip.set, clip.is_fight) for clip in clips)
    return np.array([1 / alike[clip.set, clip.is_fight] / len(alike) for clip in clips])


def folds_of(clips: Sequence[Example], count: int) -> list[np.ndarray]:
    """Masks of the clips to hold out. A group that several sets share is dealt with the first by name."""
    set_of = {clip.group: clip.set for clip in sorted(clips, key=lambda clip: clip.set, reverse=True)}
    return deal_folds([clip.group for clip in clips], set_of, count)
