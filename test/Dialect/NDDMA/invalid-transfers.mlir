// RUN: %python %S/Inputs/in_launch.py %s > %t.mlir
// RUN: sched-opt %t.mlir --split-input-file --verify-diagnostics -o /dev/null
// A paragraph without an error is the last legal value of the rule that follows.

// expected-error @+1 {{the number of rows must be a constant or the result of 'nddma.bounded'}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %n bytes %c4 gaps(%c0, %c0) : !f32

nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c4095 bytes %c0 gaps(%c0, %c0) : !f32

// expected-error @+1 {{the number of rows is 4096, but must be from 0 to 4095}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c4096 bytes %c0 gaps(%c0, %c0) : !f32

// expected-error @+1 {{the number of rows may be 4096}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %n_1_4096 bytes %c4 gaps(%c0, %c0) : !f32

// expected-error @+1 {{the number of rows may be -1}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %n_-1_4 bytes %c4 gaps(%c0, %c0) : !f32

// expected-error @+1 {{the length of a row is 2097152, but must be from 0 to 2097151}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c0 bytes %c2097152 gaps(%c0, %c0) : !f32

// expected-error @+1 {{the length of a row is 6, but must be a multiple of 4}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c1 bytes %c6 gaps(%c0, %c0) : !f32

// expected-error @+1 {{the length of a row is only a multiple of 2}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c1 bytes %n_4_40_2 gaps(%c0, %c0) : !f32

nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c1 bytes %c4 gaps(%n, %c65535) : !f32

// expected-error @+1 {{the gap in the unified buffer is 65536}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c1 bytes %c4 gaps(%n, %c65536) : !f32

nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c2 bytes %c8 gaps(%c-8, %c0) : !f32

// expected-error @+1 {{the gap in global memory is -12, but must be from -8 to 1099511627775}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c2 bytes %c8 gaps(%c-12, %c0) : !f32

// expected-error @+1 {{the gap in global memory is -4, but must be from 0 to}}
nddma.store normal %dequeue_out_f32 to %global_f32[%n] rows %c2 bytes %c8 gaps(%c0, %c-4) : !f32

// expected-error @+1 {{the gap in the unified buffer is 65536}}
nddma.store normal %dequeue_out_f32 to %global_f32[%n] rows %c1 bytes %c8 gaps(%c65536, %c0) : !f32

nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c1 bytes %c4 gaps(%c0, %c0) pad(%c8, %c8) : !f32

// expected-error @+1 {{the padding is 9, but must be from 0 to 8}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c1 bytes %c4 gaps(%c0, %c0) pad(%c0, %c9) : !f32

// expected-error @+1 {{'pad' takes the elements before a row and those after}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c1 bytes %c4 gaps(%c0, %c0) pad(%c1) : !f32

// expected-error @+1 {{can pad 64-bit elements only with 0}}
nddma.load normal %global_i64[%n] to %alloc_in_i64 rows %c1 bytes %c8 gaps(%c0, %c0) with %one_i64 : !i64

// expected-error @+1 {{in 'compact' mode, the device ignores}}
nddma.load compact %global_f32[%n] to %alloc_in_f32 rows %c2 bytes %c4 gaps(%c0, %c1) : !f32

// expected-error @+1 {{in 'compact' mode, the device ignores}}
nddma.load compact %global_f32[%n] to %alloc_in_f32 rows %c2 bytes %c4 gaps(%c0, %c0) pad(%c1, %c0) : !f32

nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c32 bytes %c4 gaps(%c0, %c0) : !f32

// expected-error @+1 {{reaches 1028 bytes of the target, which has 1024}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %n_1_33 bytes %c4 gaps(%c0, %c0) : !f32

nddma.load compact %global_f32[%n] to %alloc_in_f32 rows %c256 bytes %c4 gaps(%c0, %c0) : !f32

// expected-error @+1 {{reaches 1028 bytes of the target}}
nddma.load compact %global_f32[%n] to %alloc_in_f32 rows %c257 bytes %c4 gaps(%c0, %c0) : !f32

// expected-error @+1 {{reaches 1060 bytes of the target}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c17 bytes %c4 gaps(%c0, %c0) pad(%c8, %c0) : !f32

// expected-error @+1 {{reaches 1028 bytes of the source}}
nddma.store normal %dequeue_out_f32 to %global_f32[%n] rows %c2 bytes %c4 gaps(%c31, %c0) : !f32

// The vendor's own example.
nddma.load compact %global_i8[%n] to %alloc_in_i8 rows %c2 bytes %c40 gaps(%c0, %c0) loop(%c2, %c2, %c80, %c128, %c160, %c288) : !i8

// expected-error @+1 {{'loop' takes two counts and four pitches}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c1 bytes %c4 gaps(%c0, %c0) loop(%c2, %n, %c32) : !f32

// expected-error @+1 {{a loop's count is 0, but must be from 1 to 2097151}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c1 bytes %c4 gaps(%c0, %c0) loop(%c0, %c1, %n, %c32, %n, %c0) : !f32

// expected-error @+1 {{a loop's pitch in the unified buffer is 48, but must be a multiple of 32}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c1 bytes %c4 gaps(%c0, %c0) loop(%c2, %c1, %c4, %c48, %n, %c0) : !f32

// expected-error @+1 {{a loop's pitch in the unified buffer is 2097152}}
nddma.store normal %dequeue_out_f32 to %global_f32[%n] rows %c1 bytes %c4 gaps(%c0, %c0) loop(%c2, %c1, %c32, %c4, %c2097152, %n) : !f32

// expected-error @+1 {{a loop's pitch in global memory is 1099511627776}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c1 bytes %c4 gaps(%c0, %c0) loop(%c2, %c1, %c1099511627776, %c32, %n, %c0) : !f32

// expected-error @+1 {{reaches 1028 bytes of the target}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c1 bytes %c4 gaps(%c0, %c0) loop(%c2, %c2, %n, %c32, %n, %c992) : !f32

// Iterations may interleave.
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c4 bytes %c32 gaps(%c0, %c1) loop(%c2, %c1, %n, %c32, %n, %c0) : !f32

// expected-error @+1 {{the iterations of 'loop' overlap in the target}}
nddma.load normal %global_f32[%n] to %alloc_in_f32 rows %c4 bytes %c32 gaps(%c0, %c1) loop(%c3, %c1, %n, %c32, %n, %c0) : !f32

// expected-error @+1 {{the iterations of 'loop' overlap in the target}}
nddma.store normal %dequeue_out_f32 to %global_f32[%n] rows %c1 bytes %c8 gaps(%c0, %c0) loop(%c2, %c1, %c32, %c4, %c0, %c0) : !f32

// expected-error @+1 {{the target must be allocated from an 'in' or 'through' queue}}
nddma.load normal %global_f32[%n] to %a_f32 rows %c1 bytes %c4 gaps(%c0, %c0) : !f32

// expected-error @+1 {{the target must be allocated from}}
nddma.load normal %global_f32[%n] to %alloc_out_f32 rows %c1 bytes %c4 gaps(%c0, %c0) : !f32

// expected-error @+1 {{the source must be dequeued from an 'out' or 'through' queue}}
nddma.store normal %alloc_out_f32 to %global_f32[%n] rows %c1 bytes %c4 gaps(%c0, %c0) : !f32

// expected-error @+1 {{the source must be dequeued from}}
nddma.store normal %dequeue_in_f32 to %global_f32[%n] rows %c1 bytes %c4 gaps(%c0, %c0) : !f32

// expected-error @+1 {{the rank is 0, but must be from 1 to 5}}
nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [] strides [] to [] : !f32

// expected-error @+1 {{the rank is 6}}
nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%c1, %c1, %c1, %c1, %c1, %c1] strides [%n] to [%c1] : !f32

// expected-error @+1 {{each list must have a number for each dimension}}
nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%c1, %c1] strides [%n] to [%c1, %c1] : !f32

// expected-error @+1 {{each list must have a number for each dimension}}
nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%c1] strides [%n] to [%c1] pad [%c1] [] : !f32

// expected-error @+1 {{a size may be 0, but must be from 1 to 1048575}}
nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%n_0_8] strides [%n] to [%c1] : !f32

// expected-error @+1 {{a stride in global memory is -1}}
nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%c2] strides [%c-1] to [%c1] : !f32

nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%c1] strides [%c0] to [%c1048575] : !f32

// expected-error @+1 {{a stride in the unified buffer is 1048576}}
nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%c1] strides [%c0] to [%c1048576] : !f32

// expected-error @+1 {{a stride in the unified buffer is 524288, but must be from 0 to 524287}}
nddma.load_nd %global_i64[%n] to %alloc_in_i64 sizes [%c1] strides [%c0] to [%c524288] : !i64

// expected-error @+1 {{spans more than 2^40 bytes of global memory}}
nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%c3] strides [%c137438953472] to [%c1] : !f32

nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%c1] strides [%n] to [%c1] pad [%c255] [%c0] : !f32

// expected-error @+1 {{the padding is 256, but must be from 0 to 255}}
nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%c1] strides [%n] to [%c1] pad [%c0] [%c256] : !f32

// expected-error @+1 {{reaches 1028 bytes of the target}}
nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%c1] strides [%n] to [%c1] pad [%c255] [%c1] : !f32

// expected-error @+1 {{can pad 64-bit elements only with 0}}
nddma.load_nd %global_i64[%n] to %alloc_in_i64 sizes [%c1] strides [%n] to [%c1] pad [%c1] [%c1] with %one_i64 : !i64

nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%c16, %c16] strides [%c1, %c16] to [%c16, %c1] : !f32

// expected-error @+1 {{a stride of 15 in the target is inside the 16 elements that smaller ones span}}
nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%c16, %c16] strides [%c1, %c16] to [%c15, %c1] : !f32

// expected-error @+1 {{a stride of 4 in the target is inside the 5 elements}}
nddma.load_nd %global_f32[%n] to %alloc_in_f32 sizes [%c4, %c2] strides [%n, %n] to [%c1, %c4] pad [%c1, %c0] [%c0, %c0] : !f32
