import sys

import mlir_sched
import numpy as np
from numpy.testing import assert_array_equal

copy = mlir_sched.load(sys.argv[1], entry="copy.tiles")
for size in [0, 1, 63, 64, 65, 1000]:
    x = np.arange(size, dtype=np.float32)
    assert_array_equal(copy(x), x)

x = np.arange(233, dtype=np.float32)
matrix = x[3:].reshape(10, 23)
compact, padded, looped, box = mlir_sched.load(sys.argv[1], entry="windows\n*/ \\")(x).reshape(
    4, 64
)
assert_array_equal(compact, np.pad(matrix[:6, :10].ravel(), (0, 4), constant_values=-1.5))
assert_array_equal(
    padded.reshape(8, 8), np.pad(matrix[:8, 2:5], [(0, 0), (1, 4)], constant_values=-np.inf)
)
assert_array_equal(looped.reshape(8, 8), np.hstack([matrix[:8, :4], matrix[:8, 5:9]]))
corner = np.pad(matrix[6:, 20:].T, [(0, 1), (1, 3)], constant_values=-1.5)
assert_array_equal(box.reshape(2, 4, 8), [corner, corner])
