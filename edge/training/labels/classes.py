"""What a data set's class names mean as behaviours."""

import re
from collections.abc import Sequence

from edge.behaviour.names import POSTURES
from edge.errors import UserError

ANYONE = "person"  # a person whose behaviour is not given
IGNORE = "ignore"  # a region to leave out
HEAD = "head"  # a box around a head alone: fit for counting, not for training

_SYNONYMS = {
    "asking": ("hand raising", "raising hand", "raise hand", "hand raised", "raised hand", "hand up"),
    "looking": ("listening", "look up", "looking up", "turn head"),
    "bowing": ("reading", "read", "writing", "write"),
    "boring": ("sleeping", "sleep"),
    "standing": ("stand",),
    ANYONE: ("people", "student", "teacher", "unknown"),
    IGNORE: (),
    HEAD: (),
}


class ClassMeanings:
    """Knows the usual names, and takes rules such as `phone=looking+bowing` for the rest."""

    def __init__(self, rules: Sequence[str] = ()) -> None:
        self._meanings: dict[str, tuple[str, ...]] = {
            plain(name): (meaning,) for meaning, names in _SYNONYMS.items() for name in (meaning, *names)
        }
        for rule in rules:
            name, _, text = rule.rpartition("=")
            meaning = tuple(text.split("+"))
            if not name or not (set(meaning) <= set(POSTURES) or text in _SYNONYMS):
                raise UserError(
                    f"--class {rule}: write NAME=MEANING, where MEANING is one of {', '.join(_SYNONYMS)}, "
                    "or several behaviours joined by +"
                )
            self._meanings[plain(name)] = meaning

    def of(self, name: str, where: object) -> tuple[str, ...]:
        if plain(name) not in self._meanings:
            raise UserError(
                f"{where}: the class {name!r} is not known; say what it means, as in --class '{name}=bowing'"
            )
        return self._meanings[plain(name)]


def postures_in(meaning: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in POSTURES if name in meaning)


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
