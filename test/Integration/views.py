# RUN: %python %s
"""One library takes any view: dense, with padded rows, stepped, transposed and broadcast."""

from dataclasses import replace

import mlir_sched
import numpy as np

from bench.workloads import workloads

REFERENCES = {
    "sum_rows": lambda x: x.sum(axis=1),
    "sum_columns": lambda x: x.sum(axis=0),
    "argmax_decode": lambda x: x.argmax(axis=1),
    "softmax_197": lambda x: np.exp(x) / np.exp(x).sum(axis=1, keepdims=True),
    "transpose_square": lambda x: x.T,
}
base = np.random.default_rng(1).standard_normal((131, 211), dtype=np.float32)
views = base, base[1:, 3:70], base[::2, 1::3], base.T, np.broadcast_to(base[:, :1], (131, 45))

by_name = {workload.name: workload for workload in workloads()}
for name, reference in REFERENCES.items():
    function = mlir_sched.compile(replace(by_name[name], shape=base.shape).mlir(dynamic=True))
    for view in views:
        expected = reference(view.astype(np.float64))
        np.testing.assert_allclose(function(view), expected, rtol=2e-5, atol=2e-5, err_msg=name)
