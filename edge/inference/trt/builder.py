"""Builds an engine from ONNX.

It runs in a child process. That gives all of the builder's memory back, lets us show progress and stop at
once, and turns the kernel's out-of-memory kill into a message.
"""

import logging
import signal
import time
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import tensorrt as trt

from edge.child import Child
from edge.config import Precision
from edge.errors import UserError, one_line
from edge.files import write_atomically
from edge.inference.trt.logger import LOGGER
from edge.models.manifest import OnnxModel, output_names
from edge.watchdog import report_progress

log = logging.getLogger(__name__)

WORKSPACE_BYTES = 256 << 20  # a TX2 may have 4 GB for the CPU and the GPU together
PROGRESS_EVERY_S = 15
# Merely loading the three libraries costs hundreds of megabytes, and TensorRT has convolutions of its own.
# The last, new in 8.5, compiles kernels from source, which NVIDIA says can lengthen a build.
UNWANTED_TACTICS = ("CUBLAS", "CUBLAS_LT", "CUDNN", "JIT_CONVOLUTIONS")


class BuildOptions(NamedTuple):
    precision: Precision
    usual_batch: int
    largest_batch: int
    height: int
    width: int
    outputs: str

    @classmethod
    def for_model(cls, model: OnnxModel, precision: Precision) -> "BuildOptions":
        usual, largest = model.BATCHES
        return cls(
            precision,
            usual,
            largest,
            model.input.height,
            model.input.width,
            " and ".join(output_names(model)),
        )

    def __str__(self) -> str:
        batch = f"batch {self.usual_batch} of {self.largest_batch}"
        return f"{self.precision.value}, {self.width}x{self.height}, {batch}, giving {self.outputs}"


def build_plan(model: OnnxModel, options: BuildOptions, timing_cache: Path) -> bytes:
    began = time.monotonic()
    child = Child(
        _build_and_reply, replace(model, file=model.file.absolute()), options, timing_cache.absolute()
    )
    try:
        while not child.pipe.poll(PROGRESS_EVERY_S):
            report_progress()
            log.info("Still building %s, %.0f s so far", model.file.name, time.monotonic() - began)
        reply = child.pipe.recv()
    except (EOFError, ConnectionError) as error:
        status = child.process.wait()
        fate = "was killed, most likely for want of memory" if status == -signal.SIGKILL else "crashed"
        raise UserError(f"{model.file}: the build {fate} (status {status})") from error
    finally:
        child.stop()
    if isinstance(reply, Exception):
        raise reply
    log.info("Built %s in %.0f s", model.file.name, time.monotonic() - began)
    return reply


def _build_and_reply(pipe: Connection, model: OnnxModel, options: BuildOptions, timing_cache: Path) -> None:
    try:
        pipe.send(_build(model, options, timing_cache))
    except (UserError, OSError) as error:
        pipe.send(error)


def _build(model: OnnxModel, options: BuildOptions, timing_cache: Path) -> bytes:
    from edge.models.graph import read_fp32_graph  # keeps the onnx package out of the daemon

    builder = trt.Builder(LOGGER)
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.EXPLICIT_BATCH))
    parser = trt.OnnxParser(network, LOGGER)
    if not parser.parse(read_fp32_graph(model)):
        raise UserError(f"{model.file}: TensorRT cannot parse it: {one_line(parser.get_error(0))}")

    config = _configure(builder, model.input.name, options)
    timings = _load_timings(config, timing_cache)
    usual_tactics = config.get_tactic_sources()
    for tactics in (usual_tactics & ~_unwanted_tactics(), usual_tactics):  # some layers may need a library
        config.set_tactic_sources(tactics)
        plan = builder.build_serialized_network(network, config)
        if plan is not None:
            write_atomically(timing_cache, bytes(timings.serialize()))
            return bytes(plan)
        errors = LOGGER.take_errors()
    raise UserError(f"{model.file}: TensorRT cannot build it: {errors}")


def _unwanted_tactics() -> int:
    known = [getattr(trt.TacticSource, name) for name in UNWANTED_TACTICS if hasattr(trt.TacticSource, name)]
    return sum(1 << int(source) for source in known)


def _configure(builder: Any, input_name: str, options: BuildOptions) -> Any:
    config = builder.create_builder_config()
    if options.precision is Precision.FP16:
        config.set_flag(trt.BuilderFlag.FP16)
    if hasattr(config, "set_memory_pool_limit"):
        config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, WORKSPACE_BYTES)
    else:
        config.max_workspace_size = WORKSPACE_BYTES

    profile = builder.create_optimization_profile()
    batches = 1, options.usual_batch, options.largest_batch
    profile.set_shape(input_name, *((batch, 3, options.height, options.width) for batch in batches))
    config.add_optimization_profile(profile)
    return config


def _load_timings(config: Any, path: Path) -> Any:
    timings = config.create_timing_cache(path.read_bytes() if path.exists() else b"")
    if timings is None or not config.set_timing_cache(timings, False):  # damaged: it only saves time
        timings = config.create_timing_cache(b"")
        config.set_timing_cache(timings, False)
    return timings
