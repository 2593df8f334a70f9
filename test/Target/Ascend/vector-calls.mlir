// RUN: sched-compile %s --target=ascend --emit=ascendc | FileCheck %s
// RUN: sched-compile %s --target=ascend -o %t.so
// RUN: %python %S/Inputs/vector_calls.py %t.so

!strided = memref<?xf32, strided<[?], offset: ?>>
!flat = memref<?xf32, strided<[1], offset: ?>>
!f32 = !nddma.local<f32>
!i32 = !nddma.local<i32>
!i64 = !nddma.local<i64>

// The input is a matrix with rows of 5, and at most 12 of those. Each row of the
// result has room for it.
// CHECK-LABEL: // Launched by "calls".
// CHECK:      static constexpr ExpConfig kAccurateExp = {ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
// CHECK:      TQue<TPosition::VECIN, 1> inQueue;
// CHECK-NEXT: pipe.InitBuffer(inQueue, 1, 256);
// CHECK-NEXT: TQue<TPosition::VECOUT, 1> outQueue;
// CHECK-NEXT: pipe.InitBuffer(outQueue, 1, 1792);
// CHECK-NEXT: TBuf<TPosition::VECCALC> scratch;
// CHECK-NEXT: pipe.InitBuffer(scratch, 1280);
// CHECK:      IndexTable table(pipe, 256, tableWork.Get<int32_t>());
// CHECK:      LocalTensor<float> buffer = scratch.Get<float>();
// CHECK-NEXT: LocalTensor<float> buffer2 = scratch.Get<float>()[64];
// CHECK:      Duplicate(out, 0.0f, 448);
// CHECK-NEXT: Copy(buffer, in, n);
// CHECK-NEXT: const uint32_t shape[] = {uint32_t(n / 5), 5};
// CHECK-NEXT: ReduceMax<float, Pattern::Reduce::AR, true>(buffer2, buffer, shape, false);
// CHECK:      GetBroadcastTilingInfo<float>(2, toShape, fromShape, false, tiling);
// CHECK-NEXT: Broadcast<float>(buffer, buffer2, toShape, fromShape, &tiling);
// CHECK-NEXT: Sub(buffer, in, buffer, n);
// CHECK-NEXT: Exp<float, kAccurateExp>(out, buffer, n);
// CHECK:      ReduceSum<float, Pattern::Reduce::RA, true>(out[64], buffer, shape2, false);
// CHECK-NEXT: synchronize<HardEvent::V_S>();
// CHECK-NEXT: const float first = in.GetValue(0);
// CHECK-NEXT: synchronize<HardEvent::S_V>();
// CHECK-NEXT: Muls(out[128], in, first, n);
// CHECK:      Compare(buffer3, in, buffer, CMPMODE::GT, 64);
// CHECK-NEXT: Select(out[192], buffer3, in, buffer, SELMODE::VSEL_TENSOR_TENSOR_MODE, n);
// CHECK-NEXT: table.transpose(out[256], in, 0, {5, n / 5}, {1, 5}, {n / 5, 1});
// CHECK-NEXT: LocalTensor<int32_t> ramp = table.ramp({n}, {1}, {-4});
// CHECK-NEXT: Adds(buffer4, ramp, int32_t((n - 1) * 4), n);
// CHECK-NEXT: Gather(out[320], in, buffer4.ReinterpretCast<uint32_t>(), 0, n);
// CHECK-NEXT: ShiftRight(buffer4, buffer4, 3, n);
// CHECK-NEXT: Cast(buffer5, buffer4, RoundMode::CAST_NONE, n);
// CHECK-NEXT: synchronize<HardEvent::V_S>();
// CHECK-NEXT: for (int64_t e = 0; e < n; ++e)
// CHECK-NEXT:   out[384].SetValue(e, xGm.GetValue(buffer5.GetValue(e)));
// CHECK-NEXT: synchronize<HardEvent::S_V>();
func.func @calls(%input: tensor<?xf32>) -> tensor<448xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %c192 = arith.constant 192 : index
  %c256 = arith.constant 256 : index
  %c320 = arith.constant 320 : index
  %c384 = arith.constant 384 : index
  %c448 = arith.constant 448 : index
  %c1792 = arith.constant 1792 : index
  %back = arith.constant -4 : index
  %three = arith.constant 3 : i32
  %zero = arith.constant 0.0 : f32
  %tenth = arith.constant 0.1 : f32
  %length = tensor.dim %input, %c0 : tensor<?xf32>
  %buffer = bufferization.to_buffer %input : tensor<?xf32> to !strided
  %from = memref.cast %buffer : !strided to !flat
  %to = memref.alloc() : memref<448xf32>
  nddma.launch %c1 {
    %inputs = nddma.queue in bytes 256 buffers 1
    %outputs = nddma.queue out bytes 1792 buffers 1
    %table = nddma.table bytes 256
    %x = nddma.global %from : !flat to !nddma.global<f32>
    %y = nddma.global %to : memref<448xf32> to !nddma.global<f32>
    %work = nddma.buffer bytes 256 at 0 : !f32
    %maxima = nddma.buffer bytes 64 at 256 : !f32
    %mask = nddma.buffer bytes 32 at 320 : !nddma.local<ui8>
    %offsets = nddma.buffer bytes 256 at 512 : !i32
    %addresses = nddma.buffer bytes 512 at 768 : !i64
    %n = nddma.bounded %length from 5 to 60
    %quotient = arith.divui %n, %c5 : index
    %rows = nddma.bounded %quotient from 1 to 12
    %product = arith.muli %n, %c4 : index
    %bytes = nddma.bounded %product from 20 to 240 multiple_of 4

    %empty = nddma.alloc %inputs : !f32
    nddma.load normal %x[%c0] to %empty rows %c1 bytes %bytes gaps(%c0, %c0) : !f32
    nddma.enqueue %inputs, %empty : !f32
    %in = nddma.dequeue %inputs : !f32
    %out = nddma.alloc %outputs : !f32
    nddma.fill %zero to %out count %c448 : !f32

    nddma.compute copy %in to %work count %n : !f32
    nddma.reduce max rows %work shape [%rows, %c5] to %maxima : !f32
    nddma.broadcast %maxima shape [%rows, %c1] to %work shape [%rows, %c5] : !f32
    nddma.compute sub %in, %work to %work count %n : !f32
    nddma.compute exp %work to %out count %n : !f32

    %sums = nddma.view %out[%c64] : !f32 to !f32
    nddma.compute copy %in to %work count %n : !f32
    nddma.reduce add columns %work shape [%rows, %c5] to %sums : !f32

    %scaled = nddma.view %out[%c128] : !f32 to !f32
    %first = nddma.first %in : !f32
    nddma.compute mul %in by %first to %scaled count %n : !f32

    %clipped = nddma.view %out[%c192] : !f32 to !f32
    nddma.fill %tenth to %work count %c64 : !f32
    nddma.compare gt %in, %work to %mask count %c64 : !f32
    nddma.select %mask, %in, %work to %clipped count %n : !f32

    %transposed = nddma.view %out[%c256] : !f32 to !f32
    nddma.transpose %in[%c0] to %transposed sizes [%c5, %rows]
        strides [%c1, %c5] to [%rows, %c1] table %table : !f32

    %reversed = nddma.view %out[%c320] : !f32 to !f32
    %ramp = nddma.ramp %table sizes [%n] strides [%c1] steps [%back]
    %last = arith.subi %n, %c1 : index
    %end = arith.muli %last, %c4 : index
    %start = arith.index_cast %end : index to i32
    nddma.compute add %ramp by %start to %offsets count %n : !i32
    nddma.gather %in[%offsets] to %reversed count %n : !f32

    %fetched = nddma.view %out[%c384] : !f32 to !f32
    nddma.compute shr %offsets by %three to %offsets count %n : !i32
    nddma.cast none %offsets to %addresses count %n : !i32 to !i64
    nddma.load_scalars %x[%addresses] to %fetched count %n : !f32

    nddma.free %inputs, %in : !f32
    nddma.enqueue %outputs, %out : !f32
    %full = nddma.dequeue %outputs : !f32
    nddma.store normal %full to %y[%c0] rows %c1 bytes %c1792 gaps(%c0, %c0) : !f32
    nddma.free %outputs, %full : !f32
  }
  %result = bufferization.to_tensor %to : memref<448xf32> to tensor<448xf32>
  return %result : tensor<448xf32>
}
