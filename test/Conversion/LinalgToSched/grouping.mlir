// RUN: sched-opt %s --convert-linalg-to-sched | FileCheck %s --implicit-check-not=sched.kernel --implicit-check-not=sched.stage

// CHECK-LABEL: func.func @softmax_keeps_its_exp
// CHECK:       sched.kernel "softmax_keeps_its_exp"
// CHECK:       sched.stage "max" [%d0, %d2] reduce [%d1]
// CHECK:       sched.stage "exp" [%d0, %d1, %d2]
// CHECK:       sched.stage "sum" [%d0, %d2] reduce [%d1]
// CHECK:       sched.stage "out" [%d0, %d1, %d2]
// CHECK-NOT:     math.exp
func.func @softmax_keeps_its_exp(%x: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %y = linalg.softmax dimension(1) ins(%x : tensor<?x?x?xf32>) outs(%x : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %y : tensor<?x?x?xf32>
}

// CHECK-LABEL: func.func @group_norm_refines_the_channels
// CHECK:       sched.kernel
// CHECK:       sched.stage "sum" [%d0] reduce [%d1a, %d1b]
// CHECK:       sched.stage "mean" [%d0]
// CHECK:       sched.stage "out" [%d0, %d1a, %d1b]
// CHECK:       tensor.collapse_shape %{{.*}} {{\[\[}}0, 1], [2]]
func.func @group_norm_refines_the_channels(%x: tensor<12x?xf32>, %scale: tensor<12xf32>) -> tensor<12x?xf32> {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant dense<0.0> : tensor<4xf32>
  %count = arith.constant dense<99.0> : tensor<4xf32>
  %width = tensor.dim %x, %c1 : tensor<12x?xf32>
  %length = arith.muli %width, %c3 : index
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<12x?xf32> into tensor<?xf32>
  %groups = tensor.expand_shape %flat [[0, 1]] output_shape [4, %length] : tensor<?xf32> into tensor<4x?xf32>
  %sum = linalg.reduce { arith.addf } ins(%groups : tensor<4x?xf32>) outs(%zero : tensor<4xf32>) dimensions = [1]
  %mean = arith.divf %sum, %count : tensor<4xf32>
  %means = linalg.broadcast ins(%mean : tensor<4xf32>) outs(%groups : tensor<4x?xf32>) dimensions = [1]
  %centred = arith.subf %groups, %means : tensor<4x?xf32>
  %line = tensor.collapse_shape %centred [[0, 1]] : tensor<4x?xf32> into tensor<?xf32>
  %channels = tensor.expand_shape %line [[0, 1]] output_shape [12, %width] : tensor<?xf32> into tensor<12x?xf32>
  %scales = linalg.broadcast ins(%scale : tensor<12xf32>) outs(%x : tensor<12x?xf32>) dimensions = [1]
  %y = arith.mulf %channels, %scales : tensor<12x?xf32>
  return %y : tensor<12x?xf32>
}

// The extents are equal, but the axes are not the same.
// CHECK-LABEL: func.func @rows_and_columns_stay_apart
// CHECK:       sched.kernel "rows_and_columns_stay_apart"
// CHECK:       sched.stage "sum" [%d0] reduce [%d1]
// CHECK:       sched.stage "max" [%d0] reduce [%d1]
// CHECK:       sched.kernel "rows_and_columns_stay_apart.1"
// CHECK:       sched.stage "sum" [%d1] reduce [%d0]
func.func @rows_and_columns_stay_apart(%x: tensor<8x8xi32>) -> (tensor<8xi32>, tensor<8xi32>, tensor<8xi32>) {
  %zero = arith.constant dense<0> : tensor<8xi32>
  %rows = linalg.reduce { arith.addi } ins(%x : tensor<8x8xi32>) outs(%zero : tensor<8xi32>) dimensions = [1]
  %columns = linalg.reduce { arith.addi } ins(%x : tensor<8x8xi32>) outs(%zero : tensor<8xi32>) dimensions = [0]
  %peaks = linalg.reduce { arith.maxsi } ins(%x : tensor<8x8xi32>) outs(%zero : tensor<8xi32>) dimensions = [1]
  return %rows, %columns, %peaks : tensor<8xi32>, tensor<8xi32>, tensor<8xi32>
}

// The result could line up with the row sums, but needs their maximum first.
// CHECK-LABEL: func.func @no_cycle
// CHECK:       sched.kernel
// CHECK:       sched.stage "sum"
// CHECK:       sched.kernel
// CHECK:       sched.stage "max"
// CHECK:       sched.stage "out"
func.func @no_cycle(%x: tensor<4x8xi32>, %init: tensor<i32>) -> tensor<4xi32> {
  %zero = arith.constant dense<0> : tensor<4xi32>
  %rows = linalg.reduce { arith.addi } ins(%x : tensor<4x8xi32>) outs(%zero : tensor<4xi32>) dimensions = [1]
  %peak = linalg.reduce { arith.maxsi } ins(%rows : tensor<4xi32>) outs(%init : tensor<i32>) dimensions = [0]
  %peaks = linalg.broadcast ins(%peak : tensor<i32>) outs(%zero : tensor<4xi32>) dimensions = [0]
  %y = arith.subi %peaks, %rows : tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: func.func @nested_sums_merge
// CHECK:       sched.kernel
// CHECK:       sched.stage "sum" [%d1] reduce [%d0, %d2]
func.func @nested_sums_merge(%x: tensor<2x4x8xf32>) -> tensor<4xf32> {
  %zeros = arith.constant dense<0.0> : tensor<2x4xf32>
  %zero = arith.constant dense<0.0> : tensor<4xf32>
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<2x4x8xf32>) outs(%zeros : tensor<2x4xf32>) dimensions = [2]
  %1 = linalg.reduce { arith.addf } ins(%0 : tensor<2x4xf32>) outs(%zero : tensor<4xf32>) dimensions = [0]
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: func.func @inner_init_counts_each_time
// CHECK:       sched.kernel
// CHECK:       sched.stage "sum" [%d0] reduce [%d1]
// CHECK:       sched.kernel
// CHECK:       sched.stage "sum" [] reduce [%d0]
func.func @inner_init_counts_each_time(%x: tensor<4x8xf32>) -> tensor<f32> {
  %ones = arith.constant dense<1.0> : tensor<4xf32>
  %one = arith.constant dense<1.0> : tensor<f32>
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<4x8xf32>) outs(%ones : tensor<4xf32>) dimensions = [1]
  %1 = linalg.reduce { arith.addf } ins(%0 : tensor<4xf32>) outs(%one : tensor<f32>) dimensions = [0]
  return %1 : tensor<f32>
}

// CHECK-LABEL: func.func @keepdim_is_no_axis
// CHECK:       %[[SUMS:.*]] = sched.kernel "keepdim_is_no_axis" -> tensor<4xf32>
// CHECK:       sched.stage "sum" [%d0] reduce [%d1]
// CHECK:       tensor.expand_shape %[[SUMS]] {{.*}} into tensor<4x1xf32>
func.func @keepdim_is_no_axis(%x: tensor<4x8xf32>, %init: tensor<4x1xf32>) -> tensor<4x1xf32> {
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4x8xf32>) outs(%init : tensor<4x1xf32>) {
  ^bb0(%e: f32, %acc: f32):
    %next = arith.addf %e, %acc : f32
    linalg.yield %next : f32
  } -> tensor<4x1xf32>
  return %y : tensor<4x1xf32>
}

// CHECK-LABEL: func.func @results_are_distinct
// CHECK:       %[[COPIES:.*]]:2 = sched.kernel
// CHECK:       sched.stage "out"
// CHECK:       sched.stage "out2"
// CHECK:       return %[[COPIES]]#0, %[[COPIES]]#1
func.func @results_are_distinct(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  return %x, %x : tensor<4xf32>, tensor<4xf32>
}
