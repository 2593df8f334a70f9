// A name that does not exist is refused with those that do.
// RUN: %cases refuse %s

// -----
// KERNEL: rows
%other = transform.sched.kernel "row" in %root
// expected-error @above {{the program has no kernel "row"; it has "rows"}}

// -----
// KERNEL: softmax
transform.sched.compute_inline %k["ex"]
// expected-error @above {{kernel "softmax" has no stage "ex"; it has "max", "exp", "sum", "out"}}

// -----
// KERNEL: rows
transform.sched.split %k["sum"] "d1" by 4
transform.sched.unroll %k["sum"] "d1"
// expected-error @above {{stage "sum" has no loop "d1"; it has "d0", "d1.outer", "d1.inner"}}

// -----
// KERNEL: rows
transform.sched.fuse %k["total"] ["i", "j"]
// expected-error @above {{has no stage "total"}}

// -----
// KERNEL: rows
transform.sched.reorder %k["sum"] ["d1", "k"]
// expected-error @above {{has no loop "k"}}

// -----
// KERNEL: rows
transform.sched.bind %k["sum"] "d0" to warp
// expected-error @above {{has no mapping "warp"; it has "serial", "unroll", "vector", "thread.x"}}

// -----
// KERNEL: transpose
transform.sched.cache_read %k "x" for ["out"]
// expected-error @above {{kernel "transpose" has no tensor "x"; it has "in0", "out"}}

// -----
// KERNEL: transpose
transform.sched.cache_span %k "in0" for ["y"] at "d0" lanes 4
// expected-error @above {{has no stage "y"}}

// -----
// KERNEL: dynamic
%v = transform.sched.specialize %k "v" when ["n"] at_most 8
// expected-error @above {{kernel "dynamic" has no axis "n"; it has "d0", "d1"}}

// -----
// KERNEL: softmax
transform.sched.split %k["max"] "d1" by 2
transform.sched.split %k["sum"] "d1" by 4
%v = transform.sched.specialize %k "v" when ["d1.outer"] at_most 8
// expected-error @above {{has more than one axis "d1.outer"}}

// -----
// KERNEL: rows
transform.sched.merge_axes %root["sum"]
// expected-error @above {{expected a handle to a kernel, not to 'builtin.module'}}

// -----
// KERNEL: rows
transform.sched.unroll %k["sum"] "d0"
transform.sched.auto_schedule %k
// expected-error @above {{kernel "rows" has a schedule already}}

// -----
// KERNEL: rows
transform.sched.auto_schedule %k target "abacus"
// expected-error @above {{abacus}}
