# The check passes a rounded reference, and notices one wrong element or one missed input.
# RUN: %python %s

from dataclasses import replace

import numpy as np

from bench import answers
from bench.elements import F32
from bench.families.pools import AvgPool
from bench.families.reductions import ArgMax, Sum
from bench.workloads import workloads


def is_right(workload, inputs, values):
    results = [
        answers.to_numpy(x, r.element) for x, r in zip(values, workload.results, strict=True)
    ]
    try:
        answers.check(workload, inputs, results)
    except answers.WrongAnswer:
        return False
    return True


for sample in workloads():
    for extent in (0, 1, 5):
        workload = replace(sample, shape=tuple(min(n, extent) for n in sample.shape))
        inputs = answers.random_inputs(workload)
        with np.errstate(all="ignore"):
            values = [np.array(x) for x in workload.reference(np, *map(answers.to_float64, inputs))]
        assert is_right(workload, inputs, values), workload
    last = values[-1]
    last.flat[-1] += 1 if last.dtype.kind == "i" else 0.03 * (1 + abs(last.flat[-1]))
    assert not is_right(workload, inputs, values), workload

long_sum = Sum("sum", (1 << 20,), F32, axes=(0,))
(x,) = answers.random_inputs(long_sum)
x[-1] = 1
assert is_right(long_sum, [x], [x.sum()])
assert not is_right(long_sum, [x], [x[:-1].sum()])
assert not is_right(long_sum, [x], [np.nan])

# The first of equal maxima wins, and a NaN freezes the index.
rows = np.array([[1, 7, 7, 2], [1, 2, np.nan, 9], [np.nan, 1, 2, 3]], np.float32)
assert is_right(ArgMax("argmax", rows.shape, F32, axis=1), [rows], [[1, 1, 0]])

# Padding counts towards an average.
image = np.arange(9, dtype=np.float32).reshape(1, 1, 3, 3)
pool = AvgPool("pool", image.shape, F32, "nchw", window=3, stride=2, padding=1)
assert is_right(pool, [image], [np.array([[[[8, 12], [20, 24]]]]) / 9])
