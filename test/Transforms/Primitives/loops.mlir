// What the primitives on loops do, and that the results stay right.
// RUN: %cases loops %s | FileCheck %s
// RUN: %cases check %s

// -----
// Nested partial tiles count no element twice.
// KERNEL: dynamic
// EXECUTE: --shape=3x33
// EXECUTE: --shape=2x0
transform.sched.split %k["sum"] "d1" by 8 tail peel
transform.sched.split %k["sum"] "d1.inner" by 3
transform.sched.vectorize %k["sum"] "d1.inner.inner"
transform.sched.unroll %k["sum"] "d1.inner.outer"
transform.sched.parallel %k["sum"] "d0"

// CHECK-LABEL: kernel "dynamic":
// CHECK-NEXT:    launch |d0| tasks:
// CHECK-NEXT:      core d0 in |d0|:
// CHECK-NEXT:        for d1.outer in ceil(|d1|/8) (reduced, tail peel):
// CHECK-NEXT:          unroll d1.inner.outer in 3 (reduced, tail guard):
// CHECK-NEXT:            vector d1.inner.inner in 3 (reduced):
// CHECK-NEXT:              sum[d0] add= in0[d0, d1]

// -----
// A shifted tile overlaps its neighbour.
// KERNEL: columns
// EXECUTE:
transform.sched.split %k["sum"] "d1" by 8 tail shift
transform.sched.reorder %k["sum"] ["d0", "d1.inner"]
transform.sched.vectorize %k["sum"] "d1.inner"

// CHECK-LABEL: kernel "columns":
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d1.outer in 3 (tail shift):
// CHECK-NEXT:        for d0 in 37 (reduced):
// CHECK-NEXT:          vector d1.inner in 8:
// CHECK-NEXT:            sum[d1] add= in0[d0, d1]

// -----
// Tiles begin at aligned elements of each row.
// KERNEL: rows
// EXECUTE: --offset=1
transform.sched.split %k["sum"] "d1" by 8 origin "in0" align 4
transform.sched.vectorize %k["sum"] "d1.inner"

// CHECK-LABEL: kernel "rows":
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d0 in 5:
// CHECK-NEXT:        for d1.outer in 5 (reduced, aligned to 4 in in0, tail guard):
// CHECK-NEXT:          vector d1.inner in 8 (reduced):
// CHECK-NEXT:            sum[d0] add= in0[d0, d1]

// -----
// A name is looked up among the stage's own loops.
// KERNEL: softmax
transform.sched.split %k["max"] "d1" by 2
transform.sched.split %k["sum"] "d1" by 4
transform.sched.unroll %k["max"] "d1.inner"
transform.sched.vectorize %k["sum"] "d1.inner"

// CHECK-LABEL: kernel "softmax":
// CHECK:       unroll d1.inner in 2 (reduced):
// CHECK:       vector d1.inner in 4 (reduced):

// -----
// Loops fuse in any order.
// KERNEL: transpose
// EXECUTE:
transform.sched.fuse %k["out"] ["d1", "d0"]
transform.sched.split %k["out"] "d1_d0" by 4
transform.sched.vectorize %k["out"] "d1_d0.inner"

// CHECK-LABEL: kernel "transpose":
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d1_d0.outer in 121 (tail guard):
// CHECK-NEXT:        vector d1_d0.inner in 4:
// CHECK-NEXT:          out[d0, d1] = in0[d1, d0]

// -----
// Contiguous loops merge only if they have one role.
// KERNEL: planes
transform.sched.merge_axes %k["sum"]

// CHECK-LABEL: kernel "planes":
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d0 in 67:
// CHECK-NEXT:        for d2_d3 in 21 (reduced):
// CHECK-NEXT:          sum[d0] add= in0[d0, 0, d2, d3]

// -----
// A stage follows the loops of another.
// KERNEL: softmax
transform.sched.split %k["out"] "d1" by 8
transform.sched.vectorize %k["out"] "d1.inner"
transform.sched.follow %k["max"] "out"

// CHECK-LABEL: kernel "softmax":
// CHECK:         for d0 in 5:
// CHECK-NEXT:      for d1.outer in 5 (reduced, tail guard):
// CHECK-NEXT:        vector d1.inner in 8 (reduced):
// CHECK-NEXT:          max[d0] max= in0[d0, d1]

// -----
// A variant may rely on its conditions, and the kernel is its fallback.
// KERNEL: dynamic
// EXECUTE: --shape=3x8
%v = transform.sched.specialize %k "short" dense 4 when ["d1"] at_most 8 multiple_of 4 when ["d0"] at_least 2
transform.sched.split %v["sum"] "d1" by 4 tail exact
transform.sched.unroll %v["sum"] "d1.outer"

// CHECK-LABEL: kernel "dynamic.short" if dense, aligned to 4 bytes, |d1| <= 8, |d1| % 4 == 0, |d0| >= 2:
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d0 in |d0|:
// CHECK-NEXT:        unroll d1.outer in ceil(|d1|/4) (reduced, at most 2):
// CHECK-NEXT:          for d1.inner in 4 (reduced):
// CHECK-NEXT:            sum[d0] add= in0[d0, d1]
// CHECK-EMPTY:
// CHECK-NEXT:  kernel "dynamic" otherwise:
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d0 in |d0|:
// CHECK-NEXT:        for d1 in |d1| (reduced):
// CHECK-NEXT:          sum[d0] add= in0[d0, d1]
