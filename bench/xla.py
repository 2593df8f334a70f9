"""XLA, through JAX, as a peer."""

import functools
import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import jax
import torch

from bench import timing
from bench.families.base import Array, Workload

# XLA compiles each call of a graph anew, so a long rotation is split over several launches.
MAX_GRAPH_CALLS = 64
# Holds the GPU back for about 20 ms, while the host queues the replays.
HEAD_START_CYCLES = 40_000_000


def _precision(workload: Workload) -> Any:
    """By default JAX narrows 64-bit types."""
    return jax.enable_x64(workload.element.size == 8)


def _argument_types(workload: Workload) -> list[Any]:
    return [jax.ShapeDtypeStruct(array.shape, array.element.dtype) for array in workload.inputs]


def to_torch(results: Sequence[Array]) -> list[Array]:
    return [torch.from_dlpack(result) for result in results]


def on_cpu(workload: Workload, inputs: Sequence[Array]) -> timing.Call:
    """A call, without arguments, that returns when its results are ready."""
    with _precision(workload):
        program = jax.jit(functools.partial(workload.xla, jax))
        executable = program.lower(*_argument_types(workload)).compile()
        arguments = [jax.numpy.from_dlpack(x) for x in inputs]
    return lambda: [result.block_until_ready() for result in executable(*arguments)]


@functools.cache
def compile_graph(workload: Workload) -> tuple[Any, int]:
    """An executable of several calls in a row, and their number. Another stream cannot capture
    XLA's work, but XLA launches such an executable as a CUDA graph of its own."""
    calls = min(timing.graph_calls(sum(a.bytes for a in workload.inputs)), MAX_GRAPH_CALLS)

    def program(arguments: list[list[Array]]) -> list[list[Array]]:
        results = [workload.xla(jax, *arguments[0])]
        for inputs in arguments[1:]:
            # Keeps the calls from fusing or overlapping.
            inputs, results[-1] = jax.lax.optimization_barrier((inputs, results[-1]))
            results.append(workload.xla(jax, *inputs))
        return results

    with _precision(workload):
        return jax.jit(program).lower(calls * [_argument_types(workload)]).compile(), calls


def time_graph(workload: Workload, arguments: Sequence[Sequence[Array]]) -> tuple[float, Any]:
    """As `timing.time_graph`. DLPack orders XLA's stream with the one that records the events."""
    executable, calls = compile_graph(workload)
    with _precision(workload):
        # The first two launches run the kernels one by one and then build the graph.
        launches = timing.REPLAYS + 3
        rotation = itertools.cycle(arguments)
        batches = [
            [[jax.numpy.from_dlpack(x) for x in next(rotation)] for _ in range(calls)]
            for _ in range(launches)
        ]
        for _ in range(2):
            results = jax.block_until_ready(executable(batches.pop(0)))[-1]

        torch.cuda._sleep(HEAD_START_CYCLES)
        batches[0][0][0] = jax.numpy.from_dlpack(arguments[-1][0].clone())

    def replays() -> Iterator[object]:
        # Results are kept for a whole rotation, as in a captured graph.
        kept: deque[Any] = deque(maxlen=len(arguments) // calls)
        for batch in batches:
            kept.append(executable(batch))
            yield to_torch(kept[-1][-1])

    return timing.time_replays(replays(), calls), to_torch(results)
