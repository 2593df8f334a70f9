// RUN: %python %S/Inputs/in_launch.py %s > %t.mlir
// RUN: sched-opt %t.mlir --split-input-file --verify-diagnostics -o /dev/null
// A paragraph without an error is the last legal value of the rule that follows.

nddma.fill %one_i32 to %a_i32 count %n_1_256 : !i32

// expected-error @+1 {{reaches 1028 bytes of the target, which has 1024}}
nddma.fill %one_i32 to %a_i32 count %n_1_257 : !i32

// expected-error @+1 {{the count may be 0, but must be from 1 to}}
nddma.fill %one_i32 to %a_i32 count %n_0_8 : !i32

%view = nddma.view %a_i32[%c8] : !i32 to !i64
// expected-error @+1 {{reaches 1000 bytes of the target, which has 992}}
nddma.fill %one_i64 to %view count %c125 : !i64

// expected-error @+1 {{'add' takes two operands}}
nddma.compute add %a_f32 to %b_f32 count %c8 : !f32

// expected-error @+1 {{'add' takes two operands}}
nddma.compute add %a_i32, %a_i32 by %one_i32 to %b_i32 count %c8 : !i32

// expected-error @+1 {{'exp' takes one operand}}
nddma.compute exp %a_f32, %a_f32 to %b_f32 count %c8 : !f32

// expected-error @+1 {{the device has no 'mul' of i8}}
nddma.compute mul %a_i8, %a_i8 to %b_i8 count %c8 : !i8

// expected-error @+1 {{the device has no 'exp' of bf16}}
nddma.compute exp %a_bf16 to %b_bf16 count %c8 : !bf16

// expected-error @+1 {{the device has no 'add' of f64}}
nddma.compute add %a_f64, %a_f64 to %b_f64 count %c8 : !f64

// expected-error @+1 {{the device has no 'sub' by a scalar of i32}}
nddma.compute sub %a_i32 by %one_i32 to %b_i32 count %c8 : !i32

nddma.compute exp %a_f32 to %a_f32 count %c8 : !f32

// expected-error @+1 {{the first operand must be apart from the target}}
nddma.compute tanh %a_f32 to %a_f32 count %c8 : !f32

%view = nddma.view %a_f32[%c8] : !f32 to !f32
nddma.compute add %b_f32, %view to %a_f32 count %c8 : !f32

%view = nddma.view %a_f32[%c8] : !f32 to !f32
// expected-error @+1 {{the second operand must be the same as the target or apart from the target}}
nddma.compute add %b_f32, %view to %a_f32 count %c9 : !f32

// expected-error @+1 {{the first operand is read before it is dequeued}}
nddma.compute copy %alloc_in_f32 to %a_f32 count %c8 : !f32

// expected-error @+1 {{the target is written after it is enqueued}}
nddma.compute copy %a_f32 to %dequeue_out_f32 count %c8 : !f32

// expected-error @+1 {{the source is in a 'through' queue, which does not wait for vector calls}}
%first = nddma.first %dequeue_through_f32 : !f32

%ramp = nddma.ramp %table sizes [%c8] strides [%c1] steps [%c1]
// expected-error @+1 {{the target is a ramp, which is read only}}
nddma.fill %one_i32 to %ramp count %c8 : !i32

// expected-error @+1 {{the device has no cast from i8 to f32 with rounding 'none'}}
nddma.cast none %a_i8 to %b_f32 count %c8 : !i8 to !f32

// expected-error @+1 {{the device has no cast from f16 to f32 with rounding 'rint'}}
nddma.cast rint %a_f16 to %b_f32 count %c8 : !f16 to !f32

nddma.cast rint %a_i32 to %a_f32 count %c8 : !i32 to !f32

// expected-error @+1 {{the source must be apart from the target}}
nddma.cast none %a_f16 to %a_f32 count %c8 : !f16 to !f32

nddma.compare lt %a_f32, %a_f32 to %b_ui8 count %n_64_256_64 : !f32

// expected-error @+1 {{the count is 64, but must be a multiple of 128}}
nddma.compare lt %a_f16, %a_f16 to %b_ui8 count %c64 : !f16

// expected-error @+1 {{reaches 1056 bytes of the target}}
nddma.compare lt %big_i8, %big_i8 to %b_ui8 count %c8448 : !i8

// expected-error @+1 {{the device has no select of f64}}
nddma.select %b_ui8, %a_f64, %a_f64 to %a_f64 count %c8 : !f64

// expected-error @+1 {{the mask must be apart from the target}}
nddma.select %a_ui8, %b_f32, %b_f32 to %a_f32 count %c8 : !f32

// expected-error @+1 {{the device has no reduction by 'add' of f16}}
nddma.reduce add rows %a_f16 shape [%c2, %c2] to %b_f16 : !f16

// expected-error @+1 {{the device has no reduction by 'mul' of f32}}
nddma.reduce mul rows %a_f32 shape [%c2, %c2] to %b_f32 : !f32

nddma.reduce max rows %big_f32 shape [%c2, %c257] to %b_f32 : !f32

// expected-error @+1 {{reaches 1028 bytes of the target}}
nddma.reduce max columns %big_f32 shape [%c2, %c257] to %b_f32 : !f32

// expected-error @+1 {{reaches 1088 bytes of the source}}
nddma.reduce max rows %a_f32 shape [%n_1_17, %c16] to %b_f32 : !f32

%ramp = nddma.ramp %table sizes [%c8] strides [%c1] steps [%c1]
// expected-error @+1 {{the source is a ramp, which is read only}}
nddma.reduce max rows %ramp shape [%c2, %c2] to %b_i32 : !i32

// expected-error @+1 {{a size of the source is neither 1 nor the target's}}
nddma.broadcast %a_f32 shape [%c2, %c3] to %b_f32 shape [%c2, %c4] : !f32

// expected-error @+1 {{the rank is 0, but must be from 1 to 9}}
nddma.broadcast %a_f32 shape [] to %b_f32 shape [] : !f32

// expected-error @+1 {{reaches 1032 bytes of the target}}
nddma.broadcast %a_f32 shape [%c1, %c3] to %b_f32 shape [%c86, %c3] : !f32

// expected-error @+1 {{the last stride must be 1}}
%ramp = nddma.ramp %table sizes [%c8] strides [%c2] steps [%c1]

// expected-error @+1 {{a stride of 7 is inside the 8 elements that later ones span}}
%ramp = nddma.ramp %table sizes [%c2, %c8] strides [%c7, %c1] steps [%c1, %c1]

// expected-error @+1 {{reaches 1028 bytes of the table, which has 1024}}
%ramp = nddma.ramp %table sizes [%c257] strides [%c1] steps [%c1]

// expected-error @+1 {{a step is 2147483648}}
%ramp = nddma.ramp %table sizes [%c8] strides [%c1] steps [%c2147483648]

// expected-error @+1 {{each list must have a number for each dimension}}
%ramp = nddma.ramp %table sizes [%c8] strides [%c1] steps [%c1, %c1]

nddma.transpose %big_f16[%c0] to %a_f16 sizes [%c2] strides [%c65535] to [%c1] table %table : !f16

// expected-error @+1 {{reaches over 65537 narrow elements, and the limit is 65536}}
nddma.transpose %big_f16[%c0] to %a_f16 sizes [%c2] strides [%c65536] to [%c1] table %table : !f16

// expected-error @+1 {{reaches 1028 bytes of the source}}
nddma.transpose %b_f32[%c250] to %a_f32 sizes [%c7] strides [%c1] to [%c1] table %table : !f32

// expected-error @+1 {{a stride is -1}}
nddma.transpose %b_f32[%c8] to %a_f32 sizes [%c7] strides [%c-1] to [%c1] table %table : !f32

// expected-error @+1 {{the source must be apart from the target}}
nddma.transpose %a_f32[%c0] to %a_f32 sizes [%c7] strides [%c1] to [%c1] table %table : !f32

// expected-error @+1 {{the device has no gather of f64}}
nddma.gather %big_f64[%b_i32] to %a_f64 count %c8 : !f64

// expected-error @+1 {{reaches 1028 bytes of the offsets}}
nddma.gather %big_i8[%b_i32] to %a_i8 count %c257 : !i8

// expected-error @+1 {{reaches 1032 bytes of the offsets}}
nddma.load_scalars %global_f32[%b_i64] to %a_f32 count %c129 : !f32

// expected-error @+1 {{states bounds that no number has}}
%0 = nddma.bounded %n from 8 to 4

// expected-error @+1 {{states bounds that no number has}}
%0 = nddma.bounded %n from 5 to 7 multiple_of 4

// expected-error @+1 {{the value is 9, but must be from 0 to 8}}
%0 = nddma.bounded %c9 from 0 to 8

// expected-error @+1 {{cannot change the size of an element}}
%0 = nddma.global %memory_f32 : memref<?xf32> to !nddma.global<f16>

// expected-error @+1 {{the device has no tensors of 'i1'}}
%0 = nddma.buffer bytes 32 at 0 : !nddma.local<i1>

// expected-error @+1 {{the offset is 16, but must be a multiple of 32}}
%0 = nddma.buffer bytes 32 at 16 : !f32

// expected-error @+1 {{the size is -32, but must be from 1 to 253952}}
%0 = nddma.buffer bytes -32 at 0 : !f32

// expected-error @+1 {{the size is 0}}
%0 = nddma.table bytes 0

// expected-error @+1 {{the number of buffers is 0, but must be from 1 to 64}}
%0 = nddma.queue in bytes 32 buffers 0

// expected-error @+1 {{the offset is only a multiple of 8, but must be a multiple of 16}}
%0 = nddma.view %a_f16[%n_0_64_8] : !f16 to !f16

// expected-error @+1 {{the offset is 256, but must be from 0 to 255}}
%0 = nddma.view %a_f32[%c256] : !f32 to !f32

// expected-error @+1 {{the source must come straight from a buffer, a queue or a ramp}}
%0 = nddma.view %0 : !f32 to !f32

// expected-error @+1 {{the tensor must be allocated from the same queue}}
nddma.enqueue %out, %alloc_in_f32 : !f32

// expected-error @+1 {{the tensor must be allocated from the same queue}}
nddma.enqueue %in, %dequeue_in_f32 : !f32

// expected-error @+1 {{the tensor must be allocated or dequeued from the same queue}}
nddma.free %in, %a_f32 : !f32

// expected-error @+1 {{cannot be inside another launch}}
nddma.launch %n { %0 = nddma.core_index }
