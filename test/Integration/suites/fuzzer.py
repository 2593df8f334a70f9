"""Gives random programs random schedules, and shrinks a failure to a lit test."""

import random
import re
import tempfile
from dataclasses import dataclass, replace

from builder import in_run
from programs import Program
from suite import Case, Directory, Failure, Run, call, shape_flag

# A target may lack a type or a function.
LACKS = re.compile(r"'ascend' (can move f64|cannot convert|has no (type|vector call))")
# A legal schedule that is not the default may need more than a target or a device has, or tiles
# that DMA cannot move.
REFUSAL = re.compile(
    r"needs \d+ bytes of (\w+ memory|the unified buffer)"
    r"|is kept in the unified buffer across|is attached inside the tile loop|shifts the tiles of"
    r"|is no box|a DMA transfer cannot|the bounds of this loop differ|which the target .* not have"
    r"|has device-fences=0|a thread may loop|has clusters of \d+ blocks"
)


@dataclass(frozen=True)
class Trial:
    seed: int
    program: Program
    placement: list[str]
    choices: int | None  # Starts from the default schedule; a seed but 0 changes its choices.
    steps: tuple[int, ...]
    is_strict: bool

    @staticmethod
    def draw(seed):
        rng = random.Random(seed)
        by_default = rng.random() < 0.45
        # A default schedule for dynamic sizes has many variants, so it is rare, and run often.
        is_dynamic = rng.random() < (0.1 if by_default else 0.35)
        runs = 1 if not is_dynamic else 8 if by_default else 3
        elements = rng.choice([2000, 2000, 20_000, 300_000] if by_default else [300, 2000])
        program = Program(rng, runs, is_dynamic, elements)
        placement = [f"--pad-rows={rng.choice([0, 1, 4])}", f"--offset={rng.choice([0, 1, 3])}"]
        count = rng.choice([0, 0, 0, 3] if by_default else [2, 4, 8, 12, 16])
        return Trial(
            seed,
            program,
            placement=placement if rng.random() < 0.15 else [],
            choices=rng.choice([0, rng.getrandbits(31)]) if by_default else None,
            steps=tuple(rng.getrandbits(31) for _ in range(count)),
            # The reference is widened, so only an exact program suits both numerics.
            is_strict=rng.random() < 0.05 and all(x.is_exact for x in program.values),
        )

    @staticmethod
    def named(name):
        return Trial.draw(int(name.removeprefix("seed")))

    @property
    def name(self):
        return f"seed{self.seed}"

    def source(self, attributes=""):
        return self.program.f.text(self.name, self.program.results, attributes)

    def case(self):
        attributes = [f"fuzz.steps = array<i64: {str(list(self.steps))[1:-1]}>"] * bool(self.steps)
        attributes += [f"fuzz.default = {self.choices}"] * (self.choices is not None)
        attributes += ["fuzz.strided"] * bool(self.placement) + ["fuzz.strict"] * self.is_strict
        runs = []
        for run in range(self.program.runs):
            flags = [f"--seed={run}", *self.placement]
            for x in self.program.f.arguments:
                weights = ",".join(f"{v}:{w}" for v, w in self.program.data[x.name].items())
                flags += [shape_flag(in_run(x.shape, run)), f"--values={weights}"]
            runs.append(Run(f"run {run}", flags))
        source = self.source(f"attributes {{{', '.join(attributes)}}} ")
        return Case(self.name, source, runs, schedule=schedule)

    def may_be_refused(self, message):
        is_default = self.choices == 0 and not self.steps
        return LACKS.search(message) or (not is_default and REFUSAL.search(message))


def schedule(cases, target):
    source = "".join(case.source for case in cases)
    return call(["sched-random-schedule", f"--target={target}"], source)


def find_fault(trial, target):
    """Compiles and runs one trial, and returns what went wrong, if anything."""
    with tempfile.TemporaryDirectory(prefix="sched-") as path:
        directory, cases = Directory(path), [trial.case()]
        fault = directory.build(cases, target, 1) or directory.run(cases)
    message = fault.get(trial.name)
    return None if message and trial.may_be_refused(message) else message


def shrink(trial, fault, target):
    """Drops what the failure does not need, one thing at a time."""
    simplifications = [
        lambda t: replace(t, steps=()),
        lambda t: replace(t, placement=[]),
        lambda t: replace(t, choices=t.choices and 0),
        *(
            lambda t, step=step: replace(t, steps=tuple(s for s in t.steps if s != step))
            for step in reversed(trial.steps)
        ),
    ]
    for simplify in simplifications:
        simpler = simplify(trial)
        other = simpler != trial and find_fault(simpler, target)
        # A failure to run must not turn into one to compile.
        if other and other.startswith("run ") == fault.startswith("run "):
            trial, fault = simpler, other
    return trial, fault


def as_lit_test(trial, fault, target):
    case = trial.case()
    header = [f"// seed {trial.seed}: {line}" for line in fault.splitlines()[:1]]
    header += [f"// {line[:200]}" for line in fault.splitlines()[1:16]]
    try:
        scheduled = schedule([case], target)
    except Failure:
        return "\n".join(
            [*header, f"// RUN: sched-random-schedule --target={target} < %s", case.source]
        )
    log = re.search(r'fuzz.log = "(.*)"', scheduled)[1]
    run = next((r for r in case.runs if fault.startswith(f"{r.label}:")), case.runs[0])
    kind = target.partition(":")[0]
    lines = [
        *header,
        f"// {'The default schedule' if trial.choices is not None else 'Plain loops'}, then: {log}",
        *[f"// REQUIRES: {kind}"] * (kind != "cpu"),
        "// RUN: split-file %s %t",
        "// RUN: sched-compile %t/program.mlir --emit=reference -o %t/reference.so",
        f"// RUN: sched-run %t/scheduled.mlir --target={target} --check=%t/reference.so "
        + " ".join(run.flags),
        "\n//--- program.mlir",
        trial.source(),
        "//--- scheduled.mlir",
        re.sub(r' attributes \{fuzz.log = ".*"\}', "", scheduled),
    ]
    return "\n".join(lines)
