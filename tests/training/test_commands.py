import subprocess
import sys
from dataclasses import replace
from unittest.mock import Mock

import pytest

from edge.demo.scene import SEATS
from edge.models.manifest import Manifest, load_models, read_manifest, write_manifest
from edge.training.commands import evaluate, export, tasks, train
from edge.training.commands.starts import detector_settings, start_for
from edge.training.samples import finds
from tests.support import ROOT
from tests.training.builders import scene_folder, tiny_dinov2, write_clip, write_image

BRIEFLY = ["--steps", "2", "--batch", "2"]


@pytest.fixture
def room(tmp_path):
    return scene_folder(tmp_path / "north")


def call(command, *arguments):
    return command.main(list(map(str, arguments)))


def row_of(table, name):
    return next(line for line in table.splitlines() if line.startswith(f"| {name} |"))


def test_evaluation_writes_tables_and_plots(room, scene, tmp_path, capsys):
    write_image(tmp_path / "empty" / "a.png")
    write_clip(tmp_path / "clips" / "listening" / "a.avi", [scene] * 2)
    out = tmp_path / "out"
    assert call(evaluate, room, tmp_path / "clips", "--empty", tmp_path / "empty", "--out", out) == 0

    printed = capsys.readouterr().out
    assert row_of(printed, "north").startswith(f"| north | 1.000 (1.00 / 1.00, {len(SEATS)}) |")
    assert row_of(printed, "image head, corrected, smoothed").endswith(
        "| looking | 0 | 1 | 0 | 0 | 0 | 0 | 0 |"
    )
    assert "0.000 people an image" in printed
    assert "## Confusion: north" in (out / "report.md").read_text()
    assert {plot.stem for plot in out.glob("*.png")} == {"by-method", "by-room", "by-size", "confusion"}


def test_adapting_teaches_a_school_its_own_labels_and_scores_the_held_out_room(tmp_path, capsys):
    rooms = [scene_folder(tmp_path / name, "bowing", "bowing") for name in ("north", "south")]
    options = ["--hold-out", "south", "--crops", 32, "--steps", 40, "--batch", 16, "--rate", 1e-3]
    assert call(train, "adapt", *rooms, "--out", tmp_path / "ours", *options) == 0
    assert row_of(capsys.readouterr().out, "south").count(f"1.000 (1.00 / 1.00, {len(SEATS)})") == 2
    assert read_manifest(tmp_path / "ours").detector is None  # the shipped one serves


def test_a_teacher_a_pupil_and_a_classifier_build_one_model_folder(room, tmp_path, monkeypatch):
    monkeypatch.setattr(finds, "_SIDE", 160)  # small views, to save time
    hub, teacher, ours = (tmp_path / name for name in ("hub", "teacher", "ours"))
    tiny_dinov2().save_pretrained(hub)
    assert call(train, "teacher", room, "--start", hub, "--out", teacher, *BRIEFLY) == 0
    assert call(train, "pose", room, "--teacher", teacher, "--out", ours, *BRIEFLY) == 0
    again = ["--start", ours, "--out", ours, "--crops", 1]
    assert call(train, "presence", room, *again, *BRIEFLY) == 0
    assert call(train, "rare", room, "--out", ours, *BRIEFLY) == 0
    assert call(train, "skeleton", room, "--models", ours, "--out", ours, *BRIEFLY) == 0
    models = load_models(ours)
    assert {models.pose.file.parent, models.skeleton.file.parent} == {ours}
    assert models.pose.knows_presence and models.pose.sha256 != load_models().pose.sha256


def test_export_changes_the_size_the_threshold_and_the_bias(room, tmp_path, capsys):
    ours = tmp_path / "ours"
    assert call(export, "--out", ours, "--size", "640x384", "--bias", "standing=30") == 0
    assert call(export, "--out", ours, "--threshold", 0.45, "--bias", "asking=1") == 0  # undoes neither
    detector = load_models(ours).detector
    assert (detector.input.width, detector.input.height, detector.threshold) == (640, 384, 0.45)
    assert call(evaluate, scene_folder(tmp_path / "up", "standing", "standing"), "--models", ours) == 0
    assert row_of(capsys.readouterr().out, "up").count("1.000 (") == 2


@pytest.fixture
def trained(tmp_path):
    """A folder that holds the shipped models as its own."""
    shipped = load_models()
    write_manifest(tmp_path, Manifest(detector=replace(shipped.detector, threshold=0.77), pose=shipped.pose))
    return tmp_path


@pytest.mark.parametrize("task", ["adapt", "presence", "rare", "pose", "detector"])
def test_training_starts_from_the_model_that_it_will_replace(task, room, trained, monkeypatch):
    load_start = Mock(side_effect=KeyboardInterrupt)
    monkeypatch.setattr(tasks, "load_start", load_start)
    call(train, task, room, "--out", trained)
    assert load_start.call_args.args[1] == str(trained)


def test_a_named_start_wins_and_bare_weights_keep_the_folders_settings(trained):
    assert start_for("pose", "imagenet", trained) == "imagenet"
    assert start_for("skeleton", None, trained) is start_for("pose", None, trained / "new") is None
    assert detector_settings("detector.safetensors", trained).threshold == 0.77


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["pose", "nowhere"], "nowhere: there is no such folder"),
        (["pose", "north", "--hold-out", "north"], "nothing is left to train on"),
        (["pose", "north", "--teacher", "north"], "holds no finished teacher"),
        (["pose", "north", "--start", "north/scene.png"], "is not a .safetensors file"),
        (["adapt", "north", "--class", "looking=person"], "no person with a behaviour"),
        (["detector", "north", "--class", "looking=ignore"], "no labelled person"),
    ],
)
def test_a_mistake_is_one_line(room, monkeypatch, caplog, arguments, cause):
    monkeypatch.chdir(room.parent)
    assert call(train, *arguments, "--out", "ours") == 1
    (line,) = caplog.text.splitlines()
    assert cause in line


def test_unlabelled_footage_is_never_taught_as_an_empty_room(scene, tmp_path, caplog):
    write_clip(tmp_path / "person" / "a.avi", [scene])
    assert call(train, "detector", tmp_path, "--out", tmp_path / "ours") == 1
    assert "a.avi: has no behaviour" in caplog.text


@pytest.mark.parametrize("size", ["650x384", "0x0", "8192x576"])
def test_a_size_that_the_detector_cannot_take_is_refused(size, tmp_path, caplog):
    assert call(export, "--out", tmp_path, "--size", size) == 1
    assert f"multiples of 32 up to 4096, unlike {size}" in caplog.text


@pytest.mark.parametrize("tool", ["train", "export", "evaluate"])
def test_help_needs_no_pytorch(tool):
    script = "import runpy, sys; sys.modules['torch'] = None\n"
    script += f"runpy.run_path('tools/{tool}.py', run_name='__main__')"
    assert f"usage: {tool}.py" in subprocess.check_output(
        [sys.executable, "-c", script, "--help"], cwd=ROOT, text=True
    )
