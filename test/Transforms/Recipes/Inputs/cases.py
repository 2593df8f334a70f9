"""For each recipe, a program for each of its branches."""

from bench.elements import F16, F32, I8, I32, ArrayType
from bench.linalg import Function


class Program(Function):
    def cast(self, op, x, element):
        return self._elementwise(
            f"arith.{op} %a : {x.element.mlir} to {element.mlir}", [x], element
        )

    def fold(self, op, identity, x, axis):
        init = self._fill(self._empty_reduced(x, [axis], True, x.element), identity)
        body = [f"%r = {op} %a, %acc : {x.element.mlir}", f"linalg.yield %r : {x.element.mlir}"]
        return self._generic([x], [init], body, [axis])[0]

    def saturate(self, x, lowest):
        x = self.map("arith.maxsi", x, self.constant(lowest, I32))
        return self.cast("trunci", self.map("arith.minsi", x, self.constant(lowest + 255, I32)), I8)


class Case:
    def __init__(self, name, shape, body, element=F32, dynamic=()):
        self.name, self.shape, self.dynamic = name, shape, dynamic
        f = Program()
        results = body(f, f.argument(ArrayType(shape, element), dynamic))
        self.text = f.text(name, results if isinstance(results, list) else [results])


def total(*axes, keep=False):
    return lambda f, x: f.reduce("sum", x, axes, keep)


def mean(*axes, keep=False):
    return lambda f, x: f.convert(f.mean(f.widen(x), axes, keep), x.element)


def extreme(kind, axis):
    return lambda f, x: f.reduce(kind, x, [axis], keep=True)


def argmax(axis):
    return lambda f, x: f.argmax(x, axis)


def centered(f, x):
    return f.map("arith.subf", x, f.mean(x, [1], keep=True))


def sum_and_root(f, x):
    squares = f.reduce("sum", f.map("arith.mulf", x, x), [1])
    return [squares, f.map("math.sqrt", squares)]


def max_pool(f, x):
    return f.pool("max", x, "nchw", window=3, stride=2, padding=1)


def average_pool(f, x):
    return f.map("arith.divf", f.pool("sum", x, "nhwc", 3, 1, 1), f.constant(9, F32))


def sum_of_squares(f, x):
    return f.reduce("sum", f.map("arith.mulf", x, x), [1], keep=True)


def quantized_sum(axis, extend, lowest, zero_point):
    def body(f, x):
        sums = f.reduce("sum", f.cast(extend, x, I32), [axis], keep=True)
        excess = f.constant((x.shape[axis] - 1) * zero_point, I32)
        return f.saturate(f.map("arith.subi", sums, excess), lowest)

    return body


def quantized_mean(f, x):
    sums = f.reduce("sum", f.cast("extui", x, I32), [1], keep=True)
    return f.saturate(f.map("arith.divsi", sums, f.constant(x.shape[1], I32)), 0)


def quantized_product(f, x):
    real = f.map("arith.mulf", f.cast("sitofp", x, F32), f.constant(0.125, F32))
    return f.saturate(f.cast("fptosi", f.fold("arith.mulf", 1, real, 0), I32), -128)


def each_rank_and_axis():
    for rank in range(2, 7):
        for place, axis in enumerate("xyzw"[:rank]):
            shape = (2, 3, 4, 5, 6, 19)[-rank:]
            yield Case(f"rank{rank}_{axis}", shape, total(rank - 1 - place, keep=True))


X86 = [
    Case("scalar", (9, 7), total(0, 1)),
    Case("one_axis", (9, 7), total(1)),
    Case("two_axes", (200, 5, 7), total(2)),
    Case("four_axes", (2, 3, 5, 6, 7), total(4)),
    Case("reaches_128", (8, 16, 3, 7), total(3)),
    Case("keepdim", (7, 3, 5, 6), total(0, keep=True)),
    Case("dynamic_rank4", (2, 3, 4, 5, 6), total(4), dynamic=[0]),
    Case("dynamic_rank5", (2, 3, 4, 5, 6, 7), total(5), dynamic=[0]),
    Case("argmax", (5, 6, 7), argmax(2)),
    Case("consumer", (3, 7, 5, 37), mean(1)),
    Case("consumer_one_axis", (37, 7), mean(1)),
    Case("broadcast_consumer", (5, 37), centered),
    Case("one_element", (5, 1, 37), total(1)),
]

CASES = {
    "x86": X86,
    "x86:rule=released": X86,
    "adreno": [
        Case("r50", (7, 50), total(1)),
        Case("r51", (7, 51), total(1)),
        Case("r1444", (2, 3, 38, 38, 4), mean(2, 3), F16),
        Case("r8192", (3, 8, 8192), total(2)),
        Case("r4099", (4099,), total(0)),
        Case("last_is_4", (35, 9, 4), total(1)),
        Case("only_4", (4, 60), total(1)),
        Case("keepdim", (5, 4, 9), total(2, keep=True)),
        Case("tail", (1000, 9), total(1)),
        Case("argmax", (387, 100), argmax(1)),
        Case("argmax_lanes", (100, 6, 4), argmax(0)),
        Case("two_results", (8, 100), sum_and_root),
        Case("broadcast_consumer", (8, 100), centered),
    ],
    "cuda-pool": [
        Case("output", (2, 5, 33, 31), max_pool),
        Case("consumer", (2, 9, 11, 7), average_pool),
        Case("dynamic", (2, 5, 33, 31), max_pool, dynamic=range(4)),
    ],
    "cuda-global-pool": [
        Case("output", (11, 21, 7, 7), total(2, 3, keep=True)),
        Case("consumer", (11, 21, 7, 7), mean(2, 3, keep=True), F16),
        Case("one_image", (1, 21, 7, 7), mean(2, 3, keep=True)),
        Case("window", (3, 9, 5, 5), max_pool),
    ],
    "acl": [
        *each_rank_and_axis(),
        Case("width1", (5, 7, 1), total(1, keep=True)),
        Case("width3", (5, 7, 3), extreme("max", 1)),
        Case("width7", (5, 7, 7), extreme("min", 1), I32),
        Case("no_leftover", (5, 7, 32), mean(1, keep=True), F16),
        Case("long_rows", (3, 2, 2101), sum_of_squares),
        Case("dynamic_batch", (3, 5, 19), total(1, keep=True), dynamic=[0, 1]),
        Case("signed_sum_x", (5, 19), quantized_sum(1, "extsi", -128, -3), I8),
        Case("signed_max_x", (5, 19), extreme("max", 1), I8),
        Case("unsigned_sum_z", (2, 3, 4, 19), quantized_sum(1, "extui", 0, 128), I8),
        Case("unsigned_mean_y", (3, 5, 19), quantized_mean, I8),
        Case("signed_product_w", (2, 3, 4, 19), quantized_product, I8),
    ],
    "acl:workgroup=64": [Case("long_rows", (3, 2, 2101), sum_of_squares)],
}
