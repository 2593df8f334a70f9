// RUN: sched-opt %s --split-input-file --verify-diagnostics \
// RUN:   --sched-expand-math="target=cpu:triple=aarch64-linux-gnu" | FileCheck %s --implicit-check-not=afn

// CHECK-LABEL: func.func @contract_is_kept
// CHECK:         arith.divf {{.*}} fastmath<contract>
func.func @contract_is_kept(%x: f64, %y: f64) -> f64 {
  %r = arith.divf %x, %y fastmath<contract,afn> : f64
  return %r : f64
}

// CHECK-LABEL: func.func @no_flag_no_approximation
// CHECK-NEXT:    math.exp
func.func @no_flag_no_approximation(%x: f32) -> f32 {
  %r = math.exp %x : f32
  return %r : f32
}

// CHECK-LABEL: func.func @constant_divisor
// CHECK-NEXT:    arith.constant dense<2.5{{0*}}e-01>
// CHECK-NEXT:    arith.mulf
// CHECK-NEXT:    return
func.func @constant_divisor(%x: vector<4xf32>) -> vector<4xf32> {
  %c = arith.constant dense<4.0> : vector<4xf32>
  %r = arith.divf %x, %c fastmath<afn> : vector<4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: func.func @quotient_that_decides_an_integer
// CHECK:         arith.divf
func.func @quotient_that_decides_an_integer(%x: f32) -> f32 {
  %c = arith.constant 41.0 : f32
  %q = arith.divf %x, %c fastmath<afn> : f32
  %r = math.floor %q : f32
  return %r : f32
}

// CHECK-LABEL: func.func @maxima_round_only_at_the_end
// CHECK:         scf.for {{.*}} -> (f32)
// CHECK-NEXT:      arith.extf
// CHECK-NEXT:      math.absf
// CHECK-NEXT:      arith.maximumf
// CHECK-NEXT:      scf.yield
// CHECK:         arith.truncf
func.func @maxima_round_only_at_the_end(%x: f16, %init: f16, %from: index, %to: index, %step: index) -> f16 {
  %r = scf.for %i = %from to %to step %step iter_args(%best = %init) -> f16 {
    %size = math.absf %x : f16
    %next = arith.maximumf %size, %best : f16
    scf.yield %next : f16
  }
  return %r : f16
}

// CHECK-LABEL: func.func @moved_data_stays_narrow
// CHECK-NEXT:    arith.select {{.*}} : bf16
func.func @moved_data_stays_narrow(%inside: i1, %x: bf16, %padding: bf16) -> bf16 {
  %r = arith.select %inside, %x, %padding : bf16
  return %r : bf16
}

// -----

func.func @unknown_float(%x: f80) -> f80 {
  // expected-error @below {{cannot compute 'math.exp' on 'f80'}}
  %r = math.exp %x : f80
  return %r : f80
}

// -----

func.func @matrix(%x: vector<2x2xf32>) -> vector<2x2xf32> {
  // expected-error @below {{lower it to scalars or fixed 1-D vectors first}}
  %r = math.exp %x : vector<2x2xf32>
  return %r : vector<2x2xf32>
}
