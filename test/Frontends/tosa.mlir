// TOSA as upstream lowers it, executed against the reference.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: mlir-opt %s -o linalg.mlir --pass-pipeline='builtin.module(func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith{include-apply-rescale},tosa-to-tensor))'
// RUN: sched-compile linalg.mlir --target=cpu -o sched.so
// RUN: sched-compile linalg.mlir --target=cpu -o reference.so --emit=reference
// RUN: sed -n 's|^// CALL: |sched.so --check=reference.so --entry=|p' %s > calls
// RUN: sched-run --batch=calls

// CALL: sums
func.func @sums(%x: tensor<5x33x70xbf16>, %y: tensor<5x33x70xf16>) -> (tensor<5x1x70xbf16>, tensor<1x33x1xf16>) {
  %a = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<5x33x70xbf16>) -> tensor<5x1x70xbf16>
  %b = tosa.reduce_sum %y {axis = 0 : i32} : (tensor<5x33x70xf16>) -> tensor<1x33x70xf16>
  %c = tosa.reduce_sum %b {axis = 2 : i32} : (tensor<1x33x70xf16>) -> tensor<1x33x1xf16>
  return %a, %c : tensor<5x1x70xbf16>, tensor<1x33x1xf16>
}

// CALL: product --values=1:9,-1:9,2,0.5
func.func @product(%x: tensor<37x19xf32>) -> tensor<1x19xf32> {
  %p = tosa.reduce_product %x {axis = 0 : i32} : (tensor<37x19xf32>) -> tensor<1x19xf32>
  return %p : tensor<1x19xf32>
}

// CALL: any_and_all --values=0:40,1 --values=0,1:40
func.func @any_and_all(%x: tensor<20x37xi1>, %y: tensor<37x20xi1>) -> (tensor<20x1xi1>, tensor<1x20xi1>) {
  %any = tosa.reduce_any %x {axis = 1 : i32} : (tensor<20x37xi1>) -> tensor<20x1xi1>
  %all = tosa.reduce_all %y {axis = 0 : i32} : (tensor<37x20xi1>) -> tensor<1x20xi1>
  return %any, %all : tensor<20x1xi1>, tensor<1x20xi1>
}

// CALL: extremes
// CALL: extremes --values=-inf
// CALL: extremes --values=nan:60,1,-2
// CALL: extremes --values=nan,1:30,-2:30
func.func @extremes(%x: tensor<20x45xf32>) -> (tensor<20x1xf32>, tensor<20x1xf32>, tensor<1x45xf32>) {
  %a = tosa.reduce_max %x {axis = 1 : i32} : (tensor<20x45xf32>) -> tensor<20x1xf32>
  %b = tosa.reduce_max %x {axis = 1 : i32, nan_mode = IGNORE} : (tensor<20x45xf32>) -> tensor<20x1xf32>
  %c = tosa.reduce_min %x {axis = 0 : i32, nan_mode = IGNORE} : (tensor<20x45xf32>) -> tensor<1x45xf32>
  return %a, %b, %c : tensor<20x1xf32>, tensor<20x1xf32>, tensor<1x45xf32>
}

// CALL: argmax --shape=9x1
// CALL: argmax --shape=9x5000
// CALL: argmax --shape=40x67 --values=nan,1:60,5:9
// CALL: argmax --shape=40x67 --values=nan:60,-inf,5
func.func @argmax(%x: tensor<?x?xf32>) -> (tensor<?xi32>, tensor<?xi32>) {
  %a = tosa.argmax %x {axis = 1 : i32, nan_mode = PROPAGATE} : (tensor<?x?xf32>) -> tensor<?xi32>
  %b = tosa.argmax %x {axis = 1 : i32, nan_mode = IGNORE} : (tensor<?x?xf32>) -> tensor<?xi32>
  return %a, %b : tensor<?xi32>, tensor<?xi32>
}

// CALL: argmax_i8
func.func @argmax_i8(%x: tensor<300x35xi8>) -> tensor<35xi32> {
  %a = tosa.argmax %x {axis = 0 : i32} : (tensor<300x35xi8>) -> tensor<35xi32>
  return %a : tensor<35xi32>
}

// CALL: max_pools --shape=1x9x8x11
// CALL: max_pools --shape=3x9x8x11 --values=nan:9,-inf,1,2
func.func @max_pools(%x: tensor<?x9x8x11xf32>) -> (tensor<?x5x4x11xf32>, tensor<?x5x4x11xf32>) {
  %a = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 1, 1, 0, 1>} : (tensor<?x9x8x11xf32>) -> tensor<?x5x4x11xf32>
  %b = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 1, 1, 0, 1>, nan_mode = IGNORE} : (tensor<?x9x8x11xf32>) -> tensor<?x5x4x11xf32>
  return %a, %b : tensor<?x5x4x11xf32>, tensor<?x5x4x11xf32>
}

// CALL: average_pool --shape=2x9x8x11
func.func @average_pool(%x: tensor<?x9x8x11xf16>) -> tensor<?x5x4x11xf16> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf16>}> : () -> tensor<1xf16>
  %a = tosa.avg_pool2d %x, %zero, %zero {acc_type = f32, kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 1, 1, 0, 1>} : (tensor<?x9x8x11xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<?x5x4x11xf16>
  return %a : tensor<?x5x4x11xf16>
}

// CALL: quantized_average_pool
// CALL: quantized_average_pool --values=-128,127
func.func @quantized_average_pool(%x: tensor<2x9x9x19xi8>) -> tensor<2x5x5x19xi8> {
  %in = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = "tosa.const"() <{values = dense<-20> : tensor<1xi8>}> : () -> tensor<1xi8>
  %a = tosa.avg_pool2d %x, %in, %out {acc_type = i32, kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 1, 1, 1, 1>} : (tensor<2x9x9x19xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x5x5x19xi8>
  return %a : tensor<2x5x5x19xi8>
}

// CALL: softmax --shape=1x1
// CALL: softmax --shape=7x1
// CALL: softmax --shape=1x3000
// CALL: softmax --shape=7x67 --values=-inf,0,90
func.func @softmax(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %m = tosa.reduce_max %x {axis = 1 : i32} : (tensor<?x?xf32>) -> tensor<?x1xf32>
  %d = tosa.sub %x, %m : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
  %e = tosa.exp %d : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %s = tosa.reduce_sum %e {axis = 1 : i32} : (tensor<?x?xf32>) -> tensor<?x1xf32>
  %r = tosa.reciprocal %s : (tensor<?x1xf32>) -> tensor<?x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %e, %r, %shift : (tensor<?x?xf32>, tensor<?x1xf32>, tensor<1xi8>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CALL: broadcast --shape=5x37 --shape=5x37
// CALL: broadcast --shape=1x37 --shape=5x1
// CALL: broadcast --shape=5x37 --shape=1x1
// CALL: broadcast --shape=1x1 --shape=5x37
func.func @broadcast(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<?x1xf32>) {
  %d = tosa.sub %x, %y : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %s = tosa.reduce_sum %d {axis = 1 : i32} : (tensor<?x?xf32>) -> tensor<?x1xf32>
  return %d, %s : tensor<?x?xf32>, tensor<?x1xf32>
}

// CALL: transpose_and_clamp --shape=3x21x35
func.func @transpose_and_clamp(%x: tensor<?x21x35xf32>) -> tensor<?x35x21xf16> {
  %t = tosa.transpose %x {perms = array<i32: 0, 2, 1>} : (tensor<?x21x35xf32>) -> tensor<?x35x21xf32>
  %c = tosa.clamp %t {min_val = 0.0 : f32, max_val = 0.5 : f32} : (tensor<?x35x21xf32>) -> tensor<?x35x21xf32>
  %h = tosa.cast %c : (tensor<?x35x21xf32>) -> tensor<?x35x21xf16>
  return %h : tensor<?x35x21xf16>
}
