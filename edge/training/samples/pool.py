"""Random draws that keep a room with many frames from drowning out the rest."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import accumulate
from random import Random
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Pool(Generic[Item]):
    """Draws from each room in proportion to the square root of its size."""

    def __init__(self, rooms_and_items: Iterable[tuple[str, Item]]) -> None:
        pairs = list(rooms_and_items)
        sizes = Counter(room for room, _ in pairs)
        self._items = [item for _, item in pairs]
        self._limits = list(accumulate(sizes[room] ** -0.5 for room, _ in pairs))

    def __len__(self) -> int:
        return len(self._items)

    def draw(self, random: Random) -> Item:
        return random.choices(self._items, cum_weights=self._limits)[0]


def draw_kind(shares: Mapping[str, float], pools: Mapping[str, Pool[Item]], random: Random) -> str:
    """One of the pools that hold anything, by its share."""
    kinds = [kind for kind in shares if pools[kind]]
    return random.choices(kinds, [shares[kind] for kind in kinds])[0]
