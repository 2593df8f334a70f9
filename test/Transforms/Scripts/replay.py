# The script that the default scheduler prints for a workload gives the same IR again.
# RUN: %python %s %t
import subprocess
import sys
from pathlib import Path

from bench.workloads import workloads

DIVIDER = "// -----\n"
script = Path(sys.argv[1])


def optimize(text, *flags):
    return subprocess.check_output(["sched-opt", *flags], input=text, text=True)


for target in "cpu", "cuda", "ascend":
    for dynamic in False, True:
        programs = [workload.mlir(dynamic) for workload in workloads(gpu=target == "cuda")]
        # Without aliases, the functions can share one module.
        flags = ["--split-input-file", "--convert-linalg-to-sched", "--mlir-print-local-scope"]
        modules = optimize(DIVIDER.join(programs), *flags).split(DIVIDER)
        assert len(modules) == 36
        kernels = "".join(modules)

        scheduled = optimize(
            kernels, f"--sched-auto-schedule=target={target} print-script={script}"
        )
        assert script.read_text().count("transform.sched.kernel") == kernels.count("sched.kernel")
        replayed = optimize(
            kernels,
            f"--transform-preload-library=transform-library-paths={script}",
            "--transform-interpreter",
        )
        assert replayed == scheduled, (target, dynamic)
