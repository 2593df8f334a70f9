# RUN: sched-compile %S/Inputs/programs.mlir --emit=reference -o %t.so
# RUN: sched-compile %S/Inputs/programs.mlir --emit=reference --strict --target=cuda -o %t.strict.so
# RUN: %python %s %t.so %t.strict.so
import sys

import mlir_sched
import numpy as np
from numpy.testing import assert_allclose, assert_equal, assert_raises_regex


class Library:
    def __init__(self, path):
        self.path = path

    def __getattr__(self, entry):
        return mlir_sched.load(self.path, entry=entry)


wide, strict = map(Library, sys.argv[1:])


def f16(values):
    return np.array(values, np.float16)


def f32(values):
    return np.array(values, np.float32)


# A half sum reaches its consumer unrounded, and elementwise half ops round.
assert_equal(wide.mean_f16(f16([32] * 4096)), 32)
assert_equal(strict.mean_f16(f16([1] * 4096)), 0.5)
assert_equal(wide.add_subtract_f16(f16([1]), f16([2048])), [0])

# f32 gains precision, but keeps its range.
x, y = f32([1, 3e38]), f32([2**24, 3e38])
assert_equal(wide.add_subtract_f32(x, y), [1, np.inf])
assert_equal(strict.add_subtract_f32(x, y), [0, np.inf])

for library in (wide, strict):
    x, n = f32([0.7, 1.001]), np.array([10, 2**24 + 1], np.int32)
    assert_equal(
        library.casts(x, n),
        ([0.69921875, 1], x.view(np.int32), [10, 2**24], (x * f32(n)).astype(np.int32)),
    )

    x = f32(np.random.default_rng(0).normal(size=(5, 7))).T
    assert_allclose(library.softmax(x), np.exp(x) / np.exp(x).sum(0), rtol=1e-6)
    assert library.softmax(x[:0]).shape == (0, 5)

    x = f32([[1, 5, np.nan, 9], [-np.inf] * 4])
    assert_equal(library.argmax(x), ([np.nan, -np.inf], [1, 0], [True, True]))

    x = f16([1, 2048, 1, 4, 5]).reshape(1, 5, 1)
    assert_equal(library.padded_pool(x).ravel(), [1, 2049, 9])

    x = f32(range(6)).reshape(2, 3)
    assert_equal(library.broadcast_add(x, x[1:]), x + x[1:])
    assert_equal(library.broadcast_add(x, x), x + x)
    assert_equal(library.shapes(x.T), (x.T.reshape(3, 2), x.T.reshape(2, 3), [1, 2, 4, 3, 4], x.T))

    assert_equal(library.rescale(np.array([3, 255], np.uint8)), [2, 128])
    assert_equal(library.stretch(f32([4, 5])), [4, 4, 5, 5])
    assert_equal(library.gather(f32([4, 5, 6]), np.array([2, 0, 2**40])), [6, 4, 4])

    for function, arguments, message in [
        (library.add_subtract_f32, [f32([1, 2]), f32([1])], "wrong size in dimension 0"),
        (library.padded_pool, [np.ones((1, 4, 1), np.float16)], "wrong size in dimension 1"),
        (library.broadcast_add, [x, np.ones((3, 3), np.float32)], "mismatched size for broadcast"),
        (library.shapes, [np.ones((3, 3), np.float32)], "a size that it cannot split"),
        (library.shapes, [np.ones((1, 2), np.float32)], "a slice outside dimension 0"),
    ]:
        assert_raises_regex(ValueError, message, function, *arguments)
