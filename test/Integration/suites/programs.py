"""Random programs: graphs of the idioms, with data on which their answers are well defined.

Inputs are small multiples of a power of two, so most sums are exact in any order and ties are
common. Each value carries what is known of it, and a step that would magnify a rounding error
into another answer, as a comparison does, takes only exact values.
"""

import math
import random
from dataclasses import dataclass, replace

import idioms
from builder import FLOATS, Builder, Tensor, each, is_dynamic, least, loops, most, product, width

SIZES = [0, *3 * [1], *3 * [2, 3, 4, 5, 7, 8, 16], 6, 9, 12, 13, 17, 24, 31, 32, 33, 48, 64, 67]
LONG_SIZES = [100, 127, 128, 256, 257, 1000, 1024, 1031, 4096, 4099, 8192, 8209, 40000, 131101]
ELEMENTS = [*6 * ["f32"], *2 * ["f16", "bf16", "i8", "i32"], "f64", "i1", "i16", "i64"]
FLOAT_COMBINERS = [*3 * ["addf"], "mulf", "maximumf", "minimumf", "maxnumf", "minnumf"]
INTEGER_COMBINERS = ["addi", "addi", "muli", "maxsi", "minsi", "maxui", "minui", "andi", "ori", "xori"]  # fmt: skip


@dataclass(frozen=True)
class Value:
    """A tensor, and what is known of its elements if they are floats."""

    tensor: Tensor
    bound: float = 0  # On finite magnitudes.
    grid: float | None = 1  # Exact values are multiples of this; None if they may be rounded.
    is_finite: bool = True
    # Made of float inputs by continuous steps, so the check can measure its sensitivity.
    is_smooth: bool = False
    has_defined_zeros: bool = True  # `maxnumf` may pick either zero.
    # Sums of it may be 0 whatever the inputs, so that the check would allow them no error.
    is_centered: bool = False

    @property
    def is_exact(self):
        return self.grid is not None

    @property
    def allows_arithmetic(self):
        """The check allows for one rounding to a narrow type, and only for measured errors."""
        return self.is_exact or (self.is_smooth and width(self.tensor.element) >= 32)

    def becomes(self, tensor, *others, **known):
        """The result of arithmetic on this and others, which is exact if its type can hold it."""
        operands = [self, *others]
        grids = [x.grid for x in operands]
        result = Value(
            tensor,
            bound=max(x.bound for x in operands),
            grid=None if None in grids else min(grids),
            is_finite=all(x.is_finite for x in operands),
            is_smooth=all(x.is_smooth for x in operands),
            has_defined_zeros=all(x.has_defined_zeros for x in operands),
            is_centered=any(x.is_centered for x in operands),
        )
        result = replace(result, **known)
        if not tensor.is_float:
            return Value(tensor)
        bits, largest = FLOATS[tensor.element]
        if result.bound > largest / 2:
            raise Unsuitable
        # The reference compares in f32.
        fits = result.is_exact and result.bound <= result.grid * 2 ** min(bits, 24)
        return result if fits and result.grid >= 2**-14 else replace(result, grid=None)


class Unsuitable(Exception):
    """A step does not apply to the value that it was given."""


def require(condition):
    if not condition:
        raise Unsuitable


class Program:
    def __init__(self, rng: random.Random, runs, is_dynamic, elements):
        """No tensor has many more than `elements` in any of the `runs`."""
        self.rng, self.runs, self.is_dynamic, self.elements = rng, runs, is_dynamic, elements
        self.f = Builder()
        self.data = {}  # For each argument, the values of its elements and their weights.
        self.has_specials = self.chance(0.35)
        self.values = [self.argument(self.shape(), rng.choice(ELEMENTS))]
        self.results = []
        for _ in range(rng.choice([1, 1, 2, 2, 3, 3, 4, 5])):
            self.grow()
        self.results.append(self.values[-1].tensor)
        if self.chance(0.2):
            self.results.append(rng.choice(self.values).tensor)

    def chance(self, probability):
        return self.rng.random() < probability

    def grow(self):
        steps, weights = zip(*STEPS.items(), strict=True)
        while True:
            x = self.values[-1] if self.chance(0.85) else self.rng.choice(self.values)
            checkpoint = self.f.checkpoint()
            try:
                *siblings, y = self.rng.choices(steps, weights)[0](self, x)
                require(most(product(y.tensor.shape)) <= 4 * self.elements and y.tensor.rank <= 6)
            except Unsuitable:
                self.f.restore(checkpoint)
                continue
            if x is not self.values[-1]:
                self.results.append(self.values[-1].tensor)
            self.results += [z.tensor for z in siblings if self.chance(0.5)]
            self.values += [*siblings, y]
            return

    def shape(self):
        rank = self.rng.choice([0, *4 * [1], *12 * [2], *8 * [3], *6 * [4], 5])
        sizes, room = [], (self.elements,) * self.runs
        for _ in range(rank):
            is_long = self.chance(0.8 if self.elements > 10_000 and not sizes else 0.1)

            def draw(room, pool=LONG_SIZES if is_long else SIZES):
                return self.rng.choice([n for n in pool if n <= room] or [1])

            sizes.append(each(draw, room if self.is_dynamic and self.chance(0.7) else min(room)))
            room = each(lambda room, n: room // max(n, 1), room, sizes[-1])
        self.rng.shuffle(sizes)
        return sizes

    def argument(self, shape, element, finite=False):
        x = self.f.argument(shape, element)
        # A value of weight 1 comes up about once in a row, or once in all.
        common = max(1, self.rng.choice([1, *map(most, shape), most(product(shape))]) // 4)
        if not x.is_float:
            top = 1 << width(element) - 1
            usual = self.rng.choice([[1], [-1], [0], [-3, -1, 1, 3, 5], range(-4, 5), [-7, -5]])
            rare = [0, 1, -1, 100, top - 1, -top, self.rng.randrange(-top, top)]
            weights = {**dict.fromkeys(rare, 1), **dict.fromkeys(usual, 4 * common)}
            self.data[x.name] = {0: common, 1: 1} if element == "i1" else weights
            if element == "i1" and self.chance(0.5):
                self.data[x.name] = {0: 1, 1: common}
            return Value(x)

        halves = [n / 2 for n in range(-6, 7)]
        usual = self.rng.choice([halves, halves, halves[:6], halves[7:], ["-0", "0"], ["-0"]])
        rare = [-4, 4, "-0"] if self.chance(0.7) else []
        finite = finite or not self.has_specials
        if not finite:
            rare += self.rng.choice([["nan"], ["-inf"], ["inf"], ["nan", "inf", "-inf"]])
            usual = ["-inf"] if self.chance(0.1) else usual
        weight = max(1, 4 * common // len(usual))
        self.data[x.name] = {**dict.fromkeys(rare, 1), **dict.fromkeys(usual, weight)}
        return Value(x, bound=4, grid=0.5, is_finite=finite, is_smooth=True)

    def axis(self, x):
        require(x.rank)
        return self.rng.randrange(x.rank)

    def axes(self, x):
        require(x.rank)
        return sorted(
            self.rng.sample(range(x.rank), min(x.rank, self.rng.choice([1, 1, 1, 2, 2, 5])))
        )

    def partner(self, x):
        """A value that broadcasts to `x`: an earlier one, or a new argument."""
        shape, element = x.tensor.shape, x.tensor.element

        def fits(y):
            pairs = zip(reversed(y.shape), reversed(shape), strict=False)
            return (
                y.element == element and y.rank <= len(shape) and all(a in (1, b) for a, b in pairs)
            )

        if self.chance(0.5):
            return self.rng.choice([y for y in self.values if fits(y.tensor)])
        if self.chance(0.6):
            shape = [1 if self.chance(0.3) else n for n in shape[self.rng.randint(0, len(shape)) :]]
        return self.argument(shape, element, finite=not x.is_exact)

    def widen(self, x):
        require(x.tensor.is_float and x.allows_arithmetic and x.is_smooth and not x.is_centered)
        is_narrow = width(x.tensor.element) < 32
        return x.becomes(self.f.convert(x.tensor, "f32")) if is_narrow else x

    def narrow(self, y, element):
        return y.becomes(self.f.convert(y.tensor, element)) if self.chance(0.7) else y


# Each step returns new values, of which the last is the one to go on with.


def unary(p, x):
    f, t = p.f, x.tensor
    if not t.is_float:
        name = p.rng.choice(["addi", "muli", "xori", "maxsi", "minui", "shrsi", "divsi", "remui"])
        require(t.element != "i1" or name == "xori")
        return [Value(f.apply(name, t, p.rng.choice([1, 3, 5])))]
    name = p.rng.choice(["negf", "math.absf", "relu", "scale", "math.exp", "math.tanh", "sign"])
    if name == "relu":
        return [x.becomes(f.apply("maximumf", t, 0))]
    if name in ("negf", "math.absf"):
        return [x.becomes(f.apply(name, t))]
    require(x.allows_arithmetic)
    if name == "scale":
        return [x.becomes(f.apply("mulf", t, -3), bound=3 * x.bound)]
    if name == "sign":  # Tells the zeros apart, as infinities.
        require(x.is_exact and x.has_defined_zeros)
        y = f.map(
            lambda a: f.select(f.compare("ogt", f.op("divf", 1, a), 0), f.op("math.absf", a), -1), t
        )
        return [x.becomes(y, bound=max(x.bound, 1), grid=min(x.grid, 1), is_smooth=False)]
    require(x.bound <= 8)
    bound = math.exp(x.bound) if name == "math.exp" else 1
    return [x.becomes(f.apply(name, t), bound=bound, grid=None)]


def binary(p, x):
    f, y = p.f, p.partner(x)
    if not x.tensor.is_float:
        return [Value(f.apply(p.rng.choice([*INTEGER_COMBINERS, "subi"]), x.tensor, y.tensor))]
    require(x.allows_arithmetic and y.allows_arithmetic)
    is_exact = x.is_exact and y.is_exact
    require(is_exact or (x.is_smooth and y.is_smooth))
    name = p.rng.choice(["addf", "subf", "mulf", "maximumf", "minimumf"])
    z = f.apply(name, x.tensor, y.tensor)
    if name != "mulf":
        return [x.becomes(z, y, bound=x.bound + y.bound)]
    require(is_exact or (x.is_finite and y.is_finite))
    return [x.becomes(z, y, bound=x.bound * y.bound, grid=x.grid * y.grid if is_exact else None)]


def select(p, x):
    f, t, y = p.f, x.tensor, p.partner(x)
    require(x.is_exact and y.is_exact)
    predicate = p.rng.choice(["ogt", "ule", "oeq", "une"] if t.is_float else ["sgt", "ule", "eq"])
    mask = f.map(lambda a, b: f.compare(predicate, a, b), t, y.tensor, element="i1")
    if p.chance(0.4):
        return [Value(mask)]
    z = f.map(lambda a, m, b: f.select(m, b, a), t, mask, y.tensor)
    return [Value(mask), x.becomes(z, y, is_smooth=False)]


def convert(p, x):
    t, element = x.tensor, p.rng.choice(ELEMENTS)
    require(element != t.element and x.allows_arithmetic)
    y = p.f.convert(t, element, signed=p.chance(0.7))
    if not t.is_float:
        require(not y.is_float or width(t.element) <= 8)
        return [replace(x, bound=255).becomes(y)]
    if not y.is_float:
        require(x.is_exact and x.is_finite and x.bound < 2 ** (width(element) - 1) - 1)
    # A rounded value would show its error in a wider type.
    require(x.is_exact or width(element) < width(t.element))
    return [x.becomes(y)]


def add_index(p, x):
    f, t, axis = p.f, x.tensor, p.axis(x.tensor)
    require(x.is_exact and t.element != "i1")
    name = "addf" if t.is_float else "addi"
    y = f.map(lambda a: f.op(name, a, f.cast(f.op("remui", f.index(axis), 5), t.element)), t)
    return [x.becomes(y, bound=x.bound + 4, grid=min(x.grid, 1), is_smooth=False)]


def transpose(p, x):
    f, t = p.f, x.tensor
    require(t.rank > 1)
    order = p.rng.sample(range(t.rank), t.rank)
    if p.chance(0.6):
        return [x.becomes(f.transpose(t, order))]
    maps = [loops(range(t.rank)), loops(order)]
    if p.chance(0.5):
        maps = [loops(map(order.index, range(t.rank))), maps[0]]
    init = f.empty(f.sizes(t, order), t.element)
    return [x.becomes(f.generic([(t, maps[0])], [(init, maps[1])], t.rank, [], lambda a, _: a)[0])]


def broadcast(p, x):
    axis, sizes = p.rng.randint(0, x.tensor.rank), p.f.sizes(x.tensor)
    sizes.insert(axis, p.rng.choice([*sizes, (p.rng.choice(SIZES), None)]))
    return [x.becomes(p.f.broadcast(x.tensor, sizes, [axis]))]


def reshape(p, x):
    f, t, axis = p.f, x.tensor, p.axis(x.tensor)
    before = [[a] for a in range(axis)]
    if p.chance(0.5):
        end = p.rng.randint(axis + 1, t.rank)
        require(end > axis + 1)
        groups = [*before, list(range(axis, end)), *([a] for a in range(end, t.rank))]
        return [x.becomes(f.collapse(t, groups))]
    factors = [k for k in range(1, 9) if most(each(lambda n, k=k: n % k, t.shape[axis])) == 0]
    factor, sizes = p.rng.choice(factors), f.sizes(t)
    parts = [(factor, None), f.steps(t, axis, factor, factor)]
    sizes[axis : axis + 1] = p.rng.sample(parts, 2)
    groups = [*before, [axis, axis + 1], *([a + 1] for a in range(axis + 1, t.rank))]
    return [x.becomes(f.expand(t, groups, sizes))]


def extract_slice(p, x):
    t = x.tensor
    offsets, sizes, strides = [0] * t.rank, p.f.sizes(t), [1] * t.rank
    for axis in p.axes(t):
        require(least(t.shape[axis]) and 0 not in t.shape)
        offsets[axis] = p.rng.randrange(min(least(t.shape[axis]), 5))
        strides[axis] = p.rng.choice([1, 1, 2, 3])
        span = p.rng.randint(offsets[axis] + 1, min(least(t.shape[axis]), 8))
        sizes[axis] = p.f.steps(t, axis, span, strides[axis])
    return [x.becomes(p.f.slice(t, offsets, sizes, strides))]


def padded(x, tensor):
    return x.becomes(tensor, bound=max(x.bound, 1), grid=x.grid and min(x.grid, 1))


def insert_slice(p, x):
    f, t = p.f, x.tensor
    require(0 not in t.shape)  # Upstream refuses an offset of 0 there.
    offsets, sizes, strides = [0] * t.rank, f.sizes(t), [1] * t.rank
    for axis in p.axes(t):
        offsets[axis], strides[axis] = p.rng.randrange(3), p.rng.choice([1, 1, 2])
        size, value = sizes[axis]
        value = value and f.op("addi", f.op("muli", value, strides[axis]), 3)
        sizes[axis] = each(lambda n, stride: n * stride + 3, size, strides[axis]), value
    return [padded(x, f.insert(t, f.fill(sizes, 1, t.element), offsets, strides))]


def pad(p, x):
    t, axes = x.tensor, p.axes(x.tensor)
    low, high = ([p.rng.randrange(4) * (a in axes) for a in range(t.rank)] for _ in range(2))
    return [padded(x, p.f.pad(t, low, high, p.rng.choice([0, 1])))]


def concat(p, x):
    t, axis = x.tensor, p.axis(x.tensor)
    shape = [p.rng.choice(SIZES) if a == axis else n for a, n in enumerate(t.shape)]
    require(most(product(shape)) <= 4 * p.elements)
    other = p.argument(shape, t.element)
    parts = p.rng.choice([[x, other], [other, x], [x, other, x]])
    return [x.becomes(p.f.concat([y.tensor for y in parts], axis), other)]


def gather(p, x):
    t, axis = x.tensor, p.axis(x.tensor)
    count = least(t.shape[axis])
    require(count)
    labels = p.f.argument(t.shape[:axis] + t.shape[axis + 1 :], "i64")
    p.data[labels.name] = dict.fromkeys([0, count - 1, *p.rng.choices(range(count), k=4)], 1)
    return [x.becomes(idioms.gather(p.f, t, labels, axis))]


def combined(x, tensor, combiner, count, *others):
    """What is known after combining `count` elements of `x`, and an initial value."""
    if not tensor.is_float:
        return Value(tensor)
    bound = max(4, x.bound, *(y.bound for y in others))
    grid = x.grid and min(x.grid, 0.5)
    if combiner == "addf":
        require(x.allows_arithmetic and not x.is_centered)
        return x.becomes(tensor, *others, bound=bound * (count + 1), grid=grid)
    zeros = x.has_defined_zeros and "num" not in combiner
    return x.becomes(
        tensor, *others, bound=bound, grid=grid, is_finite=False, has_defined_zeros=zeros
    )


def reduce(p, x):
    f, t, axes = p.f, x.tensor, p.axes(x.tensor)
    combiner = p.rng.choice(FLOAT_COMBINERS if t.is_float else INTEGER_COMBINERS)
    if combiner == "mulf":  # Of signs, which neither overflow nor round.
        require(x.is_exact)
        t = f.map(lambda a: f.select(f.compare("ogt", a, 0), f.constant(1, t.element), -1), t)
        x = Value(t, bound=1)
    element = t.element
    if combiner in ("addf", "addi") and width(element) < 32 and p.chance(0.5):
        element = "f32" if t.is_float else "i32"
    form = p.rng.choice(["keep", "drop", "last", "named"])
    sizes, others = idioms.reduced_sizes(f, t, axes, form == "keep"), []
    if p.chance(0.15):
        others = [p.argument([size for size, _ in sizes], element)]
        require(x.is_exact or others[0].is_finite)
        init = others[0].tensor
    else:
        start = idioms.identity(combiner, element) if p.chance(0.7) else p.rng.choice([0, 2, -3])
        init = f.fill(sizes, start, element)
    operands = p.rng.choice([1, -1])

    def body(a, acc):
        return f.op(combiner, *[f.cast(a, element), acc][::operands])

    if form == "named":
        y = idioms.named_fold(f, t, init, axes, body)
    else:
        order = sorted(range(t.rank), key=axes.__contains__) if form == "last" else None
        (y,) = idioms.fold(f, [t], [init], axes, body, order)
    return [combined(x, y, combiner, most(product([t.shape[a] for a in axes])), *others)]


def reduce_twice(p, x):
    """Two results, of one op or of siblings."""
    f, t, axes = p.f, x.tensor, p.axes(x.tensor)
    names = p.rng.sample(["addf", "maximumf", "minimumf"] if t.is_float else INTEGER_COMBINERS, 2)
    if p.chance(0.5):
        ys = [idioms.reduce(f, name, t, axes, keep=True) for name in names]
    else:
        sizes = idioms.reduced_sizes(f, t, axes, keep=False)
        inits = [f.fill(sizes, idioms.identity(name, t.element), t.element) for name in names]
        ys = idioms.fold(f, [t], inits, axes, lambda a, *acc: list(map(f.op, names, [a, a], acc)))
    count = most(product([t.shape[a] for a in axes]))
    return [combined(x, y, name, count) for y, name in zip(ys, names, strict=True)]


def reduce_unknown(p, x):
    """Regions that must run in order, and some that only look as if they must."""
    f, t, axes = p.f, x.tensor, p.axes(x.tensor)
    require(x.is_exact and t.element != "i1")
    kind, above = ("f", "ogt") if t.is_float else ("i", "sgt")
    bodies = [
        lambda a, acc: f.op("sub" + kind, acc, a),
        lambda a, acc: f.op("sub" + kind, a, acc),
        lambda a, acc: a,
        lambda a, acc: f.select(f.compare(above, a, 0), a, acc),
        lambda a, acc: f.select(f.compare(above, acc, 0), acc, a),
        lambda a, acc: f.select(f.compare(above, a, acc), a, acc),
        lambda a, acc: f.select(f.compare(above, acc, a), acc, a),
        lambda a, acc: f.op("add" + kind, f.op("maximumf" if t.is_float else "maxsi", acc, 0), a),
    ]
    if not t.is_float:
        bodies.append(lambda a, acc: f.op("addi", f.op("muli", acc, 3), a))
    y = idioms.reduce(f, p.rng.choice(bodies), t, axes, p.rng.choice([0, -2]), p.chance(0.5))
    y = combined(x, y, "addf", most(product([t.shape[a] for a in axes])))
    require(y.is_exact)
    return [replace(y, is_smooth=False)]


def argmax(p, x):
    t = x.tensor
    require(x.is_exact and t.element != "i1")
    value, index = idioms.argmax(
        p.f,
        p.rng.choice(idioms.ARGMAX_FORMS),
        t,
        p.axis(t),
        minimum=p.chance(0.3),
        keep=p.chance(0.3),
        index=p.rng.choice(["i32", "i64"]),
        init=p.rng.choice([None, None, None, 1]),
        signed=p.chance(0.7),
    )
    return p.rng.sample([combined(x, value, "max", 1), Value(index)], 2)


def softmax(p, x):
    y, axis = p.widen(x), p.axis(x.tensor)
    require(y.bound <= 32)
    form = p.rng.choice(["named", "torch", "decomposed", "log", "logsumexp"])
    bound = 2 * y.bound + 16 if form.startswith("log") else 1
    z = y.becomes(idioms.softmax(p.f, y.tensor, axis, form), bound=bound, grid=None)
    return [p.narrow(replace(z, is_finite=z.is_finite and form != "logsumexp"), x.tensor.element)]


def normalize(p, x):
    y, axes = p.widen(x), p.axes(x.tensor)
    require(y.bound <= 32 and y.is_exact)
    centered = p.chance(0.7)
    z, statistics = idioms.normalize(p.f, y.tensor, axes, centered, p.chance(0.3))
    bound = math.sqrt(most(product([z.shape[a] for a in axes])))
    statistics = [y.becomes(s, bound=4 * y.bound**2 + 1, grid=None) for s in statistics]
    return [
        *statistics,
        p.narrow(y.becomes(z, bound=bound, grid=None, is_centered=centered), x.tensor.element),
    ]


def mean(p, x):
    y = p.widen(x)
    z = idioms.mean(p.f, y.tensor, p.axes(y.tensor), keep=p.chance(0.5))
    return [p.narrow(y.becomes(z, grid=None), x.tensor.element)]


def windows(p, t, dilates=True):
    axes = p.axes(t)[:3]
    if t.rank > 2 and p.chance(0.7):
        first = p.rng.choice([1, 2])
        axes = range(first, first + min(t.rank - 2, 3))
    found = []
    for axis in axes:
        size = p.rng.choice([1, 2, 2, 3, 3, 3, 5] if len(axes) < 3 else [1, 2, 3])
        window = idioms.Window(
            axis,
            size,
            stride=p.rng.choice([1, 1, 2, 2, 3]),
            dilation=p.rng.choice([1, 1, 1, 2]) if dilates else 1,
            low=p.rng.randrange(size + dilates),
            high=p.rng.randrange(size + dilates),
        )
        require(0 < least(t.shape[axis]) >= window.span - window.low - window.high)
        found.append(window)
    return found


def pool(p, x):
    t = x.tensor
    require(t.element != "i1")
    kinds = ["addf", "maximumf", "minimumf"] if t.is_float else ["addi", "maxsi", "minui"]
    combiner, found = p.rng.choice(kinds), windows(p, t)
    y = idioms.pool(p.f, combiner, t, found, p.rng.choice([None, None, 0, 1]), p.chance(0.7))
    return [combined(x, y, combiner, math.prod(window.size for window in found))]


def average_pool(p, x):
    y = p.widen(x)
    t = y.tensor
    if p.chance(0.7):
        z = idioms.average_pool(p.f, t, windows(p, t, dilates=False), p.chance(0.7))
    else:
        axes = t.shape[-p.rng.randint(1, 2) :]
        require(axes and all(map(least, axes)))
        z = idioms.adaptive_average_pool(p.f, t, [p.rng.randint(1, 5) for _ in axes])
    return [p.narrow(y.becomes(z, grid=None), x.tensor.element)]


def pool_with_indices(p, x):
    require(x.tensor.is_float and x.is_exact)
    largest, indices = idioms.max_pool_indices(p.f, x.tensor, windows(p, x.tensor))
    return [combined(x, largest, "maximumf", 1), Value(indices)]


def forget_sizes(p, x):
    t = x.tensor
    require(p.is_dynamic and not all(map(is_dynamic, t.shape)))
    shape = [n if is_dynamic(n) else (n,) * p.runs for n in t.shape]
    return [x.becomes(p.f.tensor(f"tensor.cast {t} : {t.type} to", shape, t.element))]


STEPS = {
    unary: 4,
    binary: 8,
    select: 2,
    convert: 3,
    add_index: 1,
    transpose: 7,
    broadcast: 2,
    reshape: 4,
    extract_slice: 2,
    insert_slice: 1,
    pad: 1,
    concat: 2,
    gather: 1,
    forget_sizes: 1,
    reduce: 12,
    reduce_twice: 2,
    reduce_unknown: 3,
    argmax: 7,
    softmax: 8,
    normalize: 8,
    mean: 2,
    pool: 7,
    average_pool: 4,
    pool_with_indices: 1,
}
