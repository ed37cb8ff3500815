import cv2
import numpy as np
import pytest

from edge.aggression.model import load_model
from edge.aggression.report import events_seen
from edge.aggression.watch import SEARCH_EVERY_S, AggressionWatch
from edge.capture.frame import Frame
from edge.capture.videos import Video
from edge.people import People
from tests.aggression.puppets import ToldWatch, boxes_at, brawling, film, standing, walking
from tests.support import people_at, shared


def features_of(script, **how):
    watch, rows = ToldWatch(script), []
    for frame in film(script, 1.7, **how):
        heat = watch.heat_if_due(frame)
        if heat:
            rows += watch.evidence(frame, heat, watch.recent_people(frame, heat))
    return rows[-1][1]


@pytest.mark.parametrize("width, fps, every", [(480, 10, 2), (320, 25, 5), (1280, 10, 2), (480, 5, 1)])
def test_speed_is_in_body_sizes_a_second_at_any_resolution_and_rate(width, fps, every):
    features = features_of(walking, width=width, fps=fps, every=every)
    assert np.exp(features["drift"]) - 0.05 == pytest.approx(0.5, abs=0.13)


@pytest.mark.parametrize("every", [2, 5])
def test_a_brawl_is_one_event_within_two_seconds_and_in_its_place(every):
    def script(time_s):
        return brawling(np.clip(time_s, 1, 4))

    (event,) = events_seen(film(script, 6, every=every), ToldWatch(script))
    assert 1 < event["start_s"] <= 3 and 3.5 <= event["end_s"] <= 5
    assert (event["x"], event["y"]) == pytest.approx((0.72, 0.58), abs=0.1)
    assert event["type"] == "aggression" and 0.5 <= event["score"] <= 1


def flicker(picture, number):
    return picture // 3 if number % 2 else picture


def shake(picture, number):
    view = np.column_stack([np.eye(2), np.random.RandomState(number).normal(0, 4, 2)])
    return cv2.warpAffine(picture, view, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def cut(picture, number):
    return picture[::-1].copy() if number > 12 else picture


@pytest.mark.parametrize("effect", [lambda picture, number: picture, flicker, cut])
def test_a_still_room_never_runs_the_networks_whatever_the_light_does(effect):
    watch = ToldWatch(standing)
    assert events_seen(film(standing, 3, effect=effect), watch) == [] and watch.searches == 0


def test_a_shaking_camera_raises_no_alert_and_hides_no_brawl():
    assert events_seen(film(standing, 3, effect=shake), ToldWatch(standing)) == []
    assert events_seen(film(brawling, 2, effect=shake), ToldWatch(brawling))


def test_searches_are_bounded_in_a_busy_room():
    watch = ToldWatch(brawling)
    assert events_seen(film(brawling, 4, every=1), watch)
    assert watch.searches <= 4 / SEARCH_EVERY_S


def test_the_pipelines_people_save_the_search_while_they_move_gently():
    def strolling(time_s):
        return walking(time_s / 3)

    told, alone = ToldWatch(strolling), ToldWatch(strolling)
    for frame in film(strolling, 2):
        assert told.look(frame, people_at(*boxes_at(strolling(frame.time_s), 480))) is None
        assert alone.look(frame, None) is None
    assert told.searches == 0 < alone.searches


def test_fighters_whom_the_tracker_has_not_counted_are_found():
    watch = ToldWatch(brawling)
    assert any(watch.look(frame, People.nobody()) for frame in film(brawling, 2))


def half(left):
    return lambda size_wh: (np.indices(size_wh[::-1])[1] < size_wh[0] / 2) == left


def test_a_film_on_a_masked_screen_costs_no_search():
    watch = ToldWatch(standing, mask=half(left=False))
    assert events_seen(film(brawling, 2), watch) == [] and watch.searches == 0


@pytest.mark.parametrize("masked_left", [True, False])
def test_a_masked_brawl_is_ignored_and_hides_no_other(masked_left):
    def script(time_s):
        return [*brawling(time_s), *np.subtract(brawling(time_s), 0.5)]

    watch = ToldWatch(script, mask=half(left=masked_left))
    (event,) = events_seen(film(script, 1.3), watch)
    assert (event["x"] > 0.5) == masked_left


def test_motion_with_nobody_there_raises_no_alert():
    assert events_seen(film(brawling, 2), ToldWatch(lambda time_s: [])) == []


@pytest.mark.parametrize("shape", [(1, 1), (2, 480), (480, 2), (270, 480)])
def test_noise_of_any_shape_and_a_change_of_size_are_survived(shape):
    watch, noise = ToldWatch(standing, load_model()), np.random.RandomState(0)
    for number in range(20):
        size = (*(shape if number < 10 else (40, 40)), 3)
        glimpse = Frame(noise.randint(0, 256, size).astype(np.uint8), number / 10)
        suspicion = watch.look(glimpse._replace(glimpses=[glimpse]), None)
        assert suspicion is None or all(0 <= value <= 1 for value in suspicion)


def test_the_shipped_model_reads_every_feature_that_is_measured():
    assert set(load_model().features) == set(features_of(walking))


@pytest.mark.accuracy
@pytest.mark.parametrize("name, alerts", [("001.mp4", 1), ("005.mp4", 0)])
def test_a_real_kick_is_an_event_and_pointing_is_not(networks, name, alerts):
    video = Video(shared("data/dev/ut-interaction") / name)
    assert len(events_seen(video.frames(5, with_glimpses=True), AggressionWatch(networks))) == alerts
