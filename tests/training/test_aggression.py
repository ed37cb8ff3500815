from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge.aggression.model import load_model
from edge.aggression.watch import AggressionWatch
from edge.errors import UserError
from edge.models.manifest import load_models
from edge.training.aggression import stage, staging
from edge.training.aggression.clips import Example, folds_of, read_examples
from edge.training.aggression.command import main
from edge.training.aggression.confusion import Confusion, interval
from edge.training.aggression.fitting import fit_model, worst_logit
from edge.training.aggression.labels import FightLabels
from edge.training.aggression.recording import Player
from edge.training.aggression.thresholds import CHANGES, alerts_of, fit_thresholds
from edge.training.labels.clip_sets import Clip
from tests.aggression.puppets import boxes_at, brawling, picture_of, walking
from tests.support import people_at, write_video


@pytest.fixture
def hall(tmp_path, monkeypatch):
    """Two groups of a fight and a walk. The detector would not take the puppets for people."""
    for label, script in ("Fight", brawling), ("walk", walking):
        for group in "ab":
            (tmp_path / "hall" / label / group).mkdir(parents=True)
            pictures = [picture_of(script(number / 10), 240) for number in range(13)]
            write_video(tmp_path / "hall" / label / group / "clip.avi", pictures, 10)
    everybody = people_at(*boxes_at([*brawling(0.8), *walking(0.8)], 240))
    monkeypatch.setattr(AggressionWatch, "search", lambda *_: everybody)
    return tmp_path / "hall"


def test_fit_score_and_validate(hall, tmp_path, capsys):
    assert main(["fit", str(hall), "--out", str(tmp_path / "own")]) == 0
    assert load_model(tmp_path / "own").bias != load_model().bias
    assert main(["score", str(hall), "--models", str(tmp_path / "own")]) == 0
    assert main(["validate", str(hall), "--folds", "2"]) == 0
    assert capsys.readouterr().out.count("balanced accuracy 1.000") == 2


def test_the_published_detector_prints_its_thresholds_and_rates(hall, capsys):
    assert main(["published", str(hall)]) == 0
    printed = capsys.readouterr().out
    assert all(word in printed for word in ("body sizes/s", "fight", "calm", "TPR", "FNR", "balanced"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--fight", "brawl"], "--fight brawl: matches no clip; the labels are Fight, walk"),
        (["--calm", "fight"], "needs both fights and calm clips"),
        (["--calm", "walk", "--fight", "Walk"], "both --fight and --calm"),
    ],
)
def test_labels_that_cannot_be_meant_are_refused(hall, caplog, options, cause):
    assert main(["validate", str(hall), *options]) == 1
    assert cause in caplog.text


def test_fight_adds_to_the_usual_labels_and_the_reading_is_printed(hall, capsys):
    main(["validate", str(hall), "--fight", "walk"])
    assert capsys.readouterr().out == "hall: fights: Fight (2), walk (2); calm: none\n"


@pytest.mark.parametrize(
    "label", ["fighting", "Fights", "fight.", "figth", "yard_fight", "kicking", "Violence"]
)
def test_a_label_that_may_be_a_fight_needs_the_users_word(label):
    clip = Clip("a.mp4", label, "g")
    with pytest.raises(UserError, match="say which it is"):
        FightLabels().is_fight(clip)
    assert FightLabels(fights=[label]).is_fight(clip) and not FightLabels(calm=[label]).is_fight(clip)


@pytest.mark.parametrize(
    "label",
    ["noFight", "no_fight", "non-fight", "not fighting", "NonViolence", "lunch", "night", *stage.KINDS],
)
def test_a_plainly_calm_label_needs_none(label):
    assert not FightLabels().is_fight(Clip("a.mp4", label, "g"))


def test_fights_one_folder_too_deep_are_refused(hall):
    with pytest.raises(UserError, match="'Fight' is only its group"):
        read_examples([hall.parent], FightLabels())


def test_each_sets_groups_are_dealt_in_turn_and_never_split():
    clips = [Example("a.mp4", "walk", group, name, False) for name, group in ("bx", "ay", "az", "bw", "by")]
    assert [np.flatnonzero(held).tolist() for held in folds_of(clips, 3)] == [[0, 1, 4], [2], [3]]


def test_the_cache_is_not_shared_between_thresholds(hall, tmp_path):
    clip, models = read_examples([hall], FightLabels())[0], load_models()
    stricter = replace(models, detector=replace(models.detector, threshold=0.9))
    first, again, other = (Player(None, each, tmp_path).file_for(clip) for each in (models, models, stricter))
    assert first == again != other


@pytest.mark.parametrize(("clips", "kind"), [([[], []], "fight"), ([[{"jerk": 1.0}], []], "calm")])
def test_clips_without_motion_are_refused(clips, kind):
    with pytest.raises(UserError, match=f"no {kind} clip"):
        fit_model(clips, np.array([True, False]), np.full(2, 0.5))


def test_the_rates():
    matrix = Confusion(tp=6, fn=2, fp=3, tn=9)
    assert matrix.balanced_accuracy == 0.75
    expected = [15 / 20, 6 / 9, 9 / 11, 6 / 8, 9 / 12, 3 / 12, 2 / 8, 3 / 9, 2 / 11]
    assert list(matrix.rates.values()) == pytest.approx(expected)


def test_the_interval_is_wider_where_the_mistakes_share_a_group():
    fights = np.arange(80) % 2 == 0
    alerts = fights ^ (np.arange(80) < 20)
    together, apart = (interval(fights, alerts, [str(row // size) for row in range(80)]) for size in (20, 2))
    assert together[0] < apart[0] < 0.75 < apart[1] < together[1]


def test_the_thresholds_find_that_a_fight_needs_both_speed_and_arms():
    clips = [dict.fromkeys(CHANGES, np.array([row])) for row in [(5, 90), (6, 80), (5, 10), (1, 90)]]
    fights = np.array([True, True, False, False])
    assert (alerts_of(fit_thresholds(clips, fights, np.full(4, 0.25)), clips) == fights).all()


def test_one_bad_moment_in_a_calm_clip_is_learnt():
    random, fights = np.random.default_rng(0), np.arange(40) % 2 == 0
    clips = [[{"jerk": random.normal() + 8 * (fight and turn == 2)} for turn in range(6)] for fight in fights]
    model = fit_model([*clips, []], np.append(fights, False), np.full(41, 1 / 41))
    assert [worst_logit(model, rows) > 0 for rows in clips] == fights.tolist()


@pytest.mark.parametrize("kind", ["lights", "shake", "fidgets"])
def test_staged_clips_are_a_calm_set(tmp_path, kind):
    cv2.imwrite(str(tmp_path / "room.png"), picture_of([0.5], 240))
    assert (
        main(["stage", kind, str(tmp_path / "room.png"), "--count", "1", "--out", str(tmp_path / "s")]) == 0
    )
    (clip,) = read_examples([tmp_path / "s"], FightLabels())
    assert (clip.action, clip.is_fight, len(list(clip.frames()))) == (kind, False, 20)


def test_a_slow_video_is_staged_at_its_own_speed(tmp_path):
    write_video(tmp_path / "slow.avi", [np.zeros((48, 64, 3), np.uint8)] * 100, 2)
    stage.stage("lights", [tmp_path / "slow.avi"], 4, tmp_path / "s", None)
    clips = read_examples([tmp_path / "s"], FightLabels())
    assert [len(list(clip.frames())) for clip in clips] == [20] * 4


def test_staged_hands_go_up_and_come_down():
    room = np.zeros((200, 200, 3), np.uint8)
    drawn = list(staging.raise_hands([room] * 40, people_at((60, 100, 140, 200)), np.random.default_rng(0)))
    assert not drawn[0].any() and drawn[20][:100].any() and not drawn[-1][:100].any()
