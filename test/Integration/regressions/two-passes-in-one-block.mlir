// Two passes in one block, over a row of any length. No copy may come between
// them as a launch.
// RUN: sched-compile %s --target=cuda -o %t.so
// RUN: sched-run %s --target=opencl --check --shape=5000 --shape=
// REQUIRES: opencl

func.func @f(%arg0: tensor<?xbf16>, %arg1: tensor<bf16>) -> (tensor<?xi1>, tensor<bf16>, tensor<1xf32>) {
  %1 = arith.constant 0 : index
  %2 = tensor.dim %arg0, %1 : tensor<?xbf16>
  %3 = tensor.empty(%2) : tensor<?xi1>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]}
      ins(%arg0, %arg1 : tensor<?xbf16>, tensor<bf16>) outs(%3 : tensor<?xi1>) {
  ^bb0(%4: bf16, %5: bf16, %6: i1):
    %7 = arith.cmpf oeq, %4, %5 : bf16
    linalg.yield %7 : i1
  } -> (tensor<?xi1>)
  %9 = arith.constant 0 : index
  %10 = tensor.dim %arg0, %9 : tensor<?xbf16>
  %11 = tensor.empty(%10) : tensor<?xbf16>
  %17 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]}
      ins(%arg0, %8, %arg1 : tensor<?xbf16>, tensor<?xi1>, tensor<bf16>) outs(%11 : tensor<?xbf16>) {
  ^bb0(%12: bf16, %13: i1, %14: bf16, %15: bf16):
    %16 = arith.select %13, %14, %12 : bf16
    linalg.yield %16 : bf16
  } -> (tensor<?xbf16>)
  %18 = tensor.empty() : tensor<bf16>
  %19 = arith.constant 1.0000000000000000e+00 : bf16
  %20 = linalg.fill ins(%19 : bf16) outs(%18 : tensor<bf16>) -> tensor<bf16>
  %21 = tensor.empty() : tensor<i64>
  %22 = arith.constant 0 : i64
  %23 = linalg.fill ins(%22 : i64) outs(%21 : tensor<i64>) -> tensor<i64>
  %32:2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]}
      ins(%17 : tensor<?xbf16>) outs(%20, %23 : tensor<bf16>, tensor<i64>) {
  ^bb0(%24: bf16, %25: bf16, %26: i64):
    %27 = arith.cmpf ole, %24, %25 : bf16
    %28 = arith.select %27, %24, %25 : bf16
    %29 = linalg.index 0 : index
    %30 = arith.index_cast %29 : index to i64
    %31 = arith.select %27, %30, %26 : i64
    linalg.yield %28, %31 : bf16, i64
  } -> (tensor<bf16>, tensor<i64>)
  %33 = arith.constant 0 : index
  %34 = tensor.dim %17, %33 : tensor<?xbf16>
  %35 = tensor.empty(%34) : tensor<?xf16>
  %40 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]}
      ins(%17 : tensor<?xbf16>) outs(%35 : tensor<?xf16>) {
  ^bb0(%36: bf16, %37: f16):
    %38 = arith.extf %36 : bf16 to f32
    %39 = arith.truncf %38 : f32 to f16
    linalg.yield %39 : f16
  } -> (tensor<?xf16>)
  %41 = tensor.empty() : tensor<1xf32>
  %42 = arith.constant 0.0000000000000000e+00 : f32
  %43 = linalg.fill ins(%42 : f32) outs(%41 : tensor<1xf32>) -> tensor<1xf32>
  %48 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (0)>], iterator_types = ["reduction"]}
      ins(%40 : tensor<?xf16>) outs(%43 : tensor<1xf32>) {
  ^bb0(%44: f16, %45: f32):
    %46 = arith.extf %44 : f16 to f32
    %47 = arith.addf %45, %46 : f32
    linalg.yield %47 : f32
  } -> (tensor<1xf32>)
  return %8, %32, %48 : tensor<?xi1>, tensor<bf16>, tensor<1xf32>
}
