// Illegal steps on stages are refused at their line, and change nothing.
// RUN: %cases refuse %s

// -----
// KERNEL: softmax
transform.sched.compute_at %k["out"] in "max" at "d0"
// expected-error @above {{a stage can only be attached to a later one}}

// -----
// KERNEL: softmax
transform.sched.compute_at %k["sum"] in "out" at "d1"
// expected-error @above {{stage "sum" reduces "d1", so it is not complete inside that loop}}

// -----
// KERNEL: softmax
transform.sched.split %k["out"] "d0" by 2
transform.sched.compute_at %k["exp"] in "out" at "d0.outer"
// expected-error @above {{stage "exp" cannot be attached there: stage "sum" reads it outside those loops}}

// -----
// KERNEL: softmax
transform.sched.parallel %k["out"] "d0"
transform.sched.compute_at %k["sum"] in "out"
// expected-error @above {{stage "sum" must be attached at or inside "d0", which stage "out" spreads over blocks or cores}}

// -----
// KERNEL: softmax
transform.sched.bind %k["out"] "d1" to thread.x
transform.sched.split %k["sum"] "d1" by 8
transform.sched.bind %k["sum"] "d1.inner" to thread.x
transform.sched.compute_at %k["sum"] in "out" at "d0"
// expected-error @above {{stage "sum" uses 8 of the launch's 37 indices along x, but must use all or one}}

// -----
// KERNEL: softmax
transform.sched.bind %k["out"] "d0" to thread.x
transform.sched.bind %k["out"] "d1" to thread.x
transform.sched.compute_at %k["sum"] in "out" at "d0"
// expected-error @above {{share "d0" but give it to different threads}}

// -----
// KERNEL: rows
transform.sched.split %k["sum"] "d1" by 8
transform.sched.rfactor %k["sum"] ["d1.outer"]
transform.sched.parallel %k["sum.partial"] "d1.outer"
transform.sched.compute_at %k["sum.partial"] in "sum"
// expected-error @above {{the last block can finish only the first stage of a launch}}

// -----
// KERNEL: dynamic
transform.sched.cache_read %k "in0" for ["sum"]
transform.sched.compute_at %k["in0.cache"] in "sum" at "d0"
// expected-error @above {{"d1" has no constant bound, to size the buffer}}

// -----
// KERNEL: softmax
transform.sched.compute_inline %k["max"]
// expected-error @above {{it is a reduction; use compute_at}}

// -----
// KERNEL: softmax
transform.sched.compute_inline %k["out"]
// expected-error @above {{it is a result of the kernel}}

// -----
// KERNEL: rows
transform.sched.split %k["sum"] "d1" by 8
transform.sched.rfactor %k["sum"] ["d1.inner"]
transform.sched.cache_read %k "sum.partial" for ["sum"]
transform.sched.compute_inline %k["sum.partial.cache"]
// expected-error @above {{its axes are parts of other axes}}

// -----
// KERNEL: rows
transform.sched.set_scope %k["sum"] private pad 1
// expected-error @above {{a pad is from 0 to 2^30, and only for workgroup memory}}

// -----
// KERNEL: rows
transform.sched.set_scope %k["sum"] private
// expected-error @above {{cannot be kept in private memory: it is a result of the kernel; use cache_write}}

// -----
// KERNEL: softmax
transform.sched.set_scope %k["max"] workgroup
// expected-error @above {{it is a launch of its own; attach it first}}

// -----
// KERNEL: transpose
transform.sched.bind %k["out"] "d1" to thread.x
transform.sched.cache_read %k "in0" for ["out"]
transform.sched.bind %k["in0.cache"] "d0" to thread.x
transform.sched.compute_at %k["in0.cache"] in "out"
transform.sched.set_scope %k["in0.cache"] private
// expected-error @above {{its elements are read by other threads: it binds "d0" to thread.x, and stage "out" does not do the same}}

// -----
// KERNEL: rows
transform.sched.cache_read %k "in0" for ["sum"]
transform.sched.split %k["sum"] "d1" by 4
transform.sched.split %k["in0.cache"] "d1" by 8
transform.sched.bind %k["in0.cache"] "d1.inner" to cluster
transform.sched.compute_at %k["in0.cache"] in "sum" at "d0"
// expected-error @above {{it binds "d1.inner" to cluster}}

// -----
// KERNEL: softmax
transform.sched.reorder %k["out"] ["d1", "d0"]
transform.sched.split %k["sum"] "d1" by 4
transform.sched.cache_read %k "sum" for ["out"]
transform.sched.compute_at %k["sum.cache"] in "out" at "d1"
transform.sched.set_scope %k["sum.cache"] global
// expected-error @above {{it is computed again in each iteration of a loop that is not its own}}

// -----
// KERNEL: difference
transform.sched.rfactor %k["out"] ["d1"]
// expected-error @above {{it takes a reduction and at least one reduced loop}}

// -----
// KERNEL: ordered
transform.sched.rfactor %k["fold"] ["d1"]
// expected-error @above {{its combiner cannot be regrouped}}

// -----
// KERNEL: rows
transform.sched.rfactor %k["sum"] ["d0"]
// expected-error @above {{"d0" is not reduced}}

// -----
// KERNEL: softmax
transform.sched.cache_read %k "in0" for ["sum"]
// expected-error @above {{stage "sum" does not read that tensor}}

// -----
// KERNEL: rows
transform.sched.cache_read %k "in0" for []
// expected-error @above {{no reader is named}}

// -----
// KERNEL: rows
transform.sched.cache_span %k "in0" for ["sum"] at "d0" lanes 0
// expected-error @above {{it takes an input, its readers and a positive number of lanes}}

// -----
// KERNEL: columns
transform.sched.cache_span %k "in0" for ["sum"] at "d1" lanes 4
// expected-error @above {{what one iteration reads is not contiguous; use cache_read}}

// -----
// KERNEL: softmax
transform.sched.merge_reductions %k["sum"] "max"
// expected-error @above {{they must be unscheduled reductions, in that order}}

// -----
// KERNEL: rows
transform.sched.separate_window %k["sum"] "d1"
// expected-error @above {{it must be one of several window axes}}

// -----
// KERNEL: rows
%v = transform.sched.specialize %k "v" dense 12
// expected-error @above {{the alignment must be a power of two}}

// -----
// KERNEL: dynamic
%v = transform.sched.specialize %k "v" when ["d1"] at_least 9 at_most 8
// expected-error @above {{no extent meets the requirement}}

// -----
// KERNEL: dynamic
%v = transform.sched.specialize %k "v" when ["d1"] multiple_of 2000000000
// expected-error @above {{a bound is at most 2^48, and a multiple at most 2^30}}

// -----
// KERNEL: softmax
transform.sched.compute_at %k["max"] in "out" at "d0"
// expected-error @above {{it would land in the launch of stage "exp", which has the same loops}}

// -----
// KERNEL: rows
transform.sched.cache_read %k "in1" for ["sum"]
transform.sched.compute_at %k["in1.cache"] in "sum" at "d1"
// expected-error @above {{stage "sum" reads it as its initial value, outside its reduced loops}}

// -----
// KERNEL: rows
transform.sched.compare_as_integers %k["sum"]
// expected-error @above {{it must be an unscheduled reduction by maximumf or minimumf alone}}

// -----
// KERNEL: rows
transform.sched.prefetch %k["sum"] "d0" by 0
// expected-error @above {{a distance from 1 to 2^30}}

// -----
// KERNEL: softmax
transform.sched.prefetch %k["exp"] "d0" by 1 result
// expected-error @above {{it is not a result of the kernel}}

// -----
// KERNEL: softmax
transform.sched.stream %k["exp"]
// expected-error @above {{it must be a result of the kernel that no stage reads}}

// -----
// KERNEL: transpose
transform.sched.bind %k["out"] "d1" to tile
transform.sched.pack %k["out"] 2
// expected-error @above {{stage "out" packs 2 loops, but has 1 bound to 'tile'}}

// -----
// KERNEL: padded_pool
transform.sched.cache_read %k "in0" for ["max"]
transform.sched.fold_padding %k["in0.cache"]
// expected-error @above {{it must be a copy of a box, whose readers all pad it with one value}}
