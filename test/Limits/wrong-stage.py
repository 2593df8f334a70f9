# RUN: %python %s %{examples}/row_sum.mlir %S/../Target/Ascend/transfers.mlir
"""Each pass, given IR from any stage, succeeds or reports an error with a location."""

import re
import subprocess
import sys
from pathlib import Path

DIVIDER = "// -----\n"


def opt(text, *flags):
    command = ["sched-opt", "--mlir-disable-threading", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def get_stages(text, *flags):
    for flag in flags:
        result = opt(text, flag)
        assert result.returncode == 0, result.stderr
        yield (text := result.stdout)


source, ascend = (Path(path).read_text() for path in sys.argv[1:])
stages = ["", source, ascend, *get_stages(source, "--convert-linalg-to-sched")]
for target in "cpu", "cuda":
    steps = ["sched-auto-schedule", "sched-materialize", "convert-loops-to-runtime"]
    flags = [f"--{step}=target={target}" for step in [*steps, "convert-loops-to-llvm"]]
    stages += get_stages(stages[3], *flags)

for target in "ascend", "opencl", "vulkan":
    steps = ["sched-embedded-pipeline", "convert-sched-to-llvm"]
    stages += get_stages(source, *(f"--{step}=target={target}" for step in steps))

own = r"^ +(--(?:sched-|convert-(?:sched-|loops-to-|kernels-to-|linalg-to-(?:sched|reference)))[\w-]*)"
passes = set(re.findall(own, opt("", "--help").stdout, re.M)) - {"--sched-apply-script"}
assert len(passes) >= 16
for flag in sorted(passes):
    # Each stage is a module of its own, and an error in one does not stop the others.
    result = opt(DIVIDER.join(stages), "--split-input-file", flag)
    assert result.returncode in (0, 1), f"{flag} crashed:\n{result.stderr}"
    errors = re.findall(r"^.*error: .*", result.stderr, re.M)
    assert bool(errors) == (result.returncode == 1), f"{flag} failed silently"
    for error in errors:
        assert "<stdin>" in error and not re.search(r"error: '\S+' op", error), f"{flag}: {error}"
    if flag == "--sched-print-loops":
        continue  # Its output is more than IR.
    outputs = filter(str.strip, result.stdout.split(DIVIDER))
    again = opt(DIVIDER.join(outputs), "--split-input-file")
    assert again.returncode == 0, f"{flag} made invalid IR:\n{again.stderr}"
