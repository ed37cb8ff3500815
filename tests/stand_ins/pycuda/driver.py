import ctypes
import os
import threading

import numpy as np

_thread = threading.local()


class Error(Exception):
    pass


class CompileError(Error):
    pass


def require_context():
    if not getattr(_thread, "pushed", 0):
        raise Error("invalid device context")


def init(flags=0):
    if os.environ.get("STAND_IN_FAULT") == "no-gpu":
        raise Error("cuInit failed: no CUDA-capable device is detected")


class Context:
    def push(self):
        _thread.pushed = getattr(_thread, "pushed", 0) + 1

    @staticmethod
    def pop():
        require_context()
        _thread.pushed -= 1

    @staticmethod
    def get_current():
        return Context() if getattr(_thread, "pushed", 0) else None


class Device:
    def __init__(self, number):
        pass

    def name(self):
        return os.environ.get("STAND_IN_GPU", "Stand-in")

    def compute_capability(self):
        return 6, 2

    def retain_primary_context(self):
        return Context()


class Stream:
    handle = 1

    def synchronize(self):
        require_context()


class DeviceAllocation:
    def __init__(self, size):
        self._bytes = np.full(size, 0xFF, np.uint8)  # reads as NaN until it is written

    def __int__(self):
        return self._bytes.ctypes.data


def mem_alloc(size):
    require_context()
    return DeviceAllocation(size)


def pagelocked_empty(shape, dtype):
    require_context()
    return np.empty(shape, dtype)


def memcpy_htod_async(dest, src, stream=None):
    require_context()
    ctypes.memmove(int(dest), src.ctypes.data, src.nbytes)


def memcpy_dtoh_async(dest, src, stream=None):
    require_context()
    ctypes.memmove(dest.ctypes.data, int(src), dest.nbytes)


class Module:
    def __init__(self, library):
        self._library = library

    def get_function(self, name):
        return Function(getattr(self._library, f"launch_{name}"))


def module_from_file(filename):
    try:
        return Module(ctypes.CDLL(filename))
    except OSError as error:
        raise Error("cuModuleLoad failed") from error


class Function:
    def __init__(self, launch):
        self._launch = launch

    def prepare(self, arg_types):
        kinds = {"P": ctypes.c_void_p, "i": ctypes.c_int, "f": ctypes.c_float}
        self._launch.argtypes = [ctypes.c_int] * 6 + [kinds[letter] for letter in arg_types]
        return self

    def prepared_async_call(self, grid, block, stream, *args):
        require_context()
        self._launch(*grid, *block, *args)
