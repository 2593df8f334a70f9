// RUN: sched-compile %s --target=ascend --emit=ascendc | FileCheck %s
// RUN: sched-compile %s --target=ascend -o %t.so
// RUN: %python %S/Inputs/transfers.py %t.so

// The pipeline's output holds the source, and parses again.
// RUN: sched-opt %s --sched-pipeline=target=ascend | sched-opt | FileCheck %s --check-prefix=IR
// IR-NOT: nddma.
// IR:     llvm.func @sched_copy_tiles_kernel0(!llvm.ptr, !llvm.ptr, i64) attributes {sched.ascend_c = "// Launched by

!strided = memref<?xf32, strided<[?], offset: ?>>
!flat = memref<?xf32, strided<[1], offset: ?>>
!f32 = !nddma.local<f32>

// Only the helpers that are used.
// CHECK:     #include "kernel_operator.h"
// CHECK-NOT: maxOf
// CHECK:     __aicore__ inline int64_t minOf(
// CHECK-NOT: IndexTable

// Three cores take turns with tiles of 64 elements.
// CHECK-LABEL: // Launched by "copy.tiles".
// CHECK-NEXT: extern "C" __global__ __vector__ void sched_copy_tiles_kernel0(GM_ADDR x, GM_ADDR y, int64_t n) {
// CHECK-NEXT:   SetSaturationFlag<SaturationMode::FLOAT>(false);
// CHECK-NEXT:   SetSaturationFlag<SaturationMode::CAST>(false);
// CHECK-EMPTY:
// CHECK-NEXT:   GlobalTensor<float> xGm;
// CHECK-NEXT:   xGm.SetGlobalBuffer((__gm__ float *)x);
// CHECK:        TPipe pipe;
// CHECK-NEXT:   TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> copyQueue;
// CHECK-NEXT:   pipe.InitBuffer(copyQueue, 2, 256);
// CHECK-EMPTY:
// CHECK-NEXT:   for (int64_t i = GetBlockIdx() * 64; i < n; i += 192) {
// CHECK-NEXT:     const int64_t bytes = minOf(n - i, 64) * 4;
// CHECK-NEXT:     LocalTensor<float> loading = copyQueue.AllocTensor<float>();
// CHECK-NEXT:     DataCopyPad(loading, xGm[i], DataCopyExtParams{1, uint32_t(bytes), 0, 0, 0},
// CHECK-NEXT:                 DataCopyPadExtParams<float>{false, 0, 0, 0});
// CHECK-NEXT:     copyQueue.EnQue(loading);
// CHECK-NEXT:     LocalTensor<float> storing = copyQueue.DeQue<float>();
// CHECK-NEXT:     DataCopyPad(yGm[i], storing, DataCopyExtParams{1, uint32_t(bytes), 0, 0, 0});
// CHECK-NEXT:     copyQueue.FreeTensor(storing);
// CHECK-NEXT:   }
// CHECK-NEXT: }
func.func @copy.tiles(%input: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %c192 = arith.constant 192 : index
  %n = tensor.dim %input, %c0 : tensor<?xf32>
  %buffer = bufferization.to_buffer %input : tensor<?xf32> to !strided
  %from = memref.cast %buffer : !strided to !flat
  %to = memref.alloc(%n) : memref<?xf32>
  nddma.launch %c3 {
    %queue = nddma.queue through bytes 256 buffers 2
    %x = nddma.global %from : !flat to !nddma.global<f32>
    %y = nddma.global %to : memref<?xf32> to !nddma.global<f32>
    %core = nddma.core_index
    %first = arith.muli %core, %c64 : index
    scf.for %at = %first to %n step %c192 {
      %left = arith.subi %n, %at : index
      %size = arith.minsi %left, %c64 : index
      %product = arith.muli %size, %c4 : index
      %bytes = nddma.bounded %product from 4 to 256 multiple_of 4
      %empty = nddma.alloc %queue : !f32
      nddma.load normal %x[%at] to %empty rows %c1 bytes %bytes gaps(%c0, %c0) : !f32
      nddma.enqueue %queue, %empty : !f32
      %full = nddma.dequeue %queue : !f32
      nddma.store normal %full to %y[%at] rows %c1 bytes %bytes gaps(%c0, %c0) : !f32
      nddma.free %queue, %full : !f32
    }
  }
  %result = bufferization.to_tensor %to : memref<?xf32> to tensor<?xf32>
  return %result : tensor<?xf32>
}

// Four transfers of a 10x23 matrix, each of which fills 64 elements of the result.
// CHECK-LABEL: // Launched by "windows\0A*/ \\".
// CHECK:      NdDmaDci();
// CHECK:      DataCopyPad<float, PaddingMode::Compact>(loading, xGm, DataCopyExtParams{6, 40, 52, 0, 0},
// CHECK-NEXT:     DataCopyPadExtParams<float>{true, 0, 0, -1.5f});
// CHECK:      DataCopyPad(loading2, xGm[2], DataCopyExtParams{8, 12, 80, 0, 0},
// CHECK-NEXT:             DataCopyPadExtParams<float>{true, 1, 2, -__builtin_inff()});
// CHECK:      SetLoopModePara(LoopModeParams{4, 2, 184, 32, 20, 128}, DataCopyMVType::OUT_TO_UB);
// CHECK-NEXT: DataCopyPad<float, PaddingMode::Compact>(loading3, xGm, DataCopyExtParams{2, 16, 76, 0, 0},
// CHECK:      ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
// CHECK:      SetLoopModePara(LoopModeParams{2, 1, 128, 16, 0, 0}, DataCopyMVType::UB_TO_OUT);
// CHECK-NEXT: DataCopyPad<float, PaddingMode::Compact>(yGm[128], storing3, DataCopyExtParams{8, 16, 0, 16, 0});
// CHECK-NEXT: ResetLoopModePara(DataCopyMVType::UB_TO_OUT);
// CHECK:      const NdDmaLoopInfo<3> box{{[{][{]}}23, 1, 0}, {1, 8, 32}, {4, 3, 2}, {1, 0, 0}, {3, 1, 0}};
// CHECK-NEXT: DataCopy<float, 3>(loading4, xGm[158], NdDmaParams<float, 3>{box, -1.5f});
func.func @"windows\0A*/ \\"(%input: tensor<?xf32>) -> tensor<256xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %c8 = arith.constant 8 : index
  %c12 = arith.constant 12 : index
  %c16 = arith.constant 16 : index
  %c20 = arith.constant 20 : index
  %c23 = arith.constant 23 : index
  %c32 = arith.constant 32 : index
  %c40 = arith.constant 40 : index
  %c52 = arith.constant 52 : index
  %c64 = arith.constant 64 : index
  %c76 = arith.constant 76 : index
  %c80 = arith.constant 80 : index
  %c128 = arith.constant 128 : index
  %c158 = arith.constant 158 : index
  %c184 = arith.constant 184 : index
  %c192 = arith.constant 192 : index
  %c256 = arith.constant 256 : index
  %fill = arith.constant -1.5 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %buffer = bufferization.to_buffer %input : tensor<?xf32> to !strided
  %base, %offset, %size, %stride = memref.extract_strided_metadata %buffer
      : !strided -> memref<f32>, index, index, index
  // The matrix is the last 230 elements.
  %c230 = arith.constant 230 : index
  %skipped = arith.subi %size, %c230 : index
  %from = memref.reinterpret_cast %base to offset: [%skipped], sizes: [%c230], strides: [1]
      : memref<f32> to !flat
  %to = memref.alloc() : memref<256xf32>
  nddma.launch %c1 {
    %queue = nddma.queue through bytes 256 buffers 1
    %x = nddma.global %from : !flat to !nddma.global<f32>
    %y = nddma.global %to : memref<256xf32> to !nddma.global<f32>

    %0 = nddma.alloc %queue : !f32
    nddma.load compact %x[%c0] to %0 rows %c6 bytes %c40 gaps(%c52, %c0) with %fill : !f32
    nddma.enqueue %queue, %0 : !f32
    %1 = nddma.dequeue %queue : !f32
    nddma.store normal %1 to %y[%c0] rows %c1 bytes %c256 gaps(%c0, %c0) : !f32
    nddma.free %queue, %1 : !f32

    %2 = nddma.alloc %queue : !f32
    nddma.load normal %x[%c2] to %2 rows %c8 bytes %c12 gaps(%c80, %c0) pad(%c1, %c2)
        with %lowest : !f32
    nddma.enqueue %queue, %2 : !f32
    %3 = nddma.dequeue %queue : !f32
    nddma.store normal %3 to %y[%c64] rows %c1 bytes %c256 gaps(%c0, %c0) : !f32
    nddma.free %queue, %3 : !f32

    %4 = nddma.alloc %queue : !f32
    nddma.load compact %x[%c0] to %4 rows %c2 bytes %c16 gaps(%c76, %c0)
        loop(%c4, %c2, %c184, %c32, %c20, %c128) : !f32
    nddma.enqueue %queue, %4 : !f32
    %5 = nddma.dequeue %queue : !f32
    nddma.store compact %5 to %y[%c128] rows %c8 bytes %c16 gaps(%c0, %c16)
        loop(%c2, %c1, %c128, %c16, %c0, %c0) : !f32
    nddma.free %queue, %5 : !f32

    %6 = nddma.alloc %queue : !f32
    nddma.load_nd %x[%c158] to %6 sizes [%c4, %c3, %c2] strides [%c23, %c1, %c0] to [%c1, %c8, %c32]
        pad [%c1, %c0, %c0] [%c3, %c1, %c0] with %fill : !f32
    nddma.enqueue %queue, %6 : !f32
    %7 = nddma.dequeue %queue : !f32
    nddma.store normal %7 to %y[%c192] rows %c1 bytes %c256 gaps(%c0, %c0) : !f32
    nddma.free %queue, %7 : !f32
  }
  %result = bufferization.to_tensor %to : memref<256xf32> to tensor<256xf32>
  return %result : tensor<256xf32>
}
