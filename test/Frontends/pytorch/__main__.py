"""Exports PyTorch modules with torch-mlir, compiles them unedited, and compares with PyTorch."""

import argparse
import re
import subprocess
import sys
from collections import Counter
from itertools import product
from pathlib import Path

import mlir_sched
import torch
from cases import BAD_EXPORTS, CASES, RUNS, SIZES, TWO_KERNELS
from torch_mlir import fx

# Relative and absolute. PyTorch keeps f32 between some ops that the export rounds.
TOLERANCES = {torch.float64: 1e-12, torch.float32: 3e-5, torch.float16: 2e-3, torch.bfloat16: 3e-2}


class Wrapper(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *arguments):
        return self.function(*arguments)


def export(case, dynamic, direct):
    dynamic_shapes = tuple(
        {axis: torch.export.Dim.DYNAMIC for axis, size in enumerate(shape) if size in SIZES}
        for shape in case.shapes()
    )
    module = fx.export_and_import(
        Wrapper(case.forward),
        *case.arguments(0),
        dynamic_shapes=(dynamic_shapes,) if dynamic else None,
        decomposition_table={} if direct else None,
        output_type="linalg-on-tensors",
    )
    return str(module)


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


@torch.no_grad()
def check_answers(case, path, runs, target):
    function = mlir_sched.compile(path, target)
    device = "cuda" if target.startswith("cuda") else "cpu"
    for run in range(runs):
        torch.manual_seed(run)
        arguments = case.arguments(run)
        results = as_tuple(function(*(argument.to(device) for argument in arguments)))
        for result, answer in zip(results, as_tuple(case.forward(*arguments)), strict=True):
            tolerance = TOLERANCES.get(answer.dtype, 0)
            torch.testing.assert_close(
                result.cpu(), answer, rtol=tolerance, atol=tolerance, equal_nan=True
            )


def check_fusion(path, most):
    imported = subprocess.check_output(
        ["sched-opt", "--convert-linalg-to-sched", path], stderr=subprocess.DEVNULL, text=True
    )
    kernels = imported.count("sched.kernel")
    assert kernels <= most, f"{kernels} kernels, expected {most}"


def find_reason(reasons, name):
    return next((reason for pattern, reason in reasons.items() if re.fullmatch(pattern, name)), "")


def main():
    parser = argparse.ArgumentParser(prog="./dev frontends", description=__doc__)
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--filter", default="", metavar="REGEX", help="picks cases by name")
    parser.add_argument("--exports", type=Path, default=Path("build/exports"), metavar="DIR")
    options = parser.parse_args()
    options.exports.mkdir(parents=True, exist_ok=True)

    counts, seen = Counter(), set()
    for case, dynamic, direct in product(CASES, (False, True), (False, True)):
        name = case.name + (".dynamic" if dynamic else ".static") + ".direct" * direct
        if not re.search(options.filter, name):
            continue
        verdict, reason = "PASS", find_reason(BAD_EXPORTS, name)
        try:
            if reason:
                verdict = "SKIP"
            elif (source := export(case, dynamic, direct)) in seen:
                continue
            else:
                seen.add(source)
                path = options.exports / f"{name}.mlir"
                path.write_text(source)
                check_answers(case, path, RUNS if dynamic else 1, options.target)
                check_fusion(path, 2 if find_reason(TWO_KERNELS, name) else 1)
        except Exception as error:
            verdict, reason = "FAIL", f"{type(error).__name__}: {error}"
        counts[verdict] += 1
        print(verdict, name + (f": {reason}" if reason else ""), flush=True)
    print(f"{counts['PASS']} passed, {counts['SKIP']} skipped, {counts['FAIL']} failed")
    return 1 if counts["FAIL"] or not counts["PASS"] else 0


sys.exit(main())
