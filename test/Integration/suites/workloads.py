"""The benchmark's workloads at small and awkward sizes, checked against NumPy as well."""

import math
import random
from dataclasses import replace
from functools import partial

from suite import STRIDED, Case, Run

from bench import answers
from bench.families.pools import AvgPool, MaxPool, Pool
from bench.families.transposes import ImageToNchw
from bench.sweep import FLOATS
from bench.workloads import workloads

AWKWARD = [0, 1, 31, 33, 127]
# The default schedulers cut dynamic sizes at these, and by whether vectors divide them.
BOUNDS = [4, 8, 16, 24, 32, 48, 64, 128, 256, 512, 1024, 3072, 4096, 8192, 16384, 32768, 131072]
MOST_ELEMENTS = 300_000


def resize(workload, sizes):
    """`workload` with the sizes nearest to `sizes` that it admits."""
    if isinstance(workload, Pool):
        smallest = max(1, workload.window - 2 * workload.padding)
        pairs = zip(workload.layout, sizes, strict=True)
        sizes = [max(n, smallest) if axis in "hw" else n for axis, n in pairs]
    if isinstance(workload, ImageToNchw):
        sizes = [*sizes[:-1], workload.shape[-1]]
    return replace(workload, shape=tuple(sizes))


def around(workload, rng, axis, size, most):
    """`workload` with `size` along one axis, and random sizes along the others."""
    sizes = [size] * len(workload.shape)
    room = max(1, most // max(size, 1))
    for other in rng.sample(range(len(sizes)), len(sizes)):
        if other != axis:
            fitting = [n for n in [1, 2, 3, 4, 5, 8, 9, 17, 31, 32, 33, 64, 257, 260] if n <= room]
            sizes[other] = rng.choice(fitting[len(fitting) // 3 :])
            room //= sizes[other]
    return resize(workload, sizes)


def runs(workload, strided):
    inputs, verify = partial(answers.random_inputs, workload), partial(answers.check, workload)
    label = str(workload.inputs[0])
    dense = Run(label, [], inputs, verify)
    return [dense, *[Run(f"{label}, strided", STRIDED, inputs, verify)] * strided]


def case(name, sized, dynamic):
    """One function for all of the workloads `sized`."""
    source = replace(sized[0], name=name).mlir(dynamic)
    all_runs = [run for i, w in enumerate(sized) for run in runs(w, strided=i % 3 == 0)]
    return Case(name, source, all_runs, len(sized[0].results))


def cases(quick):
    """A static function for each awkward size, and a dynamic one for those and many more."""
    for number, workload in enumerate(workloads()):
        rng, axes = random.Random(workload.name), range(len(workload.shape))
        awkward = [around(workload, rng, rng.choice(axes), n, 8000) for n in AWKWARD]
        longest = max(axes, key=workload.shape.__getitem__)
        static = [
            *awkward,
            around(workload, rng, longest, min(workload.shape[longest], 70001), MOST_ELEMENTS),
        ]
        dynamic = [around(workload, rng, axis, n, 4000) for n in AWKWARD for axis in axes]
        for size in (bound + step for bound in BOUNDS for step in (-1, 0, 1, 8)):
            for axis in {longest, rng.choice(axes)}:
                most = rng.choice([MOST_ELEMENTS, MOST_ELEMENTS // 30])
                dynamic.append(around(workload, rng, axis, size, most))
        dynamic = [w for w in dynamic if math.prod(w.shape) <= 2 * MOST_ELEMENTS]

        for index, sized in enumerate(static):
            if not quick or index == number % len(static):
                yield case(f"{workload.name}_static{index}", [sized], dynamic=False)
        if not quick or number % 3 == 0:
            yield case(f"{workload.name}_dynamic", dynamic[:: 6 if quick else 1], dynamic=True)


def window_cases(quick):
    """Large windows on small and wide planes, with few and many channels."""
    planes = [(19, 19), (3, 70), (300, 9), (24, 64), (65, 33), (41, 530)]
    for number in range(12 if quick else 120):
        rng = random.Random(number)
        layout, window = ("nchw", "nhwc")[number % 2], rng.choice([4, 5, 7, 9, 13])
        stride, padding = rng.choice([1, 1, 2]), rng.choice([0, window // 2])
        pool = rng.choice([MaxPool, AvgPool])(
            "", (), rng.choice(FLOATS), layout, window, stride, padding
        )
        sized = []
        for h, w in rng.sample(planes, len(planes)):
            channels = rng.choice([c for c in (1, 3, 8, 17, 64) if c * h * w < MOST_ELEMENTS // 3])
            sizes = {"n": rng.choice([1, 3]), "c": channels, "h": h, "w": w}
            sized.append(resize(pool, [sizes[axis] for axis in layout]))
        dynamic = number % 6 >= 4
        yield case(f"window{number}", sized if dynamic else sized[:1], dynamic)


def full_size_cases():
    """Each workload at the size at which a CPU is timed."""
    for workload in workloads():
        for kind in ("static", "dynamic"):
            source = replace(workload, name=f"{workload.name}_{kind}").mlir(kind == "dynamic")
            checks = runs(workload, strided=False)
            yield Case(f"{workload.name}_{kind}", source, checks, len(workload.results))
