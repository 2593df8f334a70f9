// RUN: prlimit --cpu=5 sched-opt %s --sched-materialize | FileCheck %s

// The lanes' offsets wrap around, so none is next to another.
// CHECK-COUNT-4: memref.load
func.func @f(%x: tensor<4x1xf32>) -> tensor<4xf32> {
  %huge = arith.constant 9223372036854775806 : index
  %y = sched.kernel "k" -> tensor<4xf32> {
    %n = sched.axis "n" to 4
    %out = sched.stage "out" [%n] loops [%n: vector] -> tensor<4xf32> {
      %0 = sched.read %x[%n, %huge] : tensor<4x1xf32>
      sched.yield %0 : f32
    }
    sched.yield %out : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}
