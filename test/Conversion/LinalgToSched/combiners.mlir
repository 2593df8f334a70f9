// RUN: sched-opt %s --convert-linalg-to-sched --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @init_is_not_the_identity
// CHECK:       sched.combiner "add" identity [-0.000000e+00 : f32] merge
// CHECK:       sched.stage "sum" [%d0] reduce [%d1] with %add init {
// CHECK-NEXT:    sched.read %arg1[%d0]
func.func @init_is_not_the_identity(%x: tensor<4x8xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %y = linalg.reduce { arith.addf } ins(%x : tensor<4x8xf32>) outs(%init : tensor<4xf32>) dimensions = [1]
  return %y : tensor<4xf32>
}

// CHECK-LABEL: func.func @sum_under_a_condition
// CHECK:       %[[ZERO:.*]] = arith.constant -0.0
// CHECK:       sched.stage "sum"
// CHECK:         %[[NAN:.*]] = arith.cmpf uno, %[[X:.*]], %[[X]]
// CHECK-NEXT:    %[[TERM:.*]] = arith.select %[[NAN]], %[[ZERO]], %[[X]]
// CHECK-NEXT:    sched.yield %[[TERM]]
func.func @sum_under_a_condition(%x: tensor<8xf32>, %init: tensor<f32>) -> tensor<f32> {
  %y = linalg.reduce ins(%x : tensor<8xf32>) outs(%init : tensor<f32>) dimensions = [0] (%e: f32, %acc: f32) {
    %nan = arith.cmpf uno, %e, %e : f32
    %sum = arith.addf %acc, %e : f32
    %next = arith.select %nan, %acc, %sum : f32
    linalg.yield %next : f32
  }
  return %y : tensor<f32>
}

// CHECK-LABEL: func.func @unsigned_min_by_comparison
// CHECK:       sched.combiner "min" identity [-1 : i8] merge
// CHECK-NEXT:    arith.minui
func.func @unsigned_min_by_comparison(%x: tensor<8xi8>, %init: tensor<i8>) -> tensor<i8> {
  %y = linalg.reduce ins(%x : tensor<8xi8>) outs(%init : tensor<i8>) dimensions = [0] (%e: i8, %acc: i8) {
    %keep = arith.cmpi uge, %e, %acc : i8
    %next = arith.select %keep, %acc, %e : i8
    linalg.yield %next : i8
  }
  return %y : tensor<i8>
}

// CHECK-LABEL: func.func @independent_accumulators
// CHECK:       sched.stage "sum"
// CHECK-NOT:   sched.kernel
// CHECK:       sched.stage "max"
func.func @independent_accumulators(%x: tensor<8xi32>, %init: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %y:2 = linalg.reduce ins(%x, %x : tensor<8xi32>, tensor<8xi32>) outs(%init, %init : tensor<i32>, tensor<i32>)
      dimensions = [0] (%a: i32, %b: i32, %sum: i32, %max: i32) {
    %0 = arith.addi %a, %sum : i32
    %1 = arith.maxsi %max, %b : i32
    linalg.yield %0, %1 : i32, i32
  }
  return %y#0, %y#1 : tensor<i32>, tensor<i32>
}

// The square is a contribution, and only the subtraction is in order.
// CHECK-LABEL: func.func @unknown_region
// CHECK:       sched.combiner "fold" step(%[[STATE:.*]]: i32, %[[X:.*]]: i32) {
// CHECK-NEXT:    arith.subi %[[X]], %[[STATE]]
// CHECK:       sched.stage "fold"
// CHECK:         arith.muli
func.func @unknown_region(%x: tensor<8xi32>, %init: tensor<i32>) -> tensor<i32> {
  // expected-remark @below {{this reduction runs in order}}
  %y = linalg.reduce ins(%x : tensor<8xi32>) outs(%init : tensor<i32>) dimensions = [0] (%e: i32, %acc: i32) {
    %square = arith.muli %e, %e : i32
    %next = arith.subi %square, %acc : i32
    linalg.yield %next : i32
  }
  return %y : tensor<i32>
}

// CHECK-LABEL: func.func @overwritten_result
// CHECK-NOT:   sched.combiner
// CHECK:       sched.read %arg0[%d0, %c7]
func.func @overwritten_result(%x: tensor<4x8xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %y = linalg.reduce ins(%x : tensor<4x8xf32>) outs(%init : tensor<4xf32>) dimensions = [1] (%e: f32, %acc: f32) {
    linalg.yield %e : f32
  }
  return %y : tensor<4xf32>
}

// CHECK-LABEL: func.func @torch_argmax
// CHECK:       sched.combiner "argmax" identity [0xFF800000 : f32, -1 : index] merge
// CHECK:       } step(
// CHECK-NEXT:    arith.maximumf
// CHECK-NEXT:    arith.cmpf ogt
// CHECK-NEXT:    arith.select
// CHECK-NEXT:    sched.yield
// CHECK:       sched.stage "argmax" [] reduce [%d0] with %argmax ->
// CHECK:       sched.stage "index"
// CHECK:         %[[NAN:.*]] = arith.cmpf uno
// CHECK-NEXT:    scf.if %[[NAN]]
// CHECK:           scf.for
func.func @torch_argmax(%x: tensor<8xf32>, %max: tensor<f32>, %at: tensor<i64>) -> tensor<i64> {
  %y:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
                         iterator_types = ["reduction"]}
      ins(%x : tensor<8xf32>) outs(%max, %at : tensor<f32>, tensor<i64>) {
  ^bb0(%e: f32, %acc: f32, %index: i64):
    %i = linalg.index 0 : index
    %wide = arith.index_cast %i : index to i64
    %0 = arith.maximumf %e, %acc : f32
    %greater = arith.cmpf ogt, %e, %acc : f32
    %1 = arith.select %greater, %wide, %index : i64
    linalg.yield %0, %1 : f32, i64
  } -> (tensor<f32>, tensor<i64>)
  return %y#1 : tensor<i64>
}

// CHECK-LABEL: func.func @argmax_with_dead_index
// CHECK:       sched.combiner "max"
// CHECK-NOT:   argmax"
func.func @argmax_with_dead_index(%x: tensor<8xf32>, %max: tensor<f32>, %at: tensor<i64>) -> tensor<f32> {
  %y:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
                         iterator_types = ["reduction"]}
      ins(%x : tensor<8xf32>) outs(%max, %at : tensor<f32>, tensor<i64>) {
  ^bb0(%e: f32, %acc: f32, %index: i64):
    %i = linalg.index 0 : index
    %wide = arith.index_cast %i : index to i64
    %0 = arith.maximumf %e, %acc : f32
    %greater = arith.cmpf ogt, %e, %acc : f32
    %1 = arith.select %greater, %wide, %index : i64
    linalg.yield %0, %1 : f32, i64
  } -> (tensor<f32>, tensor<i64>)
  return %y#0 : tensor<f32>
}

// The indices come from an iota and break ties, and nothing has to be redone.
// CHECK-LABEL: func.func @jax_argmax
// CHECK:       sched.combiner "argmax" {{.*}} merge
// CHECK-NOT:   scf.for
// CHECK:       return
func.func @jax_argmax(%x: tensor<8xf32>, %max: tensor<f32>) -> tensor<i32> {
  %at = arith.constant dense<0> : tensor<i32>
  %iota = tensor.generate {
  ^bb0(%i: index):
    %narrow = arith.index_cast %i : index to i32
    tensor.yield %narrow : i32
  } : tensor<8xi32>
  %y:2 = linalg.reduce ins(%x, %iota : tensor<8xf32>, tensor<8xi32>) outs(%max, %at : tensor<f32>, tensor<i32>)
      dimensions = [0] (%e: f32, %i: i32, %acc: f32, %index: i32) {
    %greater = arith.cmpf ogt, %acc, %e : f32
    %nan = arith.cmpf une, %acc, %acc : f32
    %keep = arith.ori %greater, %nan : i1
    %equal = arith.cmpf oeq, %acc, %e : f32
    %lower = arith.cmpi slt, %index, %i : i32
    %tie = arith.andi %equal, %lower : i1
    %keep_index = arith.ori %keep, %tie : i1
    %0 = arith.select %keep, %acc, %e : f32
    %1 = arith.select %keep_index, %index, %i : i32
    linalg.yield %0, %1 : f32, i32
  }
  return %y#1 : tensor<i32>
}
