// The remainders of a fused axis are taken in 32 bits before they meet a stride.
// ptxas 13.0 loses a carry in a 64-bit subtraction from a widened quotient.
// RUN: sched-opt %s --convert-sched-to-gpu | FileCheck %s
// CHECK: gpu.launch
// CHECK: gpu.launch
// CHECK-NOT: arith.constant -{{[0-9]+}} : index
// CHECK: arith.constant -2 : i32
// CHECK-NOT: arith.constant -{{[0-9]+}} : index
// CHECK: gpu.terminator
func.func @spread(%x: tensor<7x2xf32>) -> tensor<7x2x96xf32> {
  %y = sched.kernel "spread" -> tensor<7x2x96xf32> {
    %i = sched.axis "i" to 7
    %j = sched.axis "j" to 2
    %k = sched.axis "k" to 96
    %all = sched.fuse %i, %j, %k
    %outer, %inner = sched.split %all by 256
    %out = sched.stage "out" [%i, %j, %k] loops [%outer: block.x, %inner: thread.x] -> tensor<7x2x96xf32> {
      %element = sched.read %x[%i, %j] : tensor<7x2xf32>
      sched.yield %element : f32
    }
    sched.yield %out : tensor<7x2x96xf32>
  }
  return %y : tensor<7x2x96xf32>
}
