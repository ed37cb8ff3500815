"""Which labels are fights. One that is in doubt is refused, since it would be taught as calm."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

from edge.errors import UserError
from edge.training.labels.classes import plain
from edge.training.labels.clip_sets import Clip

FIGHTS = ("fight", "punch", "kick", "push")
_SYNONYM_STEMS = ("aggress", "assault", "attack", "brawl", "violen")
_NEGATIONS = ("no", "non", "not", "without")
_TYPO_LIKENESS = 0.75  # two swapped letters, or one wrong in four


class FightLabels:
    """The usual labels and the user's. Case does not matter."""

    def __init__(self, fights: Collection[str] = (), calm: Collection[str] = ()) -> None:
        self._named = {"--fight": _folded(fights), "--calm": _folded(calm)}
        if both := _folded(fights) & _folded(calm):
            raise UserError(f"the label {min(both)!r} is given to both --fight and --calm")
        self._calm = _folded(calm)
        self._fights = _folded([*FIGHTS, *fights]) - self._calm

    def is_fight(self, clip: Clip) -> bool:
        label = clip.action
        if label.casefold() in self._fights | self._calm:
            return label.casefold() in self._fights
        if self._resembles_fight(label):
            raise UserError(
                f"{clip.path}: its label {label!r} may mean a fight; "
                f"say which it is, with --fight {label!r} or --calm {label!r}"
            )
        if clip.group.casefold() in self._fights:  # as in SET/train/fight/NAME
            raise UserError(
                f"{clip.path}: its label is {label!r}, and {clip.group!r} is only its group; "
                f"give the folder that holds the labels' folders, or add --calm {label!r}"
            )
        return False

    def check_all_match(self, clips: Sequence[Clip]) -> None:
        labels = {clip.action for clip in clips}
        for option, named in self._named.items():
            if unmatched := named - _folded(labels):
                raise UserError(
                    f"{option} {min(unmatched)}: matches no clip; the labels are {', '.join(sorted(labels))}"
                )

    def _resembles_fight(self, label: str) -> bool:
        stems = [stem for stem in map(plain, (*self._fights, *_SYNONYM_STEMS)) if stem]
        rest = re.sub(f"^({'|'.join(_NEGATIONS)})({'|'.join(stems)})", "", plain(label))
        return any(stem in rest or _is_typo(rest, stem) for stem in stems)


def _is_typo(word: str, meant: str) -> bool:
    return word[:1] == meant[:1] and SequenceMatcher(None, word, meant).ratio() >= _TYPO_LIKENESS


def _folded(labels: Collection[str]) -> set[str]:
    return {label.casefold() for label in labels}
