import os
from pathlib import Path

import numpy as np
import pytest

from edge.capture.frame import Frame
from edge.config import Classifier
from edge.geometry import iou
from edge.pipeline import Networks, Pipeline
from tests.inference.trt.conftest import module


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """Real builds take minutes. TEST_ENGINE_CACHE can name a folder that keeps them between runs."""
    return Path(os.environ.get("TEST_ENGINE_CACHE") or tmp_path_factory.mktemp("engines"))


def test_tensorrt_sees_what_the_cpu_sees(any_tensorrt, open_tensorrt, cache, models, networks, scene, caplog):
    frame = Frame(np.vstack([scene[150:600]] * 2), 0.0)  # not the known answer's picture
    on_cpu = Pipeline(networks).analyse(frame)
    with open_tensorrt(cache=cache) as backend:
        on_gpu = Pipeline(Networks(backend, models, Classifier.IMAGE)).analyse(frame)

    assert "FP32" not in caplog.text
    sure = on_cpu.people.scores > models.detector.threshold + 0.1
    overlap = iou(on_cpu.people.boxes[sure], on_gpu.people.boxes)
    expected, twins = on_cpu.people[sure], on_gpu.people[overlap.argmax(axis=1)]
    assert len(expected) >= 15 and overlap.max(axis=1).min() > 0.85
    assert np.abs(twins.postures - expected.postures).mean() < 0.02
    assert np.median(np.abs(twins.joints - expected.joints)[expected.joints > 0]) < 1


def test_the_real_parser_takes_the_files_as_they_are_stored(real_tensorrt, models):
    trt, logger = module("tensorrt"), module("edge.inference.trt.logger").LOGGER
    builder = trt.Builder(logger)
    for model in (models.detector, models.pose):
        network = builder.create_network(1)
        parser = trt.OnnxParser(network, logger)
        assert parser.parse(model.file.read_bytes()), parser.get_error(0)
