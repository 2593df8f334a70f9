// A row of 7 is tiles at 0 and 3. Both load 4 lanes, and the first stores 3.
// RUN: sched-opt %s --sched-materialize=target=cpu:vector-bytes=16 | FileCheck %s

// CHECK: vector.load {{.*}} vector<4xf32>
// CHECK: vector.store {{.*}} vector<3xf32>
// CHECK: vector.load {{.*}} vector<4xf32>
// CHECK: vector.store {{.*}} vector<4xf32>
func.func @negate(%x: tensor<7xf32>) -> tensor<7xf32> {
  %result = sched.kernel "negate" -> tensor<7xf32> {
    %i = sched.axis "i" to 7
    %i.outer, %i.inner = sched.split %i by 4 tail lead
    %out = sched.stage "out" [%i] loops [%i.outer: unroll, %i.inner: vector] -> tensor<7xf32> {
      %element = sched.read %x[%i] : tensor<7xf32>
      %negated = arith.negf %element : f32
      sched.yield %negated : f32
    }
    sched.yield %out : tensor<7xf32>
  }
  return %result : tensor<7xf32>
}
