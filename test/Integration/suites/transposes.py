"""Random transposes for `ascend`, each in every layout and template."""

import math
import random
import tempfile
from dataclasses import dataclass
from functools import partial

from builder import FLOATS, Builder
from suite import STRIDED, Case, Run, call, shape_flag

ELEMENTS = ["i8", "f16", "bf16", "i16", "f32", "i32", "i64", "f64"]
MOST_ELEMENTS = 20_000
# With its rows padded, a tile of this size fits whatever its type and neighbours.
MOST_TILE = 1024


@dataclass
class Transpose:
    f: Builder
    result: object
    tile: list[int]
    is_strided: bool

    @staticmethod
    def draw(rng):
        rank, element = rng.randint(2, 7), rng.choice(ELEMENTS)
        sizes = [3] * rank
        for axis in rng.choices(range(rank), k=rank):
            room = MOST_ELEMENTS * sizes[axis] // math.prod(sizes)
            sizes[axis] = rng.randint(3, min(room, rng.choice([7, 20, 70, 300])))
        if math.prod(smallest_tile(sizes)) > MOST_TILE:
            sizes = [size | 1 for size in sizes]
        permutation = list(range(rank))
        while permutation == sorted(permutation):
            rng.shuffle(permutation)
        is_dynamic = rng.random() < 0.2

        def extents(axes):
            return [(sizes[axis],) if is_dynamic else sizes[axis] for axis in axes]

        f = Builder()
        x = f.argument(extents(range(rank)), element)
        # The device moves f64, but has no arithmetic on it.
        neighbours = [] if element == "f64" else rng.sample(range(4), rng.randint(0, 2))
        if 0 in neighbours:
            x = f.convert(x, rng.choice([e for e in ELEMENTS[:-1] if is_like(e, element)]))
        add = "addf" if x.is_float else "addi"
        y = f.transpose(x, permutation)
        if 1 in neighbours:
            y = f.apply(add, y, f.argument(y.shape, y.element))
        if 2 in neighbours:
            kept = sorted(rng.sample(range(rank), rng.randint(1, rank - 1)))
            bias = f.argument([y.shape[axis] for axis in kept], y.element)
            added = [axis for axis in range(rank) if axis not in kept]
            y = f.apply(add, y, f.broadcast(bias, f.sizes(y), added))
        if 3 in neighbours:
            order = rng.sample(range(rank), rank)
            other = f.argument([y.shape[order.index(axis)] for axis in range(rank)], y.element)
            y = f.apply(add, y, f.transpose(other, order))
        return Transpose(f, y, draw_tile(rng, [sizes[a] for a in permutation]), rng.random() < 0.2)

    def case(self, name, schedule):
        shapes = [[n if isinstance(n, int) else n[0] for n in x.shape] for x in self.f.arguments]
        run = Run("run", [*map(shape_flag, shapes), *STRIDED * self.is_strided])
        source = self.f.text(name, [self.result])
        return ScriptedCase(name, source, [run], schedule=schedule, script=self.script(name))

    def script(self, name):
        loops = [f"d{axis}" for axis in range(len(self.tile))]
        order = ", ".join(f'"{loop}.{part}"' for part in ("outer", "inner") for loop in loops)
        k = f"%{name}" if self.is_strided else f"%{name}.dense"
        steps = [f'split {k}["out"] "{d}" by {n}' for d, n in zip(loops, self.tile, strict=True)]
        steps += [f'reorder {k}["out"] [{order}]']
        for loop in loops:
            steps += [f'parallel {k}["out"] "{loop}.outer"']
            steps += [f'bind {k}["out"] "{loop}.inner" to tile']
        for number in range(len(self.f.arguments)):
            copy = f'{k}["in{number}.cache"]'
            steps += [f'cache_read {k} "in{number}" for ["out"]', f'follow {copy} "out"']
            steps += [f'compute_at {copy} in "out" at "{loops[-1]}.outer"']
        lines = [f'%{name} = transform.sched.kernel "{name}" in %root']
        lines += [f'%{name}.dense = transform.sched.specialize %{name} "dense" dense 1'] * (
            not self.is_strided
        )
        return "\n".join([*lines, *(f"transform.sched.{step}" for step in steps), ""])


@dataclass
class ScriptedCase(Case):
    script: str = ""


def is_like(a, b):
    """Whether a conversion from one to the other is defined for all values."""
    return (a in FLOATS) == (b in FLOATS)


def smallest_tile(sizes):
    return [min(n for n in range(2, size) if size % n) for size in sizes]


def draw_tile(rng, sizes):
    """Leaves a tail on every axis."""
    tile = smallest_tile(sizes)
    for axis in rng.sample(range(len(sizes)), len(sizes)):
        grown = [*tile]
        grown[axis] = rng.choice([n for n in range(2, sizes[axis]) if sizes[axis] % n])
        if math.prod(grown) // min(grown) * 32 * math.ceil(min(grown) / 32) <= MOST_TILE:
            tile = grown
    return tile


def by_script(options, cases, target):
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as script:
        script.write(
            "module attributes {transform.with_named_sequence} {\n"
            "transform.named_sequence @__transform_main(%root: !transform.any_op) {\n"
            f"{''.join(case.script for case in cases)}transform.yield\n}}}}"
        )
        script.flush()
        passes = [
            "--convert-linalg-to-sched",
            f"--sched-apply-script=file={script.name}",
            f"--sched-rewrite-transpose-dma=target={target} {' '.join(options)}",
        ]
        return call(["sched-opt", *passes], "".join(case.source for case in cases))


def by_default(options, cases, target):
    choices = f"choices={','.join(options)}"
    passes = ["--convert-linalg-to-sched", f"--sched-auto-schedule=target={target} {choices}"]
    return call(["sched-opt", *passes], "".join(case.source for case in cases))


def cases(seeds):
    """Each seed is tiled by a script in both modes and templates, and in one more way."""
    programs = {seed: Transpose.draw(random.Random(seed)) for seed in seeds}
    templates = ["buffer", "nddma"]
    always = [(by_script, layout, t) for layout in ("normal", "compact") for t in templates]
    in_turn = [(by_script, layout, "auto") for layout in ("auto", "published")]
    in_turn += [(by_default, layout, "auto") for layout in ("auto", "normal", "published")]
    in_turn += [(by_default, "compact", template) for template in templates]
    for way in always + in_turn:
        tiler, layout, template = way
        schedule = partial(tiler, [f"layout={layout}", f"transpose={template}"])
        for seed, program in programs.items():
            if way in always or way == in_turn[seed % len(in_turn)]:
                yield program.case(f"seed{seed}_{tiler.__name__}_{layout}_{template}", schedule)
