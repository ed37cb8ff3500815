import sys

import pytest

from edge.config import Analysis, BackendName
from edge.errors import UserError
from edge.inference.choice import open_backend


@pytest.fixture
def jetson_without_tensorrt(monkeypatch):
    monkeypatch.setattr("platform.release", lambda: "4.9.337-tegra")
    monkeypatch.setitem(sys.modules, "tensorrt", None)
    monkeypatch.delitem(sys.modules, "edge.inference.trt.backend", raising=False)


def test_a_jetson_never_falls_back_to_the_cpu(jetson_without_tensorrt, tmp_path):
    with pytest.raises(UserError, match="TensorRT cannot be used"):
        open_backend(Analysis(), tmp_path)


def test_but_uses_it_when_told_to(jetson_without_tensorrt, tmp_path):
    assert "CPU" in open_backend(Analysis(backend=BackendName.ONNXRUNTIME), tmp_path).description
