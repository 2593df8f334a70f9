# Every workload and a sweep are valid IR, with static and with dynamic sizes.
# RUN: %python %s | sched-opt --split-input-file | FileCheck %s

# CHECK: func.func @sum_rows(%arg0: tensor<1024x2048xf32>) -> tensor<1024xf32>
# CHECK: func.func @sum_rows(%arg0: tensor<?x?xf32>) -> tensor<?xf32>
# CHECK: func.func @maxpool_3x3s2_nhwc({{.*}}) -> tensor<2x56x56x64xf16>
# CHECK: func.func @image_to_nchw(%arg0: tensor<?x?x?x3xi8>, {{.*}}) -> tensor<?x3x?x?xf32>
# CHECK: func.func @sum_1_0(
# CHECK: func.func @moments_1_59(

from bench.sweep import sweep
from bench.workloads import workloads

drawn = sweep(60, 1, 1 << 20, 1 << 30)
assert drawn[:20] == sweep(20, 1, 1 << 20, 1 << 30)
assert [w.shape for w in drawn] != [w.shape for w in sweep(60, 2, 1 << 20, 1 << 30)]
assert all(1 << 18 < w.inputs[0].bytes < 1 << 32 for w in drawn)

programs = [w.mlir(dynamic) for w in workloads() + drawn for dynamic in (False, True)]
print("// -----\n".join(programs))
