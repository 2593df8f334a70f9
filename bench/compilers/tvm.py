"""TVM: TOPI's operator, scheduled by DLight's rule for reductions on a CPU."""

from collections.abc import Callable, Sequence

import numpy as np
import tvm
from tvm import te, topi
from tvm.s_tir import dlight

from bench.families.base import Array, Workload
from bench.families.norms import Softmax
from bench.families.reductions import Max, Sum
from bench.families.transposes import Transpose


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
    target = tvm.target.Target({"kind": "llvm", "mcpu": tvm.target.codegen.llvm_get_system_cpu()})
    with target:
        module = dlight.ApplyDefaultSchedule(dlight.cpu.Reduction())(
            tvm.IRModule({"main": program})
        )
    function = tvm.compile(module, target).jit()["main"]

    (result,) = workload.results
    argument = tvm.runtime.tensor(inputs[0])

    def call() -> list[Array]:
        output = tvm.runtime.empty(result.shape, result.element.dtype)
        function(argument, output)
        return [np.from_dlpack(output)]

    return call
