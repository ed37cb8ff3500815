import importlib.util
import json

import numpy as np
import pytest

from edge.behaviour.names import BEHAVIOURS, POSTURES
from edge.training.evaluation.figures import PEOPLE, Score, figures_of, size_of
from edge.training.evaluation.matching import outcomes_of
from edge.training.labels.classes import ClassMeanings
from edge.training.labels.folders import read_labelled
from edge.training.labels.records import boxes_of
from tests.support import shared
from tests.training.builders import person, picture_of


def seat(number):
    return [100 * number, 0, 100 * number + 60, 60]


def test_figures_of_a_small_class():
    labels = [
        person(seat(0), "asking"),
        person(seat(1), "asking"),  # missed
        person(seat(2), "looking"),  # called asking
        person(seat(3), "looking", "bowing"),  # either will do
        person(seat(4), ignored=True),
    ]
    said = {0: "asking", 2: "asking", 3: "bowing", 4: "asking", 5: "asking", 6: "looking"}
    outcomes = outcomes_of(picture_of(labels), np.array([seat(n) for n in said]), list(said.values()))
    figures = figures_of(outcomes)
    assert figures.scores[PEOPLE] == Score(labelled=4, hits=3, false_alarms=2)
    assert figures.scores["asking"] == Score(labelled=2, hits=1, false_alarms=2)
    assert figures.scores["asking"].f1 == pytest.approx(0.4)
    assert figures.scores["bowing"] == Score(0, 0, 0)
    assert figures.count_error == 1 / 4
    assert figures.confusion[0] == [1, 0, 0, 0, 0, 0, 1]
    assert {size_of(outcome) for outcome in outcomes} == {"48 to 80 px"}


@pytest.mark.parametrize(("head_top", "hits"), [(0, 1), (45, 0)])
def test_a_head_label_matches_a_box_that_holds_it_near_the_top(head_top, hits):
    picture = picture_of([person([20, head_top, 40, head_top + 15], head_only=True)])
    assert figures_of(outcomes_of(picture, np.array([seat(0)]), ["looking"])).scores[PEOPLE].hits == hits


def test_figures_agree_with_the_independent_scorer():
    spec = importlib.util.spec_from_file_location("score", shared("tools/score.py"))
    scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    file = shared("data/dev/classrooms/labels.json")
    random, outcomes, predictions = np.random.default_rng(0), [], {}
    for picture in read_labelled(file, ClassMeanings()):
        boxes = random.permutation(np.tile(boxes_of(picture.people), (2, 1)))[: random.integers(40)]
        boxes += np.tile(random.normal(0, 8, (len(boxes), 2)), 2)
        said = random.choice(BEHAVIOURS, len(boxes)).tolist()
        outcomes += outcomes_of(picture, boxes, said)
        predictions[picture.path.name] = [
            {"box": b, "behaviour": s} for b, s in zip(boxes, said, strict=True)
        ]

    ours, theirs = figures_of(outcomes), scorer.score(json.loads(file.read_text()), predictions)["all"]
    assert (ours.count_error, ours.macro_f1) == pytest.approx((theirs["count_error"], theirs["macro_f1"]))
    for name in {PEOPLE, *POSTURES} & set(theirs):
        assert ours.scores[name].f1 == pytest.approx(theirs[name]["f1"])
