"""fuzz.py DIRECTORY dialect|script|npy [FLAG...] runs a fuzzer, with libFuzzer's flags.

Its seeds come from the other tests. The corpus and any failing input are kept in DIRECTORY.
"""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

TESTS = Path(__file__).resolve().parents[2]
NDDMA = TESTS / "Dialect/NDDMA"
sys.path.append(str(TESTS / "Transforms/Primitives/Inputs"))
import cases  # noqa: E402


def strip_comments(text):
    return re.sub(r"(?m)^\s*//.*\n", "", text)


def get_scripts():
    for path in sorted(TESTS.glob("Transforms/Primitives/*.mlir")):
        for case in path.read_text().split(cases.DIVIDER)[1:]:
            yield cases.PROGRAMS[cases.get_kernel(case)], cases.make_script(case)


def seed_dialect():
    """The dialects' own tests, and what the scripts make of their programs."""
    paths = sorted([*TESTS.glob("Dialect/Sched/*.mlir"), *TESTS.glob("Target/Ascend/*.mlir")])
    launches = [
        subprocess.check_output([sys.executable, NDDMA / "Inputs/in_launch.py", path], text=True)
        for path in (NDDMA / "invalid-calls.mlir", NDDMA / "invalid-transfers.mlir")
    ]
    scheduled = subprocess.run(
        ["sched-opt", "--split-input-file", "--convert-linalg-to-sched", "--transform-interpreter"],
        input=cases.DIVIDER.join(map("".join, get_scripts())),
        capture_output=True,
        text=True,
        check=False,  # Some of the scripts are refused.
    ).stdout
    scheduled = re.sub(r"(?ms)^  module attributes .*?^  }\n", "", scheduled)
    for text in [scheduled, *launches, *map(Path.read_text, paths)]:
        yield from (strip_comments(part).encode() for part in text.split(cases.DIVIDER))


def seed_script():
    for program, script in get_scripts():
        yield f"{strip_comments(program)}// SCRIPT\n{strip_comments(script)}".encode()


def seed_npy():
    for dtype in "?", "u1", ">i2", "V2", "<f4", ">f8":
        for major, shape in [(1, ()), (1, (0, 3)), (2, (5,)), (3, (2, 3, 2))]:
            file = io.BytesIO()
            np.lib.format.write_array(file, np.zeros(shape, dtype, order="F"), (major, 0))
            yield file.getvalue()


def main(directory, kind, *flags):
    corpus = Path(directory, kind)
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = {"dialect": seed_dialect, "script": seed_script, "npy": seed_npy}[kind]()
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    fuzzer = "sched-fuzz-npy" if kind == "npy" else "sched-fuzz-ir"
    # libMLIR is not instrumented, so it reuses memory that its own headers have poisoned.
    os.environ["ASAN_OPTIONS"] = "allow_user_poisoning=0"
    limits = [
        "-timeout=60",
        "-rss_limit_mb=2048",
        "-keep_seed=1",
        "-mutate_depth=3",
        "-cross_over=0",
    ]
    os.execvp(fuzzer, [fuzzer, f"-artifact_prefix={corpus}-", *limits, *flags, corpus])


main(*sys.argv[1:])
