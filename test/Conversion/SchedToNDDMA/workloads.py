# RUN: %python %s
"""No workload needs the scalar unit, and the default layout loses to no fixed rule."""

import subprocess

from bench import ascend
from bench.workloads import workloads

for dynamic in False, True:
    programs = "// -----\n".join(workload.mlir(dynamic) for workload in workloads())
    passes = ["--convert-linalg-to-sched", "--sched-auto-schedule=target=ascend"]
    command = ["sched-opt", "--split-input-file", *passes, "--convert-sched-to-nddma"]
    result = subprocess.run(command, input=programs, capture_output=True, text=True, check=True)
    assert result.stdout.count("nddma.launch") >= 72
    assert "nddma.load_scalars" not in result.stdout and not result.stderr

assert ascend.compare("Short odd rows", ascend.SHORT_ROWS[1::3])
