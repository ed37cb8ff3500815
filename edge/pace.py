"""Thins frames to a fixed rate, by their times alone."""

import math


def slot_of(time_s: float, every_s: float) -> int:
    """Fixed slots keep the rate where frames come late, as counting from the last one would not."""
    return math.floor(time_s / every_s + 1e-6)


class Pace:
    def __init__(self, every_s: float) -> None:
        self._every_s, self._slot = every_s, math.nan

    def is_due(self, time_s: float) -> bool:
        """True for the first time that it is asked in each slot."""
        last, self._slot = self._slot, slot_of(time_s, self._every_s)
        return self._slot != last
