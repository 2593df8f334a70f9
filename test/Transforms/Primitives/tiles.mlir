// Tiles on Ascend: the transfers that they become, and that those are right.
// RUN: %cases print %s --convert-sched-to-nddma | FileCheck %s
// RUN: %cases check %s --target=ascend

// -----
// One copy takes at most 4095 rows, so these 5000 go in a loop of two.
// KERNEL: tall
// EXECUTE:
%d = transform.sched.specialize %k "dense" dense 1
transform.sched.bind %d["out"] "d0" to tile
transform.sched.bind %d["out"] "d1" to tile
transform.sched.pack %d["out"] 2

// CHECK-LABEL: func @tall
// CHECK:       scf.for {{.*}} to %c2
// CHECK:         %[[ROWS:.*]] = nddma.bounded {{.*}} from 936 to 4064
// CHECK:         nddma.load compact {{.*}} rows %[[ROWS]] bytes %c3 gaps(%c2, %c0)

// -----
// Past the rows, two axes go into loop mode, and the rest into loops.
// KERNEL: crop
// EXECUTE:
%d = transform.sched.specialize %k "dense" dense 1
transform.sched.bind %d["out"] "d0" to tile
transform.sched.bind %d["out"] "d1" to tile
transform.sched.bind %d["out"] "d2" to tile
transform.sched.bind %d["out"] "d3" to tile
transform.sched.bind %d["out"] "d4" to tile

// CHECK-LABEL: func @crop
// CHECK:       scf.for {{.*}} to %c2
// CHECK:         nddma.load normal {{.*}} rows %c5 bytes %c24{{.*}} gaps(%c4, %c0)
// CHECK-SAME:        loop(%c4, %c3, %c168, %c160, %c840, %c640)

// -----
// A broadcast follows the packed rows of its reader, which are 37 long.
// KERNEL: softmax
// EXECUTE:
transform.sched.split %k["out"] "d0" by 2
transform.sched.parallel %k["out"] "d0.outer"
transform.sched.bind %k["out"] "d0.inner" to tile
transform.sched.bind %k["out"] "d1" to tile
transform.sched.follow %k["max"] "out"
transform.sched.follow %k["exp"] "out"
transform.sched.follow %k["sum"] "out"
transform.sched.compute_at %k["sum"] in "out" at "d0.outer"
transform.sched.compute_at %k["exp"] in "out" at "d0.outer"
transform.sched.compute_at %k["max"] in "out" at "d0.outer"
transform.sched.pack %k["out"] 2

// CHECK-LABEL: func @softmax
// CHECK:       nddma.launch %c3
// CHECK:       nddma.broadcast {{.*}} shape [%{{.*}}, %c40]
// CHECK:       nddma.compute exp
// CHECK:       nddma.broadcast {{.*}} shape [%{{.*}}, %c37]
// CHECK:       nddma.compute div
// CHECK:       nddma.store {{.*}} rows %c1 bytes

// -----
// The transfer adds the padding, so no comparison is left.
// KERNEL: padded_pool
// EXECUTE:
%d = transform.sched.specialize %k "dense" dense 1
transform.sched.split %d["max"] "d0" by 4
transform.sched.reorder %d["max"] ["d0.outer", "d1", "d0.inner"]
transform.sched.parallel %d["max"] "d0.outer"
transform.sched.bind %d["max"] "d0.inner" to tile
transform.sched.cache_read %d "in0" for ["max"]
transform.sched.compute_at %d["in0.cache"] in "max" at "d0.outer"
transform.sched.bind %d["in0.cache"] "in0.d0.box" to tile
transform.sched.fold_padding %d["in0.cache"]

// CHECK-LABEL: func @padded_pool
// CHECK:       nddma.load_nd {{.*}} pad [%{{.*}}] [%{{.*}}] with %{{.*}}
// CHECK-NOT:   nddma.compare
// CHECK:       nddma.store
