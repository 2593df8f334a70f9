"""Checks and times every contestant on one workload."""

import contextlib
import functools
import math
import platform
import re
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import numpy as np
import torch

from bench import answers, compilers, timing
from bench.elements import ArrayType
from bench.families.base import Array, Workload
from bench.libraries import Column
from bench.report import COMPILERS, STREAM, Row
from bench.settings import Settings
from bench.stream import LINE_BYTES, Stream

PACKAGES = {"XLA": "jax", "TVM": "apache-tvm", "IREE": "iree-base-compiler", "Halide": "halide"}
# Peers round intermediates to 16 bits here and there. They need only compute the same function.
PEER_SLACK = 16
# A recipe may leave a whole tensor to one GPU thread. A call this slow is timed only once.
SLOW_MICROSECONDS = 10_000


def _on_chip_bytes(gpu: bool) -> int:
    """The size of the last cache."""
    if gpu:
        return int(torch.cuda.get_device_properties().L2_cache_size)
    sizes = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    kibibytes = (int(size.read_text().strip().removesuffix("K")) for size in sizes)
    return max(kibibytes, default=sys.maxsize) << 10


def prepare(settings: Settings, workloads: Sequence[Workload]) -> str:
    """Does what can be done ahead of timing, and describes the machine."""
    if settings.gpu:
        if not torch.cuda.is_available():
            raise RuntimeError("PyTorch finds no CUDA GPU")
        machine: str = torch.cuda.get_device_name()
        if "XLA" in settings.peers:
            xla = import_module("bench.xla")
            # One at a time, because XLA picks kernels by timing them.
            for workload in workloads:
                # A failure shows again, and is recorded, when its workload is timed.
                with contextlib.suppress(Exception):
                    xla.compile_graph(workload)
    else:
        model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        name = model[1] if model else platform.machine()
        isa = torch.backends.cpu.get_cpu_capability()
        machine = f"{torch.get_num_threads()} threads of {name} ({isa})"
        if "Inductor" in settings.peers:
            import_module("bench.inductor").require_vector_isa()
    machine += f", PyTorch {torch.__version__}"
    for peer in settings.peers:
        if peer in PACKAGES:
            machine += f", {'JAX' if peer == 'XLA' else peer} {metadata.version(PACKAGES[peer])}"
    return machine


def precompile(settings: Settings, workload: Workload) -> None:
    import_module("bench.inductor").fill_cache(workload, settings.device)


def measure(settings: Settings, workload: Workload) -> Row:
    with torch.no_grad():
        contest = _Contest(settings, workload)
        contest.run()
    if settings.recipes:
        contest.row.pick_best_recipe([recipe.name for recipe in settings.recipes])
    return contest.row


class _Contest:
    def __init__(self, settings: Settings, workload: Workload) -> None:
        self.settings = settings
        self.workload = workload
        self.row = Row(workload.name, workload.describe())
        self.reads_twice = workload.held_bytes > _on_chip_bytes(settings.gpu)
        if self.reads_twice:
            self.row.input += ", read twice"
        torch.manual_seed(0)
        self.inputs = [self._random(array) for array in workload.inputs]
        with torch.device(settings.device):
            self.expected = workload.reference(torch, *(x.double() for x in self.inputs))

    def run(self) -> None:
        calls: dict[str, timing.Call] = {}
        for column in self.settings.columns + self.settings.recipes:
            if column.refusal(self.settings.libraries, self.workload).exists():
                self.row.absent.append(column.name)
                continue
            with self._recording(column.name):
                calls[column.name] = self._sched(column)
        for peer in self.settings.peers:
            if peer in ("eager", "Inductor"):
                with self._recording(peer):
                    calls[peer] = self._pytorch(peer)
        (self._time_on_gpu if self.settings.gpu else self._time_on_cpu)(calls)

    def _time_on_gpu(self, calls: dict[str, timing.Call]) -> None:
        """Contestants take turns, and each keeps its best: the first turn follows the float64
        reference, which leaves the clocks low."""
        times = self.row.microseconds
        arguments = timing.rotation(self.inputs)
        turns = {
            name: functools.partial(timing.time_graph, call, arguments)
            for name, call in calls.items()
        }
        for recipe in self.settings.recipes:
            if recipe.name in calls:
                with self._recording(recipe.name):
                    times[recipe.name] = timing.time_once(calls[recipe.name], self.inputs)
                if times.get(recipe.name, math.inf) > SLOW_MICROSECONDS:
                    del turns[recipe.name]
        if "XLA" in self.settings.peers:
            xla = import_module("bench.xla")
            turns["XLA"] = functools.partial(xla.time_graph, self.workload, arguments)
        for name, turn in turns.items():
            with self._recording(name):
                times[name], results = turn()
                self._check(name, results)

        variants, source = self._stream()
        sources = timing.rotation([source])
        times[STREAM] = min(timing.time_graph(variant, sources)[0] for variant in variants)
        for name, turn in turns.items():
            if name in times:
                times[name] = min(times[name], turn()[0])

    def _time_on_cpu(self, calls: dict[str, timing.Call]) -> None:
        """Contestants take turns, and each keeps its best: noise only ever adds time."""
        variants, source = self._stream()
        turns = [(name, call, self.inputs) for name, call in calls.items()]
        turns += [(STREAM, variant, [source]) for variant in variants]
        if "XLA" in self.settings.peers:
            with self._recording("XLA"):
                xla = import_module("bench.xla")
                call = xla.on_cpu(self.workload, self.inputs)
                self._check("XLA", xla.to_torch(call()))
                turns.append(("XLA", call, []))
        for peer in self.settings.peers:
            if peer in COMPILERS.values() and not compilers.covers(self.workload):
                self.row.absent.append(peer)
            elif peer in COMPILERS.values():
                with self._recording(peer):
                    turns.append((peer, self._compiler(peer), []))

        times = self.row.microseconds
        for name, call, inputs in self.settings.rounds * turns:
            with timing.own_threads() if name in PACKAGES else timing.openmp_threads():
                times[name] = min(times.get(name, math.inf), timing.time_turn(call, inputs))

    def _sched(self, column: Column) -> timing.Call:
        library = column.library(self.settings.libraries, self.workload)
        call: timing.Call = import_module("mlir_sched").load(library)
        # New memory may still hold a right answer, so elements left unwritten must stand out.
        results = tuple(self._poisoned(array) for array in self.workload.results)
        call(*self.inputs, out=results if len(results) > 1 else results[0])
        self._check(column.name, results)
        return call

    def _pytorch(self, peer: str) -> timing.Call:
        call: timing.Call = functools.partial(self.workload.pytorch, torch)
        if peer == "Inductor":
            call = import_module("bench.inductor").compiled(self.workload)
        self._check(peer, call(*self.inputs))
        return call

    def _compiler(self, peer: str) -> timing.Call:
        module = import_module(f"bench.compilers.{peer.lower()}")
        call: timing.Call = module.on_cpu(self.workload, [x.numpy() for x in self.inputs])
        self._check(peer, [torch.tensor(np.asarray(result)) for result in call()])
        return call

    def _stream(self) -> tuple[list[timing.Call], Array]:
        """The variants of the stream, and their input."""
        inputs = self.workload.inputs
        read, written = (
            math.ceil(sum(array.bytes for array in arrays) / LINE_BYTES) * LINE_BYTES
            for arrays in (inputs + self.reads_twice * inputs[:1], self.workload.results)
        )
        stream, gpu = Stream(self.settings.stream), self.settings.gpu

        def call(variant: int, source: Array) -> Array:
            result = source.new_empty(written // 4)
            queue = torch.cuda.current_stream().cuda_stream if gpu else 0
            stream(source.data_ptr(), read, result.data_ptr(), written, variant, queue)
            return result

        source = torch.rand(read // 4, device=self.settings.device)
        return [functools.partial(call, variant) for variant in stream.variants], source

    def _empty(self, array: ArrayType) -> Array:
        dtype = getattr(torch, array.element.dtype)
        return torch.empty(array.shape, dtype=dtype, device=self.settings.device)

    def _random(self, array: ArrayType) -> Array:
        if array.element.is_float:
            return self._empty(array).normal_()
        return self._empty(array).random_(*answers.integer_range(array.element))

    def _poisoned(self, array: ArrayType) -> Array:
        element = array.element
        return self._empty(array).fill_(math.nan if element.is_float else element.limits[0])

    def _check(self, name: str, results: Any) -> None:
        results = [results] if isinstance(results, torch.Tensor) else results
        slack = PEER_SLACK if name in self.settings.peers else 1
        answers.compare(torch, self.workload, [r.double() for r in results], self.expected, slack)

    @contextlib.contextmanager
    def _recording(self, name: str) -> Iterator[None]:
        """Makes a contestant's failure a cell of the table."""
        try:
            yield
        except Exception as error:
            record = self.row.wrong if isinstance(error, answers.WrongAnswer) else self.row.failed
            record[name] = f"{type(error).__name__}: {error}"
            self.row.microseconds.pop(name, None)
        if self.settings.gpu:
            # Raises if a kernel has faulted, after which only a new process can use the GPU.
            torch.cuda.synchronize()
