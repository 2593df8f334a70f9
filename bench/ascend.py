"""Compares the layouts of tiles on the Ascend model, each with its own best tiling.

Run as `python3 -m bench.ascend`, with the tools on PATH. Every answer is checked, and the exit
code is 1 if the default takes more estimated cycles than another layout.
"""

import json
import statistics
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from bench.elements import F16, F32, I8
from bench.families.base import Workload
from bench.families.transposes import ImageToNchw, Transpose, TransposeAdd
from bench.workloads import workloads

LAYOUTS = {"normal": "Normal", "published": "published", "auto": "default"}
FIGURES = {"buffer_bytes": "Buffer bytes", "dma_calls": "DMA calls", "estimated_cycles": "Cycles"}

TRANSPOSES = [w for w in workloads() if isinstance(w, Transpose | TransposeAdd | ImageToNchw)]
SHORT_ROWS: list[Workload] = [
    Transpose("swap_3_and_5", (65536, 3, 5), F32, permutation=(0, 2, 1)),
    Transpose("swap_7_and_9", (32768, 7, 9), F16, permutation=(0, 2, 1)),
    Transpose("swap_11_and_13", (16384, 11, 13), I8, permutation=(0, 2, 1)),
    Transpose("rows_of_3_to_planes", (349525, 3), F32, permutation=(1, 0)),
    Transpose("planes_to_rows_of_5", (5, 400009), F16, permutation=(1, 0)),
    Transpose("heads_of_5", (32768, 12, 5), F16, permutation=(1, 0, 2)),
    Transpose("reverse_7_and_11", (7, 27011, 11), F16, permutation=(2, 1, 0)),
    TransposeAdd("swap_and_add", (32768, 5, 7), F32, permutation=(0, 2, 1)),
]


def estimate(workload: Workload, layout: str) -> dict[str, Any]:
    command = ["sched-run", "-", "--target=ascend", f"--choices=layout={layout}"]
    command += ["--check", "--benchmark"]
    output = subprocess.check_output(command, input=workload.mlir(), text=True)
    figures: dict[str, Any] = json.loads(output.splitlines()[-1])
    return figures


def compare(title: str, rows: Sequence[Workload]) -> bool:
    """Prints a table, and returns whether the default loses no row."""
    print(f"| {title} | Input | {' | '.join(FIGURES.values())} | Over Normal |")
    print("|---|---|--:|--:|--:|--:|")
    ratios, is_best = [], True
    for workload in rows:
        results = {layout: estimate(workload, layout) for layout in LAYOUTS}
        cycles = {layout: result["estimated_cycles"] for layout, result in results.items()}
        is_best &= cycles["auto"] == min(cycles.values())
        ratios.append(cycles["auto"] / cycles["normal"])
        cells = [" / ".join(str(result[key]) for result in results.values()) for key in FIGURES]
        print(
            f"| {workload.name} | {workload.describe()} | {' | '.join(cells)} | {ratios[-1]:.2f} |"
        )
    print(f"| Geometric mean | | | | | {statistics.geometric_mean(ratios):.2f} |\n")
    return is_best


if __name__ == "__main__":
    print(f"Each cell has {' / '.join(LAYOUTS.values())}. Cycles are estimates.\n")
    verdicts = [compare("Workload", TRANSPOSES), compare("Short odd rows", SHORT_ROWS)]
    sys.exit(0 if all(verdicts) else "error: the default loses a row")
