"""Finds the orders of areas that a group's days often hold, and the times between their steps."""

from dataclasses import dataclass
from heapq import nlargest
from itertools import accumulate

import numpy as np
import pandas as pd
from prefixspan import PrefixSpan

from edge.campus import SMALLEST_GROUP

SAMPLE_VISITS = 8000  # are mined; what they yield is then measured on every day
KEPT_OF_EACH_LENGTH = 100
MOST_STEPS = 8
MOST_ROUTINES = 5
DAYS_TO_FOLLOW = 2
ABSORBED_AT = 0.7  # a routine is no news if a longer one holds on this share of its days


@dataclass(frozen=True)
class Routine:
    areas: list[str]
    start_hour: float
    gaps_minutes: list[float]  # from each step's start to the next one's
    support: float  # the share of days that hold it

    @property
    def hours(self) -> list[float]:
        return [self.start_hour + minutes / 60 for minutes in accumulate([0.0, *self.gaps_minutes])]


def find_routines(visits: pd.DataFrame, least_support: float) -> list[Routine]:
    """Only those that ten people follow."""
    day, routines = visits.day.to_numpy(), []
    firsts = np.flatnonzero(np.diff(day, prepend=-1))
    rows_in = visits.groupby("area", observed=True).indices
    days = int(visits.new_days.sum())  # more than `firsts`, if a stay fills a whole day
    for areas in _candidates(_sample(visits, firsts), least_support * (days / len(firsts))):
        rows = _earliest_matches(day, firsts, [rows_in[area] for area in areas])
        support, people = len(rows) / days, visits.person.to_numpy()[rows[:, 0]]
        hours = visits.hour.to_numpy()[rows]
        own = pd.DataFrame(np.c_[hours[:, 0], np.diff(hours) * 60]).groupby(people)
        followers = own.median()[own.size() >= DAYS_TO_FOLLOW]
        if support >= least_support and len(followers) >= SMALLEST_GROUP:
            start, *gaps = followers.median()
            routines.append(Routine(list(areas), start, np.round(gaps).tolist(), support))
        if len(routines) == MOST_ROUTINES:
            break
    return routines


def _candidates(sample: list[list[str]], least_support: float) -> list[tuple[str, ...]]:
    """Those first that explain most: long and frequent."""
    least = least_support * len(sample)
    days = _mine(sample, 0.8 * least)  # a sample may fall short of the whole
    absorbed = {
        shorter
        for steps, count in days.items()
        for shorter in (steps[:at] + steps[at + 1 :] for at in range(len(steps)))
        if count >= max(ABSORBED_AT * days.get(shorter, 0), least)
    }
    routines = [steps for steps in days if len(steps) > 1 and steps not in absorbed]
    return sorted(routines, key=lambda steps: -days[steps] * (len(steps) - 1))


def _mine(sample: list[list[str]], least_days: float) -> dict[tuple[str, ...], int]:
    """Only the commonest of each length grow on: a network log's long days hold nearly every order."""
    miner, days = PrefixSpan(sample), dict[tuple[str, ...], int]()

    def promise(steps: list[str], matches: list[object]) -> int:
        return len(matches) if len(steps) == miner.maxlen or tuple(steps) in days else 0

    for length in range(1, MOST_STEPS + 1):
        miner.minlen = miner.maxlen = length
        found = miner.frequent(least_days, key=promise, bound=promise)
        days |= {tuple(steps): count for count, steps in nlargest(KEPT_OF_EACH_LENGTH, found)}
    return days


def _sample(visits: pd.DataFrame, firsts: np.ndarray) -> list[list[str]]:
    ends, start, areas = np.r_[firsts[1:], len(visits)], visits.start.to_numpy(), visits.area.to_numpy()
    by_time = np.lexsort([start[ends - 1], start[firsts]])  # so that the order of the rows has no say
    chosen = np.random.default_rng(0).permutation(by_time)[: 1 + SAMPLE_VISITS * len(firsts) // len(visits)]
    return [areas[firsts[day] : ends[day]].tolist() for day in chosen]


def _earliest_matches(day: np.ndarray, firsts: np.ndarray, rows_of_steps: list[np.ndarray]) -> np.ndarray:
    """(days that hold the steps in order, steps): the row of each step."""
    matches, onwards = firsts[:, None], firsts
    for rows in rows_of_steps:
        following = rows[np.searchsorted(rows, onwards).clip(max=len(rows) - 1)]
        found = (following >= onwards) & (day[following] == day[matches[:, 0]])
        matches, onwards = np.c_[matches, following][found], following[found] + 1
    return matches[:, 1:]
