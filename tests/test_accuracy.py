"""The floors under the published figures, on real classrooms."""

import json
import subprocess
import sys

import numpy as np
import pytest

from tests.models.builders import stock_tiny
from tests.support import Finished, shared

pytestmark = pytest.mark.accuracy


def scored(*options):
    rooms = shared("data/dev/classrooms")
    run = Finished("analyse", rooms / "images", *options)
    command = [sys.executable, str(shared("tools/score.py")), str(rooms / "labels.json"), "-", "--json"]
    return json.loads(
        subprocess.run(command, input=run.stdout.encode(), stdout=subprocess.PIPE, check=True).stdout
    )["all"]


def test_the_shipped_models():
    figures = scored()
    assert figures["people"]["f1"] >= 0.87 and figures["macro_f1"] >= 0.75


def test_stock_yolov4_tiny(tmp_path):
    assert (
        Finished("build-engines", "--darknet", *stock_tiny(), "--size", "1280x736", "--models", tmp_path).code
        == 0
    )
    assert scored("--models", tmp_path)["people"]["f1"] >= 0.55


@pytest.mark.parametrize("lesson", [1, 2, 3])
def test_the_count_of_a_real_class_holds_still(lesson):
    people = [
        line["people"] for line in Finished("analyse", shared(f"data/dev/lessons/lesson-{lesson}.mp4")).lines
    ]
    assert min(people) >= 30 and np.abs(np.diff(people)).mean() <= 0.5
