"""Runs the measurements in a child process, so that a crash costs one row and not the run."""

import multiprocessing
import os
from collections.abc import Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from importlib import import_module
from typing import Any

from bench import stream
from bench.families.base import Workload
from bench.report import Row, log
from bench.settings import Settings

# Each holds a CUDA context and a copy of PyTorch.
MAX_COMPILERS = 12
# No one pays for page faults: freed memory stays in the heap.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 40)}


def _set_environment(settings: Settings, cores: int) -> None:
    os.environ.update(
        KEEP_FREED_MEMORY,
        # XLA takes every core that it may run on, so OpenMP does too.
        OMP_NUM_THREADS=str(cores),
        OMP_PROC_BIND="false" if settings.gpu else "close",
        # By default TVM takes half the cores, pins the caller, and spins for a long time.
        TVM_NUM_THREADS=str(cores),
        TVM_BIND_THREADS="0",
        TVM_THREAD_POOL_SPIN_COUNT="300",
        JAX_PLATFORMS=settings.device,
        XLA_PYTHON_CLIENT_PREALLOCATE="false",
        TORCHINDUCTOR_COMPILE_THREADS="1",
    )


def _call(function: str, *args: object) -> Any:
    """Calls into `bench.measure`, which only children import: PyTorch takes seconds to load."""
    cores = os.sched_getaffinity(0)
    measure = import_module("bench.measure")
    # Loading OpenMP pins this thread, and XLA's threads would inherit that.
    os.sched_setaffinity(0, cores)
    return getattr(measure, function)(*args)


def _pool(processes: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"))


def run(settings: Settings, workloads: Sequence[Workload]) -> tuple[str, list[Row]]:
    """A description of the machine, and a row for each workload."""
    cores = len(os.sched_getaffinity(0))
    _set_environment(settings, cores)

    child = _pool(1)
    machine: Future[str] = child.submit(_call, "prepare", settings, workloads)
    with _pool(min(cores, MAX_COMPILERS)) as compilers:
        if "Inductor" in settings.peers:
            # A failure shows again, and is recorded, when its workload is timed.
            for workload in workloads:
                compilers.submit(_call, "precompile", settings, workload)
        stream.build(settings.gpu, settings.stream)
    description = machine.result()

    rows = []
    for workload in workloads:
        try:
            row = child.submit(_call, "measure", settings, workload).result()
        except Exception as error:
            failed = dict.fromkeys(settings.contestants, f"{type(error).__name__}: {error}")
            row = Row(workload.name, workload.describe(), failed=failed)
            child.shutdown()
            child = _pool(1)
        log(row, settings.contestants)
        rows.append(row)
    child.shutdown()
    return description, rows
