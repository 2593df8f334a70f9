// RUN: sched-opt %s --sched-embedded-pipeline=target=cuda -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: mlir-opt %t.mlir --one-shot-bufferize=bufferize-function-boundaries --expand-strided-metadata \
// RUN:   --gpu-launch-sink-index-computations --gpu-kernel-outlining --gpu-async-region \
// RUN:   --gpu-lower-to-nvvm-pipeline="cubin-chip=sm_90 cubin-features=+ptx80 cubin-format=isa" \
// RUN:   | FileCheck %s --check-prefix=FINISHED --implicit-check-not=unrealized_conversion_cast

// Blocks post their sums in memory that must start as zeros, and without
// Sched's runtime nothing else would clear it.
// CHECK:      %[[POST:.*]] = memref.alloc() {{.*}}sched.zeroed
// CHECK:      gpu.memset %[[POST]]
// CHECK:      gpu.launch

// FINISHED: llvm.call @mgpuMemset32
// FINISHED: gpu.binary {{.*}}ld.global
func.func @total(%x: tensor<4194304xf32>) -> tensor<f32> {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<4194304xf32>) outs(%zero : tensor<f32>) dimensions = [0]
  return %sum : tensor<f32>
}
