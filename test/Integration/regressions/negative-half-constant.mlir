// ptxas 13.0 made +inf of this padding when it packed it beside an element, so
// no negative half constant may reach it.
// RUN: sched-compile %s --target=cuda --choices=strips=1 --emit=ptx | FileCheck %s
// RUN: sched-compile %s --target=cuda --choices=strips=1 -o %t.so
// RUN: sched-compile %s --emit=reference -o %t.ref.so
// RUN: %if cuda %{ sched-run %t.so --check=%t.ref.so %}
// CHECK-NOT: 0xFF80
// CHECK:     max.NaN.bf16x2
// CHECK-NOT: 0xFF80

func.func @pool(%x: tensor<461x16x257x8xbf16>) -> tensor<461x16x129x4xbf16> {
  %lowest = arith.constant 0xFF80 : bf16
  %padded = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %h: index, %w: index):
    tensor.yield %lowest : bf16
  } : tensor<461x16x257x8xbf16> to tensor<461x16x259x10xbf16>
  %init = tensor.splat %lowest : tensor<461x16x129x4xbf16>
  %window = tensor.empty() : tensor<3x3xbf16>
  %y = linalg.pooling_nchw_max {strides = dense<2> : vector<2xi64>}
      ins(%padded, %window : tensor<461x16x259x10xbf16>, tensor<3x3xbf16>)
      outs(%init : tensor<461x16x129x4xbf16>) -> tensor<461x16x129x4xbf16>
  return %y : tensor<461x16x129x4xbf16>
}
