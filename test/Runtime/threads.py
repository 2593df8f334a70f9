# RUN: env PYTHONPATH=%S/Inputs OMP_NUM_THREADS=1 %python -B %s %libraries/cpu.so
# RUN: env PYTHONPATH=%S/Inputs OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive %python -B %s %libraries/cpu.so

# Every task runs once, and calls on separate workspaces keep their own results and messages.
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from abi import Function, tensor, workspace

sum_rows = Function(sys.argv[1], "sum_rows")


def work(rows):
    x, y = np.arange(rows * 5, dtype="f4").reshape(rows, 5), np.zeros(rows + 1, "f4")
    scratch = workspace(256)
    assert sum_rows.prepare(scratch) == "ok"
    for _ in range(20):
        y[:] = -1
        assert sum_rows(tensor(x), tensor(y[:rows]), scratch=scratch) == "ok"
        assert (y[:rows] == x.sum(1)).all()
        assert f"must be {rows}xf32" in sum_rows(tensor(x), tensor(y), scratch=scratch)


with ThreadPoolExecutor(4) as pool:
    list(pool.map(work, [0, 1, 2, 3, 4, 31]))
