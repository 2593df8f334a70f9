// RUN: sched-opt %s --sched-expand-math="target=cuda" | FileCheck %s --check-prefix=HOST
// RUN: sched-opt %s --sched-expand-math="target=cuda" | sed 's/gpu.module @device/module/' \
// RUN:   | sed -n '/^  module/,/^  }/p' | sched-opt --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm \
// RUN:   | mlir-translate --mlir-to-llvmir | llc -mtriple=nvptx64 -mcpu=sm_80 -mattr=+ptx80 -o %t.ptx
// RUN: FileCheck %s --implicit-check-not=call < %t.ptx
// RUN: %if ptxas %{ ptxas -arch=sm_80 %t.ptx -o %t.cubin %}

// HOST-LABEL: func.func @host
// HOST-NEXT:    math.exp
func.func @host(%x: f32) -> f32 {
  %r = math.exp %x : f32
  return %r : f32
}

gpu.module @device {
  // CHECK-LABEL: Begin function approximate
  // CHECK:         ex2.approx.f32
  // CHECK:         rsqrt.approx.f32
  // CHECK:         rcp.approx.ftz.f32
  // CHECK:         max.NaN.f32
  // CHECK:         cvt.rn.bf16x2.f32
  func.func @approximate(%x: vector<2xf32>) -> vector<2xbf16> {
    %e = math.exp %x fastmath<afn> : vector<2xf32>
    %s = math.rsqrt %e fastmath<afn> : vector<2xf32>
    %q = arith.divf %x, %s fastmath<afn> : vector<2xf32>
    %m = arith.maximumf %q, %x : vector<2xf32>
    %r = arith.truncf %m : vector<2xf32> to vector<2xbf16>
    return %r : vector<2xbf16>
  }

  // CHECK-LABEL: Begin function flushing
  // CHECK:         ex2.approx.ftz.f32
  func.func @flushing(%x: f32) -> f32 {
    %e = math.exp %x fastmath<afn> {sched.may_flush} : f32
    return %e : f32
  }

  // CHECK-LABEL: Begin function double_maximum
  // CHECK-NOT:     max.f64
  // CHECK:         setp.gt.f64
  // CHECK-NOT:     max.f64
  // CHECK:         ret
  func.func @double_maximum(%x: f64, %y: f64) -> f64 {
    %m = arith.maximumf %x, %y : f64
    return %m : f64
  }

  // CHECK-LABEL: Begin function packed
  // CHECK:         max.NaN.f16x2
  // CHECK:         cvt.rn.f16x2.f32
  func.func @packed(%x: vector<2xf16>, %y: vector<2xf16>) -> vector<2xf16> {
    %m = arith.maximumf %x, %y : vector<2xf16>
    %r = arith.divf %m, %y : vector<2xf16>
    return %r : vector<2xf16>
  }

  // CHECK-LABEL: Begin function accurate
  // CHECK-NOT:     approx
  // CHECK:         fma.rn.f64
  // CHECK-NOT:     approx
  func.func @accurate(%x: f32, %y: f32) -> f32 {
    %p = math.powf %x, %y : f32
    %s = math.sin %p : f32
    %r = arith.remf %s, %y : f32
    return %r : f32
  }
}
