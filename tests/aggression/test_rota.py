"""Four cameras on a box so busy that it can make one search a turn, and takes 0.8 s over each turn."""

import numpy as np
import pytest

from edge.aggression.rota import Rota
from tests.aggression.puppets import ToldWatch, brawling, film, walking


def alerts_by_time(scripts, seconds):
    rota = Rota(lambda camera: ToldWatch(scripts[camera]))
    for frames in zip(*(film(script, seconds, width=240, every=8) for script in scripts)):
        for camera, frame in enumerate(frames):
            rota.show(camera, frame, None)
        found = rota.suspicions(has_time=lambda: False)
        yield frames[0].time_s, {camera for camera, suspicion in found.items() if suspicion}


def strolling(time_s):
    return walking(time_s / 3)


@pytest.mark.parametrize("start_s", [3.0, 3.4])
def test_a_short_fight_before_the_last_camera_is_told_within_two_seconds(start_s):
    def scuffle(time_s):
        return brawling(np.clip(time_s, start_s, start_s + 1.5))

    told = [
        (time_s, *cameras) for time_s, cameras in alerts_by_time([strolling] * 3 + [scuffle], 6) if cameras
    ]
    assert start_s < told[0][0] <= start_s + 2 and {camera for _, camera in told} == {3}


def test_a_fight_that_is_over_by_its_cameras_turn_is_still_told():
    def scuffle(time_s):
        return brawling(min(time_s, 0.8))

    assert set().union(*(cameras for _, cameras in alerts_by_time([scuffle] * 4, 4))) == {0, 1, 2, 3}


def test_one_endless_fight_keeps_no_other_camera_out():
    assert set().union(*(cameras for _, cameras in alerts_by_time([brawling] * 4, 8))) == {0, 1, 2, 3}
