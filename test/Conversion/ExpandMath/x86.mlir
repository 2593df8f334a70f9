// DEFINE: %{chip} = haswell
// DEFINE: %{compile} = sched-opt %s --sched-expand-math="target=cpu:triple=x86_64-linux-gnu:chip=%{chip}" \
// DEFINE:   --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm | mlir-translate --mlir-to-llvmir \
// DEFINE:   | opt -O2 | llc -mtriple=x86_64 -mcpu=%{chip}
// RUN: %{compile} | FileCheck %s --check-prefixes=CHECK,AVX2 --implicit-check-not=call --implicit-check-not=blend --implicit-check-not=ucomiss --implicit-check-not=cmov
// REDEFINE: %{chip} = znver4
// RUN: %{compile} | FileCheck %s --check-prefixes=CHECK,AVX512 --implicit-check-not=call

// CHECK-LABEL: exponential:
// AVX2:          vminps
// AVX2:          vmaxps
// AVX2:          vpslld $23
// AVX512:        vreduceps $9
// AVX512:        vscalefps
func.func @exponential(%x: vector<32xf32>) -> vector<32xf32> {
  %r = math.exp %x fastmath<afn> : vector<32xf32>
  return %r : vector<32xf32>
}

// CHECK-LABEL:  maximum:
// AVX2-COUNT-2:   vmaxps
// AVX512:         vrangeps $5
func.func @maximum(%x: vector<8xf32>, %y: vector<8xf32>) -> vector<8xf32> {
  %r = arith.maximumf %x, %y : vector<8xf32>
  return %r : vector<8xf32>
}

// CHECK-LABEL: bf16_sum:
// CHECK:         vaddps
// CHECK-NOT:     vcvtneps2bf16
func.func @bf16_sum(%x: vector<8xbf16>, %y: vector<8xbf16>) -> vector<8xbf16> {
  %r = arith.addf %x, %y : vector<8xbf16>
  return %r : vector<8xbf16>
}

// CHECK-LABEL: f16_maxnum:
// CHECK-NOT:     vmaxss
// CHECK:         vmaxps
func.func @f16_maxnum(%x: vector<8xf16>) -> vector<8xf16> {
  %one = arith.constant dense<1.0> : vector<8xf16>
  %r = arith.maxnumf %x, %one : vector<8xf16>
  return %r : vector<8xf16>
}
