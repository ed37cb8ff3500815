"""What may be shown of a study. Every figure here stands for ten people or more.

No figure spans the groups, so none can be had for a withheld group by subtraction.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from edge.campus import SMALLEST_GROUP
from edge.campus.days import days_with_records
from edge.campus.ledger import Ledger
from edge.campus.routines import Routine, find_routines
from edge.campus.study import Study


@dataclass(frozen=True)
class Group:
    name: str
    people: int
    is_rounded: bool  # down to tens
    means: pd.Series  # of each feature; NaN where withheld
    day: pd.DataFrame  # area by hour: the share of days on which a member is seen there; NaN where withheld
    routines: list[Routine]

    @property
    def size(self) -> str:
        return f"{self.people:,}{'+' if self.is_rounded else ''}"


def shown_groups(study: Study, least_support: float, ledger: Ledger) -> Iterator[Group]:
    sizes = study.groups.value_counts().sort_index()
    withheld = sizes[sizes < SMALLEST_GROUP]
    if len(withheld):
        ledger.remarks.append(f"Groups withheld for having fewer than ten people: {len(withheld)}.")
    sizes = sizes.drop(withheld.index)
    rounded = 0 < withheld.sum() < SMALLEST_GROUP  # or the enrolment, less the sizes, would count them
    for name, size in sizes.items():
        features = study.features[study.groups == name]
        visits = study.visits[study.visits.person.isin(features.index)]
        people = size - size % 10 if rounded else size
        yield Group(
            name, people, rounded, _means(features), _day(visits), find_routines(visits, least_support)
        )


def _means(table: pd.DataFrame) -> pd.Series:
    """Of each column, over its rows of people. A mean that few of them add to would tell of those few."""
    adding = table.fillna(0).ne(0).sum()
    return table.mean().where(
        (adding >= SMALLEST_GROUP) | ((adding == 0) & (table.count() >= SMALLEST_GROUP))
    )


def _day(visits: pd.DataFrame) -> pd.DataFrame:
    days, places = days_with_records(visits), visits[["person", "area"]]
    # Each visit's hours since 1970, without one in which an earlier visit has been seen there.
    last = visits.end // 60
    seen_until = last.groupby([visits.person, visits.area], observed=True).shift(fill_value=-(2**30))
    before = np.maximum(visits.start // 60 - 1, seen_until)
    hours = {}
    for hour in range(24):
        times = (last - hour) // 24 - (before - hour) // 24
        seen = places.assign(times=times)[times > 0]
        counts = seen.groupby(["person", "area"], observed=True).times.sum().unstack(fill_value=0)
        counts = counts.reindex(index=days.index, columns=visits.area.cat.categories, fill_value=0)
        counts = counts.clip(upper=days, axis=0)  # the hour in which days are cut lies at both ends of one
        # Nobody and hardly anybody look alike, or the gaps would trace where the few go.
        hours[hour] = _means(counts).replace(0, np.nan) / days.mean()
    return pd.DataFrame(hours).dropna(how="all")
