// RUN: sched-opt %s --convert-linalg-to-sched | FileCheck %s
// RUN: sched-run %s --entry=tables --check

// The first two count up in even steps. The others nearly do, and are read.
// CHECK-LABEL: func.func @tables
// CHECK:       sched.stage "out"
// CHECK-COUNT-3: sched.read {{.*}} : tensor<2x4xi64>
// CHECK-NOT:   sched.read {{.*}} : tensor<2x4xi64>
func.func @tables(%x: tensor<2x2x2x3x2xf32>) -> tensor<2x4xf32> {
  %rows = arith.constant dense<[[0, 0, 0, 0], [1, 1, 1, 1]]> : tensor<2x4xi64>
  %pairs = arith.constant dense<[[0, 0, 1, 1], [0, 0, 1, 1]]> : tensor<2x4xi64>
  %uneven = arith.constant dense<[[0, 1, 0, 1], [0, 1, 1, 1]]> : tensor<2x4xi64>
  %cut_short = arith.constant dense<[[0, 1, 2, 0], [1, 2, 0, 1]]> : tensor<2x4xi64>
  %falling = arith.constant dense<[[1, 0, 1, 0], [1, 0, 1, 0]]> : tensor<2x4xi64>
  %empty = tensor.empty() : tensor<2x4xf32>
  %y = linalg.map ins(%rows, %pairs, %uneven, %cut_short, %falling : tensor<2x4xi64>, tensor<2x4xi64>, tensor<2x4xi64>, tensor<2x4xi64>, tensor<2x4xi64>) outs(%empty : tensor<2x4xf32>)
    (%a: i64, %b: i64, %c: i64, %d: i64, %e: i64, %out: f32) {
      %i = arith.index_cast %a : i64 to index
      %j = arith.index_cast %b : i64 to index
      %k = arith.index_cast %c : i64 to index
      %l = arith.index_cast %d : i64 to index
      %m = arith.index_cast %e : i64 to index
      %element = tensor.extract %x[%i, %j, %k, %l, %m] : tensor<2x2x2x3x2xf32>
      linalg.yield %element : f32
    }
  return %y : tensor<2x4xf32>
}
