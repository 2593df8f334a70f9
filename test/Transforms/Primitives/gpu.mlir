// Blocks, threads, workgroup memory and barriers.
// RUN: %cases loops %s | FileCheck %s

// -----
// A tile goes through padded workgroup memory, with a barrier on either side in a loop.
// KERNEL: transpose
// EXECUTE:
transform.sched.split %k["out"] "d0" by 16
transform.sched.bind %k["out"] "d0.inner" to thread.y
transform.sched.bind %k["out"] "d1" to thread.x
transform.sched.cache_read %k "in0" for ["out"]
transform.sched.compute_at %k["in0.cache"] in "out" at "d0.outer"
transform.sched.bind %k["in0.cache"] "d1" to thread.x
transform.sched.bind %k["in0.cache"] "d0.inner" to thread.y
transform.sched.set_scope %k["in0.cache"] workgroup pad 1

// CHECK-LABEL: kernel "transpose":
// CHECK-NEXT:    launch 1 blocks of 13 x 16 threads:
// CHECK-NEXT:      for d0.outer in 3 (tail guard):
// CHECK-NEXT:        barrier
// CHECK-NEXT:        workgroup in0.cache: f32[13, 17]
// CHECK-NEXT:        thread.x d1 in 13:
// CHECK-NEXT:          thread.y d0.inner in 16:
// CHECK-NEXT:            in0.cache[d1, d0] = in0[d1, d0]
// CHECK-NEXT:        barrier
// CHECK-NEXT:        thread.y d0.inner in 16:
// CHECK-NEXT:          thread.x d1 in 13:
// CHECK-NEXT:            out[d0, d1] = in0.cache[d1, d0]

// -----
// Short rows are loaded as one flat run.
// KERNEL: planes
// EXECUTE:
transform.sched.split %k["sum"] "d0" by 32
transform.sched.bind %k["sum"] "d0.outer" to block.x
transform.sched.bind %k["sum"] "d0.inner" to thread.x
transform.sched.cache_span %k "in0" for ["sum"] at "d0.outer" lanes 4

// CHECK-LABEL: kernel "planes":
// CHECK-NEXT:    launch 3 blocks of 32 threads:
// CHECK-NEXT:      block.x d0.outer in 3 (tail guard):
// CHECK-NEXT:        workgroup in0.cache: i32[32, 1, 7, 3]
// CHECK-NEXT:        unroll d0.inner_d2_d3.outer in 6 (tail guard):
// CHECK-NEXT:          thread.x d0.inner_d2_d3.inner.outer in 32:
// CHECK-NEXT:            vector d0.inner_d2_d3.inner.inner in 4:
// CHECK-NEXT:              for in0.d1 in 1:
// CHECK-NEXT:                in0.cache[d0, in0.d1, d2, d3] = in0[d0, in0.d1, d2, d3]
// CHECK-NEXT:        barrier
// CHECK-NEXT:        thread.x d0.inner in 32:
// CHECK-NEXT:          for d2 in 7 (reduced):
// CHECK-NEXT:            for d3 in 3 (reduced):
// CHECK-NEXT:              sum[d0] add= in0.cache[d0, 0, d2, d3]

// -----
// The last block combines the partial results of a row.
// KERNEL: rows
// EXECUTE:
transform.sched.bind %k["sum"] "d0" to block.x
transform.sched.split %k["sum"] "d1" by 8
transform.sched.rfactor %k["sum"] ["d1.outer"]
transform.sched.bind %k["sum.partial"] "d1.outer" to block.y
transform.sched.bind %k["sum.partial"] "d1.inner" to thread.x
transform.sched.compute_at %k["sum.partial"] in "sum" at "d0"

// CHECK-LABEL: kernel "rows":
// CHECK-NEXT:    global sum.partial: f32[5, 5]
// CHECK-NEXT:    launch 5 x 5 blocks of 8 threads:
// CHECK-NEXT:      block.x d0 in 5:
// CHECK-NEXT:        block.y d1.outer in 5 (tail guard):
// CHECK-NEXT:          thread.x d1.inner in 8 (reduced):
// CHECK-NEXT:            sum.partial[d0, d1.outer] add= in0[d0, d1]
// CHECK-NEXT:        in the last block to get here:
// CHECK-NEXT:          for d1.outer in 5 (reduced):
// CHECK-NEXT:            sum[d0] add= sum.partial[d0, d1.outer]

// -----
// The blocks of a cluster share a row.
// KERNEL: rows
// EXECUTE:
transform.sched.bind %k["sum"] "d0" to block.x
transform.sched.split %k["sum"] "d1" by 32
transform.sched.bind %k["sum"] "d1.outer" to cluster
transform.sched.bind %k["sum"] "d1.inner" to thread.x

// CHECK-LABEL: kernel "rows":
// CHECK-NEXT:    launch 5 clusters of 2 blocks of 32 threads:
// CHECK-NEXT:      block.x d0 in 5:
// CHECK-NEXT:        cluster d1.outer in 2 (reduced, tail guard):
// CHECK-NEXT:          thread.x d1.inner in 32 (reduced):
// CHECK-NEXT:            sum[d0] add= in0[d0, d1]
