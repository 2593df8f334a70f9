"""TVM: TOPI's operator, scheduled by a short MetaSchedule search."""

import os
import tempfile
from collections.abc import Callable, Sequence

import numpy as np
import tvm
from tvm import te, topi
from tvm.s_tir import meta_schedule

from bench.families.base import Array, Workload
from bench.families.norms import Softmax
from bench.families.reductions import Max, Sum
from bench.families.transposes import Transpose

# One batch of candidates, so no cost model is trained.
TRIALS = 32
# A builder's first candidate pays for importing every tensor intrinsic.
BUILD_SECONDS = 600


def _compute(workload: Workload, x: Array) -> Array:
    match workload:
        case Sum(axes=axes):
            return topi.sum(x, list(axes))
        case Max(axes=axes):
            return topi.max(x, list(axes))
        case Softmax(axis=axis):
            return topi.nn.softmax(x, axis)
        case Transpose(permutation=permutation):
            return topi.transpose(x, permutation)
    raise NotImplementedError(workload.name)


def on_cpu(workload: Workload, inputs: Sequence[Array]) -> Callable[[], list[Array]]:
    x = te.placeholder(workload.shape, workload.element.dtype)
    program = te.create_prim_func([x, _compute(workload, x)])
    cores = len(os.sched_getaffinity(0))
    chip = tvm.target.codegen.llvm_get_system_cpu()
    target = tvm.target.Target({"kind": "llvm", "mcpu": chip, "num-cores": cores})
    with tempfile.TemporaryDirectory() as logs:
        database = meta_schedule.tune_tir(
            program,
            target,
            logs,
            TRIALS,
            builder=meta_schedule.builder.LocalBuilder(timeout_sec=BUILD_SECONDS),
            strategy="replay-trace",
            cost_model="random",
            seed=1,
        )
        schedule = meta_schedule.tir_integration.compile_tir(database, program, target)
    function = tvm.compile(schedule.mod, target).jit()["main"]

    (result,) = workload.results
    argument = tvm.runtime.tensor(inputs[0])

    def call() -> list[Array]:
        output = tvm.runtime.empty(result.shape, result.element.dtype)
        function(argument, output)
        return [np.from_dlpack(output)]

    return call
