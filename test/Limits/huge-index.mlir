// RUN: prlimit --cpu=5 sched-opt %s --sched-materialize | FileCheck %s

// The lanes' offsets wrap around, so none is next to another.
// CHECK-COUNT-4: memref.load
func.func @f(%x: tensor<4x1xf32>) -> tensor<4xf32> {
  %huge = arith.constant 9223372036854775806 : index
  %y = sched.kernel "k" -> tensor<4xf32> {
    %n = sched.axis "n" to 4
    %out = sched.stage "out" [%n] loops [%n: vector] -> tensor<4xf32> {
      %0 = sched.read %x[%n, %huge] {sched.prefetch = array<i64: 0, 1>} : tensor<4x1xf32>
      sched.yield %0 : f32
    }
    sched.yield %out : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}

// CHECK-LABEL: func.func @least_factor
// CHECK:         memref.store
func.func @least_factor(%x: tensor<4xf32>, %at: index) -> tensor<4xf32> {
  %y = sched.kernel "k" -> tensor<4xf32> {
    %n = sched.axis "n" to 4
    %out = sched.stage "out" [%n] -> tensor<4xf32> {
      %least = arith.constant -9223372036854775808 : index
      %c4 = arith.constant 4 : index
      %zero = arith.constant 0.0 : f32
      %index = arith.muli %at, %least : index
      %1 = sched.guard [%index] below [%c4] otherwise %zero : f32 {
        %0 = sched.read %x[%index] : tensor<4xf32>
        sched.yield %0 : f32
      }
      sched.yield %1 : f32
    }
    sched.yield %out : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}
