# RUN: %python %s
"""Shapes that are off the usual paths on a CPU still compile to whole vectors."""

import subprocess

from bench.elements import BF16, I8
from bench.families.norms import Softmax
from bench.families.pools import MaxPool
from bench.families.transposes import Transpose


def compile_dense(workload):
    """The assembly of the first kernel, which is the one for dense tensors."""
    target = "--target=cpu:triple=x86_64-linux-gnu:chip=x86-64-v4"
    command = ["sched-compile", "-", target, "--emit=asm"]
    code = subprocess.check_output(command, input=workload.mlir(), text=True)
    return code.partition(".kernel0:")[2].partition(".Lfunc_end")[0]


# Narrow types have many lanes, so fewer of their loads may be written out.
assert "vpmaxsw" in compile_dense(MaxPool("rows", (1, 1, 18, 18), BF16, "nchw", 9, 1, 4))
assert "vpmaxsb" in compile_dense(MaxPool("channels", (1, 40, 40, 256), I8, "nhwc", 5, 5, 0))

# Vectors of 48 lanes go from loop to loop in three registers.
code = compile_dense(Softmax("odd", (16, 8, 48), BF16, axis=1))
assert "vscalefps" in code and "vinsertps" not in code

# Each short row is loaded by itself, so that interleaving turns the tile.
code = compile_dense(Transpose("short", (2040, 20), BF16, permutation=(1, 0)))
assert "vpunpcklwd" in code and "vpermt2w" not in code

# Four rows of windows of 9 load and pad 12 rows between them.
code = compile_dense(MaxPool("shared", (1, 1, 8, 200), I8, "nchw", 9, 1, 4))
assert 0 < code.count("vpblendmb") <= 12

# Two registers narrow to bf16 in one shuffle.
code = compile_dense(Softmax("narrow", (2, 1024), BF16, axis=1))
assert "vpermt2w" in code and "vpmovdw" not in code
