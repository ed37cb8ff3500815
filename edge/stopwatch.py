"""Adds up how long each stage takes."""

import time
from collections import defaultdict
from typing import Dict


class Stopwatch:
    def __init__(self) -> None:
        self.spent_s: Dict[str, float] = defaultdict(float)
        self.start()

    def start(self) -> None:
        self._last_s = time.perf_counter()

    def lap(self, stage: str) -> None:
        """Charges the time since the last lap, or since the start, to `stage`."""
        began_s, self._last_s = self._last_s, time.perf_counter()
        self.spent_s[stage] += self._last_s - began_s
