"""Times the 36 workloads through CUDA, OpenCL and Vulkan on one NVIDIA GPU, all by sched-run."""

import argparse
import fnmatch
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from bench import answers, libraries
from bench.families.base import Workload
from bench.libraries import Column
from bench.report import Row, ratios
from bench.workloads import workloads

TARGETS = {"cuda": "cuda", "opencl": "opencl:chip=nvidia", "vulkan": "vulkan:chip=nvidia"}
# Each runs on OpenCL, and is given its best workgroup for each workload.
RECIPES = {
    recipe: [column for column in libraries.GPU_RECIPES if column.name.startswith(recipe)]
    for recipe in ("adreno", "acl")
}


def _run_batch(lines: Sequence[Sequence[str]]) -> subprocess.CompletedProcess[str]:
    """Stops at the first line that fails."""
    text = "\n".join(" ".join(json.dumps(w, ensure_ascii=False) for w in line) for line in lines)
    command = ["sched-run", "--batch=/dev/stdin"]
    return subprocess.run(command, input=text, capture_output=True, text=True)


def _command(column: Column, workload: Workload, directory: Path, scratch: Path) -> list[str]:
    inputs = (scratch / f"{workload.name}.in{i}.npy" for i in range(len(workload.inputs)))
    return [str(column.library(directory, workload)), *(f"--input={path}" for path in inputs)]


def _check(columns: Sequence[Column], directory: Path, scratch: Path, workload: Workload) -> Row:
    """Leaves the inputs in `scratch`, and returns a row without times."""
    row = Row(workload.name, workload.describe())
    inputs = answers.random_inputs(workload)
    for index, array in enumerate(inputs):
        np.save(scratch / f"{workload.name}.in{index}.npy", array)
    expected = workload.reference(np, *map(answers.to_float64, inputs))
    outputs = [scratch / f"{workload.name}.out{i}.npy" for i in range(len(workload.results))]
    for column in columns:
        if column.refusal(directory, workload).exists():
            row.absent.append(column.name)
            continue
        command = _command(column, workload, directory, scratch)
        done = _run_batch([command + [f"--output={path}" for path in outputs]])
        if done.returncode:
            row.failed[column.name] = done.stderr
            continue
        try:
            answers.compare(
                np, workload, [answers.to_float64(np.load(p)) for p in outputs], expected
            )
        except answers.WrongAnswer as error:
            row.wrong[column.name] = str(error)
    return row


def _time(runs: list[tuple[Row, str, list[str]]]) -> None:
    """One process takes them in turn, with the GPU to itself."""
    while runs:
        done = _run_batch([[*command, "--benchmark"] for _, _, command in runs])
        for line in done.stdout.splitlines():
            row, name, _ = runs.pop(0)
            row.microseconds[name] = json.loads(line)["median_us"]
        if runs:
            row, name, _ = runs.pop(0)
            row.failed[name] = done.stderr


def _measure(chosen: Sequence[Workload], columns: Sequence[Column], directory: Path) -> list[Row]:
    with tempfile.TemporaryDirectory(prefix="sched-bench-") as path:
        scratch = Path(path)
        with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            rows = list(pool.map(partial(_check, columns, directory, scratch), chosen))
        _time(
            [
                (row, column.name, _command(column, workload, directory, scratch))
                for workload, row in zip(chosen, rows, strict=True)
                for column in columns
                if column.name not in [*row.absent, *row.failed, *row.wrong]
            ]
        )
    return rows


def _table(rows: Sequence[Row], recipes: Sequence[str]) -> str:
    for row in rows:
        for recipe in recipes:
            names = [column.name for column in RECIPES[recipe]]
            if times := [row.microseconds[name] for name in names if name in row.microseconds]:
                row.microseconds[recipe] = min(times)
            elif set(names) <= set(row.absent):
                row.absent.append(recipe)

    def summarize(column: str, base: str) -> str:
        found = ratios(rows, column, lambda row: row.microseconds.get(base))
        count = f" ({len(found)} of {len(rows)})" * (len(found) < len(rows))
        return f"{statistics.geometric_mean(found):.2f}{count}" if found else ""

    names = [*TARGETS, *recipes]
    table = [["Workload", *names], ["---", *len(names) * ["--:"]]]
    table += [[f"`{row.workload}`", *map(row.cell, names)] for row in rows]
    for base in ("cuda", "opencl"):
        table.append([f"**Geometric mean over {base}**", *(summarize(n, base) for n in names)])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in table)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.apis", description=__doc__)
    add = parser.add_argument
    add("step", choices=["build", "run"], help="building needs no GPU, and running no LLVM")
    add("directory", type=Path, help="where the libraries are")
    add("--only", default="*", metavar="NAME", help="the workloads; * is a wildcard (all)")
    add("--recipes", action="store_true", help="add the adreno and acl recipes, on OpenCL")
    args = parser.parse_args()
    chosen = [w for w in workloads(gpu=True) if fnmatch.fnmatch(w.name, args.only)]
    recipes = list(RECIPES) if args.recipes else []
    columns = {name: [Column(name)] for name in TARGETS}
    columns["opencl"] += [column for recipe in recipes for column in RECIPES[recipe]]

    if args.step == "build":
        built = [libraries.build(chosen, columns[n], TARGETS[n], args.directory) for n in TARGETS]
        sys.exit(not all(built))
    rows = _measure(chosen, [c for group in columns.values() for c in group], args.directory)
    print(_table(rows, recipes))
    faults = [f"{r.workload}: {c}: {why}" for r in rows for c, why in (r.wrong | r.failed).items()]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
