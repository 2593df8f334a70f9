"""PyTorch's compiler as a peer."""

import contextlib
from typing import Any

import torch
import torch._inductor.cpu_vec_isa

from bench.families.base import Array, Workload
from bench.timing import Call


class _Compiled(Exception):
    pass


def require_vector_isa() -> None:
    if not torch._inductor.cpu_vec_isa.pick_vec_isa():
        raise RuntimeError("Inductor's probe found no vector ISA, so it would emit scalar code")


def compiled(workload: Workload, backend: Any = "inductor") -> Call:
    def program(*args: Array) -> list[Array]:
        return workload.pytorch(torch, *args)

    # Earlier workloads would add guards to each call, and then exceed the limit on recompiling.
    torch.compiler.reset()
    call: Call = torch.compile(program, backend=backend, fullgraph=True, dynamic=False)
    return call


def fill_cache(workload: Workload, device: str) -> None:
    """Compiles into Inductor's cache on disk. Nothing runs: a first run picks launch shapes by
    timing them, which needs the device to itself."""

    def stop(*args: Array) -> None:
        raise _Compiled

    def compile_only(graph: Any, inputs: list[Array]) -> Call:
        torch._inductor.compile(graph, inputs)
        return stop

    inputs = [
        torch.empty(array.shape, dtype=getattr(torch, array.element.dtype), device=device)
        for array in workload.inputs
    ]
    with contextlib.suppress(_Compiled):
        compiled(workload, compile_only)(*inputs)
    del inputs
    torch.cuda.empty_cache()
