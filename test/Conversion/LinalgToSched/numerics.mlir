// RUN: sched-opt %s --convert-linalg-to-sched | FileCheck %s
// RUN: sched-opt %s --convert-linalg-to-sched=strict | FileCheck %s --check-prefix=STRICT --implicit-check-not=fastmath

// CHECK-LABEL:  func.func @half_sum_reaches_its_consumer_unrounded
// CHECK:        sched.combiner "add" identity [-0.000000e+00 : f32]
// CHECK:        sched.stage "out"
// CHECK-NEXT:     %[[SUM:.*]] = sched.read %sum[] : tensor<f32>
// CHECK-NEXT:     %[[MEAN:.*]] = arith.divf %[[SUM]], %{{.*}} fastmath<afn> : f32
// CHECK-NEXT:     arith.truncf %[[MEAN]] : f32 to f16
// STRICT-LABEL: func.func @half_sum_reaches_its_consumer_unrounded
// STRICT:       sched.combiner "add" step(%{{.*}}: f16, %{{.*}}: f16)
// STRICT:       arith.divf %{{.*}} : f16
func.func @half_sum_reaches_its_consumer_unrounded(%x: tensor<4096xf16>) -> tensor<f16> {
  %zero = arith.constant dense<0.0> : tensor<f16>
  %count = arith.constant dense<4096.0> : tensor<f16>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<4096xf16>) outs(%zero : tensor<f16>) dimensions = [0]
  %mean = arith.divf %sum, %count : tensor<f16>
  return %mean : tensor<f16>
}

// CHECK-LABEL: func.func @explicit_truncation_rounds
// CHECK:       arith.truncf
// CHECK-NEXT:  arith.extf
func.func @explicit_truncation_rounds(%x: tensor<8xf32>, %init: tensor<f32>) -> tensor<f32> {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<8xf32>) outs(%init : tensor<f32>) dimensions = [0]
  %narrow = arith.truncf %sum : tensor<f32> to tensor<f16>
  %wide = arith.extf %narrow : tensor<f16> to tensor<f32>
  return %wide : tensor<f32>
}

// CHECK-LABEL: func.func @f64_has_few_approximations
// CHECK:       math.exp %{{.*}} fastmath<afn> : f32
// CHECK:       math.exp %{{.*}} fastmath<afn> : f64
// CHECK:       math.tanh %{{[0-9]+}} : f64
// CHECK:       arith.mulf %{{.*}} fastmath<contract> : f64
func.func @f64_has_few_approximations(%x: tensor<8xf32>) -> tensor<8xf64> {
  %0 = math.exp %x : tensor<8xf32>
  %1 = arith.extf %0 : tensor<8xf32> to tensor<8xf64>
  %2 = math.exp %1 : tensor<8xf64>
  %3 = math.tanh %2 : tensor<8xf64>
  %4 = arith.mulf %3, %3 : tensor<8xf64>
  return %4 : tensor<8xf64>
}

// Fused with the subtraction, the product could exceed its own maximum.
// CHECK-LABEL: func.func @scaled_softmax_rounds_its_product
// CHECK:       sched.stage "exp"
// CHECK:         arith.mulf %{{[0-9]+}}, %{{[a-z0-9_]+}} : f32
func.func @scaled_softmax_rounds_its_product(%x: tensor<8xf32>) -> tensor<8xf32> {
  %scale = arith.constant dense<0.3> : tensor<8xf32>
  %scaled = arith.mulf %x, %scale : tensor<8xf32>
  %y = linalg.softmax dimension(0) ins(%scaled : tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}
