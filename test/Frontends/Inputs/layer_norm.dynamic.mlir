#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map2 = affine_map<(d0, d1, d2) -> (d2)>
module {
  func.func @main(%arg0: tensor<?x?x40xf32>) -> tensor<?x?x40xf32> {
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %cst = arith.constant 0.000000e+00 : f64
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant dense_resource<torch_tensor_40_torch.float32_1> : tensor<40xf32>
    %cst_2 = arith.constant dense_resource<torch_tensor_40_torch.float32> : tensor<40xf32>
    %cst_3 = arith.constant 1.000000e-05 : f64
    %cst_4 = arith.constant 4.000000e+01 : f64
    %cst_5 = arith.constant 4.000000e+01 : f32
    %dim = tensor.dim %arg0, %c0 : tensor<?x?x40xf32>
    %dim_6 = tensor.dim %arg0, %c1 : tensor<?x?x40xf32>
    %0 = tensor.empty(%dim, %dim_6) : tensor<?x?x40xf64>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<?x?x40xf32>) outs(%0 : tensor<?x?x40xf64>) {
    ^bb0(%in: f32, %out: f64):
      %22 = arith.extf %in : f32 to f64
      linalg.yield %22 : f64
    } -> tensor<?x?x40xf64>
    %2 = tensor.empty(%dim, %dim_6) : tensor<?x?x1xf64>
    %3 = linalg.fill ins(%cst : f64) outs(%2 : tensor<?x?x1xf64>) -> tensor<?x?x1xf64>
    %4 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%1 : tensor<?x?x40xf64>) outs(%3 : tensor<?x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %22 = arith.addf %in, %out : f64
      linalg.yield %22 : f64
    } -> tensor<?x?x1xf64>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%4 : tensor<?x?x1xf64>) outs(%2 : tensor<?x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %22 = arith.divf %in, %cst_4 : f64
      linalg.yield %22 : f64
    } -> tensor<?x?x1xf64>
    %6 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1, %5 : tensor<?x?x40xf64>, tensor<?x?x1xf64>) outs(%0 : tensor<?x?x40xf64>) {
    ^bb0(%in: f64, %in_7: f64, %out: f64):
      %22 = arith.subf %in, %in_7 : f64
      linalg.yield %22 : f64
    } -> tensor<?x?x40xf64>
    %7 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6, %6 : tensor<?x?x40xf64>, tensor<?x?x40xf64>) outs(%0 : tensor<?x?x40xf64>) {
    ^bb0(%in: f64, %in_7: f64, %out: f64):
      %22 = arith.mulf %in, %in_7 : f64
      linalg.yield %22 : f64
    } -> tensor<?x?x40xf64>
    %8 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%7 : tensor<?x?x40xf64>) outs(%3 : tensor<?x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %22 = arith.addf %in, %out : f64
      linalg.yield %22 : f64
    } -> tensor<?x?x1xf64>
    %9 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8 : tensor<?x?x1xf64>) outs(%2 : tensor<?x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %22 = arith.divf %in, %cst_4 : f64
      linalg.yield %22 : f64
    } -> tensor<?x?x1xf64>
    %10 = tensor.empty(%dim, %dim_6) : tensor<?x?x1xf32>
    %11 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%9 : tensor<?x?x1xf64>) outs(%10 : tensor<?x?x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %22 = arith.truncf %in : f64 to f32
      linalg.yield %22 : f32
    } -> tensor<?x?x1xf32>
    %12 = linalg.fill ins(%cst_0 : f32) outs(%10 : tensor<?x?x1xf32>) -> tensor<?x?x1xf32>
    %13 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0 : tensor<?x?x40xf32>) outs(%12 : tensor<?x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %22 = arith.addf %in, %out : f32
      linalg.yield %22 : f32
    } -> tensor<?x?x1xf32>
    %14 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%13 : tensor<?x?x1xf32>) outs(%10 : tensor<?x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %22 = arith.divf %in, %cst_5 : f32
      linalg.yield %22 : f32
    } -> tensor<?x?x1xf32>
    %15 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%11 : tensor<?x?x1xf32>) outs(%10 : tensor<?x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %22 = arith.truncf %cst_3 : f64 to f32
      %23 = arith.addf %in, %22 : f32
      linalg.yield %23 : f32
    } -> tensor<?x?x1xf32>
    %16 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%15 : tensor<?x?x1xf32>) outs(%10 : tensor<?x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %22 = math.rsqrt %in : f32
      linalg.yield %22 : f32
    } -> tensor<?x?x1xf32>
    %17 = tensor.empty(%dim, %dim_6) : tensor<?x?x40xf32>
    %18 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %14 : tensor<?x?x40xf32>, tensor<?x?x1xf32>) outs(%17 : tensor<?x?x40xf32>) {
    ^bb0(%in: f32, %in_7: f32, %out: f32):
      %22 = arith.subf %in, %in_7 : f32
      linalg.yield %22 : f32
    } -> tensor<?x?x40xf32>
    %19 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%18, %16 : tensor<?x?x40xf32>, tensor<?x?x1xf32>) outs(%17 : tensor<?x?x40xf32>) {
    ^bb0(%in: f32, %in_7: f32, %out: f32):
      %22 = arith.mulf %in, %in_7 : f32
      linalg.yield %22 : f32
    } -> tensor<?x?x40xf32>
    %20 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%19, %cst_2 : tensor<?x?x40xf32>, tensor<40xf32>) outs(%17 : tensor<?x?x40xf32>) {
    ^bb0(%in: f32, %in_7: f32, %out: f32):
      %22 = arith.mulf %in, %in_7 : f32
      linalg.yield %22 : f32
    } -> tensor<?x?x40xf32>
    %21 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%20, %cst_1 : tensor<?x?x40xf32>, tensor<40xf32>) outs(%17 : tensor<?x?x40xf32>) {
    ^bb0(%in: f32, %in_7: f32, %out: f32):
      %22 = arith.addf %in, %in_7 : f32
      linalg.yield %22 : f32
    } -> tensor<?x?x40xf32>
    return %21 : tensor<?x?x40xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_40_torch.float32_1: "0x040000007E0CA53F94905D3FE23DB03F0ABB0C3F6C44353FAC045D3FEE91DC3F6E49D83F55D96A3F3D899C3FD865DD3FD16FFF3FC719C63F0BF8AC3FDF5DE03F30F34E3F97E3B13F2F242B3F6EED3A3FE2D05C3FFA6FCB3F7E9BC63FB0444E3F9600BD3F89B3D43F15E2933F5AAAA33F603EB63F608EDB3FBB2DFC3F500A2C3F48A3793F9CBAC53F6E8AEF3F378AF33FCDB4F43FFB1AB33F460A193FCFD4A83F3FE2473F",
      torch_tensor_40_torch.float32: "0x0400000001489F3FA37FD33FB0F9213F20B3323FE40C763F3CBEB93F12199E3F0D1EEC3F077B973F1E67B93FD0FC823F36218D3FB692083F82D7403F69DA703F628EA33FC2F3C53F299AD93FD7D53D3F22646C3F6CDEC23F9DB7EF3F413E8C3F82D6E73FC286903F7D28AA3FFCECF63F26E30D3FF420473F36B2873F8E28753FAFF1F23FAC8C433FB89D673F6CDC393F282E0C3FFDEB4F3F7B85F23F43D6CA3F5087CE3F"
    }
  }
#-}
