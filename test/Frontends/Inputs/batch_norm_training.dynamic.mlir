#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d1)>
#map2 = affine_map<(d0) -> (d0)>
#map3 = affine_map<(d0, d1, d2, d3) -> (0, d1, 0, 0)>
module {
  func.func @main(%arg0: tensor<?x3x?x?xf32>) -> tensor<?x3x?x?xf32> {
    %cst = arith.constant 0.000000e+00 : f32
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %cst_0 = arith.constant 0.000000e+00 : f64
    %cst_1 = arith.constant 1.000000e-05 : f64
    %0 = tensor.empty() : tensor<3xf32>
    %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<3xf32>) -> tensor<3xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["reduction", "parallel", "reduction", "reduction"]} ins(%arg0 : tensor<?x3x?x?xf32>) outs(%1 : tensor<3xf32>) {
    ^bb0(%in: f32, %out: f32):
      %27 = arith.addf %in, %out : f32
      linalg.yield %27 : f32
    } -> tensor<3xf32>
    %dim = tensor.dim %arg0, %c0 : tensor<?x3x?x?xf32>
    %3 = arith.index_cast %dim : index to i64
    %dim_2 = tensor.dim %arg0, %c2 : tensor<?x3x?x?xf32>
    %4 = arith.index_cast %dim_2 : index to i64
    %5 = arith.muli %3, %4 : i64
    %dim_3 = tensor.dim %arg0, %c3 : tensor<?x3x?x?xf32>
    %6 = arith.index_cast %dim_3 : index to i64
    %7 = arith.muli %5, %6 : i64
    %8 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel"]} ins(%2 : tensor<3xf32>) outs(%0 : tensor<3xf32>) {
    ^bb0(%in: f32, %out: f32):
      %27 = arith.sitofp %7 : i64 to f32
      %28 = arith.divf %in, %27 : f32
      linalg.yield %28 : f32
    } -> tensor<3xf32>
    %9 = tensor.empty(%dim, %dim_2, %dim_3) : tensor<?x3x?x?xf64>
    %10 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<?x3x?x?xf32>) outs(%9 : tensor<?x3x?x?xf64>) {
    ^bb0(%in: f32, %out: f64):
      %27 = arith.extf %in : f32 to f64
      linalg.yield %27 : f64
    } -> tensor<?x3x?x?xf64>
    %11 = tensor.empty() : tensor<1x3x1x1xf64>
    %12 = linalg.fill ins(%cst_0 : f64) outs(%11 : tensor<1x3x1x1xf64>) -> tensor<1x3x1x1xf64>
    %13 = linalg.generic {indexing_maps = [#map, #map3], iterator_types = ["reduction", "parallel", "reduction", "reduction"]} ins(%10 : tensor<?x3x?x?xf64>) outs(%12 : tensor<1x3x1x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %27 = arith.addf %in, %out : f64
      linalg.yield %27 : f64
    } -> tensor<1x3x1x1xf64>
    %14 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%13 : tensor<1x3x1x1xf64>) outs(%11 : tensor<1x3x1x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %27 = arith.sitofp %7 : i64 to f64
      %28 = arith.divf %in, %27 : f64
      linalg.yield %28 : f64
    } -> tensor<1x3x1x1xf64>
    %15 = linalg.generic {indexing_maps = [#map, #map3, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%10, %14 : tensor<?x3x?x?xf64>, tensor<1x3x1x1xf64>) outs(%9 : tensor<?x3x?x?xf64>) {
    ^bb0(%in: f64, %in_5: f64, %out: f64):
      %27 = arith.subf %in, %in_5 : f64
      linalg.yield %27 : f64
    } -> tensor<?x3x?x?xf64>
    %16 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%15, %15 : tensor<?x3x?x?xf64>, tensor<?x3x?x?xf64>) outs(%9 : tensor<?x3x?x?xf64>) {
    ^bb0(%in: f64, %in_5: f64, %out: f64):
      %27 = arith.mulf %in, %in_5 : f64
      linalg.yield %27 : f64
    } -> tensor<?x3x?x?xf64>
    %17 = tensor.empty() : tensor<3xf64>
    %18 = linalg.fill ins(%cst_0 : f64) outs(%17 : tensor<3xf64>) -> tensor<3xf64>
    %19 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["reduction", "parallel", "reduction", "reduction"]} ins(%16 : tensor<?x3x?x?xf64>) outs(%18 : tensor<3xf64>) {
    ^bb0(%in: f64, %out: f64):
      %27 = arith.addf %in, %out : f64
      linalg.yield %27 : f64
    } -> tensor<3xf64>
    %20 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel"]} ins(%19 : tensor<3xf64>) outs(%17 : tensor<3xf64>) {
    ^bb0(%in: f64, %out: f64):
      %27 = arith.sitofp %7 : i64 to f64
      %28 = arith.divf %in, %27 : f64
      linalg.yield %28 : f64
    } -> tensor<3xf64>
    %21 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel"]} ins(%20 : tensor<3xf64>) outs(%0 : tensor<3xf32>) {
    ^bb0(%in: f64, %out: f32):
      %27 = arith.truncf %in : f64 to f32
      linalg.yield %27 : f32
    } -> tensor<3xf32>
    %22 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel"]} ins(%21 : tensor<3xf32>) outs(%0 : tensor<3xf32>) {
    ^bb0(%in: f32, %out: f32):
      %27 = arith.truncf %cst_1 : f64 to f32
      %28 = arith.addf %in, %27 : f32
      linalg.yield %28 : f32
    } -> tensor<3xf32>
    %23 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel"]} ins(%22 : tensor<3xf32>) outs(%0 : tensor<3xf32>) {
    ^bb0(%in: f32, %out: f32):
      %27 = math.rsqrt %in : f32
      linalg.yield %27 : f32
    } -> tensor<3xf32>
    %expanded = tensor.expand_shape %8 [[0, 1, 2, 3]] output_shape [1, 3, 1, 1] : tensor<3xf32> into tensor<1x3x1x1xf32>
    %expanded_4 = tensor.expand_shape %23 [[0, 1, 2, 3]] output_shape [1, 3, 1, 1] : tensor<3xf32> into tensor<1x3x1x1xf32>
    %24 = tensor.empty(%dim, %dim_2, %dim_3) : tensor<?x3x?x?xf32>
    %25 = linalg.generic {indexing_maps = [#map, #map3, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0, %expanded : tensor<?x3x?x?xf32>, tensor<1x3x1x1xf32>) outs(%24 : tensor<?x3x?x?xf32>) {
    ^bb0(%in: f32, %in_5: f32, %out: f32):
      %27 = arith.subf %in, %in_5 : f32
      linalg.yield %27 : f32
    } -> tensor<?x3x?x?xf32>
    %26 = linalg.generic {indexing_maps = [#map, #map3, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%25, %expanded_4 : tensor<?x3x?x?xf32>, tensor<1x3x1x1xf32>) outs(%24 : tensor<?x3x?x?xf32>) {
    ^bb0(%in: f32, %in_5: f32, %out: f32):
      %27 = arith.mulf %in, %in_5 : f32
      linalg.yield %27 : f32
    } -> tensor<?x3x?x?xf32>
    return %26 : tensor<?x3x?x?xf32>
  }
}
