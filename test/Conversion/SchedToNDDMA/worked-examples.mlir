// The descriptors of a full tile and of the corner tail, as merge request 1967
// of graph-autofusion derives them. Offsets count elements. Each case also runs
// on the model.

// DEFINE: %{example} =
// DEFINE: %{options} =
// DEFINE: %{convert} = sched-opt %t/%{example}.mlir --convert-linalg-to-sched \
// DEFINE:     --sched-apply-script=file=%t/%{example}.script \
// DEFINE:     --sched-rewrite-transpose-dma="%{options}" \
// DEFINE:     --convert-sched-to-nddma -o %t/nddma.mlir
// DEFINE: %{run} = sched-run - --target=ascend --check=%t/reference.so
// DEFINE: %{check} = %{convert} && %{run} < %t/nddma.mlir && \
// DEFINE:     sched-compile %t/nddma.mlir --target=ascend --emit=ascendc | \
// DEFINE:     tr -d '\n' | tr ';' '\n' | FileCheck %s --check-prefix

// RUN: split-file %s %t
// RUN: sched-compile %t/example1.mlir --emit=reference -o %t/reference.so
// REDEFINE: %{example} = example1

// REDEFINE: %{options} = layout=normal transpose=buffer
// RUN: %{check} NORMAL1
// NORMAL1: InitBuffer(inQueue, 2, 384)
// NORMAL1: DataCopyPad({{.*}}{6, 40, 52, 0, 0}
// NORMAL1: transpose({{.*}}, {10, 6}, {1, 16}, {8, 1})
// NORMAL1: DataCopyPad({{.*}}{10, 24, 0, 16, 0})
// NORMAL1: DataCopyPad({{.*}} xGm[158], DataCopyExtParams{4, 12, 80, 1, 0}
// NORMAL1: transpose({{.*}}, {3, 4}, {1, 16}, {8, 1})
// NORMAL1: DataCopyPad(yGm[206], {{.*}}{3, 16, 0, 24, 0})

// REDEFINE: %{options} = layout=published transpose=buffer
// RUN: %{check} COMPACT1
// COMPACT1: InitBuffer(inQueue, 2, 256)
// COMPACT1: Compact>({{.*}}{6, 40, 52, 0, 0}
// COMPACT1: transpose({{.*}}, {10, 6}, {1, 10}, {6, 1})
// COMPACT1: Compact>({{.*}}{10, 24, 0, 16, 0})
// COMPACT1: Compact>({{.*}} xGm[158], DataCopyExtParams{4, 12, 80, 0, 0}
// COMPACT1: transpose({{.*}}, {3, 4}, {1, 3}, {4, 1})
// COMPACT1: Compact>(yGm[206], {{.*}}{3, 16, 0, 24, 0})

// With a full tile's strides on the tail, the gather picks what was not loaded.
// RUN: sed -E -e '/transpose.*sizes .%%c3, %%c4./!b' \
// RUN:     -e 's/(.*strides .%%c1,) %%c3/%%full = arith.constant 10 : index \1 %%full/' \
// RUN:     %t/nddma.mlir | not %{run} 2>&1 | FileCheck %s --check-prefix STALE
// STALE: the Ascend model stopped 'f' on core 0: DataCopyPad: poison

// REDEFINE: %{options} = layout=published transpose=nddma
// RUN: %{check} ALIGNED3
// ALIGNED3: box{{.}}{23, 1}, {1, 8}, {6, 10},
// ALIGNED3: DataCopyPad({{.*}}{10, 24, 0, 16, 0})
// ALIGNED3: {23, 1}, {1, 8}, {4, 3},
// ALIGNED3: DataCopy<float, 2>({{.*}}, xGm[158],
// ALIGNED3: DataCopyPad(yGm[206], {{.*}}{3, 16, 0, 24, 0})

// REDEFINE: %{options} = layout=compact transpose=nddma
// RUN: %{check} PACKED3
// PACKED3: box{{.}}{23, 1}, {1, 6}, {6, 10},
// PACKED3: Compact>({{.*}}{10, 24, 0, 16, 0})
// PACKED3: {23, 1}, {1, 4}, {4, 3},
// PACKED3: DataCopy<float, 2>({{.*}}, xGm[158],
// PACKED3: Compact>(yGm[206], {{.*}}{3, 16, 0, 24, 0})

// RUN: sched-compile %t/example2.mlir --emit=reference -o %t/reference.so
// REDEFINE: %{example} = example2

// REDEFINE: %{options} = layout=normal transpose=buffer
// RUN: %{check} NORMAL2
// NORMAL2: InitBuffer(inQueue, 1, 384)
// NORMAL2: InitBuffer(outQueue, 1, 576)
// NORMAL2: DataCopyPad({{.*}}{12, 12, 10, 0, 0}
// NORMAL2: transpose({{.*}}, {6, 3, 4}, {1, 16, 48}, {48, 16, 1})
// NORMAL2: DataCopyPad({{.*}}{18, 8, 0, 6, 0})
// NORMAL2: DataCopyPad({{.*}} xGm[138], DataCopyExtParams{9, 10, 12, 0, 0}
// NORMAL2: transpose({{.*}}, {5, 3, 3}, {1, 16, 48}, {48, 16, 1})
// NORMAL2: DataCopyPad(yGm[130], {{.*}}{15, 6, 0, 8, 0})

// REDEFINE: %{options} = layout=published transpose=buffer
// RUN: %{check} COMPACT2
// COMPACT2:      InitBuffer(inQueue, 1, 256)
// COMPACT2:      InitBuffer(outQueue, 1, 192)
// COMPACT2:      LoopModeParams{4, 1, 66, 64, 0, 0}
// COMPACT2-NEXT: Compact>({{.*}}{3, 12, 10, 0, 0}
// COMPACT2:      transpose({{.*}}, {6, 3, 4}, {1, 6, 32}, {16, 4, 1})
// COMPACT2:      LoopModeParams{6, 1, 32, 42, 0, 0}
// COMPACT2-NEXT: Compact>({{.*}}{3, 8, 0, 6, 0})
// COMPACT2:      Compact>(yGm[126],
// COMPACT2:      LoopModeParams{3, 1, 66, 64, 0, 0}
// COMPACT2-NEXT: Compact>({{.*}} xGm[138], DataCopyExtParams{3, 10, 12, 0, 0}
// COMPACT2:      transpose({{.*}}, {5, 3, 3}, {1, 5, 32}, {16, 3, 1})
// COMPACT2:      LoopModeParams{5, 1, 32, 42, 0, 0}
// COMPACT2-NEXT: Compact>(yGm[130], {{.*}}{3, 6, 0, 8, 0})

//--- example1.mlir
func.func @f(%x: tensor<10x23xf32>) -> tensor<23x10xf32> {
  %empty = tensor.empty() : tensor<23x10xf32>
  %y = linalg.transpose ins(%x : tensor<10x23xf32>)
      outs(%empty : tensor<23x10xf32>) permutation = [1, 0]
  return %y : tensor<23x10xf32>
}

//--- example1.script
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %any = transform.sched.kernel "f" in %root
    %k = transform.sched.specialize %any "dense" dense 1
    transform.sched.split %k["out"] "d0" by 10 tail peel
    transform.sched.split %k["out"] "d1" by 6 tail peel
    transform.sched.reorder %k["out"] ["d0.outer", "d1.outer", "d0.inner", "d1.inner"]
    transform.sched.bind %k["out"] "d0.inner" to tile
    transform.sched.bind %k["out"] "d1.inner" to tile
    transform.sched.cache_read %k "in0" for ["out"]
    transform.sched.follow %k["in0.cache"] "out"
    transform.sched.compute_at %k["in0.cache"] in "out" at "d1.outer"
    transform.yield
  }
}

//--- example2.mlir
func.func @f(%x: tensor<7x3x11xf16>) -> tensor<11x3x7xf16> {
  %empty = tensor.empty() : tensor<11x3x7xf16>
  %y = linalg.transpose ins(%x : tensor<7x3x11xf16>)
      outs(%empty : tensor<11x3x7xf16>) permutation = [2, 1, 0]
  return %y : tensor<11x3x7xf16>
}

//--- example2.script
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %any = transform.sched.kernel "f" in %root
    %k = transform.sched.specialize %any "dense" dense 1
    transform.sched.split %k["out"] "d0" by 6 tail peel
    transform.sched.split %k["out"] "d2" by 4 tail peel
    transform.sched.reorder %k["out"] ["d0.outer", "d2.outer", "d0.inner", "d1", "d2.inner"]
    transform.sched.bind %k["out"] "d0.inner" to tile
    transform.sched.bind %k["out"] "d1" to tile
    transform.sched.bind %k["out"] "d2.inner" to tile
    transform.sched.cache_read %k "in0" for ["out"]
    transform.sched.follow %k["in0.cache"] "out"
    transform.sched.compute_at %k["in0.cache"] in "out" at "d2.outer"
    transform.yield
  }
}
