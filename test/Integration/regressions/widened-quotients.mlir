// ptxas 13.0 lost the carry of this subtraction where it takes away zero.
// RUN: sched-compile %s --target=cuda --emit=ptx | FileCheck %s
// RUN: %if cuda %{ sched-run %s --target=cuda --check %}
// CHECK: mul.hi.u32
// CHECK: xor.b{{32|64}}
// CHECK: sub.s64

#map = affine_map<(i, j) -> (i, j)>
func.func @lengths(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %c3 = arith.constant 3 : index
  %c16 = arith.constant 16 : index
  %c17 = arith.constant 17 : index
  %empty = tensor.empty() : tensor<3x3xf32>
  %y = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<3x3xf32>) outs(%empty : tensor<3x3xf32>) {
  ^bb0(%element: f32, %unused: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %start = arith.muli %i, %c17 : index
    %last = arith.addi %start, %c16 : index
    %from = arith.divui %start, %c3 : index
    %to = arith.divui %last, %c3 : index
    %length = arith.subi %to, %from : index
    %area = arith.muli %length, %j : index
    %wide = arith.index_cast %area : index to i64
    %number = arith.sitofp %wide : i64 to f32
    %sum = arith.addf %element, %number : f32
    linalg.yield %sum : f32
  } -> tensor<3x3xf32>
  return %y : tensor<3x3xf32>
}
