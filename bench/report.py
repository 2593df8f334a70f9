"""Results, and their table."""

import json
import math
import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from operator import methodcaller

STREAM = "stream"
BEST_RECIPE = "best recipe"
FRAMEWORKS = {"eager": "eager", "inductor": "Inductor", "xla": "XLA"}
COMPILERS = {"tvm": "TVM", "iree": "IREE", "halide": "Halide"}
PEERS = FRAMEWORKS | COMPILERS


@dataclass
class Row:
    workload: str
    input: str
    microseconds: dict[str, float] = field(default_factory=dict)
    wrong: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    # Contestants that do not apply to the workload.
    absent: list[str] = field(default_factory=list)
    fastest_recipe: str | None = None

    def cell(self, column: str) -> str:
        if column in self.microseconds:
            which = f" ({self.fastest_recipe})" if column == BEST_RECIPE else ""
            return f"{self.microseconds[column]:.1f}{which}"
        if column in self.absent:
            return "-"
        return "wrong" if column in self.wrong else "failed"

    def time(self, column: str) -> float | None:
        return self.microseconds.get(column)

    def stream(self) -> float | None:
        return self.microseconds.get(STREAM)

    def pick_best_recipe(self, recipes: Sequence[str]) -> None:
        times = self.microseconds
        if timed := [name for name in recipes if name in times]:
            self.fastest_recipe = min(timed, key=times.__getitem__)
            times[BEST_RECIPE] = times[self.fastest_recipe]
        elif all(name in self.absent for name in recipes):
            self.absent.append(BEST_RECIPE)

    def best_recipe(self) -> float | None:
        return self.microseconds.get(BEST_RECIPE)

    def best_peer(self) -> float | None:
        return min((t for c, t in self.microseconds.items() if c in PEERS.values()), default=None)


def log(row: Row, contestants: Sequence[str]) -> None:
    cells = ", ".join(f"{name} {row.cell(name)}" for name in contestants)
    reasons: dict[str, list[str]] = {}
    for name, reason in (row.wrong | row.failed).items():
        reasons.setdefault(reason, []).append(name)
    notes = "".join(f"\n  {', '.join(names)}: {reason}" for reason, names in reasons.items())
    print(f"{row.workload}: {cells}{notes}", file=sys.stderr, flush=True)


def ratios(rows: Sequence[Row], column: str, base: Callable[[Row], float | None]) -> list[float]:
    pairs = ((row.microseconds.get(column), base(row)) for row in rows)
    return [time / over for time, over in pairs if time and over]


def _percentile_95(values: Sequence[float]) -> float:
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]


def _summary(
    rows: Sequence[Row], columns: Sequence[str], targets: Sequence[str]
) -> dict[str, dict[str, tuple[float, int]]]:
    """For each statistic and column, its value and the number of rows behind it."""
    lines: list[tuple[str, Callable[[Sequence[float]], float], Callable[[Row], float | None]]] = [
        ("geometric mean, over the stream", statistics.geometric_mean, Row.stream),
        ("95th percentile, over the stream", _percentile_95, Row.stream),
        ("worst, over the stream", max, Row.stream),
        ("geometric mean, over the best peer", statistics.geometric_mean, Row.best_peer),
        ("worst, over the best peer", max, Row.best_peer),
        ("geometric mean, over the best recipe", statistics.geometric_mean, Row.best_recipe),
        ("worst, over the best recipe", max, Row.best_recipe),
        *(
            (f"geometric mean, over {t}", statistics.geometric_mean, methodcaller("time", t))
            for t in targets
        ),
    ]
    summary = {
        title: {c: (statistic(r), len(r)) for c in columns if (r := ratios(rows, c, base))}
        for title, statistic, base in lines
    }
    return {title: values for title, values in summary.items() if values}


def worst_first(rows: Sequence[Row], column: str) -> list[Row]:
    return sorted(rows, key=lambda row: -max(ratios([row], column, Row.stream), default=math.inf))


def markdown(
    machine: str, rows: Sequence[Row], columns: Sequence[str], targets: Sequence[str] = ()
) -> str:
    """The table of times. The first column is also given as a ratio, and every column's mean as
    a ratio to each of the columns `targets`."""
    bases = {"the stream": Row.stream} if STREAM in columns else {}
    if set(columns) & set(PEERS.values()):
        bases["the best peer"] = Row.best_peer
    if BEST_RECIPE in columns:
        bases["the best recipe"] = Row.best_recipe

    table = [["workload", "input", *columns, *(f"{columns[0]} over {base}" for base in bases)]]
    table.append(["---", "---", *(len(columns) + len(bases)) * ["--:"]])
    for row in rows:
        over = ("".join(f"{r:.2f}" for r in ratios([row], columns[0], b)) for b in bases.values())
        table.append([row.workload, row.input, *map(row.cell, columns), *over])
    for title, values in _summary(rows, columns, targets).items():
        cells = {
            column: f"{value:.2f}" + (f" ({count} of {len(rows)})" if count < len(rows) else "")
            for column, (value, count) in values.items()
        }
        table.append([f"**{title}**", "", *(cells.get(c, "") for c in columns), *len(bases) * [""]])

    lines = (f"| {' | '.join(cells)} |" for cells in table)
    return "\n".join([f"Microseconds on {machine}.", "", *lines])


def to_json(
    machine: str, rows: Sequence[Row], columns: Sequence[str], targets: Sequence[str] = ()
) -> str:
    summary = {
        title: {column: {"ratio": ratio, "rows": count} for column, (ratio, count) in line.items()}
        for title, line in _summary(rows, columns, targets).items()
    }
    report = {"machine": machine, "rows": [asdict(row) for row in rows], "summary": summary}
    return json.dumps(report, indent=2) + "\n"
