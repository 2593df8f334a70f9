// RUN: sched-opt %s --verify-diagnostics --convert-loops-to-llvm

func.func @f(%x: f32) -> f32 {
  // expected-error @below {{cannot compile 'complex.create' for cpu}}
  %z = complex.create %x, %x : complex<f32>
  %length = complex.abs %z : complex<f32>
  return %length : f32
}
