// RUN: sched-opt %s --convert-linalg-to-sched -o %t.mlir
// RUN: sched-opt %t.mlir --sched-rfactor --sched-vectorize 2>&1 | FileCheck %s
// RUN: not sched-opt %t.mlir --sched-rfactor=stage=fold 2>&1 | FileCheck %s --check-prefix=NAMED

// A subtraction cannot be regrouped, so only its outputs go into lanes.
// CHECK: remark: stage "{{.*}}" stays in order: its combiner cannot be regrouped
// CHECK-NOT: partial
// CHECK: loops [%d0.outer, %d1, %d0.inner: vector]

// NAMED: error: cannot rfactor stage "fold": its combiner cannot be regrouped
func.func @differences(%x: tensor<9x64xi32>, %init: tensor<9xi32>) -> tensor<9xi32> {
  %result = linalg.reduce ins(%x : tensor<9x64xi32>) outs(%init : tensor<9xi32>) dimensions = [1]
    (%element: i32, %state: i32) {
      %next = arith.subi %element, %state : i32
      linalg.yield %next : i32
    }
  return %result : tensor<9xi32>
}
