import sys

import mlir_sched
import numpy as np

calls = mlir_sched.load(sys.argv[1])
for rows in [1, 7, 12]:
    matrix = np.random.default_rng(rows).standard_normal((rows, 5), dtype=np.float32)
    x = matrix.ravel()
    expected = [
        np.exp(matrix - matrix.max(axis=1, keepdims=True)),
        matrix.sum(axis=0),
        x * x[0],
        np.maximum(x, 0.1),
        matrix.T,
        x[::-1],
        x[np.arange(x.size)[::-1] // 2],
    ]
    for row, values in zip(calls(x).reshape(-1, 64), expected, strict=True):
        np.testing.assert_allclose(row, np.pad(values.ravel(), (0, 64 - values.size)), atol=1e-6)
