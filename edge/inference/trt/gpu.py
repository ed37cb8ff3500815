"""The CUDA context, its stream and its memory."""

import threading
from typing import Tuple

import numpy as np
import pycuda.driver as cuda

from edge.errors import UserError, one_line

_PART_BYTES = 1 << 20


class Buffer:
    """An array in pinned host memory, and its twin on the GPU."""

    def __init__(self, shape: Tuple[int, ...], dtype: type, stream: cuda.Stream) -> None:
        self.host: np.ndarray = cuda.pagelocked_empty(shape, dtype)
        self.device = cuda.mem_alloc(self.host.nbytes)
        self._stream = stream

    def send(self, rows: np.ndarray) -> None:
        """Starts to copy `rows` to the beginning of the twin. Each part travels while the next is staged."""
        row_bytes = self.host.strides[0]
        rows_a_part = _PART_BYTES // row_bytes
        for start in range(0, len(rows), rows_a_part):
            part = rows[start : start + rows_a_part]
            staged = self.host[start : start + len(part)]
            staged[:] = part
            cuda.memcpy_htod_async(int(self.device) + start * row_bytes, staged, self._stream)

    def fetch(self, rows: int) -> np.ndarray:
        """Starts to copy the first rows back. They have arrived once the stream is synchronised."""
        cuda.memcpy_dtoh_async(self.host[:rows], self.device, self._stream)
        return self.host[:rows]


class Gpu:
    """A CUDA context is bound to a thread, so everything here must stay on the one that made it."""

    def __init__(self) -> None:
        try:
            cuda.init()
            device = cuda.Device(0)
            self._context = device.retain_primary_context()  # the one that TensorRT uses too
        except cuda.Error as error:
            raise UserError(
                f"CUDA finds no GPU that it may use: {one_line(error)}. Is this user in the group video?"
            ) from error
        self._context.push()
        self._owner = threading.current_thread()
        self.architecture = "sm_{}{}".format(*device.compute_capability())
        self.name = f"{device.name()} ({self.architecture})"
        self.stream = cuda.Stream()

    def check_thread(self) -> None:
        if threading.current_thread() is not self._owner:
            raise RuntimeError(f"the GPU belongs to the thread {self._owner.name}")

    def close(self) -> None:
        self.check_thread()
        self._context.pop()  # pycuda aborts a process that exits with a context still pushed
