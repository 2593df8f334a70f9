# RUN: %python -B %s %t
"""Every variant of a dynamic kernel compiles, and the workspace stays small at any sizes."""

import ctypes
import math
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from bench.workloads import workloads

sys.path.append(str(Path(__file__).parents[2] / "Runtime/Inputs"))
from abi import CUDA, Tensor, sizes


def build(name, **changes):
    (workload,) = (w for w in workloads(gpu=True) if w.name == name)
    source, library = (Path(f"{sys.argv[1]}.{name}.{suffix}") for suffix in ("mlir", "so"))
    source.write_text(replace(workload, **changes).mlir(dynamic=True))
    subprocess.run(["sched-compile", source, "--target=cuda", "-o", library], check=True)
    return ctypes.CDLL(str(library))


def check_workspace(name, shapes):
    query = getattr(build(name), f"{name}_workspace_size")
    for shape in shapes:
        x = Tensor(device_type=CUDA, ndim=len(shape), code=2, bits=32, lanes=1, shape=sizes(*shape))
        size = ctypes.c_size_t()
        assert query(ctypes.byref(x), ctypes.byref(size)) == 0
        assert size.value <= 0.02 * 4 * math.prod(shape) + 1e6, (name, shape, size.value)


EXTENTS = [1, 3, 8, 9, 33, 64, 257, 1025, 4096, 16385, 100_003, 1 << 22]
MATRICES = [(rows, columns) for rows in EXTENTS for columns in EXTENTS]
check_workspace("sum_rows", MATRICES)
check_workspace("sum_columns", MATRICES)
check_workspace("max_middle_axis", [(n, *shape) for n in (2, 300) for shape in MATRICES])

# A short side of several axes has no bound that threads could be packed under.
build("transpose_heads", permutation=(0, 2, 3, 1))
# Six unbounded axes have more points than an integer counts.
build("softmax_rows", shape=(2,) * 6, axis=5)
