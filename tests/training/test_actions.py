import json

import numpy as np
import pytest
import torch

from edge.actions.model import ActionModel
from edge.actions.names import ACTIONS, PHONE
from edge.actions.report import action_in
from edge.capture.videos import Video
from edge.errors import UserError
from edge.training.actions import c3d, scoring, tasks
from edge.training.actions.clips import read_clips
from edge.training.actions.command import main
from edge.training.actions.fitting import Stills, fit_head, labels_of
from edge.training.actions.network import Describer, ObjectTrunk
from edge.training.actions.stills import read_stills
from edge.training.labels.clip_sets import Clip
from edge.training.networks.pose import Pose
from tests.support import write_video
from tests.training.builders import write_image

CLIPS = [Clip(f"{action}{n}.mp4", action, f"{action}{n // 2}") for action in ACTIONS for n in range(6)]


def test_a_label_must_be_an_action_in_any_case(tmp_path):
    (tmp_path / "a.mp4").touch()
    (tmp_path / "clips.csv").write_text("file,label,group\na.mp4,Writing,7")
    assert read_clips(tmp_path) == [Clip(tmp_path / "a.mp4", "writing", "7")]
    (tmp_path / "clips.csv").write_text("file,label,group\na.mp4,reading,7")
    with pytest.raises(UserError, match=r"a\.mp4: its label 'reading' is none of the actions"):
        read_clips(tmp_path)


def test_stills_leave_out_the_unsure_and_the_small(tmp_path):
    write_image(tmp_path / "room.png")
    people = [("mobile", 90), ("read", 90), ("down", 90), ("mobile", 20)]
    labels = {
        "images": [{"id": 1, "file_name": "room.png"}],
        "categories": [{"id": name, "name": name} for name in dict(people)],
        "annotations": [{"image_id": 1, "category_id": name, "bbox": [0, 0, px, px]} for name, px in people],
    }
    (file := tmp_path / "labels.json").write_text(json.dumps(labels))
    assert [still.has_phone for still in read_stills(file, ["mobile"], ["down"])] == [True, False]
    with pytest.raises(UserError, match="has no class 'phone'"):
        read_stills(file, ["phone"], [])


def test_each_clip_is_held_out_once_and_with_all_of_its_group():
    masks, groups = list(scoring.folds(CLIPS, 3)), np.array([clip.group for clip in CLIPS])
    assert (np.sum(masks, axis=0) == 1).all()
    assert not any(set(groups[mask]) & set(groups[~mask]) for mask in masks)


def test_never_saying_phone_is_no_better_than_chance():
    guesses = np.zeros(len(CLIPS), int)
    assert scoring.with_interval(scoring.phone_balanced_accuracy, CLIPS, guesses) == "0.50 (0.50-0.50)"


def test_stills_teach_the_head_that_a_reader_has_no_phone():
    random, labels = np.random.default_rng(0), labels_of(CLIPS)
    summaries = (np.eye(16)[labels, None] + random.normal(0, 0.05, (len(CLIPS), 3, 16))).astype(np.float32)
    user = np.eye(16, dtype=np.float32)[ACTIONS.index(PHONE)]
    reader = user + np.eye(16, dtype=np.float32)[7]  # with a book, which no clip shows
    head = fit_head(CLIPS, summaries, Stills(np.tile(reader[:8], (20, 1)), np.zeros(20, bool)), [8])
    assert (head.probabilities(summaries[:, 0]).argmax(axis=1) == labels).all()
    both = np.array([user, reader])
    assert head.probabilities(both).argmax(axis=1).tolist() == [ACTIONS.index(PHONE)] * 2
    assert head.confirms_phone(both, head.probabilities(both)).tolist() == [True, False]


def test_the_halved_c3d_has_half_the_parameters_and_edges_have_their_width():
    full, halved = (sum(map(torch.numel, c3d.c3d(1, share).parameters())) for share in c3d.SIZES.values())
    assert halved / full == pytest.approx(0.5, abs=0.03)
    step = np.zeros((32, 32, 3), np.uint8)
    step[:, 16:] = 200
    assert [np.count_nonzero(c3d.edges(step, width)[16]) for width in (1, 3, 5)] == [1, 3, 5]


def test_a_fitted_folder_runs_on_the_box_and_knows_its_clips(tmp_path, monkeypatch, networks):
    monkeypatch.setattr(tasks, "pretrained", lambda: Describer(Pose(), ObjectTrunk()))  # needs no download
    noise = np.random.default_rng(0).integers(0, 255, (4, 8, 8, 3), np.uint8).repeat(8, 1).repeat(8, 2)
    videos = {}
    for action, frames in (("sleeping", noise[[0] * 4]), ("talking", noise)):
        (folder := tmp_path / "clips" / action).mkdir(parents=True)
        videos[action] = write_video(folder / "one.avi", list(frames), fps=4)
    assert main(["fit", str(tmp_path / "clips"), "--views", "2", "--out", str(tmp_path / "actions")]) == 0
    model = ActionModel(networks.backend, folder=tmp_path / "actions")
    for action, video in videos.items():
        assert action_in(Video(video).frames(5), model, networks)["action"] == action


def test_fitting_spares_a_folder_of_other_models(tmp_path, caplog):
    (tmp_path / "clips.csv").write_text("file,label,group\na.mp4,writing,7")
    (tmp_path / "a.mp4").touch()
    (tmp_path / "manifest.toml").write_text("format = 1")
    assert main(["fit", str(tmp_path), "--out", str(tmp_path)]) == 1
    assert "holds other models" in caplog.text
