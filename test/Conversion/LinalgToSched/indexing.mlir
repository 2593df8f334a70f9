// RUN: sched-opt %s --convert-linalg-to-sched --verify-diagnostics | FileCheck %s --implicit-check-not=cf.assert

// The size of the result follows from the window, so nothing needs checking.
// CHECK-LABEL: func.func @padding_is_a_guard
// CHECK:       sched.stage "max" [%d2] reduce [%d3]
// CHECK:         sched.guard [%[[AT:.*]]] below{{ ?}}[%dim] otherwise %arg1
// CHECK-NEXT:      sched.read %arg0[%c0, %c0, %[[AT]]]
func.func @padding_is_a_guard(%x: tensor<1x1x?xf32>, %low: f32) -> tensor<1x1x?xf32> {
  %padded = tensor.pad %x low[0, 0, 1] high[0, 0, 1] {
  ^bb0(%n: index, %c: index, %w: index):
    tensor.yield %low : f32
  } : tensor<1x1x?xf32> to tensor<1x1x?xf32>
  %window = tensor.empty() : tensor<3xf32>
  %init = linalg.fill ins(%low : f32) outs(%x : tensor<1x1x?xf32>) -> tensor<1x1x?xf32>
  %y = linalg.pooling_ncw_max ins(%padded, %window : tensor<1x1x?xf32>, tensor<3xf32>)
      outs(%init : tensor<1x1x?xf32>) -> tensor<1x1x?xf32>
  return %y : tensor<1x1x?xf32>
}

// CHECK-LABEL: func.func @window_is_checked_unless_empty
// CHECK:       %[[FITS:.*]] = arith.cmpi sge
// CHECK:       %[[EMPTY:.*]] = arith.cmpi eq
// CHECK:       %[[OK:.*]] = arith.ori %[[FITS]], %[[EMPTY]]
// CHECK:       cf.assert %[[OK]], "linalg.pooling_ncw_max on line {{[0-9]+}} reaches outside dimension 2 of argument 0"
func.func @window_is_checked_unless_empty(%x: tensor<1x1x?xf32>, %init: tensor<1x1x?xf32>) -> tensor<1x1x?xf32> {
  %window = tensor.empty() : tensor<3xf32>
  %y = linalg.pooling_ncw_max ins(%x, %window : tensor<1x1x?xf32>, tensor<3xf32>)
      outs(%init : tensor<1x1x?xf32>) -> tensor<1x1x?xf32>
  return %y : tensor<1x1x?xf32>
}

// CHECK-LABEL: func.func @equal_sizes_are_checked_once
// CHECK:       cf.assert %{{.*}}, "{{.*}} needs dimension 0 of argument 1 to equal dimension 0 of argument 0"
func.func @equal_sizes_are_checked_once(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.add ins(%x, %y : tensor<?xf32>, tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  %1 = linalg.mul ins(%y, %0 : tensor<?xf32>, tensor<?xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: func.func @negative_size
// CHECK:       cf.assert %{{.*}}, "{{.*}} needs dimension 0 of its result to be at least 0"
func.func @negative_size(%size: index, %value: f32) -> tensor<?xf32> {
  %y = tensor.splat %value[%size] : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: func.func @index_from_data_is_guarded
// CHECK:       %[[ROW:.*]] = sched.read %arg1[%d0]
// CHECK-NEXT:  sched.guard [%[[ROW]]] below{{ ?}}[%c9]
// CHECK-NEXT:    sched.read %arg0[%[[ROW]]]
func.func @index_from_data_is_guarded(%table: tensor<9xf32>, %rows: tensor<4xindex>) -> tensor<4xf32> {
  %y = tensor.generate {
  ^bb0(%i: index):
    %row = tensor.extract %rows[%i] : tensor<4xindex>
    %ok = arith.cmpi sge, %row, %i : index
    // expected-remark @below {{a kernel cannot assert}}
    cf.assert %ok, "bad row"
    %e = tensor.extract %table[%row] : tensor<9xf32>
    tensor.yield %e : f32
  } : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: func.func @scalar_from_data_is_sunk
// CHECK-NOT:   tensor.extract
// CHECK:       sched.stage "out"
// CHECK-NEXT:    %[[SCALAR:.*]] = sched.read %arg0[]
// CHECK-NEXT:    arith.negf %[[SCALAR]]
func.func @scalar_from_data_is_sunk(%x: tensor<f32>) -> tensor<4xf32> {
  %scalar = tensor.extract %x[] : tensor<f32>
  %negated = arith.negf %scalar : f32
  %y = tensor.splat %negated : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: func.func @torch_broadcast_is_the_axis
// CHECK-NOT:   sched.guard
// CHECK:       sched.read %arg0[%d1]
func.func @torch_broadcast_is_the_axis(%x: tensor<?xf32>) -> tensor<4x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %inferred = arith.cmpi slt, %size, %c0 : index
  %width = arith.select %inferred, %c1, %size : index
  %y = tensor.generate %width {
  ^bb0(%i: index, %j: index):
    %is_one = arith.cmpi eq, %size, %c1 : index
    %at = arith.select %is_one, %c0, %j : index
    %e = tensor.extract %x[%at] : tensor<?xf32>
    tensor.yield %e : f32
  } : tensor<4x?xf32>
  return %y : tensor<4x?xf32>
}
