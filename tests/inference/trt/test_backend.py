import hashlib
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest
from onnx import helper

from edge.config import Precision
from edge.errors import UserError
from edge.inference.windows import cut
from edge.models.manifest import Channels
from tests.inference.trt.conftest import module
from tests.models.builders import mirror_model, onnx_file


def load(open_tensorrt, model, precision=Precision.FP16):
    with open_tensorrt(precision) as backend:
        backend.load(model)


@pytest.mark.parametrize("channels", Channels)
def test_the_kernel_cuts_as_the_cpu_does_for_any_batch_and_picture(
    any_tensorrt, open_tensorrt, tmp_path, channels
):
    model, random = mirror_model(tmp_path, channels=channels), np.random.RandomState(0)
    with open_tensorrt(Precision.FP32) as backend:
        network = backend.load(model)
        for count, height, width in ((1, 90, 161), (150, 2160, 3840), (64, 31, 17), (3, 720, 1280)):
            pixels = cv2.resize(random.randint(0, 256, (9, 9, 3), np.uint8), (width, height))
            corners = random.uniform(-0.2, 1, (count, 2)) * (width, height)
            windows = np.column_stack([corners, random.uniform(0.2, 9, count)]).astype(np.float32)

            shown = network.run(backend.upload(pixels), windows)["joints"]

            grey_levels_off = np.abs(shown - cut(pixels, windows, model.input)) * np.reshape(
                model.input.std, (3, 1, 1)
            )
            assert grey_levels_off.max() < 6  # OpenCV places its samples to 1/32 of a pixel
            assert grey_levels_off.mean() < 0.5


def test_an_engine_is_built_once_and_again_only_with_a_reason(any_tensorrt, open_tensorrt, tmp_path, caplog):
    def reason_for(model, precision=Precision.FP16):
        caplog.clear()
        load(open_tensorrt, model, precision)
        return " ".join(message for message in caplog.messages if message.startswith("Building"))

    model = mirror_model(tmp_path)
    assert "there is none yet" in reason_for(model)
    assert reason_for(model) == ""

    (engine,) = tmp_path.glob("engines/*.engine")
    engine.write_bytes(engine.read_bytes()[:-9])
    for helper_file in (*tmp_path.glob("engines/timings.*"), *tmp_path.glob("engines/*.answer.npz")):
        helper_file.write_bytes(b"damaged too")
    assert "is damaged" in reason_for(model)

    record = json.loads(engine.with_suffix(".json").read_text())
    engine.write_bytes(b"no engine" * 99)
    record["engine_sha256"] = hashlib.sha256(engine.read_bytes()).hexdigest()
    engine.with_suffix(".json").write_text(json.dumps(record))
    assert "TensorRT cannot load it" in reason_for(model)

    assert "options changed from fp16" in reason_for(model, Precision.FP32)
    assert "checksum changed" in reason_for(mirror_model(tmp_path, gain=2))
    assert not list(tmp_path.glob("engines/.*"))


def test_running_allocates_nothing(any_tensorrt, open_tensorrt, tmp_path, monkeypatch, scene):
    with open_tensorrt() as backend:
        network = backend.load(mirror_model(tmp_path))
        monkeypatch.delattr(module("pycuda.driver"), "mem_alloc")
        monkeypatch.delattr(module("pycuda.driver"), "pagelocked_empty")
        for count in (1, 70, 5):
            assert len(network.run(backend.upload(scene), np.ones((count, 3), np.float32))["joints"]) == count


def test_one_thread_owns_the_context_and_gives_it_back(any_tensorrt, open_tensorrt, scene):
    with open_tensorrt() as backend, ThreadPoolExecutor(1) as other, pytest.raises(
        RuntimeError, match="belongs"
    ):
        other.submit(backend.upload, scene).result()
    assert module("pycuda.driver").Context.get_current() is None


def test_a_model_that_tensorrt_cannot_parse_is_named(any_tensorrt, open_tensorrt, tmp_path):
    nodes = [helper.make_node("NoSuchOperator", ["pixels"], ["joints"])]
    model = replace(
        mirror_model(tmp_path), file=onnx_file(tmp_path / "odd.onnx", nodes, ["n", 3, 21, 37], ["joints"])
    )
    with pytest.raises(UserError, match=r"odd\.onnx: TensorRT cannot parse it: .*"):
        load(open_tensorrt, model)


def test_a_model_with_outputs_beyond_the_manifests_runs(any_tensorrt, open_tensorrt, tmp_path, scene):
    nodes = [helper.make_node("Abs", ["pixels"], ["joints"]), helper.make_node("Neg", ["pixels"], ["spare"])]
    path = onnx_file(tmp_path / "more.onnx", nodes, ["n", 3, 21, 37], ["joints", "spare"])
    with open_tensorrt() as backend:
        network = backend.load(replace(mirror_model(tmp_path), file=path))
        assert list(network.run(backend.upload(scene), np.ones((2, 3), np.float32))) == ["joints"]


def test_another_version_or_gpu_gets_its_own_engine(act_as, open_tensorrt, tmp_path, monkeypatch, caplog):
    for version, gpu in (("8.2.1", "TX2"), ("8.5.2", "TX2"), ("8.5.2", "Xavier"), ("8.2.1", "TX2")):
        act_as(version)
        monkeypatch.setenv("STAND_IN_GPU", gpu)
        load(open_tensorrt, mirror_model(tmp_path))
    assert [message.split("because ")[1] for message in caplog.messages if "because" in message] == [
        "there is none yet",
        "TensorRT's version changed from 8.2.1 to 8.5.2",
        "the GPU changed from TX2 (sm_62) to Xavier (sm_62)",
    ]


def test_an_engine_that_is_wrong_in_fp16_is_built_in_fp32_once(
    act_as, open_tensorrt, tmp_path, monkeypatch, caplog
):
    act_as("8.2.1")
    monkeypatch.setenv("STAND_IN_FAULT", "wrong-in-fp16")
    load(open_tensorrt, mirror_model(tmp_path))
    assert "again in FP32" in caplog.text and "differ from the known answer" in caplog.text

    caplog.clear()
    load(open_tensorrt, mirror_model(tmp_path))
    assert "Building" not in caplog.text and "runs in FP32" in caplog.text


def test_a_back_end_that_may_not_build_says_why_it_would_have(act_as, open_tensorrt, tmp_path):
    act_as("8.2.1")
    with module("edge.inference.trt.backend").TensorRTBackend(
        tmp_path, Precision.FP16, may_build=False
    ) as backend, pytest.raises(module("edge.inference.trt.cache").UnusableEngine, match="there is none yet"):
        backend.load(mirror_model(tmp_path))


def test_systemd_hears_from_one_who_waits_to_build_and_one_who_builds(act_as, tmp_path, monkeypatch):
    act_as("8.2.1")
    builder, cache = (
        module("edge.inference.trt.builder"),
        module("edge.inference.trt.cache").EngineCache(tmp_path),
    )
    monkeypatch.setattr(builder, "PROGRESS_EVERY_S", 0.05)
    monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "n"))
    model = mirror_model(tmp_path)

    def take_a_turn():
        with cache.only_builder():
            pass

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, ThreadPoolExecutor(1) as other:
        systemd.bind(str(tmp_path / "n"))
        systemd.settimeout(30)
        with cache.only_builder():
            turn = other.submit(take_a_turn)
            assert systemd.recv(99) == b"WATCHDOG=1" and not turn.done()
        turn.result()

        builder.build_plan(model, builder.BuildOptions.for_model(model, Precision.FP16), tmp_path / "timings")
        assert systemd.recv(99) == b"WATCHDOG=1"


def test_a_layer_that_needs_cudnn_gets_it(act_as, open_tensorrt, tmp_path, monkeypatch):
    act_as("8.2.1")
    monkeypatch.setenv("STAND_IN_FAULT", "needs-cudnn")
    load(open_tensorrt, mirror_model(tmp_path))
    assert list(tmp_path.glob("engines/*.engine"))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("wrong", "differ from the known answer"),
        ("out-of-memory", "want of memory"),
        ("no-tactic", "Could not find any implementation"),
        ("no-gpu", "no CUDA-capable device"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_nothing_behind(
    act_as, open_tensorrt, tmp_path, monkeypatch, fault, cause
):
    act_as("8.2.1")
    monkeypatch.setenv("STAND_IN_FAULT", fault)
    with pytest.raises(UserError, match=cause):
        load(open_tensorrt, mirror_model(tmp_path))
    assert not list(tmp_path.glob("engines/*.engine"))
    assert module("pycuda.driver").Context.get_current() is None
