# RUN: %python %s %t | FileCheck %s
"""Pins what the default scheduler decides for each kind of shape, and the code it leads to."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from bench.workloads import workloads

source = Path(sys.argv[1] + ".mlir")


def show(name, target, emit, *patterns, variant="", **changes):
    """With a `variant`, the sizes are dynamic. `changes` are to the workload's fields."""
    (workload,) = (w for w in workloads(gpu=target.startswith("cuda")) if w.name == name)
    source.write_text(replace(workload, **changes).mlir(dynamic=bool(variant)))
    command = ["sched-compile", source, f"--target={target}", f"--emit={emit}", "--explain"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    print(name, re.search(rf'\.dense{variant}": (.*)', result.stderr)[1])
    print("has", *(pattern for pattern in patterns if pattern in result.stdout))


# CHECK: sum_rows the innermost axis is reduced
# CHECK-NEXT: has ld.global.v4 shfl.sync.bfly st.shared{{$}}
show("sum_rows", "cuda", "ptx", "ld.global.v4", "shfl.sync.bfly", "st.shared", "atom.", ".local")
# CHECK: sum_all {{.*}} one cluster, whose first block combines them
# CHECK-NEXT: has ld.relaxed.gpu{{$}}
show("sum_all", "cuda", "ptx", "ld.relaxed.gpu", "atom.global.add.f32", shape=(1 << 24,))
# CHECK: sum_columns {{.*}} the last block to finish combines them
# CHECK-NEXT: has atom.acq_rel.gpu.global.inc{{$}}
show("sum_columns", "cuda", "ptx", "atom.acq_rel.gpu.global.inc", "atom.global.add.f32")
# CHECK: max_middle_axis {{.*}} a cluster of 4 blocks
show("max_middle_axis", "cuda", "loops")
# Short pieces of rows lie side by side, so a block takes several rows.
# CHECK: sum_rows {{.*}} a block takes 8 outputs and gives each 32 threads
show("sum_rows", "cuda", "loops", shape=(100_000, 32, 5), axes=(0, 2))
# CHECK: transpose_odd_f16 {{.*}} has 5 elements, so it happens in registers
show("transpose_odd_f16", "cuda", "loops", shape=(1 << 20, 5))
# CHECK: sum_i8 {{.*}} tiles start at aligned addresses
# CHECK-NEXT: has ld.global.v4
show("sum_i8", "cuda", "ptx", "ld.global.v4")
# CHECK: global_avgpool_7x7 {{.*}} copied as one span
# CHECK-NEXT: has ld.global.v4 st.shared.v4
show("global_avgpool_7x7", "cuda", "ptx", "ld.global.v4", "st.shared.v4")
# CHECK: softmax_vocab {{.*}} read once; a cluster of 8 blocks
# CHECK-NEXT: has st.async ex2.approx
show("softmax_vocab", "cuda", "ptx", "st.async", "ex2.approx")
# CHECK: softmax_vocab {{.*}} merge into one pass
# CHECK-NEXT: has ex2.approx.ftz{{$}}
show("softmax_vocab", "cuda:chip=sm_80", "ptx", "ex2.approx.ftz", "cluster")
# CHECK: batchnorm_stats_nhwc {{.*}} merge into one pass
show("batchnorm_stats_nhwc", "cuda", "ptx")
# CHECK: maxpool_13x13s1 {{.*}} 4 tiles of 19 by 19 by 1
show("maxpool_13x13s1", "cuda", "ptx")
# CHECK: maxpool_13x13s1 {{.*}} 1 tiles of 24 by
# CHECK-NEXT: has fold_padding
show("maxpool_13x13s1", "cuda", "schedule", "fold_padding", variant=".upto24")
# CHECK: maxpool_13x13s1 {{.*}} each thread reduces {{.*}} by rows and then by columns
show("maxpool_13x13s1", "cuda", "loops", shape=(8, 8, 512, 512))
# CHECK: maxpool_3x3s2_nhwc {{.*}} tiles of {{[0-9]+}} by {{[0-9]+}} by 32
show("maxpool_3x3s2_nhwc", "cuda", "loops", window=9, stride=1)
# CHECK: maxpool_3x3s2_nhwc {{.*}} each thread reduces {{.*}} by rows and then by columns
show("maxpool_3x3s2_nhwc", "cuda", "loops", window=9, stride=1, shape=(64, 99, 99, 4))
# CHECK: sum_columns {{.*}} a block takes 2048 outputs and gives each 1 threads, which load 1
show("sum_columns", "cuda", "loops", shape=(3, 10_000_001))
# CHECK: max_middle_axis {{.*}} a block takes 64 outputs
# CHECK-NEXT: has{{$}}
show("max_middle_axis", "cuda", "ptx", "cluster", shape=(9, 250, 1024))
# CHECK: logsumexp_vocab {{.*}} merge into one pass
show("logsumexp_vocab", "cuda", "loops")
# CHECK: softmax_rows {{.*}} which load 2 elements at a time; the elements fit on chip
show("softmax_rows", "cuda", "loops", shape=(150, 65536), axis=0)
# CHECK: argmax_decode {{.*}} a cluster of 8 blocks
# CHECK-NEXT: has complete_tx::bytes.v2.b32
show("argmax_decode", "cuda", "ptx", "complete_tx::bytes.v2.b32")
# CHECK: rmsnorm_decode {{.*}} gives each 128 threads, {{.*}} a cluster of 8 blocks
show("rmsnorm_decode", "cuda", "loops", shape=(4, 5120))
# CHECK: sum_rows {{.*}} a block takes 19 outputs
show("sum_rows", "cuda", "loops", shape=(1 << 20, 19, 2), axes=(0, 2))
# CHECK: transpose_add runs of 8 bytes are transposed
# CHECK-NEXT: has ld.global.v4
show("transpose_add", "cuda", "ptx", "ld.global.v4", shape=(999, 1000, 2), permutation=(1, 0, 2))
# CHECK: transpose_square {{.*}} go through workgroup memory
# CHECK-NEXT: has ld.global.v4 st.global.v4
show("transpose_square", "cuda", "ptx", "ld.global.v4", "st.global.v4")

AVX512 = "cpu:triple=x86_64-linux-gnu:chip=x86-64-v4"
# CHECK: sum_all {{.*}} 64 lanes {{.*}} cores share each
# CHECK-NEXT: has zmm
show("sum_all", AVX512, "asm", "zmm")
# CHECK: sum_7_columns {{.*}} read as one run
show("sum_7_columns", AVX512, "asm")
# CHECK: transpose_square {{.*}} 16 by 16 are turned in registers
show("transpose_square", AVX512, "asm")

# A tensor that the cache holds needs no hints. One that it does not is fetched ahead, and its
# result is streamed if vectors fill cache lines.
HINTS = ("prefetcht1", "vmovnt")
UNCACHED = AVX512 + ":shared-cache-bytes=65536"
# CHECK: transpose_square
# CHECK-NEXT: has{{$}}
show("transpose_square", AVX512, "asm", *HINTS)
# CHECK: transpose_square
# CHECK-NEXT: has prefetcht1 vmovnt
show("transpose_square", UNCACHED, "asm", *HINTS)
# CHECK: transpose_heads
# CHECK-NEXT: has prefetcht1 vmovnt
show("transpose_heads", UNCACHED, "asm", *HINTS)
# CHECK: transpose_add
# CHECK-NEXT: has prefetcht1{{$}}
show("transpose_add", UNCACHED, "asm", *HINTS)
