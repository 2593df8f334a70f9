"""Compiles cases in batches and checks their runs through sched-run.

A build leaves a directory that can travel: the libraries, their references, sched-run, and a
manifest that says which library holds each case.
"""

import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np
import spirv_modules

# A hang is a failure too. Nothing here comes near this, even under a sanitizer.
TIMEOUT_SECONDS = 600
STRIDED = ["--pad-rows=3", "--offset=1"]


@dataclass(frozen=True)
class Sanitizer:
    """A command to run sched-run under."""

    command: tuple[str, ...] = ()
    # It prints nothing but its findings, and leaves the exit code alone.
    is_quiet: bool = False


SANITIZERS = {
    None: Sanitizer(),
    **{
        tool: Sanitizer(("compute-sanitizer", "--error-exitcode=1", f"--tool={tool}"))
        for tool in ("memcheck", "racecheck")
    },
    "qemu-aarch64": Sanitizer(("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")),
    "oclgrind": Sanitizer(("oclgrind", "--data-races", "--check-api"), is_quiet=True),
    "validation": Sanitizer(
        (
            "env",
            "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation",
            "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        ),
        is_quiet=True,
    ),
}


@dataclass
class Run:
    """One call, which `sched-run --check` compares with the reference."""

    label: str
    flags: list[str] = field(default_factory=list)
    inputs: Callable[[], list[np.ndarray]] = list
    # Takes the inputs and the results, and raises if those are wrong.
    verify: Callable[[list[np.ndarray], list[np.ndarray]], None] | None = None


@dataclass
class Case:
    name: str
    source: str  # One function of that name, in linalg.
    runs: list[Run]
    results: int = 1
    # Takes cases and a target, and makes the IR to compile where that is not their source.
    schedule: Callable[[list["Case"], str], str] | None = None


class Failure(Exception):
    pass


def call(command, text=""):
    """Returns a tool's output, or raises its diagnostics."""
    try:
        done = subprocess.run(
            command, input=text, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{command[0]} hangs") from None
    if done.returncode:
        crash = f"{command[0]} crashed\n" * (done.returncode != 1)
        raise Failure(crash + done.stderr.strip())
    return done.stdout


def shape_flag(shape):
    return "--shape=" + "x".join(map(str, shape))


class Directory:
    """Failures are returned as a message for each case that has one."""

    def __init__(self, path, jobs=1):
        self.path, self.jobs = Path(path).resolve(), jobs

    def build(self, cases, target, batch):
        self.path.mkdir(parents=True, exist_ok=True)
        shutil.copy(shutil.which("sched-run"), self.path)
        libraries, failures = {}, {}

        def build_together(cases):
            source, library = "".join(case.source for case in cases), self.path / cases[0].name
            compile = ["sched-compile", "-", f"--target={target}", "-o"]
            try:
                schedule = cases[0].schedule
                call([*compile, f"{library}.so"], schedule(cases, target) if schedule else source)
                if complaints := "".join(spirv_modules.validate(f"{library}.so", target)):
                    raise Failure(f"invalid SPIR-V: {complaints}")
                call([*compile, f"{library}.ref.so", "--emit=reference"], source)
                libraries.update({case.name: library.name for case in cases})
            except Failure as failure:
                if len(cases) == 1:
                    failures[cases[0].name] = str(failure)
                else:
                    build_together(cases[: len(cases) // 2])
                    build_together(cases[len(cases) // 2 :])

        with ThreadPoolExecutor(self.jobs) as pool:
            groups = [list(group) for _, group in groupby(cases, lambda case: case.schedule)]
            batches = (g[i : i + batch] for g in groups for i in range(0, len(g), batch))
            list(pool.map(build_together, batches))
        for header in self.path.glob("*.h"):
            header.unlink()
        (self.path / "manifest.json").write_text(json.dumps(libraries, indent=0, sort_keys=True))
        return failures

    def libraries(self):
        return json.loads((self.path / "manifest.json").read_text())

    def run(self, cases, sanitizer=None):
        """Runs those of `cases` that were built, under one of `SANITIZERS`."""
        wrapper = SANITIZERS[sanitizer]
        libraries = self.libraries()
        cases = [case for case in cases if case.name in libraries]

        def run_share(first):
            runs = [(case, run) for case in cases[first :: self.jobs] for run in case.runs]
            with tempfile.TemporaryDirectory(prefix="sched-") as scratch:
                return list(self._run_in_order(runs, libraries, Path(scratch), wrapper))

        failures = {}
        with ThreadPoolExecutor(self.jobs) as pool:
            for share in pool.map(run_share, range(self.jobs)):
                for case, run, message in share:
                    failures.setdefault(case.name, f"{run.label}: {message}")
        return failures

    def _run_in_order(self, runs, libraries, scratch, wrapper):
        """Yields failures. One process serves all runs until one fails."""
        lines, files = [], []
        for number, (case, run) in enumerate(runs):
            library = self.path / libraries[case.name]
            words = [f"{library}.so", f"--check={library}.ref.so", f"--entry={case.name}"]
            inputs = []
            for array in run.inputs():
                inputs.append(scratch / f"{number}.in{len(inputs)}.npy")
                np.save(inputs[-1], array)
            outputs = [scratch / f"{number}.out{i}.npy" for i in range(case.results) if run.verify]
            words += [f"--input={path}" for path in inputs] + [f"--output={p}" for p in outputs]
            lines.append(
                " ".join(json.dumps(word, ensure_ascii=False) for word in words + run.flags)
            )
            files.append((inputs, outputs))

        start = 0
        while start < len(runs):
            passed, message = self._run_batch(lines[start:], wrapper)
            for (case, run), paths in list(zip(runs, files, strict=True))[start : start + passed]:
                try:
                    if run.verify:
                        run.verify(*([np.load(path) for path in group] for group in paths))
                except Exception as error:
                    yield case, run, str(error).strip()
            start += passed
            if message is not None:
                yield *runs[min(start, len(runs) - 1)], message
                start += 1

    def _run_batch(self, lines, wrapper):
        """Returns how many runs passed, and what went wrong then, if anything did."""
        command = [*wrapper.command, self.path / "sched-run", "--batch=/dev/stdin"]
        try:
            done = subprocess.run(
                command,
                input="\n".join(lines).encode(),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired as timeout:
            return (timeout.stdout or b"").count(b"check passed\n"), "it hangs"
        output = done.stdout.decode(errors="replace")
        # A wrapper reports between the lines of the runs.
        before = output.partition("========= ")[0] if done.returncode else output
        if wrapper.is_quiet:
            before = re.match(r"(check passed\n)*", output)[0]
        passed = before.count("check passed\n")
        if done.returncode == 0 and passed == len(lines) and before == output:
            return passed, None
        return passed, output.replace("check passed\n", "")[
            :2000
        ].strip() or f"exit {done.returncode}"
