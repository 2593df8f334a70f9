#map = affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1, d2, d3, d4, d5) -> (d4, d5)>
module {
  func.func @main(%arg0: tensor<?x3x?x?xf32>) -> (tensor<?x3x?x?xf32>, tensor<?x3x?x?xi64>) {
    %cst = arith.constant 0xFF800000 : f32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c1_i64 = arith.constant 1 : i64
    %c2_i64 = arith.constant 2 : i64
    %c2 = arith.constant 2 : index
    %c-1_i64 = arith.constant -1 : i64
    %padded = tensor.pad %arg0 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<?x3x?x?xf32> to tensor<?x3x?x?xf32>
    %dim = tensor.dim %arg0, %c0 : tensor<?x3x?x?xf32>
    %dim_0 = tensor.dim %arg0, %c3 : tensor<?x3x?x?xf32>
    %0 = arith.index_cast %dim_0 : index to i64
    %1 = arith.addi %0, %c-1_i64 : i64
    %2 = arith.floordivsi %1, %c2_i64 : i64
    %3 = arith.addi %2, %c1_i64 : i64
    %4 = arith.index_cast %3 : i64 to index
    %dim_1 = tensor.dim %arg0, %c2 : tensor<?x3x?x?xf32>
    %5 = arith.index_cast %dim_1 : index to i64
    %6 = arith.addi %5, %c-1_i64 : i64
    %7 = arith.floordivsi %6, %c2_i64 : i64
    %8 = arith.addi %7, %c1_i64 : i64
    %9 = arith.index_cast %8 : i64 to index
    %10 = tensor.empty(%dim, %9, %4) : tensor<?x3x?x?xf32>
    %11 = linalg.fill ins(%cst : f32) outs(%10 : tensor<?x3x?x?xf32>) -> tensor<?x3x?x?xf32>
    %12 = tensor.empty() : tensor<3x3xf32>
    %13 = linalg.pooling_nchw_max {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%padded, %12 : tensor<?x3x?x?xf32>, tensor<3x3xf32>) outs(%11 : tensor<?x3x?x?xf32>) -> tensor<?x3x?x?xf32>
    %14 = tensor.empty(%dim, %9, %4) : tensor<?x3x?x?xi64>
    %15 = linalg.fill ins(%c-1_i64 : i64) outs(%14 : tensor<?x3x?x?xi64>) -> tensor<?x3x?x?xi64>
    %16 = tensor.empty() : tensor<3x3xi64>
    %17 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%13, %16 : tensor<?x3x?x?xf32>, tensor<3x3xi64>) outs(%15 : tensor<?x3x?x?xi64>) {
    ^bb0(%in: f32, %in_2: i64, %out: i64):
      %18 = linalg.index 0 : index
      %19 = linalg.index 1 : index
      %20 = linalg.index 2 : index
      %21 = linalg.index 4 : index
      %22 = arith.muli %20, %c2 : index
      %23 = arith.addi %22, %21 : index
      %24 = linalg.index 3 : index
      %25 = linalg.index 5 : index
      %26 = arith.muli %24, %c2 : index
      %27 = arith.addi %26, %25 : index
      %extracted = tensor.extract %padded[%18, %19, %23, %27] : tensor<?x3x?x?xf32>
      %28 = arith.cmpf oeq, %extracted, %in : f32
      %29 = arith.subi %27, %c1 : index
      %30 = arith.subi %23, %c1 : index
      %31 = arith.muli %30, %dim_0 : index
      %32 = arith.addi %29, %31 : index
      %33 = arith.index_cast %32 : index to i64
      %34 = arith.select %28, %33, %out : i64
      %35 = arith.cmpi eq, %out, %c-1_i64 : i64
      %36 = arith.select %35, %34, %out : i64
      linalg.yield %36 : i64
    } -> tensor<?x3x?x?xi64>
    return %13, %17 : tensor<?x3x?x?xf32>, tensor<?x3x?x?xi64>
  }
}
