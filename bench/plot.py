"""Draws each row's time over the stream's against the size of its input."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib import colormaps
from matplotlib.figure import Figure

from bench.families.base import Workload
from bench.report import Row, ratios


def draw(
    path: Path, machine: str, workloads: Sequence[Workload], rows: Sequence[Row], column: str
) -> None:
    """`rows` are in the order of `workloads`. Those without a time are left out."""
    families: dict[str, list[tuple[float, float]]] = {}
    for workload, row in zip(workloads, rows, strict=True):
        for ratio in ratios([row], column, Row.stream):
            point = workload.inputs[0].bytes / 1e6, ratio
            families.setdefault(type(workload).__name__, []).append(point)

    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.subplots()
    axes.axhline(1, color="gray", linewidth=1)
    for index, (family, points) in enumerate(sorted(families.items())):
        style = {"color": colormaps["tab10"](index % 10), "marker": "o^"[index // 10]}
        axes.plot(*zip(*points, strict=True), linestyle="", label=family, **style)
    axes.set(xscale="log", xlabel="input (MB)", ylabel=f"{column}'s time over the stream's")
    axes.set_ylim(bottom=0)
    axes.set_title(machine, fontsize="medium")
    figure.legend(loc="outside right center")
    figure.savefig(path)
