"""Results, and their table."""

import json
import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field

STREAM = "stream"
PEERS = {"eager": "eager", "inductor": "Inductor", "xla": "XLA"}


@dataclass
class Row:
    workload: str
    input: str
    microseconds: dict[str, float] = field(default_factory=dict)
    wrong: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)

    def cell(self, column: str) -> str:
        if column in self.microseconds:
            return f"{self.microseconds[column]:.1f}"
        return "wrong" if column in self.wrong else "failed"

    def stream(self) -> float | None:
        return self.microseconds.get(STREAM)

    def best_peer(self) -> float | None:
        return min((t for c, t in self.microseconds.items() if c in PEERS.values()), default=None)


def _ratios(rows: Sequence[Row], column: str, base: Callable[[Row], float | None]) -> list[float]:
    pairs = ((row.microseconds.get(column), base(row)) for row in rows)
    return [time / over for time, over in pairs if time and over]


def _percentile_95(values: Sequence[float]) -> float:
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]


def _summary(
    rows: Sequence[Row], columns: Sequence[str]
) -> dict[str, dict[str, tuple[float, int]]]:
    """For each statistic and column, its value and the number of rows behind it."""
    lines: list[tuple[str, Callable[[Sequence[float]], float], Callable[[Row], float | None]]] = [
        ("geometric mean, over the stream", statistics.geometric_mean, Row.stream),
        ("95th percentile, over the stream", _percentile_95, Row.stream),
        ("worst, over the stream", max, Row.stream),
        ("geometric mean, over the best peer", statistics.geometric_mean, Row.best_peer),
        ("worst, over the best peer", max, Row.best_peer),
    ]
    summary = {
        title: {c: (statistic(r), len(r)) for c in columns if (r := _ratios(rows, c, base))}
        for title, statistic, base in lines
    }
    return {title: values for title, values in summary.items() if values}


def worst_first(rows: Sequence[Row], column: str) -> list[Row]:
    return sorted(rows, key=lambda row: -max(_ratios([row], column, Row.stream), default=math.inf))


def markdown(machine: str, rows: Sequence[Row], columns: Sequence[str]) -> str:
    """The table of times. The first column is also given as a ratio."""
    bases = {"the stream": Row.stream}
    if set(columns) & set(PEERS.values()):
        bases["the best peer"] = Row.best_peer

    table = [["workload", "input", *columns, *(f"{columns[0]} over {base}" for base in bases)]]
    table.append(["---", "---", *(len(columns) + len(bases)) * ["--:"]])
    for row in rows:
        ratios = (
            "".join(f"{r:.2f}" for r in _ratios([row], columns[0], b)) for b in bases.values()
        )
        table.append([row.workload, row.input, *map(row.cell, columns), *ratios])
    for title, values in _summary(rows, columns).items():
        cells = {
            column: f"{value:.2f}" + (f" ({count} of {len(rows)})" if count < len(rows) else "")
            for column, (value, count) in values.items()
        }
        table.append([f"**{title}**", "", *(cells.get(c, "") for c in columns), *len(bases) * [""]])

    lines = (f"| {' | '.join(cells)} |" for cells in table)
    return "\n".join([f"Microseconds on {machine}.", "", *lines])


def to_json(machine: str, rows: Sequence[Row], columns: Sequence[str]) -> str:
    summary = {
        title: {column: {"ratio": ratio, "rows": count} for column, (ratio, count) in line.items()}
        for title, line in _summary(rows, columns).items()
    }
    report = {"machine": machine, "rows": [asdict(row) for row in rows], "summary": summary}
    return json.dumps(report, indent=2) + "\n"
