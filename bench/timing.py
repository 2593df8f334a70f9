"""The two timing methods. Times are in microseconds."""

import contextlib
import itertools
import math
import os
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import torch

from bench.families.base import Array

Call: TypeAlias = Callable[..., Any]

# GPU: several times any L2, so that inputs come from memory.
ROTATION_BYTES = 200 << 20
MAX_INPUT_SETS = 2048
# GPU: enough calls in a graph to hide the cost of launching it.
MIN_GRAPH_CALLS = 10
REPLAYS = 7

# CPU: one turn of one contestant.
WARM_UP_SECONDS = 0.002
TURN_SECONDS = 0.005
MIN_TURN_CALLS = 3


def _input_sets(input_bytes: int) -> int:
    return min(max(math.ceil(ROTATION_BYTES / input_bytes), 2), MAX_INPUT_SETS)


def graph_calls(input_bytes: int) -> int:
    sets = _input_sets(input_bytes)
    return sets * math.ceil(MIN_GRAPH_CALLS / sets)


def rotation(inputs: Sequence[Array]) -> list[list[Array]]:
    """The arguments of each call in a graph: copies of the inputs, taken in turn."""
    input_bytes = sum(x.nbytes for x in inputs)
    sets = [[x.clone() for x in inputs] for _ in range(_input_sets(input_bytes))]
    return sets * (graph_calls(input_bytes) // len(sets))


def time_replays(replays: Iterable[object], calls: int) -> float:
    """The median time of a call. Each step of `replays` queues `calls` of them on the current
    stream; the first step warms up."""
    events = []
    for _ in itertools.islice(replays, REPLAYS + 1):
        events.append(torch.cuda.Event(enable_timing=True))
        events[-1].record()
    torch.cuda.synchronize()
    milliseconds = [start.elapsed_time(end) for start, end in itertools.pairwise(events)]
    return float(statistics.median(milliseconds)) * 1e3 / calls


def time_graph(call: Call, arguments: Sequence[Sequence[Array]]) -> tuple[float, Any]:
    """The time of a call replayed from a CUDA graph, and the results of the last one."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        # Results are kept, or each call would write where the last did, in the L2.
        results = [call(*inputs) for inputs in arguments]
    return time_replays((graph.replay() for _ in itertools.count()), len(arguments)), results[-1]


def time_once(call: Call, inputs: Sequence[Array]) -> float:
    """The time of one call on the GPU, for a kernel too slow to repeat."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    call(*inputs)
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1e3


def time_turn(call: Call, inputs: Sequence[Array]) -> float:
    """The median wall time of a call on the CPU."""

    def sample(seconds: float, min_calls: int) -> list[float]:
        stamps = [time.perf_counter()]
        while len(stamps) <= min_calls or stamps[-1] - stamps[0] < seconds:
            call(*inputs)
            stamps.append(time.perf_counter())
        return [end - start for start, end in itertools.pairwise(stamps)]

    sample(WARM_UP_SECONDS, 1)
    return statistics.median(sample(TURN_SECONDS, MIN_TURN_CALLS)) * 1e6


def _wait_until_idle() -> None:
    """Waits for this process's thread pools to stop spinning."""
    # The kernel accounts for other running threads once a tick, which may be 10 ms.
    nap = 0.011
    for _ in range(100):
        before = time.process_time()
        time.sleep(nap)
        if time.process_time() - before < nap / 10:
            return
    raise RuntimeError("idle threads keep spinning; is OMP_WAIT_POLICY set to active?")


@contextlib.contextmanager
def openmp_threads() -> Iterator[None]:
    """For a turn on the OpenMP pool, whose workers are pinned to every core but the first. Two
    threads that spin on one core would wait for each other's whole time slice."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


@contextlib.contextmanager
def own_threads() -> Iterator[None]:
    """For a turn on any other pool: neither it nor OpenMP's spins while the other is timed."""
    _wait_until_idle()
    yield
    _wait_until_idle()
