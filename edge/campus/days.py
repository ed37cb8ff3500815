"""Merges records into visits, and cuts each person's visits into days at that person's own rest."""

import numpy as np
import pandas as pd

from edge.campus.times import DAY

SLOT_MINUTES = 30
QUIET_HOURS = 1.5  # how far a movement is felt
USUAL_REST_HOUR = 4
USUAL_REST_SAY = 0.15
EVE_FROM_HOUR = 22  # a day that begins this late is tomorrow


def merge_visits(records: pd.DataFrame, merge_minutes: int) -> pd.DataFrame:
    """Person, area, start and end, in order. A record joins the last if in its area and near in time."""
    order = np.lexsort([records.area.cat.codes, records.minute, records.person])
    ordered = records[["person", "area", "minute"]].take(order)
    person, area, minute = (
        ordered.person.to_numpy(),
        ordered.area.cat.codes.to_numpy(),
        ordered.minute.to_numpy(),
    )
    apart = (np.diff(person) != 0) | (np.diff(area) != 0) | (np.diff(minute) >= merge_minutes)
    visits = ordered[np.r_[True, apart]].rename(columns={"minute": "start"}).reset_index(drop=True)
    return visits.assign(end=minute[np.r_[apart, True]])


def cut_into_days(visits: pd.DataFrame) -> pd.DataFrame:
    """Adds `day`, which numbers everybody's days in one run, and `hour`, which is 25.5 for a late 01:30.

    A visit belongs to the day on which it starts, but a phone's can last for days. So `new_days` counts the
    days that it reaches and that no earlier visit has reached.
    """
    rest = _rests(visits)[visits.person]
    date, last_date = (visits.start - rest) // DAY, (visits.end - rest) // DAY
    is_same_person = visits.person.diff() == 0
    is_counted = is_same_person & (date == last_date.shift())
    return visits.assign(
        day=((date.diff() != 0) | ~is_same_person).cumsum().astype("i4"),
        hour=((visits.start - date * DAY) / 60).astype("f4"),
        new_days=(last_date - date + ~is_counted).astype("u2"),
    )


def days_with_records(visits: pd.DataFrame) -> pd.Series:
    """How many each person has."""
    return visits.groupby("person").new_days.sum().astype(int)


def _rests(visits: pd.DataFrame) -> np.ndarray:
    """For each person, the minute of the day that is farthest from their comings and goings.

    These count, and not presence, since a phone stays on the network all night. A dormitory's door is as
    quiet by day as by night, so among a person's quiet times the one nearer the small hours wins.
    """
    slots = DAY // SLOT_MINUTES
    movements = np.zeros((visits.person.max() + 1, slots))
    for minute in (visits.start, visits.end):
        np.add.at(movements, (visits.person, minute % DAY // SLOT_MINUTES), 1)
    hours = np.arange(slots) * SLOT_MINUTES / 60
    apart = np.abs((hours[:, None] - hours + 12) % 24 - 12)
    bustle = movements @ np.exp(-0.5 * (apart / QUIET_HOURS) ** 2)
    bustle /= bustle.sum(axis=1, keepdims=True).clip(1)
    daytime = (1 - np.cos((hours - USUAL_REST_HOUR) * np.pi / 12)) / slots
    rests = (bustle + USUAL_REST_SAY * daytime).argmin(axis=1) * SLOT_MINUTES
    return np.where(rests >= EVE_FROM_HOUR * 60, rests - DAY, rests).astype("i4")
