"""Reductions, pools and normalizations, in the forms that front ends give them."""

import math
from dataclasses import dataclass, replace

from builder import FLOATS, join, loops, typed, width

ARGMAX_FORMS = ["torch", "tosa", "tosa-ignore-nan", "jax", "last"]
EPSILON = 1e-5


def identity(combiner, element):
    if element in FLOATS:
        return {"add": 0, "mul": 1, "max": -math.inf, "min": math.inf}[combiner[:3]]
    lowest = -(1 << width(element) - 1)
    special = {"muli": 1, "andi": -1, "minui": -1, "maxsi": lowest, "minsi": -lowest - 1}
    return special.get(combiner, 0)


def reduced_sizes(f, x, axes, keep):
    return [
        (1, None) if axis in axes else f.sizes(x, [axis])[0]
        for axis in range(x.rank)
        if keep or axis not in axes
    ]


def fold(f, inputs, inits, axes, body, order=None):
    """A generic reduction. `order` gives the axis of each loop; an init of full rank is keepdim."""
    rank = inputs[0].rank
    order = list(order or range(rank))
    at = loops(map(order.index, range(rank)))
    kept = ["0" if axis in axes else at[axis] for axis in range(rank)]
    out = kept if inits[0].rank == rank else [d for d in kept if d != "0"]
    reduced = [order.index(axis) for axis in axes]
    return f.generic([(x, at) for x in inputs], [(x, out) for x in inits], rank, reduced, body)


def named_fold(f, x, init, axes, body):
    op = f"linalg.reduce ins({typed([x])}) outs({typed([init])}) dimensions = [{join(axes)}]"
    head, *lines = f.region([x.element, init.element], "linalg.yield", body)
    return replace(init, name=f.emit([op, f"  {head[4:-1]} {{", *lines, "}"]))


def reduce(f, combiner, x, axes, init=None, keep=False):
    """`combiner` is an arith op, or a function of an element and the accumulator."""
    init = identity(combiner, x.element) if init is None else init
    body = combiner if callable(combiner) else lambda a, acc: f.op(combiner, a, acc)
    return fold(f, [x], [f.fill(reduced_sizes(f, x, axes, keep), init, x.element)], axes, body)[0]


def mean(f, x, axes, keep=False):
    count = f.constant(1, "index")
    for axis in axes:
        count = f.op("muli", count, f.dim(x, axis))
    return f.apply("divf", reduce(f, "addf", x, axes, keep=keep), f.cast(count, x.element))


def argmax(f, form, x, axis, minimum=False, keep=False, index="i64", init=None, signed=True):
    """Returns the extreme value and its index. The forms differ in ties and in NaN."""
    prefix = "o" if x.is_float else "s" if signed else "u"
    better = "l" if minimum else "g"
    combiner = ("min" if minimum else "max") + ("imumf" if x.is_float else prefix + "i")
    sizes = reduced_sizes(f, x, [axis], keep)
    best = f.fill(sizes, identity(combiner, x.element) if init is None else init, x.element)
    where = f.fill(sizes, 0, index)

    def position():
        return f.cast(f.index(axis), index)

    def update(a, value, at):
        wins = f.compare(prefix + better + ("e" if form == "last" else "t"), a, value)
        if form == "tosa" and x.is_float:
            wins = f.op("andi", f.compare(f"u{better}t", a, value), f.compare("ord", value, value))
        kept = f.op(combiner, a, value) if form == "torch" else f.select(wins, a, value)
        return [kept, f.select(wins, position(), at)]

    def merge(a, i, value, at):
        stays = f.compare(f"{prefix}{better}t", value, a)
        if x.is_float:
            stays = f.op("ori", stays, f.compare("une", value, value))
        tie = f.compare("oeq" if x.is_float else "eq", value, a)
        first = f.op("ori", stays, f.op("andi", tie, f.compare("slt", at, i)))
        return [f.select(stays, value, a), f.select(first, at, i)]

    if form == "jax":
        init = (f.empty(f.sizes(x), index), loops(range(x.rank)))
        (iota,) = f.generic([], [init], x.rank, [], lambda _: position())
        return fold(f, [x, iota], [best, where], [axis], merge)
    if form.startswith("tosa"):
        return fold(f, [x], [where, best], [axis], lambda a, i, v: update(a, v, i)[::-1])[::-1]
    return fold(f, [x], [best, where], [axis], update)


def softmax(f, x, axis, form="torch"):
    """The forms are `named`, `torch`, `decomposed`, `log` and `logsumexp`."""
    if form == "named":
        init = f.empty(f.sizes(x), x.element)
        op = f"linalg.softmax dimension({axis}) ins({typed([x])}) outs({typed([init])}) ->"
        return f.tensor(op, x.shape, x.element)
    if form == "decomposed":
        shift = reduce(f, "maxnumf", x, [axis], init=math.nan, keep=True)
    else:
        shift, _ = argmax(f, "torch", x, axis, keep=True)
    shifted = f.apply("subf", x, shift)
    exp = f.apply("math.exp", shifted)
    total = reduce(f, "addf", exp, [axis], keep=True)
    if form == "log":
        return f.apply("subf", shifted, f.apply("math.log", total))
    if form == "logsumexp":
        return f.apply("addf", f.apply("math.log", total), shift)
    return f.apply("divf", exp, total)


def normalize(f, x, axes, centered=True, by_division=False):
    """Returns the normalized tensor and its statistics."""
    statistics = [mean(f, x, axes, keep=True)] if centered else []
    if centered:
        x = f.apply("subf", x, statistics[0])
    statistics.append(mean(f, f.apply("mulf", x, x), axes, keep=True))
    spread = f.apply("addf", statistics[-1], EPSILON)
    if by_division:
        return f.apply("divf", x, f.apply("math.sqrt", spread)), statistics
    return f.apply("mulf", x, f.apply("math.rsqrt", spread)), statistics


@dataclass(frozen=True)
class Window:
    axis: int
    size: int
    stride: int = 1
    dilation: int = 1
    low: int = 0
    high: int = 0

    @property
    def span(self):
        return (self.size - 1) * self.dilation + 1


def _pad(f, x, windows, value):
    low, high = [0] * x.rank, [0] * x.rank
    for window in windows:
        low[window.axis], high[window.axis] = window.low, window.high
    return f.pad(x, low, high, value)


def _pooled_sizes(f, padded, windows):
    sizes = f.sizes(padded)
    for window in windows:
        sizes[window.axis] = f.steps(padded, window.axis, window.span, window.stride)
    return sizes


def _pool_name(x, windows, combiner):
    """The named op for this pool, if upstream has one."""
    axes = [window.axis for window in windows]
    spatial = "dhw"[-len(axes) :]
    kind = {"add": "sum", "max": "max", "min": "min"}.get(combiner[:3])
    if x.rank != len(axes) + 2 or not kind or "num" in combiner or combiner.endswith("ui"):
        return None
    if axes == list(range(1, x.rank - 1)):
        return f"linalg.pooling_n{spatial}c_{kind}"
    if axes == list(range(2, x.rank)) and len(axes) < 3 and kind != "min":
        return f"linalg.pooling_nc{spatial}_{kind}"
    return None


def pool(f, combiner, x, windows, padding=None, named=True):
    start = identity(combiner, x.element)
    x = _pad(f, x, windows, start if padding is None else padding)
    init = f.fill(_pooled_sizes(f, x, windows), start, x.element)
    extent = f.empty([(window.size, None) for window in windows], x.element)
    if named and (name := _pool_name(x, windows, combiner)):
        dilations, strides = [w.dilation for w in windows], [w.stride for w in windows]
        vector = f"vector<{len(windows)}xi64>"
        steps = f"dilations = dense<{dilations}> : {vector}, strides = dense<{strides}> : {vector}"
        op = f"{name} {{{steps}}} ins({typed([x, extent])}) outs({typed([init])}) ->"
        return f.tensor(op, init.shape, x.element)

    out, inner = loops(range(x.rank)), range(x.rank, x.rank + len(windows))
    at = list(out)
    for loop, window in zip(inner, windows, strict=True):
        at[window.axis] += f" * {window.stride} + d{loop} * {window.dilation}"
    inputs = [(x, at), (extent, loops(inner))]
    return f.generic(
        inputs, [(init, out)], inner.stop, inner, lambda a, _, acc: f.op(combiner, a, acc)
    )[0]


def average_pool(f, x, windows, named=True):
    """Divides by the number of elements in each undilated window that are not padding."""

    def divide(total):
        count = f.constant(1, "index")
        for w in windows:
            start = f.op("subi", f.op("muli", f.index(w.axis), w.stride), w.low)
            end = f.op("minsi", f.op("addi", start, w.size), f.dim(x, w.axis))
            count = f.op("muli", count, f.op("subi", end, f.op("maxsi", start, 0)))
        return f.op("divf", total, f.cast(count, x.element))

    return f.map(divide, pool(f, "addf", x, windows, named=named))


def max_pool_indices(f, x, windows):
    """torch-mlir's second reduction: the flat position of each window's first maximum."""
    largest = pool(f, "maximumf", x, windows)
    padded = _pad(f, x, windows, -math.inf)
    extent = f.empty([(window.size, None) for window in windows], "i1")
    out, inner = loops(range(x.rank)), range(x.rank, x.rank + len(windows))

    def find(value, _, found):
        at, flat = [f.index(axis) for axis in range(x.rank)], f.constant(0, "index")
        for loop, w in zip(inner, windows, strict=True):
            start = f.op("muli", at[w.axis], w.stride)
            at[w.axis] = f.op("addi", start, f.op("muli", f.index(loop), w.dilation))
            row = f.op("muli", flat, f.dim(x, w.axis))
            flat = f.op("addi", row, f.op("subi", at[w.axis], w.low))
        match = f.select(f.compare("oeq", f.extract(padded, at), value), f.cast(flat, "i64"), found)
        return f.select(f.compare("eq", found, -1), match, found)

    init = f.fill(f.sizes(largest), -1, "i64")
    inputs = [(largest, out), (extent, loops(inner))]
    return largest, f.generic(inputs, [(init, out)], inner.stop, inner, find)[0]


def adaptive_average_pool(f, x, outputs):
    """torch-mlir's form, for the last axes of `x`: the data comes by `tensor.extract`."""
    axes = range(x.rank - len(outputs), x.rank)
    widest = [f.steps(x, axis, 1 - n, n) for axis, n in zip(axes, outputs, strict=True)]
    extent = f.empty(widest, "i1")
    margins = [0] * axes.start + [2] * len(axes)
    padded = f.pad(x, [0] * x.rank, margins, 0)
    pooled = [(n, None) for n in outputs]
    total = f.fill(f.sizes(x, range(axes.start)) + pooled, 0, x.element)
    inner = range(x.rank, x.rank + len(axes))

    def add(_, acc, _count):
        at = [f.index(axis) for axis in range(x.rank)]
        inside, count = f.constant(1, "i1"), f.constant(1, "index")
        for axis, loop, n in zip(axes, inner, outputs, strict=True):
            size = f.dim(x, axis)
            start = f.op("floordivsi", f.op("muli", at[axis], size), n)
            last = f.op("subi", f.op("muli", f.op("addi", at[axis], 1), size), 1)
            end = f.op("addi", f.op("floordivsi", last, n), 1)
            at[axis] = f.op("addi", start, f.index(loop))
            inside = f.op("andi", inside, f.compare("ult", at[axis], end))
            count = f.op("muli", count, f.op("subi", end, start))
        term = f.select(inside, f.extract(padded, at), 0)
        return [f.op("addf", term, acc), f.cast(count, x.element)]

    inits = [(total, loops(range(x.rank))), (f.empty(pooled, x.element), loops(axes))]
    return f.apply("divf", *f.generic([(extent, loops(inner))], inits, inner.stop, inner, add))


def gather(f, x, labels, axis):
    """The element along `axis` that each label names, as in a cross-entropy."""

    def pick(label):
        at = [f.index(loop) for loop in range(labels.rank)]
        return f.extract(x, [*at[:axis], f.cast(label, "index"), *at[axis:]])

    return f.map(pick, labels, element=x.element)
