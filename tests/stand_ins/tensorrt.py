"""A stand-in for TensorRT, over ONNX Runtime, for machines with no GPU.

STAND_IN_TENSORRT names the version to act as; it then has only that version's methods.
STAND_IN_FAULT makes it misbehave. test_stand_ins.py holds its signatures to the real bindings.
"""

import ctypes
import enum
import os
import pickle
import signal

import numpy as np
import onnx
import onnxruntime
from pycuda.driver import require_context

__version__ = os.environ["STAND_IN_TENSORRT"]
_VERSION = tuple(map(int, __version__.split(".")[:2]))
_HAS_BINDINGS, _HAS_NAMED_TENSORS = _VERSION < (10, 0), _VERSION >= (8, 5)

BuilderFlag = enum.IntEnum("BuilderFlag", {"FP16": 0})
NetworkDefinitionCreationFlag = enum.IntEnum("NetworkDefinitionCreationFlag", {"EXPLICIT_BATCH": 0})
_TACTICS = ["CUBLAS", "CUBLAS_LT", "CUDNN", "EDGE_MASK_CONVOLUTIONS", "JIT_CONVOLUTIONS"]
TacticSource = enum.IntEnum("TacticSource", _TACTICS if _VERSION >= (8, 5) else _TACTICS[:3], start=0)
if _HAS_NAMED_TENSORS:
    MemoryPoolType = enum.IntEnum("MemoryPoolType", {"WORKSPACE": 0})


def _fault():
    return os.environ.get("STAND_IN_FAULT")


def _rounding_to_fp16(serialized):
    """The model with every result rounded, as if TensorRT had chosen FP16 for each layer."""
    model = onnx.shape_inference.infer_shapes(onnx.load_model_from_string(serialized))
    values = [*model.graph.value_info, *model.graph.output]
    floats = {value.name for value in values if value.type.tensor_type.elem_type == onnx.TensorProto.FLOAT}
    for node in [
        node for node in model.graph.node if node.output[0] in floats and node.op_type != "Constant"
    ]:
        name, node.output[0] = node.output[0], node.output[0] + "_exact"
        narrow = onnx.helper.make_node(
            "Cast", [name + "_exact"], [name + "_half"], to=onnx.TensorProto.FLOAT16
        )
        widen = onnx.helper.make_node("Cast", [name + "_half"], [name], to=onnx.TensorProto.FLOAT)
        model.graph.node.extend([narrow, widen])
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


class ILogger:
    INTERNAL_ERROR, ERROR = range(2)


class INetworkDefinition:
    _onnx = None


class OnnxParser:
    def __init__(self, network, logger):
        self._network = network

    def parse(self, model, path=None):
        self._network._onnx = bytes(model)
        try:
            onnxruntime.InferenceSession(self._network._onnx)
        except Exception as error:
            self._error = error
            return False
        return True

    def get_error(self, index):
        return self._error


class IOptimizationProfile:
    def set_shape(self, input, min, opt, max):
        self._range = min, max


class ITimingCache:
    def serialize(self):
        return memoryview(b"timings")


class IBuilderConfig:
    __slots__ = ("_fp16", "_profile", "_sources") + (("max_workspace_size",) if _HAS_BINDINGS else ())

    def __init__(self):
        self._fp16, self._sources = False, 0b11111

    def set_flag(self, flag):
        self._fp16 = flag is BuilderFlag.FP16

    def get_tactic_sources(self):
        return self._sources

    def set_tactic_sources(self, tactic_sources):
        self._sources = tactic_sources
        return True

    def add_optimization_profile(self, profile):
        self._profile = profile
        return 0

    def create_timing_cache(self, serialized_timing_cache):
        return ITimingCache() if serialized_timing_cache in (b"", b"timings") else None

    def set_timing_cache(self, cache, ignore_mismatch):
        return isinstance(cache, ITimingCache)

    if _HAS_NAMED_TENSORS:

        def set_memory_pool_limit(self, pool, pool_size):
            assert pool is MemoryPoolType.WORKSPACE


class Builder:
    def __init__(self, logger):
        self._logger = logger

    def create_network(self, flags=0):
        assert flags == 1 or _VERSION >= (10, 0), "ONNX needs an explicit batch"
        return INetworkDefinition()

    def create_builder_config(self):
        return IBuilderConfig()

    def create_optimization_profile(self):
        return IOptimizationProfile()

    def build_serialized_network(self, network, config):
        if _fault() == "out-of-memory":
            os.kill(os.getpid(), signal.SIGKILL)
        lacks_cudnn = not config._sources & 1 << TacticSource.CUDNN
        if _fault() == "no-tactic" or (_fault() == "needs-cudnn" and lacks_cudnn):
            self._logger.log(ILogger.ERROR, "Could not find any implementation for node")
            return None
        return memoryview(pickle.dumps((__version__, network._onnx, config._profile._range, config._fp16)))


class Runtime:
    def __init__(self, logger):
        self._logger = logger

    def deserialize_cuda_engine(self, serialized_engine):
        require_context()
        if not serialized_engine.startswith(b"\x80"):
            self._logger.log(ILogger.ERROR, "Magic tag does not match")
            return None
        return ICudaEngine(*pickle.loads(serialized_engine)[1:])


class ICudaEngine:
    def __init__(self, model, shape_range, fp16):
        self._session = _rounding_to_fp16(model) if fp16 else onnxruntime.InferenceSession(model)
        self._range, self._fp16 = shape_range, fp16
        self._input = self._session.get_inputs()[0].name
        self._outputs = [output.name for output in self._session.get_outputs()]
        self._names = [*reversed(self._outputs), self._input]  # the order is TensorRT's to choose
        if _HAS_BINDINGS:
            self.num_bindings = len(self._names)
        if _HAS_NAMED_TENSORS:
            self.num_io_tensors = len(self._names)

    def create_execution_context(self):
        return IExecutionContext(self)

    if _HAS_BINDINGS:

        def get_binding_name(self, index):
            return self._names[index]

    if _HAS_NAMED_TENSORS:

        def get_tensor_name(self, index):
            return self._names[index]


class IExecutionContext:
    def __init__(self, engine):
        self._engine, self._addresses = engine, {}

    if _HAS_BINDINGS:

        def set_binding_shape(self, binding, shape):
            return self._set_shape(self._engine._names[binding], shape)

        def get_binding_shape(self, binding):
            return self._shape_of(self._engine._names[binding])

        def execute_async_v2(self, bindings, stream_handle, input_consumed=None):
            return self._execute(dict(zip(self._engine._names, bindings)))

    if _HAS_NAMED_TENSORS:

        def set_input_shape(self, name, shape):
            return self._set_shape(name, shape)

        def get_tensor_shape(self, name):
            return self._shape_of(name)

        def set_tensor_address(self, name, memory):
            self._addresses[name] = memory
            return True

        def execute_async_v3(self, stream_handle):
            return self._execute(self._addresses)

    def _set_shape(self, name, shape):
        assert name == self._engine._input and self._engine._range[0] <= shape <= self._engine._range[1]
        self._shape = shape
        return True

    def _shape_of(self, name):
        one = np.zeros((1, *self._shape[1:]), np.float32)
        return (self._shape[0], *self._engine._session.run([name], {self._engine._input: one})[0].shape[1:])

    def _execute(self, addresses):
        require_context()
        engine = self._engine
        tensor = np.empty(self._shape, np.float32)
        ctypes.memmove(tensor.ctypes.data, addresses[engine._input], tensor.nbytes)
        is_wrong = _fault() == "wrong" or (_fault() == "wrong-in-fp16" and engine._fp16)
        for name, output in zip(engine._outputs, engine._session.run(None, {engine._input: tensor})):
            output[:] *= 0.5 if is_wrong else 1
            ctypes.memmove(addresses[name], output.ctypes.data, output.nbytes)
        return True
