"""Checks Sched's answers, then times it beside PyTorch eager, Inductor, XLA and the stream."""

import argparse
import fnmatch
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from bench import libraries, processes, report, targets
from bench.families.base import Workload
from bench.libraries import Column
from bench.settings import Settings
from bench.sweep import sweep
from bench.workloads import workloads

SCHED = Column("Sched")
DYNAMIC = Column("dynamic", dynamic=True)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a positive integer, but found '{text}'")
    return int(text)


def _peers(text: str) -> list[str]:
    names = [] if text == "none" else text.lower().split(",")
    if not set(names) <= report.PEERS.keys():
        raise argparse.ArgumentTypeError(f"expected 'none' or some of {','.join(report.PEERS)}")
    return [title for name, title in report.PEERS.items() if name in names]


def _column(text: str) -> Column:
    match = re.fullmatch(r"([\w-]+)=(.+)", text)
    if not match:
        raise argparse.ArgumentTypeError("expected NAME=FLAGS, such as strict=--strict")
    return Column(match[1], flags=tuple(shlex.split(match[2])))


def _byte_range(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9]\d*)([KMG]):([1-9]\d*)([KMG])", text)
    if not match:
        raise argparse.ArgumentTypeError("expected two sizes, such as 4K:1G")
    shifts = {"K": 10, "M": 20, "G": 30}
    return int(match[1]) << shifts[match[2]], int(match[3]) << shifts[match[4]]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="workloads to run; * is a wildcard (all)")
    add("--first", type=_count, metavar="N", help="only the first N workloads")
    add(
        "--target",
        action="append",
        help="with any overrides (cpu); several, or OpenCL or Vulkan, run without the peers",
    )
    size = parser.add_mutually_exclusive_group().add_argument
    size("--small", action="store_true", help="the CPU's sizes, on any target")
    size("--large", action="store_true", help="the GPU's sizes, on any target")
    add(
        "--peers",
        type=_peers,
        default=",".join(report.FRAMEWORKS),
        help=f"none, or some of {','.join(report.PEERS)} (%(default)s)",
    )
    add("--recipes", action="store_true", help="add a column for the best published schedule")
    add("--dynamic", action="store_true", help="add a column compiled with dynamic sizes")
    add(
        "--column",
        type=_column,
        action="append",
        default=[],
        metavar="NAME=FLAGS",
        help="add a column compiled with these sched-compile flags",
    )
    add("--rounds", type=_count, default=5, metavar="N", help="turns of each, on the CPU (5)")
    add("--json", type=Path, metavar="FILE", help="also write the results as JSON")
    add("--plot", type=Path, metavar="FILE", help="also draw them, with matplotlib")

    add = parser.add_argument_group("random sizes").add_argument
    add("--sweep", type=_count, metavar="N", help="draw N workloads, and list the worst first")
    add("--seed", type=_count, default=1, help="which draw (1)")
    add("--bytes", type=_byte_range, metavar="MIN:MAX", help="input size (cpu 4K:8M, cuda 1M:1G)")

    steps = parser.add_argument_group("two machines", "Give both steps the same other options.")
    add = steps.add_mutually_exclusive_group().add_argument
    add("--build-only", type=Path, metavar="DIR", help="build the libraries, without the peers")
    add("--libraries", type=Path, metavar="DIR", help="time libraries built so, without LLVM")
    return parser


def _select(args: argparse.Namespace, gpu: bool) -> list[Workload]:
    gpu = args.large or (gpu and not args.small)
    chosen = workloads(gpu)
    if args.sweep:
        chosen = sweep(
            args.sweep, args.seed, *args.bytes or _byte_range("1M:1G" if gpu else "4K:8M")
        )
    names = [workload.name for workload in chosen]
    for pattern in args.names:
        if not fnmatch.filter(names, pattern):
            raise RuntimeError(f"no workload matches '{pattern}'; there are {', '.join(names)}")
    patterns = args.names or ["*"]
    return [w for w in chosen if any(fnmatch.fnmatch(w.name, p) for p in patterns)][: args.first]


def _require_distinct(names: list[str]) -> None:
    if len(set(names)) < len(names):
        raise RuntimeError(f"two columns have the same name: {', '.join(names)}")


def _is_complete(rows: list[report.Row], columns: list[Column]) -> bool:
    """Whether every Sched library was built and gave right answers."""
    return all(c.name in row.microseconds or c.name in row.absent for row in rows for c in columns)


def _compare_targets(args: argparse.Namespace, scratch: Path) -> bool:
    """Each target is a column, and further columns are compiled for the first."""
    if args.plot:
        raise RuntimeError("--plot needs the stream, which runs with one target: cpu or cuda")
    chosen = _select(args, gpu=True)
    presets = [target.partition(":")[0] for target in args.target]
    extras = [*args.dynamic * [DYNAMIC], *args.column, *args.recipes * libraries.MOBILE_RECIPES]
    columns = [Column(name, target=t) for name, t in zip(presets, args.target, strict=True)]
    columns += [replace(column, target=args.target[0]) for column in extras]
    names = [column.name for column in columns]
    _require_distinct(names)

    directory = args.libraries or args.build_only or scratch
    if not args.libraries:
        built = libraries.build(chosen, columns, args.target[0], directory)
        if args.build_only:
            return built
    machine = targets.describe(args.target) or " and ".join(presets)
    rows = targets.run(chosen, columns, directory, scratch)
    print(report.markdown(machine, rows, names, presets))
    if args.json:
        args.json.write_text(report.to_json(machine, rows, names, presets))
    return _is_complete(rows, columns)


def _compare_with_peers(args: argparse.Namespace, scratch: Path) -> bool:
    (target,) = args.target
    gpu = target.partition(":")[0] == "cuda"
    chosen = _select(args, gpu)
    columns = [SCHED, *args.dynamic * [DYNAMIC], *args.column]
    directory = args.libraries or args.build_only or scratch
    recipes = args.recipes * (libraries.GPU_RECIPES if gpu else libraries.CPU_RECIPES)
    stream = scratch / "stream.so"
    settings = Settings(gpu, columns, recipes, args.peers, args.rounds, directory, stream)
    if gpu and set(args.peers) & set(report.COMPILERS.values()):
        raise RuntimeError(f"{', '.join(report.COMPILERS)} are peers on the CPU only")
    contestants = settings.contestants
    _require_distinct([*contestants, *(recipe.name for recipe in recipes)])

    if not args.libraries:
        built = libraries.build(chosen, columns + recipes, target, directory)
        if args.build_only:
            return built

    # Before the long run, in case matplotlib is missing.
    plot = import_module("bench.plot") if args.plot else None
    machine, in_order = processes.run(settings, chosen)
    rows = report.worst_first(in_order, SCHED.name) if args.sweep else in_order
    print(report.markdown(machine, rows, contestants))
    if args.json:
        args.json.write_text(report.to_json(machine, rows, contestants))
    if plot:
        plot.draw(args.plot, machine, chosen, in_order, SCHED.name)
    return _is_complete(rows, columns + recipes)


def main() -> None:
    args = _parser().parse_intermixed_args()
    args.target = args.target or ["cpu"]
    has_peers = len(args.target) == 1 and not targets.is_khronos(args.target[0])
    compare = _compare_with_peers if has_peers else _compare_targets
    try:
        with tempfile.TemporaryDirectory(prefix="sched-bench-") as scratch:
            sys.exit(0 if compare(args, Path(scratch)) else 1)
    except (ImportError, OSError, RuntimeError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
