"""Sets targets side by side through sched-run, since PyTorch drives neither OpenCL nor Vulkan."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock

import numpy as np

from bench import answers, report
from bench.families.base import Workload
from bench.libraries import Column
from bench.processes import KEEP_FREED_MEMORY
from bench.report import Row

MEASURING_MILLISECONDS = 30
# A driver compiles on one core, so each target has several processes.
RUNNERS_PER_TARGET = 4
# What checking the largest workload in float64 takes.
BYTES_PER_CHECK = 6 << 30


class _Runner:
    """A sched-run that keeps its device open, and its kernels compiled, between commands."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.process: subprocess.Popen[str] | None = None

    def run(self, *words: object) -> float:
        """Returns the time of a call, or raises sched-run's error."""
        with self.lock:
            self.process = self.process or subprocess.Popen(
                ["sched-run", "--batch=/dev/stdin"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                env=os.environ | KEEP_FREED_MEMORY,
            )
            assert self.process.stdin and self.process.stdout
            quoted = (json.dumps(str(word), ensure_ascii=False) for word in words)
            print(*quoted, file=self.process.stdin, flush=True)
            messages = ""
            for line in self.process.stdout:
                if line.startswith('{"median_us"'):
                    return float(json.loads(line)["median_us"])
                messages += line
            self.close()
            raise RuntimeError(messages.strip())

    def close(self) -> None:
        if self.process:
            self.process.communicate()
            self.process = None


class _Contest:
    """One workload. Its columns are checked beside other workloads, and timed alone."""

    def __init__(
        self, workload: Workload, runners: dict[Column, _Runner], libraries: Path, scratch: Path
    ) -> None:
        self.workload, self.libraries = workload, libraries
        self.row = Row(workload.name, workload.describe())
        self.row.absent = [c.name for c in runners if c.refusal(libraries, workload).exists()]
        self.runners = {c: runner for c, runner in runners.items() if c.name not in self.row.absent}
        self.inputs, self.results = (
            [scratch / f"{workload.name}.{kind}{i}.npy" for i in range(len(arrays))]
            for kind, arrays in (("input", workload.inputs), ("result", workload.results))
        )

    def check(self) -> None:
        inputs = answers.random_inputs(self.workload)
        for path, array in zip(self.inputs, inputs, strict=True):
            np.save(path, array)
        expected = self.workload.reference(np, *map(answers.to_float64, inputs))
        for column in list(self.runners):
            if self._run(column, 0, *(f"--output={path}" for path in self.results)) is None:
                continue
            results = [answers.to_float64(np.load(path)) for path in self.results]
            try:
                answers.compare(np, self.workload, results, expected)
            except answers.WrongAnswer as error:
                self.row.wrong[column.name] = str(error)
                del self.runners[column]

    def time(self) -> None:
        for column in list(self.runners):
            if (microseconds := self._run(column, MEASURING_MILLISECONDS)) is not None:
                self.row.microseconds[column.name] = microseconds

    def _run(self, column: Column, milliseconds: int, *flags: str) -> float | None:
        library = column.library(self.libraries, self.workload)
        inputs = (f"--input={path}" for path in self.inputs)
        try:
            return self.runners[column].run(library, *inputs, f"--benchmark={milliseconds}", *flags)
        except RuntimeError as error:
            self.row.failed[column.name] = str(error)
            del self.runners[column]
            return None


def run(
    workloads: Sequence[Workload], columns: Sequence[Column], libraries: Path, scratch: Path
) -> list[Row]:
    shares = [{c.target: _Runner() for c in columns} for _ in range(RUNNERS_PER_TARGET)]
    contests = [
        _Contest(w, {c: shares[i % len(shares)][c.target] for c in columns}, libraries, scratch)
        for i, w in enumerate(workloads)
    ]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    try:
        with ThreadPoolExecutor(
            min(len(os.sched_getaffinity(0)), memory // BYTES_PER_CHECK or 1)
        ) as pool:
            # The largest first, so that none is left running alone.
            list(pool.map(_Contest.check, sorted(contests, key=_count_bytes, reverse=True)))
        print("Checked every answer.", file=sys.stderr, flush=True)
        for contest in contests:
            contest.time()
            report.log(contest.row, [column.name for column in columns])
    finally:
        for share in shares:
            for runner in share.values():
                runner.close()
    return [contest.row for contest in contests]


def _count_bytes(contest: _Contest) -> int:
    return sum(array.bytes for array in contest.workload.inputs + contest.workload.results)


def describe(targets: Sequence[str]) -> str:
    """The device of each target that has a choice."""
    lines = (
        subprocess.check_output(["sched-run", f"--target={target}", "--list-devices"], text=True)
        for target in targets
        if is_khronos(target)
    )
    return " and ".join(dict.fromkeys(line.split(", max-")[0].split(": ", 1)[-1] for line in lines))


def is_khronos(target: str) -> bool:
    return target.startswith(("opencl", "vulkan"))
