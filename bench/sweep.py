"""Seeded random workloads, to find the sizes at which a schedule falls off its fast path."""

import itertools
import math
import random
from collections.abc import Callable
from dataclasses import replace

from bench.elements import BF16, F16, F32, F64, I8, I16, I32, I64, U8, Element
from bench.families.base import Workload
from bench.families.norms import GroupNorm, LayerNorm, LogSumExp, Moments, RmsNorm, Softmax
from bench.families.pools import AvgPool, MaxPool
from bench.families.reductions import ArgMax, Max, Mean, Sum
from bench.families.transposes import ImageToNchw, Transpose, TransposeAdd

# Repeats make the types of machine learning the likelier ones.
FLOATS = [F32, F32, F32, F16, F16, BF16, BF16, F64]
NUMBERS = [*FLOATS, I8, I8, I16, I32, I64]
RANKS = [2, 2, 2, 3, 3, 3, 4, 4, 5, 6]
# Window, stride and padding.
WINDOWS = [(2, 2, 0), (3, 1, 1), (3, 2, 0), (3, 2, 1), (4, 4, 0), (5, 1, 2), (7, 2, 3), (9, 1, 4)]


def _next_prime(n: int) -> int:
    return next(p for p in itertools.count(n) if all(p % d for d in range(2, math.isqrt(p) + 1)))


class _Draw:
    """The random choices of one workload, whose first input has about `size` bytes."""

    def __init__(self, generator: random.Random, size: float) -> None:
        self.generator = generator
        self.size = size

    def extent(self, about: float) -> int:
        n = max(2, round(about))
        return self.generator.choice([n, _next_prime(n), 1 << round(math.log2(n))])

    def extents(self, rank: int, elements: float) -> list[int]:
        """Each takes a random share of the logarithm, so that tiny and huge ones are common."""
        extents = []
        for others in range(rank - 1, 0, -1):
            share = self.generator.betavariate(1, others)
            extents.append(self.extent(2 * max(1, elements / 2 ** (others + 1)) ** share))
            elements /= extents[-1]
        extents.append(self.extent(elements))
        self.generator.shuffle(extents)
        return extents

    def array(self, types: list[Element], rank: int = 0) -> tuple[tuple[int, ...], Element]:
        element = self.generator.choice(types)
        rank = rank or self.generator.choice(RANKS)
        return tuple(self.extents(rank, self.size / element.size)), element

    def plain(self, family: Callable[..., Workload], rank: int) -> Workload:
        return family("", *self.array(FLOATS, rank))

    def along_axis(self, family: Callable[..., Workload], types: list[Element]) -> Workload:
        shape, element = self.array(types)
        return family("", shape, element, self.generator.randrange(len(shape)))

    def along_axes(self, family: Callable[..., Workload], types: list[Element]) -> Workload:
        shape, element = self.array(types)
        count = self.generator.choice([1, self.generator.randint(1, len(shape))])
        axes = sorted(self.generator.sample(range(len(shape)), count))
        return family("", shape, element, tuple(axes))

    def permuted(self, family: Callable[..., Workload], types: list[Element]) -> Workload:
        shape, element = self.array(types)
        moving = list(itertools.permutations(range(len(shape))))[1:]
        return family("", shape, element, self.generator.choice(moving))

    def pool(self, family: Callable[..., Workload]) -> Workload:
        element = self.generator.choice(FLOATS)
        window = self.generator.choice(WINDOWS)
        n, c, h, w = self.extents(4, self.size / element.size / window[0] ** 2)
        extents = {"n": n, "c": c}
        extents |= {"h": self.extent(h * window[0]), "w": self.extent(w * window[0])}
        layout = self.generator.choice(["nchw", "nhwc"])
        return family("", tuple(extents[axis] for axis in layout), element, layout, *window)

    def image(self) -> Workload:
        channels = self.generator.choice([3, 3, 4])
        return ImageToNchw("", (*self.extents(3, self.size / channels), channels), U8)


_FAMILIES: list[Callable[[_Draw], Workload]] = [
    lambda draw: draw.along_axes(Sum, NUMBERS),
    lambda draw: draw.along_axes(Mean, FLOATS),
    lambda draw: draw.along_axes(Max, NUMBERS),
    lambda draw: draw.along_axis(ArgMax, NUMBERS),
    lambda draw: draw.pool(MaxPool),
    lambda draw: draw.pool(AvgPool),
    lambda draw: draw.permuted(Transpose, NUMBERS),
    lambda draw: draw.permuted(TransposeAdd, FLOATS),
    lambda draw: draw.image(),
    lambda draw: draw.along_axis(Softmax, FLOATS),
    lambda draw: draw.along_axis(LogSumExp, FLOATS),
    lambda draw: draw.plain(LayerNorm, rank=2),
    lambda draw: draw.plain(RmsNorm, rank=2),
    lambda draw: draw.plain(GroupNorm, rank=3),
    lambda draw: draw.along_axes(Moments, FLOATS),
]


def sweep(count: int, seed: int, min_bytes: float, max_bytes: float) -> list[Workload]:
    """Takes the families in turn. A workload is named for its family, the seed and its position,
    and is the same whatever the count."""
    drawn = []
    for index, family in zip(range(count), itertools.cycle(_FAMILIES)):
        generator = random.Random(f"{seed} {index}")
        size = min_bytes * (max_bytes / min_bytes) ** generator.random()
        workload = family(_Draw(generator, size))
        drawn.append(replace(workload, name=f"{type(workload).__name__.lower()}_{seed}_{index}"))
    return drawn
