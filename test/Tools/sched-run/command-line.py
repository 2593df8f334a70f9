# RUN: env PYTHONPATH=%S/Inputs %python -B %s %libraries %t | FileCheck %s
import json
import os
import subprocess
from pathlib import Path

import numpy as np
from tool import libraries, run

np.save("a.npy", np.float32([1, 2]))
np.save("b.npy", np.float32([5, 7]))
inputs = "--input=a.npy", "--input", "b.npy"

# CHECK:      result 0: 2xf32 [15, 42]
# CHECK-NEXT: result 1: i64 [2]
print(run("weigh", *inputs))

# Outputs are written all or none, and through links.
Path("old.npy").write_text("old")
os.symlink("old.npy", "link.npy")
before = sorted(os.listdir())
# CHECK-NEXT: error: cannot write 'missing/n.npy': No such file or directory
# CHECK-NEXT: error: cannot write '.': Is a directory
# CHECK-NEXT: error: 'link.npy' is the output of two results
for second in "missing/n.npy", ".", "link.npy":
    print(run("weigh", *inputs, "--output=old.npy", f"--output={second}"))
    assert Path("old.npy").read_text() == "old" and sorted(os.listdir()) == before
assert run("weigh", *inputs, "--output=link.npy", "--output=n.npy") == ""
assert np.load("old.npy").tolist() == [15, 42] and np.load("n.npy") == 2

# Random inputs follow the given ones, and depend on the seed alone.
first, again, other = (run("weigh", inputs[0], "--shape=2", f"--seed={s}") for s in (1, 1, 2))
assert first == again != other and "2xf32" in first

check = f"--check={libraries}/reference.so"
verdict, line = run("sum_rows", "--shape=4x33", "--target=cpu", check, "--benchmark").splitlines()
figures = json.loads(line)
assert verdict == "check passed" and figures["bytes"] == 4 * 34 * 4
assert np.isclose(figures["gb_per_s"] * figures["median_us"] * 1e3, figures["bytes"], rtol=1e-4)

# CHECK-NEXT: error: there is no function 'sum'; choose an entry from 'sum_rows', 'softmax',
print(run("sum"))
# CHECK-NEXT: error: input 0 of 'weigh' is ?xf32; give its data with --input or its sizes with --shape
print(run("weigh"))
# CHECK-NEXT: error: the shapes of the inputs do not suit 'weigh': the lengths differ
print(run("weigh", "--shape=2", "--shape=3"))
# CHECK-NEXT: error: too many --shape options
print(run("weigh", *inputs, "--shape=2"))
# CHECK-NEXT: error: expected a non-negative integer in '--shape=4x', but found ''
print(run("sum_rows", "--shape=4x"))
# CHECK-NEXT: error: an array is too large to address
print(run("sum_rows", f"--shape={2**40}x{2**40}"))
# CHECK-NEXT: error: 'softmax' takes 1 input, but was given 2
print(run("softmax", *inputs))
# CHECK-NEXT: error: 'weigh' has 2 results, but was given 1 output
print(run("weigh", *inputs, "--output=r.npy"))
# CHECK-NEXT: error: cannot read 'c.npy': No such file or directory
print(run("softmax", "--input=c.npy"))
# CHECK-NEXT: error: '{{.*}}cpu.so' was compiled for cpu, not for cuda
print(run("negate", "--target=cuda"))
# CHECK-NEXT: error: checking a library needs --check=REF.so
print(run("negate", "--check"))
# CHECK-NEXT: error: '--strict' has no effect on '{{.*}}cpu.so', which is already compiled
print(run("negate", "--strict"))
# CHECK-NEXT: error: unknown option '--fast'; see --help
print(run("negate", "--fast"))

# CHECK-NEXT: result 0: 2xf32 [6, 6]
print(run("sum_rows", "--shape=2x4", "--values=1.5,nan:0"))
# CHECK-NEXT: error: expected a number in --values, but found 'one'
print(run("sum_rows", "--shape=2x4", "--values=one"))
# CHECK-NEXT: error: too many --values options
print(run("sum_rows", "--shape=2x4", "--values=1", "--values=2"))

# A batch stops at its first error.
lines = (f'"{libraries}/cpu.so" --entry=sum_rows --shape=1x2 --values={v}\n' for v in "12x3")
Path("batch").write_text("".join(lines))
batch = subprocess.run(["sched-run", "--batch=batch"], capture_output=True, text=True)
assert batch.returncode == 1 and batch.stdout == "result 0: 1xf32 [2]\nresult 0: 1xf32 [4]\n"
assert batch.stderr.startswith("error: batch:3: expected a number")
