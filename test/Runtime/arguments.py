# RUN: env PYTHONPATH=%S/Inputs %python -B %s %libraries/cpu.so | FileCheck %s --match-full-lines
import sys

import numpy as np
from abi import CUDA, Function, sizes, tensor, workspace

sum_rows = Function(sys.argv[1], "sum_rows")
x, y = np.arange(12, dtype="f4").reshape(3, 4), np.zeros(3, "f4")
scratch = workspace(128)
assert sum_rows.prepare(scratch) == "ok"


def show(*tensors, scratch=scratch):
    status = sum_rows(*tensors, scratch=scratch)
    print(y.tolist() if status == "ok" else status)


# CHECK: [6.0, 22.0, 38.0]
show(tensor(x, strides=None), tensor(y, strides=None))
# CHECK-NEXT: [4.0, 12.0, 20.0]
show(tensor(x[:, ::2], byte_offset=4), tensor(y))
# CHECK-NEXT: [6.0, 6.0, 6.0]
show(tensor(x, strides=sizes(0, 1)), tensor(y))
# CHECK-NEXT: [0.0, 0.0, 0.0]
show(tensor(x[:, :0], data=None), tensor(y))

# CHECK-NEXT: 1: input 0 of 'sum_rows' is null
show(None, tensor(y))
# CHECK-NEXT: 1: input 0 of 'sum_rows' has no data
show(tensor(x, data=None), tensor(y))
# CHECK-NEXT: 1: input 0 of 'sum_rows' has no shape
show(tensor(x, shape=None), tensor(y))
# CHECK-NEXT: 1: input 0 of 'sum_rows' must be ?x?xf32, but is 3x4xi32
show(tensor(x.view("i4")), tensor(y))
# CHECK-NEXT: 1: input 0 of 'sum_rows' must be ?x?xf32, but is 12xf32
show(tensor(x.ravel()), tensor(y))
# CHECK-NEXT: 1: result 0 of 'sum_rows' must be 3xf32, but is 2xf32
show(tensor(x), tensor(y[:2]))
# CHECK-NEXT: 1: input 0 of 'sum_rows' has a negative size
show(tensor(x, shape=sizes(3, -1)), tensor(y))
# CHECK-NEXT: 1: input 0 of 'sum_rows' is too large to address
show(tensor(x, shape=sizes(3, 2**62)), tensor(y))
# CHECK-NEXT: 1: input 0 of 'sum_rows' is too large to address
show(tensor(x, strides=sizes(2**61, 1)), tensor(y))
# CHECK-NEXT: 1: input 0 of 'sum_rows' has a negative stride; pass a copy
show(tensor(x[::-1]), tensor(y))
# CHECK-NEXT: 1: input 0 of 'sum_rows' is not aligned to an element
show(tensor(x, byte_offset=2), tensor(y))
# CHECK-NEXT: 1: result 0 of 'sum_rows' must be dense, in row-major order
show(tensor(x), tensor(np.zeros(6, "f4")[::2]))
# CHECK-NEXT: 1: result 0 of 'sum_rows' overlaps input 0 of 'sum_rows'
show(tensor(x), tensor(x[2, 1:]))
# CHECK-NEXT: 1: result 0 of 'sum_rows' overlaps the workspace
show(tensor(x), tensor(scratch.view("f4")[:3]))
# CHECK-NEXT: 1: input 0 of 'sum_rows' is on cuda:0, but the function was compiled for cpu
show(tensor(x, device_type=CUDA), tensor(y))
# CHECK-NEXT: 1: 'sum_rows' needs a workspace of 76 bytes, but was given 75
show(tensor(x), tensor(y), scratch=scratch[:75])
# CHECK-NEXT: 1: the workspace of 'sum_rows' must be aligned to 64 bytes
show(tensor(x), tensor(y), scratch=scratch[16:])
# CHECK-NEXT: 1: 'sum_rows' needs a workspace of 64 bytes, but was given 8
print(sum_rows.prepare(scratch[:8]))

# Strides that do not matter are replaced, so that dense tensors look dense.
for shape, given, expected in [
    ((2, 1, 3), (3, -7, 1), [3, 3, 1]),
    ((1, 2, 1), (99, 5, 99), [10, 5, 1]),
    ((2, 0, 3), (-1, -1, -1), [0, 3, 1]),
]:
    seen = np.zeros(3, "i8")
    view = tensor(x, ndim=3, shape=sizes(*shape), strides=sizes(*given))
    assert Function(sys.argv[1], "strides")(view, tensor(seen)) == "ok"
    assert seen.tolist() == expected
