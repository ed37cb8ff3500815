"""Each test here runs on real TensorRT where there is a GPU, and on stand-ins for three versions anywhere."""

import importlib
import subprocess
import sys
from functools import lru_cache

import pytest

from edge.config import Precision
from tests.support import ROOT

STAND_INS = ("8.2.1", "8.5.2", "10.3.0")


@lru_cache(maxsize=None)
def has_gpu():
    probe = "import tensorrt, pycuda.driver as cuda; cuda.init(); cuda.Device(0)"
    return (
        subprocess.run([sys.executable, "-c", probe], stderr=subprocess.DEVNULL, check=False).returncode == 0
    )


def _loaded():
    return [name for name in sys.modules if name.startswith(("tensorrt", "pycuda", "edge.inference.trt."))]


@pytest.fixture
def act_as(monkeypatch):
    """Puts the stand-ins of a TensorRT version in place, for this process and its children."""
    real = {name: sys.modules.pop(name) for name in _loaded()}
    monkeypatch.syspath_prepend(str(ROOT / "tests/stand_ins"))

    def forget():
        for name in _loaded():
            del sys.modules[name]

    def switch(version):
        forget()
        monkeypatch.setenv("STAND_IN_TENSORRT", version)

    yield switch
    forget()
    sys.modules.update(real)


@pytest.fixture
def real_tensorrt():
    if not has_gpu():
        pytest.skip("needs a GPU, TensorRT and pycuda")


@pytest.fixture(params=("real", "real-bindings", *STAND_INS))
def any_tensorrt(request, monkeypatch):
    if request.param in STAND_INS:
        request.getfixturevalue("act_as")(request.param)
        return
    request.getfixturevalue("real_tensorrt")
    if request.param == "real-bindings":  # 8.5 has both ways, so it can prove the one that a TX2 uses
        if not hasattr(module("tensorrt").ICudaEngine, "num_bindings"):
            pytest.skip("this TensorRT has no numbered bindings")
        bindings = module("edge.inference.trt.calls").NumberedBindings
        monkeypatch.setattr(module("edge.inference.trt.engine"), "calls_for", bindings)


module = importlib.import_module


@pytest.fixture
def open_tensorrt(tmp_path):
    def opened(precision=Precision.FP16, cache=tmp_path / "engines"):
        return module("edge.inference.trt.backend").TensorRTBackend(cache, precision)

    return opened
