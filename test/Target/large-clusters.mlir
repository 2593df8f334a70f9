// A cluster past the hardware's size posts its states in global memory.
// RUN: sched-compile %s --target=cuda --emit=ptx | FileCheck %s --implicit-check-not=cluster
// RUN: sched-compile %s --target=cuda:chip=sm_80 --emit=ptx | FileCheck %s
// RUN: %if cuda %{ sched-run %s --target=cuda --check %}
// RUN: not sched-compile %S/Inputs/shares.mlir --target=cuda --emit=ptx 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SHARED

// CHECK-LABEL: .entry sums_kernel0(
// CHECK:       st.relaxed.gpu.global.b64
// CHECK:       ld.relaxed.gpu.global.b64
// CHECK:       st.relaxed.gpu.global.b64 [{{.*}}], 0;
// CHECK:       bar.warp.sync
// CHECK:       shfl.sync.bfly
// CHECK-NOT:   {{membar|fence|atom}}

// SHARED: error: the launch of stage "share" has clusters of 37 blocks, and those of more than 8 can only be reduced

func.func @sums(%x: tensor<5x2368xf32>) -> tensor<5xf32> {
  %y = sched.kernel "sums" -> tensor<5xf32> {
    %i = sched.axis "i" to 5
    %j = sched.axis "j" to 2368
    %add = sched.combiner "add" identity [-0.0 : f32] merge(%a: f32, %b: f32) {
      %c = arith.addf %a, %b : f32
      sched.yield %c : f32
    }
    %outer, %inner = sched.split %j by 64
    %sum = sched.stage "sum" [%i] reduce [%j] with %add
        loops [%i: block.x, %outer: cluster, %inner: thread.x] -> tensor<5xf32> {
      %element = sched.read %x[%i, %j] : tensor<5x2368xf32>
      sched.yield %element : f32
    }
    sched.yield %sum : tensor<5xf32>
  }
  return %y : tensor<5xf32>
}
