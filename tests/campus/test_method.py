import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from edge.campus.clustering import cluster, learn_weights, standardise
from edge.campus.days import cut_into_days, merge_visits
from edge.campus.features import describe_people
from edge.campus.routines import find_routines
from tests.campus.support import table


def days_of(rows):
    return cut_into_days(merge_visits(table(rows), 30))


def daily(people, steps, days=range(1, 6)):
    return [(person, f"{day:02} {clock}", area) for person in people for day in days for clock, area in steps]


def test_neighbours_in_one_area_merge_when_closer_than_xi():
    moments = ("08:00", "a"), ("08:29", "a"), ("08:58", "a"), ("09:28", "a"), ("09:29", "b"), ("09:30", "a")
    rows = [*daily([0], moments, [1]), (1, "01 09:31", "a")]
    visits = merge_visits(table(rows[::-1]), 30)
    assert visits.area.tolist() == list("aabaa")
    assert (visits.end - visits.start).tolist() == [58, 0, 0, 0, 0]


@pytest.mark.parametrize(
    "clocks",
    [
        ("12:00", "19:00", "23:30", "02:30"),
        ("20:00", "23:00", "02:00", "05:00", "07:00"),  # a night shift
        ("04:00", "09:00", "13:00", "18:00"),
        ("07:30", "22:00"),  # the longer gap is the day
    ],
)
def test_days_are_cut_at_each_persons_own_rest(clocks):
    steps = [(clock, f"step {n}") for n, clock in enumerate(clocks)]
    visits = days_of(daily([0], steps))
    day = visits[visits.day == visits.day.min() + 2]
    assert day.area.tolist() == [area for _, area in steps]
    assert day.hour.is_monotonic_increasing


def test_a_stay_of_several_days_counts_each_of_them_once():
    always = [(f"{hour:02}:{minute:02}", "hall") for hour in range(24) for minute in (0, 20, 40)]
    rows = [*daily([0], always, [1, 2, 3])[36:-36], (0, "03 13:00", "cafe"), (1, "03 13:00", "cafe")]
    records = table(rows).assign(kind="network", amount=3.0)
    people = describe_people(records, cut_into_days(merge_visits(records, 30)), pd.DataFrame())
    assert people["network hours a day"].to_dict() == {0: 49 / 3, 1: 1}


def test_features():
    records = table(daily([0], [("11:00", "cafe"), ("11:10", "cafe"), ("20:00", "hall"), ("01:30", "hall")]))
    records = records.drop(3).assign(
        kind=lambda r: np.where(r.area == "cafe", "payment", "network"), amount=3.0
    )
    row = describe_people(records, cut_into_days(merge_visits(records, 30)), pd.DataFrame()).loc[0]
    assert row.to_dict() == pytest.approx(
        {
            "day starts": 11,
            "day ends": 25.5,
            "spread of day starts, hours": 0,
            "cafe: visits a day": 1,
            "hall: visits a day": 1.8,
            "payments a day": 2,
            "spending a day": 6,
            "usual payment": 3,
            "network hours a day": 1.8,
            "network hours a night": 0.8,
            "network traffic a day": 5.4,
        }
    )


@pytest.mark.parametrize(("followers", "expected"), [(9, []), (10, [(["a", "b", "a"], 8, [90, 150], 0.5)])])
def test_a_routine_needs_ten_followers_however_frequent(followers, expected):
    rows = daily(range(followers), [("08:00", "a"), ("09:30", "b"), ("12:00", "a")])
    routines = find_routines(days_of(rows + daily(range(followers, 20), [("10:00", "b")])), 0.2)
    assert [(r.areas, r.start_hour, r.gaps_minutes, r.support) for r in routines] == expected


def test_a_routine_of_eight_steps_is_one_routine():
    steps = [(f"{8 + n:02}:00", area) for n, area in enumerate("abcdefgh")]
    assert [r.areas for r in find_routines(days_of(daily(range(10), steps)), 0.2)] == [list("abcdefgh")]


def test_the_published_weight_update():
    assert learn_weights(np.array([1.0, 2, 4]), beta=2) == pytest.approx([4 / 7, 2 / 7, 1 / 7])
    assert learn_weights(np.array([1.0, 4]), beta=3) == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize("seed", range(3))
def test_it_beats_plain_k_means_among_noisy_features(seed):
    random = np.random.default_rng(seed)
    truth = np.arange(200) % 4
    signal = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])[truth] + random.normal(0, 0.15, (200, 3))
    moods = random.normal(size=(200, 4)).repeat(6, axis=1)  # noise, too, comes in related features
    points = standardise(np.c_[signal, moods + random.normal(size=moods.shape)])
    found, _ = cluster(points, np.ones(27), beta=4, groups=4)
    assert adjusted_rand_score(truth, found.labels) > 0.95
    assert adjusted_rand_score(truth, KMeans(4, n_init=20, random_state=0).fit_predict(points)) < 0.7
    assert found.learnt[:3].min() > found.learnt[3:].max()


@pytest.mark.parametrize(("users", "decisive"), [((2.0, 1.0), 0), ((1.0, 2.0), 1), ((0.0, 1.0), 1)])
def test_the_users_weights_choose_between_two_groupings(users, decisive):
    random = np.random.default_rng(0)
    sides = random.integers(2, size=(100, 2))
    found, _ = cluster(standardise(sides + random.normal(0, 0.1, sides.shape)), np.array(users), 4, groups=2)
    assert adjusted_rand_score(sides[:, decisive], found.labels) == 1
    assert found.combined == pytest.approx(found.learnt * users / (found.learnt * users).sum())


def test_a_few_odd_people_do_not_hide_the_groups():
    truth = np.repeat([0, 1, 2, 3], [40, 40, 40, 4])
    points = np.array([[0, 0, 0], [0, 1, 0], [1, 0, 0], [3, 3, 9]])[truth]
    found, _ = cluster(
        standardise(points + np.random.default_rng(0).normal(0, 0.1, points.shape)), np.ones(3), 4
    )
    assert adjusted_rand_score(truth, found.labels) == 1
