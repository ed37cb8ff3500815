from dataclasses import replace

import numpy as np
import pytest

from edge.behaviour.probabilities import posture_probabilities
from edge.behaviour.skeleton_classifier import SkeletonClassifier
from edge.behaviour.verdict import name_behaviours
from edge.errors import UserError
from tests.support import people_at


@pytest.mark.parametrize(
    ("probabilities", "side", "name"),
    [
        ([0.1, 0.1, 0.6, 0.1, 0.1], 80, "bowing"),
        ([0.3, 0.35, 0.35, 0, 0], 80, "unknown"),
        ([0, 0, 0, 0, 0], 80, "unknown"),
        ([1, 0, 0, 0, 0], 12, "unknown"),
    ],
)
def test_a_person_who_cannot_be_judged_is_unknown(probabilities, side, name):
    assert name_behaviours(np.array([probabilities]), np.array([[0, 0, side, side]])) == [name]


def test_a_model_may_know_fewer_postures_in_any_order():
    probabilities = posture_probabilities(np.log([[3e30, 1e30]]), ["boring", "asking"])
    np.testing.assert_allclose(probabilities, [[0.25, 0, 0, 0.75, 0]], atol=1e-6)


def test_the_skeleton_classifier_gives_no_opinion_without_a_skeleton(models):
    people = people_at((0, 0, 90, 90), (100, 0, 190, 90))
    people.joints[1, 1:] = 0
    probabilities = SkeletonClassifier(models.skeleton).classify(people.joints, (640, 480))
    np.testing.assert_allclose(probabilities.sum(axis=1), [1, 0], atol=1e-5)


def test_a_wrong_skeleton_model_is_named(models):
    for wrong in (
        replace(models.skeleton, file=models.pose.file),
        replace(models.skeleton, behaviours=["asking"]),
    ):
        with pytest.raises(UserError, match="is not a 26-128-64-16"):
            SkeletonClassifier(wrong)
