# What the original has no schedule for is refused at its op, with the reason.
# RUN: %python %s | FileCheck %s

import subprocess

from bench.elements import BF16, F32
from bench.families.norms import Softmax
from bench.families.pools import MaxPool
from bench.families.reductions import ArgMax, Max, Sum
from bench.families.transposes import Transpose


def refuse(recipe, workload, dynamic=False):
    target = "cpu" if recipe == "x86" else "cuda"
    result = subprocess.run(
        ["sched-compile", "-", "--emit=llvm", f"--target={target}", f"--recipe={recipe}"],
        input=workload.mlir(dynamic),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    print(result.stderr)


rows = Sum("f", (5, 7), F32, axes=(1,))
pool = MaxPool("f", (2, 3, 9, 9), F32, "nchw", window=3, stride=2, padding=1)
argmax = ArgMax("f", (5, 6, 7), F32, axis=2)

# CHECK: <stdin>:{{[0-9]+}}:{{[0-9]+}}: error: recipe 'adreno' cannot schedule stage "sum": it has dynamic sizes
# CHECK-NEXT: linalg.generic
refuse("adreno", rows, dynamic=True)
# CHECK: recipe 'adreno' cannot schedule stage "max": it slides a window
refuse("adreno", pool)
# CHECK: recipe 'adreno' cannot schedule stage "sum": it depends on stage "max"
refuse("adreno", Softmax("f", (5, 7), F32, axis=1))
# CHECK: recipe 'x86' cannot schedule stage "{{.*}}": it transposes and reduces nothing
refuse("x86", Transpose("f", (5, 7), F32, permutation=(1, 0)))
# CHECK: recipe 'x86' cannot schedule stage "max": it slides a window
refuse("x86", pool)
# CHECK: recipe 'cuda-pool' cannot schedule stage "sum": it is no pool
refuse("cuda-pool", rows)
# CHECK: recipe 'cuda-global-pool' cannot schedule stage "argmax": it finds an index
refuse("cuda-global-pool", argmax)
# CHECK: recipe 'acl' cannot schedule stage "argmax": it is no sum, product, minimum or maximum
refuse("acl", argmax)
# CHECK: recipe 'acl' cannot schedule stage "max": it slides a window
refuse("acl", pool)
# CHECK: it reduces 2 axes, and ACL takes one
refuse("acl", Sum("f", (5, 6, 7), F32, axes=(0, 2)))
# CHECK: it reduces axis 4 from the innermost, and ACL stops at 3
refuse("acl", Sum("f", (2, 3, 4, 5, 6), F32, axes=(0,)))
# CHECK: it reads 'bf16', and ACL takes
refuse("acl", Max("f", (5, 7), BF16, axes=(1,)))
# CHECK: the innermost extent is dynamic
refuse("acl", rows, dynamic=True)
