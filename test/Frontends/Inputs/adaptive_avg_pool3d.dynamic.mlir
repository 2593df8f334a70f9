#map = affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d5, d6, d7)>
#map1 = affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d0, d1, d2, d3, d4)>
#map2 = affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d2, d3, d4)>
#map3 = affine_map<(d0, d1, d2, d3, d4) -> (d2, d3, d4)>
#map4 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>
module {
  func.func @main(%arg0: tensor<?x2x?x?x?xf32>) -> tensor<?x2x2x3x4xf32> {
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %cst = arith.constant 0.000000e+00 : f32
    %dim = tensor.dim %arg0, %c2 : tensor<?x2x?x?x?xf32>
    %dim_0 = tensor.dim %arg0, %c3 : tensor<?x2x?x?x?xf32>
    %dim_1 = tensor.dim %arg0, %c4 : tensor<?x2x?x?x?xf32>
    %0 = arith.subi %dim, %c1 : index
    %1 = arith.ceildivsi %0, %c2 : index
    %2 = arith.addi %1, %c1 : index
    %3 = arith.subi %dim_0, %c1 : index
    %4 = arith.ceildivsi %3, %c3 : index
    %5 = arith.addi %4, %c1 : index
    %6 = arith.subi %dim_1, %c1 : index
    %7 = arith.ceildivsi %6, %c4 : index
    %8 = arith.addi %7, %c1 : index
    %9 = tensor.empty(%2, %5, %8) : tensor<?x?x?xi1>
    %dim_2 = tensor.dim %arg0, %c0 : tensor<?x2x?x?x?xf32>
    %10 = tensor.empty() : tensor<2x3x4xf32>
    %11 = tensor.empty(%dim_2) : tensor<?x2x2x3x4xf32>
    %12 = linalg.fill ins(%cst : f32) outs(%11 : tensor<?x2x2x3x4xf32>) -> tensor<?x2x2x3x4xf32>
    %padded = tensor.pad %arg0 low[0, 0, 0, 0, 0] high[0, 0, 1, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: index):
      tensor.yield %cst : f32
    } : tensor<?x2x?x?x?xf32> to tensor<?x2x?x?x?xf32>
    %13:2 = linalg.generic {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]} ins(%9 : tensor<?x?x?xi1>) outs(%12, %10 : tensor<?x2x2x3x4xf32>, tensor<2x3x4xf32>) {
    ^bb0(%in: i1, %out: f32, %out_3: f32):
      %15 = linalg.index 0 : index
      %16 = linalg.index 1 : index
      %17 = linalg.index 2 : index
      %18 = linalg.index 3 : index
      %19 = linalg.index 4 : index
      %20 = linalg.index 5 : index
      %21 = linalg.index 6 : index
      %22 = linalg.index 7 : index
      %23 = arith.muli %17, %dim : index
      %24 = arith.floordivsi %23, %c2 : index
      %25 = arith.addi %17, %c1 : index
      %26 = arith.muli %25, %dim : index
      %27 = arith.subi %26, %c1 : index
      %28 = arith.floordivsi %27, %c2 : index
      %29 = arith.addi %28, %c1 : index
      %30 = arith.muli %18, %dim_0 : index
      %31 = arith.floordivsi %30, %c3 : index
      %32 = arith.addi %18, %c1 : index
      %33 = arith.muli %32, %dim_0 : index
      %34 = arith.subi %33, %c1 : index
      %35 = arith.floordivsi %34, %c3 : index
      %36 = arith.addi %35, %c1 : index
      %37 = arith.muli %19, %dim_1 : index
      %38 = arith.floordivsi %37, %c4 : index
      %39 = arith.addi %19, %c1 : index
      %40 = arith.muli %39, %dim_1 : index
      %41 = arith.subi %40, %c1 : index
      %42 = arith.floordivsi %41, %c4 : index
      %43 = arith.addi %42, %c1 : index
      %44 = arith.addi %24, %20 : index
      %45 = arith.addi %31, %21 : index
      %46 = arith.addi %38, %22 : index
      %extracted = tensor.extract %padded[%15, %16, %44, %45, %46] : tensor<?x2x?x?x?xf32>
      %47 = arith.cmpi ult, %44, %29 : index
      %48 = arith.select %47, %extracted, %cst : f32
      %49 = arith.cmpi ult, %45, %36 : index
      %50 = arith.select %49, %48, %cst : f32
      %51 = arith.cmpi ult, %46, %43 : index
      %52 = arith.select %51, %50, %cst : f32
      %53 = arith.addf %52, %out : f32
      %54 = arith.subi %29, %24 : index
      %55 = arith.subi %36, %31 : index
      %56 = arith.muli %54, %55 : index
      %57 = arith.subi %43, %38 : index
      %58 = arith.muli %56, %57 : index
      %59 = arith.index_cast %58 : index to i64
      %60 = arith.sitofp %59 : i64 to f32
      linalg.yield %53, %60 : f32, f32
    } -> (tensor<?x2x2x3x4xf32>, tensor<2x3x4xf32>)
    %14 = linalg.generic {indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%13#1 : tensor<2x3x4xf32>) outs(%13#0 : tensor<?x2x2x3x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %15 = arith.divf %out, %in : f32
      linalg.yield %15 : f32
    } -> tensor<?x2x2x3x4xf32>
    return %14 : tensor<?x2x2x3x4xf32>
  }
}
