"""Builds each workload with sched-compile. Needs neither the device nor the peers."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from bench.families.base import Workload


@dataclass(frozen=True)
class Column:
    """One way to compile the workloads, and so one column of the table."""

    name: str
    dynamic: bool = False
    flags: tuple[str, ...] = ()
    # Where the columns differ in it.
    target: str | None = None

    def library(self, directory: Path, workload: Workload) -> Path:
        return directory / self.name / f"{workload.name}.so"

    def refusal(self, directory: Path, workload: Workload) -> Path:
        """A file that stands in for the library where a recipe does not apply, and says why."""
        return self.library(directory, workload).with_suffix(".refused")


def _recipes(*specs: str) -> list[Column]:
    return [Column(re.sub(r":\w+=", "-", spec), flags=(f"--recipe={spec}",)) for spec in specs]


CPU_RECIPES = _recipes("x86:rule=proposed", "x86:rule=released")
GPU_RECIPES = _recipes(
    "adreno", "cuda-pool", "cuda-global-pool", *(f"acl:workgroup={n}" for n in (64, 128, 256))
)
MOBILE_RECIPES = _recipes("adreno", "acl")


def build(
    workloads: Sequence[Workload], columns: Sequence[Column], target: str, directory: Path
) -> bool:
    """Leaves each library beside its IR. Prints failures, and returns whether there were none."""

    def build_one(workload: Workload, column: Column) -> bool:
        library = column.library(directory, workload)
        library.parent.mkdir(parents=True, exist_ok=True)
        refusal = column.refusal(directory, workload)
        for stale in (library, refusal):
            stale.unlink(missing_ok=True)
        source = library.with_suffix(".mlir")
        source.write_text(workload.mlir(column.dynamic))
        command = [
            "sched-compile",
            str(source),
            f"--target={column.target or target}",
            *column.flags,
        ]
        compiler = subprocess.run([*command, "-o", library], capture_output=True, text=True)
        if re.search(r"error: recipe '.*' cannot schedule", compiler.stderr):
            refusal.write_text(compiler.stderr)
            return True
        sys.stderr.write(compiler.stderr)
        return compiler.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [pool.submit(build_one, *job) for job in product(workloads, columns)]
    return all(job.result() for job in jobs)
