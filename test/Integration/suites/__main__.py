"""Builds a suite of execution tests for a target, and runs it. See docs/Testing.md."""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
sys.path.append(str(ROOT))  # For `bench`.
os.environ["PATH"] += f"{os.pathsep}{ROOT}/build/bin"

import edge_cases  # noqa: E402
import fuzzer  # noqa: E402
import transposes  # noqa: E402
import workloads  # noqa: E402
from suite import SANITIZERS, Directory  # noqa: E402

# Enough functions in a module to hide the tools' start, and few enough to find a failing one soon.
BATCH = 16


def parse_options():
    parser = argparse.ArgumentParser(prog="suites", description=__doc__)
    add = parser.add_argument
    add(
        "suite",
        choices=["workloads", "windows", "full-size", "edge-cases", "huge", "fuzz", "transposes"],
    )
    add("--target", default="cpu")
    add("--quick", action="store_true", help="fewer sizes")
    add("--filter", default="", metavar="REGEX", help="only the cases whose names match")
    add("--seed", type=int, default=0, help="the fuzzer's first seed")
    add("--count", type=int, default=200, help="the fuzzer's number of programs")
    add("--shrink", type=int, default=3, metavar="N", help="print N failures as lit tests")
    add("--jobs", type=int, default=1)
    add("--sanitizer", choices=list(filter(None, SANITIZERS)), help="run under this checker")
    step = parser.add_mutually_exclusive_group().add_argument
    step("--build", metavar="DIR", help="only compile, into DIR")
    step("--run", metavar="DIR", help="only run what was compiled with the same options")
    return parser.parse_args()


def make_cases(options):
    seeds = range(options.seed, options.seed + options.count)
    if options.suite == "fuzz":
        return (fuzzer.Trial.draw(seed).case() for seed in seeds)
    if options.suite == "transposes":
        return transposes.cases(seeds)
    if options.suite == "workloads":
        return workloads.cases(options.quick)
    if options.suite == "windows":
        return workloads.window_cases(options.quick)
    if options.suite == "full-size":
        return workloads.full_size_cases()
    table = edge_cases.huge_table if options.suite == "huge" else edge_cases.table
    return edge_cases.cases(table(), options.quick)


def report(failures, options):
    for number, (name, message) in enumerate(failures.items()):
        print(f"FAIL: {name}: {message[:1000]}", flush=True)
        if options.suite == "fuzz" and number < options.shrink:
            trial = fuzzer.Trial.named(name)
            if not options.run:
                trial, message = fuzzer.shrink(trial, message, options.target)
                print(fuzzer.as_lit_test(trial, message, options.target), flush=True)


def main(options, scratch):
    cases = [case for case in make_cases(options) if re.search(options.filter, case.name)]
    directory = Directory(options.build or options.run or scratch, options.jobs)
    failures = {}
    if not options.run:
        failures = directory.build(cases, options.target, BATCH)
    built = directory.libraries()
    built = [case for case in cases if case.name in built]
    if not options.build:
        failures |= directory.run(built, options.sanitizer)
    if options.suite == "edge-cases":
        failures = {name: text for name, text in failures.items() if not fuzzer.LACKS.search(text)}
    if options.suite == "fuzz":
        refused = {k for k, v in failures.items() if fuzzer.Trial.named(k).may_be_refused(v)}
        failures = {name: message for name, message in failures.items() if name not in refused}
        built = [case for case in built if case.name not in refused]
    report(failures, options)
    runs = 0 if options.build else sum(len(case.runs) for case in built)
    print(f"{len(cases)} functions, {len(built)} compiled, {runs} runs, {len(failures)} failed")
    return 1 if failures or not built else 0


with tempfile.TemporaryDirectory(prefix="sched-") as scratch:
    sys.exit(main(parse_options(), scratch))
