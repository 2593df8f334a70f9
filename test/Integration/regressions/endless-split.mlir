// These choices also apply to the partial results, and split those again.
// RUN: sched-compile %s --target=cuda --choices=split=16,threads=1,unroll=1,lanes=1,clustered=0,last-block=0 --emit=loops | FileCheck %s
// CHECK: x 16 blocks
// CHECK: launch

func.func @sums(%x: tensor<4096x1001xf32>, %init: tensor<1001xf32>) -> tensor<1001xf32> {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<4096x1001xf32>) outs(%init : tensor<1001xf32>) dimensions = [0]
  return %sum : tensor<1001xf32>
}
