"""The stream: a kernel that only reads and writes as many bytes as a workload does.

It comes in a few variants, and the fastest on each workload counts.
"""

import ctypes
import subprocess
from pathlib import Path

LINE_BYTES = 64


def build(gpu: bool, library: Path) -> None:
    source = Path(__file__).with_name("stream.cu" if gpu else "stream.c")
    if gpu:
        compiler = ["nvcc", "-arch=native", "-std=c++17", "-Xcompiler=-fPIC"]
    else:
        compiler = ["gcc", "-march=native", "-fopenmp", "-fPIC"]
    subprocess.run([*compiler, "-O2", "-shared", source, "-o", library], check=True)


class Stream:
    def __init__(self, library: Path) -> None:
        handle = ctypes.CDLL(str(library))
        self.variants = range(ctypes.c_int.in_dll(handle, "numVariants").value)
        self._stream = handle.stream
        pointer, size = ctypes.c_void_p, ctypes.c_size_t
        self._stream.argtypes = [pointer, size, pointer, size, ctypes.c_int, pointer]

    def __call__(
        self, source: int, read: int, destination: int, written: int, variant: int, queue: int
    ) -> None:
        if status := self._stream(source, read, destination, written, variant, queue):
            raise RuntimeError(f"the stream failed with CUDA error {status}")
