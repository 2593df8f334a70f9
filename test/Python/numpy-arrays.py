# RUN: %python %s %libraries %t.so
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import TestCase

import mlir_sched
import numpy as np

libraries, copied = sys.argv[1:]
raises = TestCase().assertRaisesRegex


def load(entry, library="cpu"):
    return mlir_sched.load(f"{libraries}/{library}.so", entry=entry)


sum_rows = load("sum_rows")
assert repr(sum_rows) == "<mlir_sched.Function sum_rows(?x?xf32) -> (?xf32) on cpu>"
assert (sum_rows.name, sum_rows.target) == ("sum_rows", "cpu")

# Views are read where they are, and the workspace grows with the shape.
x = np.arange(600, dtype="f4").reshape(20, 30)
views = x[:0], x[:1], x, x.T, x[1::3, 2::5], np.broadcast_to(x[0], (99, 30))
with ThreadPoolExecutor(3) as pool:
    for view, result in zip(views, pool.map(sum_rows, views), strict=True):
        assert type(result) is np.ndarray and np.array_equal(result, view.sum(1))
assert load("strides")(x[None, ::2, ::3]).tolist() == [600, 60, 3]

out = np.empty(20, "f4")
references = sys.getrefcount(x), sys.getrefcount(out)
assert sum_rows(x, out=out) is out and np.array_equal(out, x.sum(1))
assert references == (sys.getrefcount(x), sys.getrefcount(out))

products, count = load("weigh")(x[0], x[1])
assert np.array_equal(products, 3 * x[0] * x[1]) and count.shape == () and count == 30
assert load("weigh")(x[0, :20], x[:, 0], out=[out, count])[1] == 20
assert load("negate")(np.float32(2)) == -2

for name, dtype in [("i1", "?"), ("i8", "i1"), ("i8", "u1"), ("f16", "f2"), ("f64", "f8")]:
    array = np.arange(6).reshape(1, 2, 3).astype(dtype)
    result = load(f"copy_{name}")(array)
    assert result.dtype == dtype and np.array_equal(result, array)
bits = np.arange(6, dtype="u2").reshape(1, 2, 3)
assert np.array_equal(load("copy_bf16")(bits.view("V2")).view("u2"), bits)

raises(ValueError, r"must be \?x\?xf32, but is 20x30xf64", sum_rows, x.astype("f8"))
raises(ValueError, "'c8' is not supported", sum_rows, x.astype("c8"))
raises(ValueError, "byte order", sum_rows, x.astype(">f4"))
raises(ValueError, "negative stride", sum_rows, x[::-1])
raises(ValueError, "not multiples", sum_rows, np.zeros((2, 2), "f4,i1")["f0"])
raises(ValueError, "overlaps input 0", sum_rows, x, out=x[0, :20])
raises(ValueError, "read-only", sum_rows, x, out=np.frombuffer(bytes(80), "f4"))
raises(ValueError, "compiled for cuda, but its arrays are on the CPU", load("scale", "cuda"), out)
raises(TypeError, "takes 1 input, but was given 2", sum_rows, x, x)
raises(TypeError, "takes 1 output, but was given 2", sum_rows, x, out=(out, out))
raises(TypeError, "but found list", sum_rows, [[1.0]])
raises(TypeError, "only keyword", sum_rows, x, axis=1)
raises(ValueError, "several functions", load, None)
raises(FileNotFoundError, "absent.so", load, None, "absent")

# A library that was built again is opened again.
for library, entry in ("cpu", "negate"), ("cuda", "scale"):
    os.replace(shutil.copy(f"{libraries}/{library}.so", f"{copied}.new"), copied)
    assert mlir_sched.load(copied, entry=entry).target == library
