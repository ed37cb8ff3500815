"""One TensorRT engine, ready to run. All of its memory is allocated when it is loaded."""

import time
from typing import Any, Tuple

import numpy as np
import pycuda.driver as cuda

from edge.errors import UserError
from edge.inference.backend import Network, Outputs, Picture
from edge.inference.trt.cache import UnusableEngine
from edge.inference.trt.calls import calls_for
from edge.inference.trt.cutter import Cutter
from edge.inference.trt.gpu import Buffer, Gpu
from edge.inference.trt.logger import LOGGER
from edge.models.manifest import OnnxModel, output_names


class Engine(Network):
    def __init__(
        self, plan: bytes, model: OnnxModel, batch: int, runtime: Any, gpu: Gpu, cutter: Cutter
    ) -> None:
        self.largest_batch = batch
        self._model, self._gpu, self._cutter = model, gpu, cutter
        self._engine = runtime.deserialize_cuda_engine(plan)
        if self._engine is None:
            raise UnusableEngine(f"TensorRT cannot load it: {LOGGER.take_errors()}")
        context = self._engine.create_execution_context()
        if context is None:  # for want of memory, which a new build would not mend
            raise UserError(f"{model.file}: TensorRT cannot start its engine: {LOGGER.take_errors()}")
        self._calls = calls_for(self._engine, context)

        self._calls.set_input_shape(model.input.name, self._input_shape(batch))
        self._batch = batch
        self._windows = Buffer((batch, 3), np.float32, gpu.stream)
        self._input = cuda.mem_alloc(int(np.prod(self._input_shape(batch))) * np.dtype(np.float32).itemsize)
        self._outputs = {name: self._output_buffer(name) for name in output_names(model)}
        addresses = {name: int(buffer.device) for name, buffer in self._outputs.items()}
        self._calls.bind({model.input.name: int(self._input), **addresses})

    def _run_batch(self, picture: Picture, windows: np.ndarray) -> Outputs:
        self._gpu.check_thread()
        count = len(windows)
        self._windows.send(windows)
        self._cutter.cut(picture, self._windows, count, self._model.input, int(self._input))
        if count != self._batch:  # a change of shape costs time, even to the same shape
            self._calls.set_input_shape(self._model.input.name, self._input_shape(count))
            self._batch = count
        began = time.perf_counter()
        if not self._calls.start(self._gpu.stream.handle):
            raise UserError(f"{self._model.file}: TensorRT cannot run it: {LOGGER.take_errors()}")
        outputs = {name: buffer.fetch(count) for name, buffer in self._outputs.items()}
        self._gpu.stream.synchronize()
        self.engine_s += time.perf_counter() - began
        return outputs

    def close(self) -> None:
        """Frees everything now, while the CUDA context is still current; the context before its engine."""
        del self._calls, self._engine, self._windows, self._input, self._outputs, self._cutter

    def _input_shape(self, batch: int) -> Tuple[int, ...]:
        return batch, 3, self._model.input.height, self._model.input.width

    def _output_buffer(self, name: str) -> Buffer:
        shape = self._calls.shape_of(name)
        if not shape or min(shape) < 1 or shape[0] != self.largest_batch:
            raise UserError(
                f"{self._model.file}: its output {name!r} must have a fixed size for each picture"
            )
        return Buffer(shape, np.float32, self._gpu.stream)
