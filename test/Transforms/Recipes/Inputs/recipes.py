"""Shows the schedules of the cases in cases.py, or builds and runs them."""

import argparse
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

# Dense tensors, then padded rows that start at an odd address.
LAYOUTS = [[], ["--pad-rows=3", "--offset=1"]]


def target_of(recipe):
    return "cpu" if recipe.startswith("x86") else "cuda"


def load_cases():
    # Only the steps that have the compiler need the rest of the repository.
    from cases import CASES

    return CASES


def source_of(cases):
    return "".join(case.text for case in cases)


def show(recipe):
    """Prints the splits of each function, and the schedule of each stage."""
    schedule = f"--sched-auto-schedule=target={target_of(recipe)} recipe={recipe}"
    ir = subprocess.check_output(
        ["sched-opt", "--convert-linalg-to-sched", schedule],
        input=source_of(load_cases()[recipe]),
        text=True,
    )
    for line in re.sub(r"\s+(?=loops |at )", " ", ir).replace("%", "").splitlines():
        if function := re.search(r"func.func (@\w+)", line):
            print(function[1])
        elif split := re.search(r"sched\.(split .*)", line):
            print(f"{split[1]};")
        elif stage := re.search(r'sched.stage ("\S+") .*?( loops .*?)?( at .*)? ->', line):
            print(f"{stage[1]}{stage[2] or ''}{stage[3] or ''};")


def build(directory, target):
    directory.mkdir(parents=True, exist_ok=True)
    runs = []
    for recipe, cases in load_cases().items():
        if target_of(recipe) != target:
            continue
        stem = re.sub(r"\W", "-", recipe)
        source = directory / f"{stem}.mlir"
        source.write_text(source_of(cases))
        for library, flag in [(stem, f"--recipe={recipe}"), (f"{stem}-ref", "--emit=reference")]:
            output = directory / f"{library}.so"
            command = ["sched-compile", source, f"--target={target}", flag, "-o", output]
            subprocess.run(command, check=True)
        for case in cases:
            shape = [f"--shape={'x'.join(map(str, case.shape))}"] if case.dynamic else []
            runs.append([stem, f"--entry={case.name}", *shape])
    (directory / "runs.json").write_text(json.dumps(runs))


def run(directory):
    commands = [
        [
            "sched-run",
            directory / f"{stem}.so",
            f"--check={directory / stem}-ref.so",
            *flags,
            *layout,
        ]
        for stem, *flags in json.loads((directory / "runs.json").read_text())
        for layout in LAYOUTS
    ]
    # Most of a run is spent starting the GPU's driver.
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(partial(subprocess.run, capture_output=True, text=True), commands))
    failures = [result for result in results if result.returncode != 0]
    for failure in failures:
        print(*failure.args, "\n", failure.stderr)
    print(f"{len(results) - len(failures)} of {len(results)} runs are right")
    sys.exit(bool(failures) or not results)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--target", choices=["cpu", "cuda"], default="cuda")
step = parser.add_mutually_exclusive_group(required=True)
step.add_argument("--show", metavar="RECIPE")
step.add_argument("--build", type=Path, metavar="DIR", help="needs sched-compile, but no GPU")
step.add_argument("--run", type=Path, metavar="DIR", help="needs only sched-run")
args = parser.parse_args()
if args.show:
    show(args.show)
elif args.build:
    build(args.build, args.target)
else:
    run(args.run)
