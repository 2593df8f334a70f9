# REQUIRES: jax
# RUN: %python %s %libraries
import sys
from unittest import TestCase

import jax
import mlir_sched
import numpy as np

raises = TestCase().assertRaisesRegex


def load(entry, library="cpu"):
    return mlir_sched.load(f"{sys.argv[1]}/{library}.so", entry=entry)


sum_rows = load("sum_rows")
values = np.arange(600, dtype="f4").reshape(20, 30)
x = jax.device_put(values, jax.devices("cpu")[0])
result = sum_rows(x * 2)
assert isinstance(result, jax.Array) and result.device == x.device
assert np.array_equal(result, 2 * values.sum(1))

# Each result has memory of its own, and keeps a type that JAX would narrow.
counts = [load("weigh")(x[0, :n], x[1, :n])[1] for n in (3, 0, 5)]
assert [int(count) for count in counts] == [3, 0, 5] and counts[0].dtype == np.int64

# As a NumPy array, this has the bfloat16 of ml_dtypes.
narrow = x[None].astype("bfloat16")
for array in narrow, np.asarray(narrow):
    result = load("copy_bf16")(array)
    assert result.dtype == array.dtype and (result == array).all()

raises(ValueError, "read-only", sum_rows, x, out=x[:, 0])
raises(TypeError, "outside jax.jit", jax.jit(lambda x: sum_rows(x)), x)

if jax.default_backend() == "gpu":
    x = jax.numpy.arange(100_000.0)
    result = load("scale", "cuda")(x)
    assert result.device == x.device and (result == 3 * x + 2).all()
