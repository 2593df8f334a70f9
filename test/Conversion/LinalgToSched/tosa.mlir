// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor))' \
// RUN:   | sched-opt --convert-linalg-to-sched --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=sched.kernel --implicit-check-not='= linalg.' --implicit-check-not='= tosa.' --implicit-check-not=scf.if

// CHECK-LABEL: func.func @broadcasts_of_equal_sizes_vanish
// CHECK:       sched.kernel
// CHECK:       sched.stage "exp" [%d0, %d1]
// CHECK:         sched.read %arg0[%d0, %d1]
func.func @broadcasts_of_equal_sizes_vanish(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %m = tosa.reduce_max %x {axis = 1 : i32} : (tensor<?x?xf32>) -> tensor<?x1xf32>
  %d = tosa.sub %x, %m : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
  %e = tosa.exp %d : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %s = tosa.reduce_sum %e {axis = 1 : i32} : (tensor<?x?xf32>) -> tensor<?x1xf32>
  %r = tosa.reciprocal %s : (tensor<?x1xf32>) -> tensor<?x1xf32>
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %e, %r, %z : (tensor<?x?xf32>, tensor<?x1xf32>, tensor<1xi8>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @broadcast_decided_at_run_time
// CHECK:       sched.kernel
// CHECK:       sched.stage "out"
// CHECK:         arith.muli
func.func @broadcast_decided_at_run_time(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %d = tosa.add %x, %y : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %d : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @sum_over_two_axes
// CHECK:       sched.kernel
// CHECK:       sched.stage "sum" [%d0] reduce [%d1, %d2]
func.func @sum_over_two_axes(%x: tensor<?x?x?xf16>) -> tensor<?x?x?xf16> {
  %a = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<?x?x?xf16>) -> tensor<?x1x?xf16>
  %b = tosa.reduce_sum %a {axis = 2 : i32} : (tensor<?x1x?xf16>) -> tensor<?x1x1xf16>
  %d = tosa.sub %x, %b : (tensor<?x?x?xf16>, tensor<?x1x1xf16>) -> tensor<?x?x?xf16>
  return %d : tensor<?x?x?xf16>
}

// CHECK-LABEL: func.func @max_ignoring_nan
// CHECK:       sched.kernel
// CHECK:       sched.combiner "max" {{.*}} merge
// CHECK:       sched.combiner "and" {{.*}} merge
func.func @max_ignoring_nan(%x: tensor<4x?xf32>) -> tensor<4x1xf32> {
  %m = tosa.reduce_max %x {axis = 1 : i32, nan_mode = IGNORE} : (tensor<4x?xf32>) -> tensor<4x1xf32>
  return %m : tensor<4x1xf32>
}

// CHECK-LABEL: func.func @argmax_propagating_nan
// CHECK:       sched.kernel
// CHECK:       sched.combiner "argmax" {{.*}} merge
func.func @argmax_propagating_nan(%x: tensor<4x?xf32>) -> tensor<4xi32> {
  %m = tosa.argmax %x {axis = 1 : i32} : (tensor<4x?xf32>) -> tensor<4xi32>
  return %m : tensor<4xi32>
}

// CHECK-LABEL: func.func @argmax_ignoring_nan
// CHECK:       sched.kernel
// CHECK:       sched.combiner "argmax" {{.*}} merge
func.func @argmax_ignoring_nan(%x: tensor<4x?xf32>) -> tensor<4xi32> {
  %m = tosa.argmax %x {axis = 1 : i32, nan_mode = IGNORE} : (tensor<4x?xf32>) -> tensor<4xi32>
  return %m : tensor<4xi32>
}

// CHECK-LABEL: func.func @max_pool_ignoring_nan
// CHECK:       sched.kernel
// CHECK:       sched.combiner "max" {{.*}} merge
func.func @max_pool_ignoring_nan(%x: tensor<?x9x9x4xf32>) -> tensor<?x5x5x4xf32> {
  %m = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 1,1,1,1>, nan_mode = IGNORE} : (tensor<?x9x9x4xf32>) -> tensor<?x5x5x4xf32>
  return %m : tensor<?x5x5x4xf32>
}

// CHECK-LABEL: func.func @quantized_average_pool
// CHECK:       sched.kernel
// CHECK:       sched.stage "sum"
// CHECK:       sched.stage "out"
// CHECK:         math.ctlz
func.func @quantized_average_pool(%x: tensor<2x9x9x4xi8>) -> tensor<2x5x5x4xi8> {
  %z = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %m = tosa.avg_pool2d %x, %z, %z {acc_type = i32, kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 1,1,1,1>} : (tensor<2x9x9x4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x5x5x4xi8>
  return %m : tensor<2x5x5x4xi8>
}
