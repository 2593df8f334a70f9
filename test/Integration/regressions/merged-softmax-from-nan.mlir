// linalg.softmax starts its maximum at NaN, which must not reach a merged sum.
// RUN: split-file %s %t
// RUN: sched-run %t/program.mlir --schedule=%t/script.mlir --values=3 | FileCheck %s
// CHECK: 4xf32 [0.25, 0.25, 0.25, 0.25]

//--- program.mlir
func.func @softmax(%x: tensor<4xf32>) -> tensor<4xf32> {
  %init = tensor.empty() : tensor<4xf32>
  %y = linalg.softmax dimension(0) ins(%x : tensor<4xf32>) outs(%init : tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

//--- script.mlir
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %k = transform.sched.kernel "softmax" in %root
    transform.sched.compute_inline %k["exp"]
    transform.sched.merge_reductions %k["max"] "sum"
    transform.yield
  }
}
