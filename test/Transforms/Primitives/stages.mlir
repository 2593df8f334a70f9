// What the primitives on stages do, and that the results stay right.
// RUN: %cases loops %s | FileCheck %s
// RUN: %cases check %s

// -----
// The initial value is added once, however many partial results there are.
// KERNEL: dynamic
// EXECUTE: --shape=3x37
transform.sched.split %k["sum"] "d1" by 16
transform.sched.rfactor %k["sum"] ["d1.outer"]
transform.sched.parallel %k["sum.partial"] "d1.outer"

// CHECK-LABEL: kernel "dynamic":
// CHECK-NEXT:    global sum.partial: f32[|d0|, ceil(|d1|/16)]
// CHECK-NEXT:    launch ceil(|d1|/16) tasks:
// CHECK-NEXT:      for d0 in |d0|:
// CHECK-NEXT:        core d1.outer in ceil(|d1|/16) (tail guard):
// CHECK-NEXT:          for d1.inner in 16 (reduced):
// CHECK-NEXT:            sum.partial[d0, d1.outer] add= in0[d0, d1]
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d0 in |d0|:
// CHECK-NEXT:        for d1.outer in ceil(|d1|/16) (reduced):
// CHECK-NEXT:          sum[d0] add= sum.partial[d0, d1.outer]

// -----
// An attached stage keeps one iteration's elements, and shares later edits.
// KERNEL: softmax
// EXECUTE:
transform.sched.compute_at %k["sum"] in "out" at "d0"
transform.sched.compute_at %k["exp"] in "out" at "d0"
transform.sched.compute_at %k["max"] in "out" at "d0"
transform.sched.parallel %k["out"] "d0"

// CHECK-LABEL: kernel "softmax":
// CHECK-NEXT:    launch 5 tasks:
// CHECK-NEXT:      core d0 in 5:
// CHECK-NEXT:        private max: f32[]
// CHECK-NEXT:        for d1 in 37 (reduced):
// CHECK-NEXT:          max[d0] max= in0[d0, d1]
// CHECK-NEXT:        private exp: f32[37]
// CHECK-NEXT:        for d1 in 37:
// CHECK-NEXT:          exp[d0, d1] = f(in0[d0, d1], max[d0])
// CHECK-NEXT:        private sum: f32[]
// CHECK-NEXT:        for d1 in 37 (reduced):
// CHECK-NEXT:          sum[d0] add= exp[d0, d1]
// CHECK-NEXT:        for d1 in 37:
// CHECK-NEXT:          out[d0, d1] = f(exp[d0, d1], sum[d0])

// -----
// With the exponentials inlined, the maximum and the sum take one pass.
// The maximum is a maxnumf, whose identity is NaN.
// KERNEL: softmax
// EXECUTE: --values=1:40,-3:40,-inf:20,nan
// EXECUTE:
transform.sched.compute_inline %k["exp"]
transform.sched.merge_reductions %k["max"] "sum"

// CHECK-LABEL: kernel "softmax":
// CHECK-NEXT:    global max_sum: f32[5]
// CHECK-NEXT:    global max_sum#1: f32[5]
// CHECK-NEXT:    global max: f32[5]
// CHECK-NEXT:    global sum: f32[5]
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d0 in 5:
// CHECK-NEXT:        for d1 in 37 (reduced):
// CHECK-NEXT:          max_sum[d0] max_add= f(in0[d0, d1])
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d0 in 5:
// CHECK-NEXT:        max[d0] = f(max_sum[d0])
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d0 in 5:
// CHECK-NEXT:        sum[d0] = f(max[d0], max_sum[d0], max_sum#1[d0])
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d0 in 5:
// CHECK-NEXT:        for d1 in 37:
// CHECK-NEXT:          out[d0, d1] = f(in0[d0, d1], max[d0], sum[d0])

// -----
// Windows share the maxima of rows, and a tile computes only those that it reads.
// KERNEL: pool
// EXECUTE:
transform.sched.separate_window %k["max"] "d4"
transform.sched.split %k["max"] "d2" by 4
transform.sched.compute_at %k["max.partial"] in "max" at "d2.outer"

// CHECK-LABEL: kernel "pool":
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d1 in 2:
// CHECK-NEXT:        for d2.outer in 3 (tail guard):
// CHECK-NEXT:          private max.partial: f32[6, 9]
// CHECK-NEXT:          for d2.in.box in 6:
// CHECK-NEXT:            for d3 in 9:
// CHECK-NEXT:              for d5 in 3 (reduced):
// CHECK-NEXT:                max.partial[d1, d2.outer, d2.in.box, d3] max= f(in0[0, d1, d2.outer*4 + d2.in.box, d5 + d3])
// CHECK-NEXT:          for d2.inner in 4:
// CHECK-NEXT:            for d3 in 9:
// CHECK-NEXT:              for d4 in 3 (reduced):
// CHECK-NEXT:                max[d1, d2, d3] max= max.partial[d1, d2.outer, d2.inner + d4, d3]

// -----
// Inputs keep their names when a copy changes the order of the reads.
// KERNEL: difference
// EXECUTE:
transform.sched.cache_read %k "in1" for ["out"]
transform.sched.cache_read %k "in0" for ["out"]
transform.sched.compute_at %k["in0.cache"] in "out" at "d0"

// CHECK-LABEL: kernel "difference":
// CHECK-NEXT:    global in1.cache: f32[13, 37]
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d0 in 13:
// CHECK-NEXT:        for d1 in 37:
// CHECK-NEXT:          in1.cache[d0, d1] = in1[d0, d1]
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d0 in 13:
// CHECK-NEXT:        private in0.cache: f32[37]
// CHECK-NEXT:        for d1 in 37:
// CHECK-NEXT:          in0.cache[d0, d1] = in0[d0, d1]
// CHECK-NEXT:        for d1 in 37:
// CHECK-NEXT:          out[d0, d1] = f(in0.cache[d0, d1], in1.cache[d0, d1])

// -----
// A result can be accumulated in registers.
// KERNEL: columns
// EXECUTE:
transform.sched.cache_write %k["sum"]
transform.sched.split %k["sum"] "d1" by 8
transform.sched.compute_at %k["sum.local"] in "sum" at "d1.outer"
transform.sched.reorder %k["sum.local"] ["d0", "d1.inner"]
transform.sched.vectorize %k["sum.local"] "d1.inner"

// CHECK-LABEL: kernel "columns":
// CHECK-NEXT:    launch 1 thread:
// CHECK-NEXT:      for d1.outer in 3 (tail guard):
// CHECK-NEXT:        private sum.local: f32[8]
// CHECK-NEXT:        for d0 in 37 (reduced):
// CHECK-NEXT:          vector d1.inner in 8:
// CHECK-NEXT:            sum.local[d1] add= in0[d0, d1]
// CHECK-NEXT:        for d1.inner in 8:
// CHECK-NEXT:          sum[d1] = sum.local[d1]

// -----
// Keys keep NaN, the infinities and the order of the zeros. The partial stage
// has the two columns of padding too.
// KERNEL: pool
// EXECUTE: --values=-0.0:20,0:2,-1:20,-inf:20,inf,nan
// EXECUTE:
transform.sched.compare_as_integers %k["max"]
transform.sched.separate_window %k["max.keys"] "d4" padded
transform.sched.prefetch %k["max.keys.partial"] "d1" by 1

// CHECK-LABEL: kernel "pool":
// CHECK:         global max.keys.partial: i32[
// CHECK:         max.keys[{{.*}}] key= max.keys.partial[

// -----
// Hints change no result, though they reach past the ends of both tensors.
// KERNEL: transpose
// EXECUTE:
transform.sched.prefetch %k["out"] "d0" by 4096
transform.sched.prefetch %k["out"] "d1" by 4096 result
transform.sched.stream %k["out"]

// CHECK-LABEL: kernel "transpose":

// -----
// A copy made between stages at the start of a launch stays in that launch.
// KERNEL: softmax
// EXECUTE:
transform.sched.compute_at %k["sum"] in "out"
transform.sched.compute_at %k["exp"] in "out"
transform.sched.compute_at %k["max"] in "out"
transform.sched.cache_read %k "exp" for ["sum"]

// CHECK-LABEL: kernel "softmax":
// CHECK-NEXT:    launch 1 thread:
// CHECK-NOT:     launch
// CHECK:           private exp.cache: f32[5, 37]
// CHECK-NOT:     launch
// CHECK:           out[d0, d1] =
