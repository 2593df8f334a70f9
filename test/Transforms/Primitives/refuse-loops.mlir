// Illegal steps on loops are refused at their line, and change nothing.
// RUN: %cases refuse %s

// -----
// KERNEL: rows
transform.sched.split %k["sum"] "d1" by 0
// expected-error @above {{cannot split "d1" by 0: the factor must be from 1 to 2^30}}

// -----
// KERNEL: rows
transform.sched.unroll %k["sum"] "d1"
transform.sched.split %k["sum"] "d1" by 4
// expected-error @above {{it is already bound to 'unroll'; split first, then bind}}

// -----
// KERNEL: rows
transform.sched.split %k["sum"] "d1" by 4 tail exact
// expected-error @above {{the extent of "d1" is not known to be a multiple of 4}}

// -----
// KERNEL: rows
transform.sched.split %k["sum"] "d1" by 4 tail shift
// expected-error @above {{stage "sum" reduces "d1", so a shifted tail would count elements twice}}

// -----
// KERNEL: dynamic
transform.sched.split %k["sum"] "d0" by 4 tail shift
// expected-error @above {{"d0" may be shorter than 4, so its tail cannot shift}}

// -----
// KERNEL: pool
transform.sched.split %k["max"] "d3" by 4 origin "in0" align 4
// expected-error @above {{the origin must be an input that stage "max" reads at plain axes}}

// -----
// KERNEL: rows
transform.sched.split %k["sum"] "d1" by 6 origin "in0" align 4
// expected-error @above {{the alignment must divide the factor}}

// -----
// KERNEL: columns
transform.sched.split %k["sum"] "d1" by 4 origin "in0" align 4
// expected-error @above {{the origin of "d1" depends on an axis that stage "sum" reduces}}

// -----
// KERNEL: difference
transform.sched.split %k["out"] "d1" by 4 origin "in0" align 4
transform.sched.split %k["out"] "d0" by 4 origin "in1" align 4
// expected-error @above {{stage "out" has two splits with origins}}

// -----
// KERNEL: rows
transform.sched.fuse %k["sum"] ["d0", "d1"]
// expected-error @above {{the axes in "d0_d1" are not all spatial or all reduced in stage "sum"}}

// -----
// KERNEL: planes
transform.sched.fuse %k["sum"] ["d2", "d2"]
// expected-error @above {{"d2" is listed twice or already bound}}

// -----
// KERNEL: softmax
transform.sched.compute_at %k["sum"] in "out" at "d0"
transform.sched.fuse %k["out"] ["d0", "d1"]
// expected-error @above {{cannot fuse "d0", "d1": a stage is attached between them}}

// -----
// KERNEL: rows
transform.sched.reorder %k["sum"] ["d0", "d0"]
// expected-error @above {{"d0" is listed twice}}

// -----
// KERNEL: softmax
transform.sched.compute_at %k["sum"] in "out" at "d0"
transform.sched.reorder %k["out"] ["d1", "d0"]
// expected-error @above {{cannot reorder "d1", "d0": a stage is attached between them}}

// -----
// KERNEL: dynamic
transform.sched.reorder %k["sum"] ["d1", "d0"]
// expected-error @above {{"d0" is inside a reduced loop of stage "sum" and needs a constant bound}}

// -----
// KERNEL: ordered
transform.sched.reorder %k["fold"] ["d2", "d1"]
// expected-error @above {{so its reduced loops must keep their order}}

// -----
// The tiles of "d1" would begin at another place for each "d2".
// KERNEL: ordered
transform.sched.split %k["fold"] "d1" by 4 origin "in0" align 2
// expected-error @above {{so its reduced loops must keep their order}}

// -----
// KERNEL: ordered
transform.sched.vectorize %k["fold"] "d2"
// expected-error @above {{so "d2" must run in order, not as 'vector'}}

// -----
// KERNEL: rows
transform.sched.parallel %k["sum"] "d1"
// expected-error @above {{iterations on 'core' cannot exchange results; rfactor it first}}

// -----
// KERNEL: dynamic
transform.sched.vectorize %k["sum"] "d1"
// expected-error @above {{"d1" has no constant bound, which 'vector' needs}}

// -----
// KERNEL: dynamic
transform.sched.split %k["sum"] "d1" by 2048
transform.sched.bind %k["sum"] "d1.inner" to thread.x
// expected-error @above {{has 2048 threads, and the limit is 1024}}

// -----
// KERNEL: dynamic
transform.sched.split %k["sum"] "d1" by 5000
transform.sched.bind %k["sum"] "d1.inner" to cluster
// expected-error @above {{has 5000 blocks in a cluster, and the limit is 4096}}

// -----
// KERNEL: dynamic
transform.sched.split %k["sum"] "d1" by 8192
transform.sched.unroll %k["sum"] "d1.inner"
// expected-error @above {{has 8192 lanes and unrolled iterations, and the limit is 4096}}

// -----
// KERNEL: rows
transform.sched.parallel %k["sum"] "d0"
transform.sched.bind %k["sum"] "d1" to thread.x
// expected-error @above {{mixes CPU cores with GPU blocks or threads}}
