import re
import subprocess
import tempfile
from pathlib import Path

_CUDA_ON_THE_CPU = """
#include <math.h>
#define __global__
struct { int x, y, z; } blockIdx, blockDim, threadIdx;
"""
_LAUNCHER = """
extern "C" void launch_{name}(int gx, int gy, int gz, int bx, int by, int bz, {parameters}) {{
    blockDim = {{bx, by, bz}};
    for (int block = 0; block < gx * gy * gz; block++)
        for (int thread = 0; thread < bx * by * bz; thread++) {{
            blockIdx = {{block % gx, block / gx % gy, block / gx / gy}};
            threadIdx = {{thread % bx, thread / bx % by, thread / bx / by}};
            {name}({arguments});
        }}
}}
"""


def compile(
    source, nvcc="nvcc", options=None, keep=False, no_extern_c=False, arch=None, code=None, cache_dir=None
):
    name, parameters = re.search(r"__global__ void (\w+)\((.*?)\)", source, re.DOTALL).groups()
    arguments = ", ".join(re.findall(r"(\w+)\s*(?:,|$)", parameters))
    program = (
        _CUDA_ON_THE_CPU + source + _LAUNCHER.format(name=name, parameters=parameters, arguments=arguments)
    )
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "kernel.so")
        command = ["g++", "-O2", "-shared", "-fPIC", "-xc++", "-", "-o", str(library)]
        subprocess.run(command, input=program.encode(), check=True)
        return library.read_bytes()
