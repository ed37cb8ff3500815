"""Runs the method, from the records to each person's group."""

from dataclasses import dataclass
from string import ascii_uppercase

import pandas as pd

from edge.campus import SMALLEST_GROUP
from edge.campus.clustering import cluster, standardise
from edge.campus.days import cut_into_days, days_with_records, merge_visits
from edge.campus.features import describe_people, users_weights
from edge.campus.ledger import Ledger
from edge.campus.mapping import Mapping

WEIGHTS = ["learnt", "yours", "combined", "influence"]


@dataclass(frozen=True)
class Study:
    """It is about individuals, and is never written anywhere."""

    visits: pd.DataFrame
    features: pd.DataFrame
    groups: pd.Series  # each person's letter, A for the largest
    weights: pd.DataFrame
    silhouette: float = 0.0


def study(records: pd.DataFrame, figures: pd.DataFrame, mapping: Mapping, ledger: Ledger) -> Study:
    visits = cut_into_days(merge_visits(records, mapping.merge_minutes))
    features = describe_people(records, visits, figures)
    users = users_weights(features.columns, mapping.weight)

    seldom = days_with_records(visits)[features.index] < mapping.least_days
    ledger.count_people(
        seldom.sum(), f"People left out for having records on under {mapping.least_days} days"
    )
    features = features[~seldom]

    usable = (features.fillna(0).ne(0).sum() >= SMALLEST_GROUP) & (features.round(9).nunique() > 1)
    if not usable.all() and len(features) >= SMALLEST_GROUP:
        names = "; ".join(usable.index[~usable])
        ledger.remarks.append(f"Features not used, as alike for all or known of fewer than ten: {names}.")
    features, users = features.loc[:, usable], users[usable]
    if not users.any():  # nothing tells them apart
        return Study(visits, features, pd.Series("A", features.index), pd.DataFrame(columns=WEIGHTS))

    points = standardise(features.to_numpy())
    found, silhouette = cluster(points, users.to_numpy(), mapping.beta, mapping.groups)
    labels = pd.Series(found.labels, features.index)
    letters = dict(zip(labels.value_counts().index, ascii_uppercase, strict=False))
    weights = dict(zip(WEIGHTS, (found.learnt, users, found.combined, found.influence), strict=True))
    return Study(visits, features, labels.map(letters), pd.DataFrame(weights), silhouette)
