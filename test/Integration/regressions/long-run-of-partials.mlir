// A second launch reads a long, odd run of partial results, which has no origin.
// RUN: sched-compile %s --target=cuda --choices=split=1031,collect=0,last-block=0 --emit=loops | FileCheck %s
// CHECK: launch 3 x 1031 blocks
// CHECK: launch

func.func @sums(%x: tensor<3x4222976xf32>, %init: tensor<3xf32>) -> tensor<3xf32> {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<3x4222976xf32>) outs(%init : tensor<3xf32>) dimensions = [1]
  return %sum : tensor<3xf32>
}
