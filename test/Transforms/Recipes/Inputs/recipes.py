"""Shows the schedules of the cases in cases.py, or builds and runs them."""

import argparse
import json
import re
import subprocess
import sys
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
        if (target_of(recipe) == "cpu") != (target == "cpu"):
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
    lines = [
        " ".join(
            [f'"{directory / stem}.so"', f'"--check={directory / stem}-ref.so"', *flags, *layout]
        )
        for stem, *flags in json.loads((directory / "runs.json").read_text())
        for layout in LAYOUTS
    ]
    # One process, since most of a run would be spent starting the driver.
    command = ["sched-run", "--batch=/dev/stdin"]
    done = subprocess.run(command, input="\n".join(lines), stdout=subprocess.PIPE, text=True)
    # Anything else is from Vulkan's validation layer.
    passed, findings = (
        done.stdout.count("check passed\n"),
        done.stdout.replace("check passed\n", ""),
    )
    print(f"{findings}{passed} of {len(lines)} runs are right")
    sys.exit(bool(findings) or not 0 < passed == len(lines))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--target", default="cuda", help="any but cpu takes the GPU recipes")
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
