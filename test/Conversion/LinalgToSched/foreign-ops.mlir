// RUN: sched-opt %s --allow-unregistered-dialect --convert-linalg-to-sched | FileCheck %s
// RUN: sched-opt %s --allow-unregistered-dialect --convert-linalg-to-sched --convert-linalg-to-sched | FileCheck %s

// CHECK-LABEL: func.func @between_kernels
// CHECK:       %[[EXP:.*]] = sched.kernel "between_kernels"
// CHECK:       %[[SLICE:.*]] = tensor.extract_slice %[[EXP]]
// CHECK-NEXT:  %[[SCAN:.*]] = "other.scan"(%[[SLICE]])
// CHECK:       sched.kernel "between_kernels.1"
// CHECK:         sched.read %[[SCAN]]
// CHECK-NOT:   sched.kernel
func.func @between_kernels(%x: tensor<8xf32>) -> tensor<4xf32> {
  %0 = linalg.exp ins(%x : tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  %1 = tensor.extract_slice %0[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %2 = "other.scan"(%1) : (tensor<4xf32>) -> tensor<4xf32>
  %3 = linalg.log ins(%2 : tensor<4xf32>) outs(%2 : tensor<4xf32>) -> tensor<4xf32>
  return %3 : tensor<4xf32>
}

// CHECK-LABEL: func.func @inside_a_loop
// CHECK:       %[[LAST:.*]] = scf.for
// CHECK-NEXT:    %[[NEXT:.*]] = sched.kernel
// CHECK:         scf.yield %[[NEXT]]
// CHECK:       return %[[LAST]], %arg0
func.func @inside_a_loop(%x: tensor<8xf32>, %n: index) -> (tensor<8xf32>, tensor<8xf32>) {
  %y = scf.for %i = %n to %n step %n iter_args(%state = %x) -> tensor<8xf32> {
    %next = linalg.exp ins(%state : tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  }
  return %y, %x : tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: func.func @complex_elements
// CHECK-NEXT:  linalg.add
func.func @complex_elements(%x: tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>> {
  %y = linalg.add ins(%x, %x : tensor<8xcomplex<f32>>, tensor<8xcomplex<f32>>)
      outs(%x : tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>>
  return %y : tensor<8xcomplex<f32>>
}

// CHECK-LABEL: func.func @scatter
// CHECK-NEXT:  linalg.generic
func.func @scatter(%x: tensor<4x4xf32>, %init: tensor<7xf32>) -> tensor<7xf32> {
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i + j)>],
                       iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4x4xf32>) outs(%init : tensor<7xf32>) {
  ^bb0(%e: f32, %acc: f32):
    %next = arith.addf %e, %acc : f32
    linalg.yield %next : f32
  } -> tensor<7xf32>
  return %y : tensor<7xf32>
}

// CHECK-LABEL: func.func @size_from_data
// CHECK:       %[[SIZE:.*]] = tensor.extract %arg0[]
// CHECK:       sched.axis "d0" to %[[SIZE]]
func.func @size_from_data(%size: tensor<index>, %value: f32) -> tensor<?xf32> {
  %n = tensor.extract %size[] : tensor<index>
  %y = tensor.splat %value[%n] : tensor<?xf32>
  return %y : tensor<?xf32>
}

// Upstream's verifier takes 2^32 for dimension 0.
// CHECK-LABEL: func.func @dimension_past_32_bits
// CHECK-NEXT:    tensor.expand_shape %arg0 {{\[\[}}4294967296, 1]]
func.func @dimension_past_32_bits(%x: tensor<4xf32>) -> tensor<4x1xf32> {
  %y = tensor.expand_shape %x [[4294967296, 1]] output_shape [4, 1] : tensor<4xf32> into tensor<4x1xf32>
  return %y : tensor<4x1xf32>
}
