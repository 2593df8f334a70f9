// RUN: sched-opt %s --convert-linalg-to-sched --transform-interpreter -o %t
// DEFINE: %{view} = --sched-print-loops -o /dev/null | FileCheck %s --check-prefix

// The copy keeps its source's order, and the last two loops of each are packed.
// RUN: sched-opt %t --sched-rewrite-transpose-dma="layout=compact transpose=buffer" %{view} BUFFER
// BUFFER:      private in0.cache
// BUFFER-NEXT: tile d2 in 5 (packed):
// BUFFER-NEXT: tile d1 in 7 (packed):
// BUFFER:      private in1.cache
// BUFFER:      tile d1 in 7 (packed):
// BUFFER-NEXT: tile d2 in 5 (packed):
// BUFFER-NEXT: out[d0, d1, d2] =

// NDDMA transposes as it loads, and broadcasts with no copy.
// RUN: sched-opt %t --sched-rewrite-transpose-dma="layout=normal transpose=nddma" %{view} NDDMA
// NDDMA:      private in0.cache
// NDDMA-NEXT: tile d1 in 7:
// NDDMA-NEXT: tile d2 in 5:
// NDDMA-NOT:  in1.cache
// NDDMA:      out[d0, d1, d2] = f(in0.cache[d0, d2, d1], in1[d1])

// RUN: sched-opt %t --sched-rewrite-transpose-dma="layout=normal transpose=nddma" \
// RUN:     --convert-sched-to-nddma | FileCheck %s --check-prefix=STRIDES
// STRIDES: nddma.load_nd {{.*}} sizes [%c5, %c7] strides [%c7, %c1] to [%c1, %c8]
// STRIDES: nddma.load_nd {{.*}} sizes [%c5, %c7] strides [%c0, %c1] to [%c1, %c8]

module attributes {transform.with_named_sequence} {
  func.func @f(%x: tensor<3x5x7xf32>, %bias: tensor<7xf32>) -> tensor<3x7x5xf32> {
    %empty = tensor.empty() : tensor<3x7x5xf32>
    %swapped = linalg.transpose ins(%x : tensor<3x5x7xf32>)
        outs(%empty : tensor<3x7x5xf32>) permutation = [0, 2, 1]
    %wide = linalg.broadcast ins(%bias : tensor<7xf32>)
        outs(%empty : tensor<3x7x5xf32>) dimensions = [0, 2]
    %y = linalg.add ins(%swapped, %wide : tensor<3x7x5xf32>, tensor<3x7x5xf32>)
        outs(%empty : tensor<3x7x5xf32>) -> tensor<3x7x5xf32>
    return %y : tensor<3x7x5xf32>
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %any = transform.sched.kernel "f" in %root
    %k = transform.sched.specialize %any "dense" dense 1
    transform.sched.parallel %k["out"] "d0"
    transform.sched.bind %k["out"] "d1" to tile
    transform.sched.bind %k["out"] "d2" to tile
    transform.sched.cache_read %k "in0" for ["out"]
    transform.sched.follow %k["in0.cache"] "out"
    transform.sched.compute_at %k["in0.cache"] in "out" at "d0"
    transform.sched.cache_read %k "in1" for ["out"]
    transform.sched.follow %k["in1.cache"] "out"
    transform.sched.compute_at %k["in1.cache"] in "out" at "d0"
    transform.yield
  }
}
