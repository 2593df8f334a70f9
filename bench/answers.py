"""Random inputs, and the comparison of results with the float64 reference."""

from collections.abc import Sequence

import numpy as np

from bench.elements import BF16, ArrayType, Element
from bench.families.base import Array, Module, Workload

# Regrouped sums and approximate exp and rsqrt may cost this many units in the last place of the
# type that arithmetic is done in.
ARITHMETIC_ULPS = 256


class WrongAnswer(Exception):
    pass


def integer_range(element: Element) -> tuple[int, int]:
    """Half-open bounds for random integers: narrow enough that sums neither wrap nor round."""
    lowest, highest = element.limits
    return int(max(lowest, -1024)), int(min(highest + 1, 1024))


def compare(
    xp: Module,
    workload: Workload,
    results: Sequence[Array],
    expected: Sequence[Array],
    slack: float = 1,
) -> None:
    """Raises WrongAnswer unless float64 `results`, of NumPy or PyTorch, match the reference."""
    for index, (got, want, array) in enumerate(
        zip(results, expected, workload.results, strict=True)
    ):
        if tuple(got.shape) != array.shape:
            raise WrongAnswer(f"result {index} has shape {tuple(got.shape)}, not {array.shape}")
        right = (got == want) | (xp.isnan(got) & xp.isnan(want))
        element = array.element
        if element.is_float and not workload.exact:
            arithmetic = ARITHMETIC_ULPS * 2.0**-element.wide.fraction_bits
            smallest_normal = 2.0 ** (2 - 2 ** (element.exponent_bits - 1))
            last_place = 2.0**-element.fraction_bits
            floor = arithmetic * workload.magnitude + last_place * smallest_normal
            bound = abs(want) * (arithmetic + last_place) + floor
            right |= xp.isfinite(want) & (abs(got - want) <= slack * bound)
        if not right.all():
            wrong = xp.argwhere(~right)
            at = tuple(wrong[0].tolist())
            raise WrongAnswer(
                f"result {index} is {float(got[at])} at {list(at)}, not {float(want[at])} "
                f"({len(wrong)} wrong in all)"
            )


def to_numpy(values: Array, element: Element) -> Array:
    """Converts to an element type. NumPy lacks bf16, which is held as two-byte voids."""
    if element != BF16:
        return np.asarray(values, element.dtype)
    return np.asarray(np.asarray(values, np.float32).view(np.uint32) >> 16, np.uint16).view("V2")


def to_float64(array: Array) -> Array:
    if array.dtype.kind == "V":
        array = np.asarray(array.view(np.uint16).astype(np.uint32) << np.uint32(16)).view("f4")
    return array.astype(np.float64)


def random_inputs(workload: Workload, seed: int = 0) -> list[Array]:
    generator = np.random.default_rng(seed)

    def draw(array: ArrayType) -> Array:
        if array.element.is_float:
            return generator.standard_normal(array.shape)
        return generator.integers(*integer_range(array.element), array.shape)

    return [to_numpy(draw(array), array.element) for array in workload.inputs]


def check(workload: Workload, inputs: Sequence[Array], results: Sequence[Array]) -> None:
    """Raises WrongAnswer unless NumPy `results` are right for `inputs`."""
    with np.errstate(all="ignore"):
        expected = workload.reference(np, *map(to_float64, inputs))
        compare(np, workload, [to_float64(result) for result in results], expected)
