"""Accounts for whatever was read but not used."""

import logging
from collections import Counter

from edge.campus import SMALLEST_GROUP
from edge.errors import UserError

log = logging.getLogger(__name__)


class Ledger:
    def __init__(self, skip_bad_rows: bool = False) -> None:
        self._skip_bad_rows = skip_bad_rows
        self.rows: Counter[str] = Counter()
        self._withheld: list[str] = []
        self.remarks: list[str] = []

    def refuse(self, fault: str) -> None:
        if not self._skip_bad_rows:
            raise UserError(f"{fault} (--skip-bad-rows carries on without such rows)")
        log.warning("skipped %s", fault)
        self.rows["Bad rows skipped"] += 1

    def count_records(self, count: int, what: str, people: int) -> None:
        """How many records a few people have would tell of those few."""
        if people >= SMALLEST_GROUP:
            self.rows[what] += count
        elif count and what not in self._withheld:
            self._withheld.append(what)

    def count_people(self, count: int, what: str) -> None:
        if count:
            self.remarks.append(f"{what}: {f'{count:,}' if count >= SMALLEST_GROUP else 'fewer than ten'}.")

    @property
    def notes(self) -> list[str]:
        figures = {what: f"{count:,}" for what, count in self.rows.items() if count}
        for what in self._withheld:
            counted = f"{figures[what]}, and " if what in figures else ""
            figures[what] = f"{counted}a number that is withheld, as it is of fewer than ten people"
        return [f"{what}: {figure}." for what, figure in figures.items()] + self.remarks
