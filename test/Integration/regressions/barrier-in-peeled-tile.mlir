// PoCL skipped the last column of tiles where their barrier was in a branch.
// REQUIRES: opencl
// RUN: sched-run %s --target=opencl --shape=4x513x33 --shape=4x33x513 --check

func.func @transpose_add(%arg0: tensor<?x?x?xf32>, %arg1: tensor<?x?x?xf32>) -> (tensor<?x?x?xf32>) {
  %0 = arith.constant 0 : index
  %1 = tensor.dim %arg0, %0 : tensor<?x?x?xf32>
  %2 = arith.constant 2 : index
  %3 = tensor.dim %arg0, %2 : tensor<?x?x?xf32>
  %4 = arith.constant 1 : index
  %5 = tensor.dim %arg0, %4 : tensor<?x?x?xf32>
  %6 = tensor.empty(%1, %3, %5) : tensor<?x?x?xf32>
  %7 = linalg.transpose ins(%arg0 : tensor<?x?x?xf32>) outs(%6 : tensor<?x?x?xf32>) permutation = [0, 2, 1]
  %8 = arith.constant 0 : index
  %9 = tensor.dim %arg1, %8 : tensor<?x?x?xf32>
  %10 = arith.constant 1 : index
  %11 = tensor.dim %arg1, %10 : tensor<?x?x?xf32>
  %12 = arith.constant 2 : index
  %13 = tensor.dim %arg1, %12 : tensor<?x?x?xf32>
  %14 = tensor.empty(%9, %11, %13) : tensor<?x?x?xf32>
  %15 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%arg1, %7 : tensor<?x?x?xf32>, tensor<?x?x?xf32>) outs(%14 : tensor<?x?x?xf32>) {
  ^bb0(%a: f32, %b: f32, %acc: f32):
    %r = arith.addf %a, %b : f32
    linalg.yield %r : f32
  } -> (tensor<?x?x?xf32>)
  return %15 : tensor<?x?x?xf32>
}
