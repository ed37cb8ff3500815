"""Compiles and launches windows.cu."""

import shutil
from pathlib import Path

import pycuda.driver as cuda

from edge.errors import UserError, one_line
from edge.files import sha256_of, write_atomically
from edge.inference.backend import Picture
from edge.inference.trt.gpu import Buffer, Gpu
from edge.models.manifest import Channels, Input

_SOURCE = Path(__file__).resolve().with_name("windows.cu")
_BLOCK = (32, 8, 1)


class Cutter:
    def __init__(self, gpu: Gpu, cache: Path) -> None:
        self._stream = gpu.stream
        # Kept here because pycuda's own cache runs nvcc even on a hit, which takes a Jetson seconds.
        cubin = cache / f"windows.{sha256_of(_SOURCE)[:12]}.{gpu.architecture}.cubin"
        try:
            self._module = cuda.module_from_file(str(cubin))
        except cuda.Error:  # missing, damaged, or made for another driver
            write_atomically(cubin, _compile(gpu.architecture))
            self._module = cuda.module_from_file(str(cubin))
        self._kernel = self._module.get_function("cut_windows")
        self._kernel.prepare("PiiPPiiifffffff")

    def cut(
        self, picture: Picture, windows: Buffer, count: int, shown_to: Input, tensor_address: int
    ) -> None:
        """Starts to fill the tensor from the first `count` windows."""
        grid = (-(-shown_to.width // _BLOCK[0]), -(-shown_to.height // _BLOCK[1]), count)
        self._kernel.prepared_async_call(
            grid,
            _BLOCK,
            self._stream,
            picture.memory,
            *picture.size_wh,
            int(windows.device),
            tensor_address,
            shown_to.width,
            shown_to.height,
            int(shown_to.channels is Channels.RGB),
            shown_to.padding,
            *shown_to.mean,
            *shown_to.std,
        )


def _compile(architecture: str) -> bytes:
    import pycuda.compiler

    nvcc = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"  # JetPack does not put it on the PATH
    try:
        source = _SOURCE.read_text()
        return pycuda.compiler.compile(source, nvcc, no_extern_c=True, arch=architecture, cache_dir=False)
    except (OSError, cuda.CompileError) as error:
        raise UserError(f"CUDA's compiler, {nvcc}, is missing or failed: {one_line(error)}") from error
