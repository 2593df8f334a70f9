"""Faults that compilers of this kind are known to have, with the right answers written out.

Each is compiled for each of its samples' shapes, and once for dynamic sizes. The later samples
are stretched until the schedulers split the reduction.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, nan

import idioms
import numpy as np
from builder import FLOATS, Builder
from idioms import Window, reduce
from suite import Case, Run

from bench import answers, elements

LONG = 300_007
# All that Vulkan promises, which leaves no room for gaps in an input this large.
LARGEST_BINDING = 1 << 27
LOWEST = -FLOATS["f32"][1]
TIES = [2, 4, 3, 2, 4, 4, 3, 4, 4, 3]


@dataclass
class EdgeCase:
    name: str
    element: str
    program: Callable  # From a builder and the argument to the result.
    samples: list  # Of an input and the right result, which broadcasts to the result's shape.
    tolerance: float = 0
    repeats: int = 1  # Each repeat runs twice, and all must give the same bits.


def full(shape, value):
    """Takes no memory until it is written out."""
    return np.broadcast_to(np.float32(value), shape)


def spread(values, filler, gap=LONG // 4):
    """One row that holds `values`, `gap` apart, so that they fall in different chunks."""
    row = np.full((len(values), gap), filler, np.float32)
    row[:, 0] = values
    return row.reshape(1, -1)


def argmax_case(name, form, values, answer):
    def program(f, x):
        return idioms.argmax(f, form, x, 1)[1]

    samples = [([values], answer), (spread(values, 0), answer * (LONG // 4))]
    return EdgeCase(name, "f32", program, samples)


def subtraction_case(name, order, short, long):
    def program(f, x):
        return reduce(f, lambda a, acc: f.op("subi", *[acc, a][::order]), x, [0], init=0)

    return EdgeCase(name, "i32", program, [(np.arange(1, 9), short), (np.arange(1, 60001), long)])


def index_weighted_sum(f, x):
    def add(a, acc):
        return f.op("addi", f.op("muli", a, f.cast(f.index(1), x.element)), acc)

    return reduce(f, add, x, [1], init=0)


def padded_index_remainder(f, x):
    return f.pad(f.map(lambda _: f.cast(f.op("remui", f.index(0), 3), x.element), x), [1], [0], 9)


def flat_argmin_of_transpose(f, x):
    return idioms.argmax(f, "torch", f.collapse(f.transpose(x, [1, 0]), [[0, 1]]), 0, True)[1]


def one_low(shape, at):
    x = np.zeros(shape)
    x[at] = -1
    return x


def global_average(f, x):
    return f.apply("divf", idioms.pool(f, "addf", x, [Window(2, 64), Window(3, 64)]), 4096)


def square_max_pool(combiner, size, stride, padding):
    windows = [Window(axis, size, stride, low=padding, high=padding) for axis in (0, 1)]
    return lambda f, x: idioms.pool(f, combiner, x, windows)


def row_sum(combiner):
    return lambda f, x: reduce(f, combiner, x, [x.rank - 1])


def double_extremum_case(name, combiner, sign):
    """The reciprocal of the result tells its two zeros apart."""

    def program(f, x):
        return f.map(lambda m: f.op("divf", 1, m), reduce(f, combiner, x, [1]))

    rows = sign * np.array([[0, -0.0], [-0.0, 0], [-0.0, -0.0], [nan, 2], [2, nan], [-4, 2]])
    answer = sign * np.array([inf, inf, -inf, nan, nan, 0.5])
    return EdgeCase(name, "f64", program, [(rows, answer), (np.repeat(rows, 3000, 1), answer)])


def softmax_case(name, form, samples):
    return EdgeCase(name, "f32", lambda f, x: idioms.softmax(f, x, 1, form), samples, 1e-5)


def table():
    norm = [-1.3416, -0.4472, 0.4472, 1.3416]
    offset = [80000, 80001, 80002, 80003]
    masked = [[-inf, -inf, 0, 0], [-inf] * 4]
    shares = np.array([[0, 0, 0.5, 0.5], [nan] * 4])
    masks = [(masked, shares), (np.repeat(masked, 40000, 1), np.repeat(shares, 40000, 1) / 40000)]
    tall = (np.arange(2 * 2097152, dtype=np.int32) % 2039).astype(np.float16).reshape(-1, 2)
    narrow = np.arange(18).reshape(2, 9)
    noise = np.random.default_rng(0).standard_normal((64, 65536), np.float32)
    # fmt: off
    return [
        EdgeCase("init_counted_once", "f32", lambda f, x: reduce(f, "mulf", x, [1], init=2),
                 [(full((2, 8), 1), 2), (full((2, LONG), 1), 2)]),
        EdgeCase("init_is_no_identity", "f32", lambda f, x: reduce(f, "maximumf", x, [1], LOWEST),
                 [(full((2, 8), -inf), LOWEST), (full((2, LONG), -inf), LOWEST)]),
        subtraction_case("subtract_element", 1, -36, -1800030000),
        subtraction_case("subtract_accumulator", -1, 4, 30000),
        EdgeCase("index_after_split", "i64", index_weighted_sum,
                 [(full((2, 8), 1), 28), (full((2, LONG), 1), LONG * (LONG - 1) // 2)]),
        argmax_case("first_of_ties", "tosa-ignore-nan", TIES, 1),
        argmax_case("last_of_ties", "last", TIES, 8),
        argmax_case("nan_in_torch_argmax", "torch", [1, 5, nan, 9], 1),
        argmax_case("nan_in_tosa_argmax", "tosa", [1, 5, nan, 9], 2),
        argmax_case("nan_ignored_in_tosa_argmax", "tosa-ignore-nan", [1, 5, nan, 9], 3),
        argmax_case("nan_in_jax_argmax", "jax", [1, 5, nan, 9], 2),
        EdgeCase("index_after_transpose", "f32", flat_argmin_of_transpose,
                 [([[1.54, -0.29], [-2.18, 0.57]], 1), (one_low((601, 509), (7, 400)), 240407)]),
        EdgeCase("idle_lanes", "f32", lambda f, x: reduce(f, "maximumf", x, [1]),
                 [(full((1024, 11), -3), -3), (full((3, LONG), -3), -3)]),
        EdgeCase("narrow_mean", "f16", lambda f, x: idioms.mean(f, x, [0]),
                 [(full(4096, 32), 32), (full(49152, 32), 32)]),
        EdgeCase("narrow_global_average", "f16", global_average, [(full((1, 1, 64, 64), 1), 1)]),
        EdgeCase("long_sum", "f32", row_sum("addf"), [(full(2**25, 1), 33554432)]),
        EdgeCase("ceil_mode_divisor", "f32",
                 lambda f, x: idioms.average_pool(f, x, [Window(2, 2, stride=2, high=2)]),
                 [([[[1, 2, 3, 4, 5]]], [1.5, 3.5, 5]), (full((1, 2, LONG), 3), 3)], 1e-6),
        EdgeCase("signed_bytes", "i8", square_max_pool("maxsi", 2, 2, 0),
                 [([[-8, -7, -6, -5], [-4, -3, -2, -1]], [[-3, -1]]), (full((4, LONG), -5), -5)]),
        EdgeCase("unsigned_bytes", "i8", row_sum("maxui"),
                 [([[5, -2, 127, -128]], -2), (spread([5, -2, 127, -128], 0), -2)]),
        double_extremum_case("double_maximum", "maximumf", 1),
        double_extremum_case("double_minimum", "minimumf", -1),
        EdgeCase("padding_wider_than_window", "f32", square_max_pool("maximumf", 2, 1, 2),
                 [([[5]], np.pad(full((2, 2), 5), 1, constant_values=-inf))]),
        EdgeCase("adaptive_average", "f32", lambda f, x: idioms.adaptive_average_pool(f, x, [2, 2]),
                 [(np.arange(10, 22).reshape(3, 4), [[12.5, 14.5], [16.5, 18.5]]),
                  (full((601, 509), 3), 3)], 1e-6),
        EdgeCase("grid_limit", "f16", lambda f, x: f.transpose(x, [1, 0]),
                 [(tall, tall.T), (tall.T, tall)]),
        EdgeCase("empty", "f32", lambda f, x: reduce(f, "addf", x, [1], init=3),
                 [(full((4, 0), 1), [3, 3, 3, 3]), (full((0, 4), 1), [])]),
        EdgeCase("padded_empty", "f32", lambda f, x: f.pad(f.concat([x, x], 0), [1, 0], [0, 2], 3),
                 [(full((0, 2), 1), 3)]),
        EdgeCase("index_remainder_in_padding", "i32", padded_index_remainder,
                 [(full(5, 0), [9, 0, 1, 2, 0, 1])]),
        EdgeCase("rank_zero", "f32", lambda f, x: reduce(f, "maximumf", x, []), [(7, 7)]),
        EdgeCase("variance_cancels", "f32", lambda f, x: idioms.normalize(f, x, [1])[0],
                 [([offset], [norm]), (np.tile(offset, (2, 32)), np.tile(norm, 32))], 1e-4),
        softmax_case("masked_softmax", "torch", masks),
        softmax_case("masked_named_softmax", "named", masks),
        EdgeCase("barrier_under_guard", "f32", row_sum("addf"),
                 [(full((5, 1000), 1), 1000), (full((5, LONG), 1), LONG)]),
        EdgeCase("subgroup_width", "i32", row_sum("addi"),
                 [(np.arange(256), 32640), (np.arange(65536), 2147450880)]),
        EdgeCase("short_rows", "f16", lambda f, x: f.map(lambda a: a, x), [(narrow, narrow)]),
        EdgeCase("short_result_rows", "f32", lambda f, x: reduce(f, "addf", x, [1], keep=True),
                 [(full((16, 128), 1), 128)]),
        softmax_case("long_row", "torch", [(full((4, 128256), 0), 1 / 128256)]),
        softmax_case("middle_axis", "torch",
                     [(full((16, 64, 768), 0), 1 / 64), (full((2, 40000, 5), 0), 1 / 40000)]),
        EdgeCase("same_bits", "bf16", row_sum("addf"), [(noise, None)], repeats=10),
    ]
    # fmt: on


def huge_table():
    """Needs 15 GB of memory."""
    data = np.zeros(2**31 + 8, np.int8)
    data[-1] = 1
    program = lambda f, x: idioms.argmax(f, "torch", x, 0)[1]  # noqa: E731
    return [EdgeCase("wide_offsets", "i8", program, [(data, 2147483655)])]


def runs(edge, x, expected, strided):
    element, seen = getattr(elements, edge.element.upper()), set()

    def verify(_, results):
        seen.add(results[0].tobytes())
        assert len(seen) == 1 or edge.repeats == 1, "the bits differ between runs"
        if expected is not None:
            got = answers.to_float64(results[0])
            np.testing.assert_allclose(got, np.broadcast_to(expected, got.shape), edge.tolerance)

    inputs, label = lambda: [answers.to_numpy(x, element)], str(np.shape(x))
    if strided:
        return [Run(f"{label}, strided", ["--pad-rows=1", "--offset=3"], inputs, verify)]
    return [Run(label, [], inputs, verify)] * edge.repeats


def case(edge, name, shape, samples):
    f = Builder()
    source = f.text(name, [edge.program(f, f.argument(shape, edge.element))])
    all_runs = [run for sample in samples for run in runs(edge, *sample, strided=False)]
    if np.size(samples[0][0]) < LARGEST_BINDING // 4:
        all_runs += runs(edge, *samples[0], strided=True)
    return Case(name, source, all_runs)


def cases(edges, quick):
    for edge in edges:
        shapes = [np.shape(x) for x, _ in edge.samples]
        for index, shape in enumerate(shapes):
            yield case(edge, f"{edge.name}_static{index}", shape, [edge.samples[index]])
        if not quick:
            yield case(edge, f"{edge.name}_dynamic", list(zip(*shapes, strict=True)), edge.samples)
