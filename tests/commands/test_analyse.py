import html
import re
import shutil
import sys

import pytest

from edge.actions.names import ACTIONS
from edge.behaviour.names import BEHAVIOURS
from edge.demo.scene import SCENE, SEATS
from edge.room.zones import Kind, Plan, Zone, write_plan
from tests.support import Finished, write_video


def test_bad_files_get_a_line_each_and_the_rest_of_the_batch_is_done(tmp_path):
    folder = tmp_path / "第 1 课"
    (folder / "deeper").mkdir(parents=True)
    (tmp_path / "bare").mkdir()
    shutil.copy(str(SCENE), str(folder / "deeper" / "good one.JPG"))
    bad = {"cut.jpg": SCENE.read_bytes()[:9000], "empty.png": b"", "text.jpg": b"hello", "text.mp4": b"hello"}
    for name, content in {**bad, "._good.jpg": b"macOS", "notes.txt": b"hello", "phone.HEIC": b"?"}.items():
        (folder / name).write_bytes(content)

    run = Finished("analyse", tmp_path / "gone.jpg", tmp_path / "bare", folder)

    causes = [
        "skipping 1 .heic",
        "no such file",
        "holds no image",
        "is cut off",
        "is empty",
        "is not an image",
        "is not a video",
    ]
    errors = run.stderr.splitlines()
    assert run.code == 1 and len(errors) == len(causes) and all(map(str.__contains__, errors, causes))
    (line,) = run.lines
    assert line["source"] == str(folder / "deeper" / "good one.JPG") and len(line["people"]) == len(SEATS)
    person = line["people"][0]
    assert len(person["box"]) == 4 and len(person["joints"]) == 18 and person["behaviour"] in BEHAVIOURS


def test_a_video_gives_counts_and_replays_to_the_same_result(scene, tmp_path):
    video = write_video(tmp_path / "lesson.avi", [scene] * 25, fps=10)
    first, again = Finished("analyse", video), Finished("analyse", video)
    assert first.code == 0 and first.stdout == again.stdout
    summary = [(line["seq"], line["time"][-3:], line["people"], line["frames"]) for line in first.lines]
    assert summary == [(0, "00Z", 9, 5), (1, "01Z", 9, 5), (2, "02Z", 9, 3)]


def test_a_video_can_give_people_at_another_rate_with_the_published_classifier(scene, tmp_path):
    video = write_video(tmp_path / "lesson.avi", [scene] * 10, fps=10)
    run = Finished("analyse", video, "--report", "people", "--fps", 2, "--classifier", "skeleton")
    assert [(line["time_s"], len(line["people"])) for line in run.lines] == [(0, 9), (0.5, 9)]


def test_a_wrong_option_or_model_folder_gets_one_line(tmp_path):
    assert "--fps: must be a whole number" in Finished("analyse", SCENE, "--fps", "nan").complaint
    assert "manifest.toml: No such file" in Finished("analyse", SCENE, "--models", tmp_path).complaint


def test_nothing_is_left_on_disk_not_even_a_librarys_telemetry(tmp_path):
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "CI": "", "ORT_DISABLE_TELEMETRY": "0"}
    assert Finished("analyse", SCENE, "--backend", "onnxruntime", **home).code == 0
    assert not list(tmp_path.iterdir())


def test_a_config_brings_its_boxs_zones_and_its_choice_of_behaviours(scene, tmp_path):
    (tmp_path / "box.toml").write_text(
        '[room]\nsite = "north"\nid = "101"\n[mqtt]\nurl = "mqtt://localhost"\n'
        '[storage]\ndir = "."\n[publish]\nbehaviours = ["asking"]\n'
    )
    back_row = Zone("back row", Kind.MASK, [[0, 0], [1, 0], [1, 0.5], [0, 0.5]])
    write_plan(tmp_path / "zones.toml", Plan([back_row]))
    video = write_video(tmp_path / "lesson.avi", [scene], fps=1)
    image, second = Finished("analyse", SCENE, video, "--config", tmp_path / "box.toml").lines
    assert [person["behaviour"] for person in image["people"]] == ["unknown"] * 4
    assert {name: second[name] for name in BEHAVIOURS if name in second} == {"asking": 0, "unknown": 4}


@pytest.mark.skipif(sys.version_info < (3, 10), reason="the hub's report needs Python 3.10")
def test_a_recording_gives_a_lesson_report_that_stands_alone(scene, tmp_path):
    video = write_video(tmp_path / "<i>第 1 课.avi", [scene] * 3, fps=1)
    page = Finished("analyse", video, "--report", "lesson").stdout
    text = " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())
    assert (
        "<i>第 1 课.avi · 3 s" in text and "People, on average 9" in text and "Head up looking 100%" in text
    )
    assert "1970" not in text and not re.search("(src|href)=", page)
    assert "made of one video" in Finished("analyse", SCENE, "--report", "lesson").complaint


@pytest.mark.skipif(sys.version_info >= (3, 10), reason="only an older Python refuses")
@pytest.mark.parametrize("command", [["hub"], ["export"], ["analyse", "lesson.mp4", "--report", "lesson"]])
def test_what_needs_the_hub_says_so_on_an_older_python(command):
    assert "needs Python 3.10" in Finished(*command).complaint


@pytest.mark.parametrize(("report", "field"), [("events", "events"), ("action", "action")])
def test_a_report_of_one_line_for_each_video_refuses_an_image(tmp_path, scene, report, field):
    (tmp_path / "models/aggression").mkdir(parents=True)  # a folder needs no manifest for these
    video = write_video(tmp_path / "calm.avi", [scene[::2, ::2]] * 12, fps=10)
    run = Finished("analyse", video, SCENE, "--report", report, "--models", tmp_path / "models")
    (line,) = run.lines
    assert line["source"] == str(video) and (line[field] == [] or line[field] in ACTIONS)
    assert run.code == 1 and "needs a video" in run.stderr


def test_events_take_no_notice_of_a_low_rate_and_name_a_video_too_slow_to_judge(scene, tmp_path):
    for name, fps in (("slow.avi", 1), ("usual.avi", 10)):
        write_video(tmp_path / name, [scene[::4, ::4]] * 12, fps=fps)
    run = Finished("analyse", tmp_path, "--report", "events", "--fps", 1)
    assert "slow.avi: was not judged" in run.stderr and "usual.avi" not in run.stderr
