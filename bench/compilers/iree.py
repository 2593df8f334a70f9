"""IREE, given the same linalg as Sched."""

from collections.abc import Callable, Sequence

import iree.compiler
import iree.runtime

from bench.families.base import Array, Workload


def on_cpu(workload: Workload, inputs: Sequence[Array]) -> Callable[[], list[Array]]:
    binary = iree.compiler.compile_str(
        workload.mlir(),
        target_backends=["llvm-cpu"],
        extra_args=["--iree-llvmcpu-target-cpu=host", "--iree-opt-level=O3"],
    )
    config = iree.runtime.Config("local-task")
    module = iree.runtime.VmModule.copy_buffer(config.vm_instance, binary)
    function = iree.runtime.load_vm_module(module, config)[workload.name]
    arguments = [iree.runtime.asdevicearray(config.device, x) for x in inputs]
    return lambda: [function(*arguments)]
