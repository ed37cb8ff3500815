"""Describes each person by lifestyle, spending and use of the network."""

from collections.abc import Sequence

import pandas as pd

from edge.campus.days import days_with_records
from edge.campus.mapping import Kind, Weight, matcher
from edge.errors import UserError

CLOCK_FEATURES = "day starts", "day ends"
NIGHT_HOURS = range(6)


def describe_people(records: pd.DataFrame, visits: pd.DataFrame, figures: pd.DataFrame) -> pd.DataFrame:
    """A row for each person in `visits`. "A day" is one on which the person has a record."""
    days = visits.groupby("day").agg(person=("person", "first"), start=("hour", "min"), end=("hour", "max"))
    own = days.astype({"start": float, "end": float}).groupby("person")
    day_count = days_with_records(visits)

    def a_day(totals: pd.Series) -> pd.Series:
        return totals.reindex(day_count.index, fill_value=0) / day_count

    features = {
        "day starts": own.start.median(),
        "day ends": own.end.median(),
        "spread of day starts, hours": own.start.quantile(0.75) - own.start.quantile(0.25),
    }
    for area in visits.area.cat.categories:
        features[f"{area}: visits a day"] = a_day(visits.person[visits.area == area].value_counts())
    payments = records[records.kind == Kind.PAYMENT.value].groupby("person").amount
    if payments.ngroups:
        features["payments a day"] = a_day(payments.size())
    if payments.count().any():
        features["spending a day"] = a_day(payments.sum())
        features["usual payment"] = payments.median()
    online = records[records.kind == Kind.NETWORK.value]
    if len(online):
        hours = pd.DataFrame({"person": online.person, "hour": online.minute // 60}).drop_duplicates()
        features["network hours a day"] = a_day(hours.person.value_counts())
        features["network hours a night"] = a_day(
            hours.person[(hours.hour % 24).isin(NIGHT_HOURS)].value_counts()
        )
    if online.amount.count():
        features["network traffic a day"] = a_day(online.groupby("person").amount.sum())
    for name in features.keys() & set(figures):
        raise UserError(f"a roster's feature is called {name!r}, like one that the records give; rename it")
    table = pd.DataFrame(features, day_count.index, dtype=float).join(figures.astype(float))
    # In this order, neither the identifiers nor the order of the rows can sway the clustering.
    return table.sort_values(list(table))


def users_weights(features: pd.Index, weights: Sequence[Weight]) -> pd.Series:
    chosen = pd.Series(1.0, features)
    for weight in weights:
        named = list(filter(matcher([weight.feature]), features))
        if not named:
            known = ", ".join(map(repr, features))
            raise UserError(f"the [[weight]] {weight.feature!r} names no feature; there are {known}")
        chosen[named] = weight.value
    if not chosen.any():
        raise UserError("every feature has the weight 0")
    return chosen
