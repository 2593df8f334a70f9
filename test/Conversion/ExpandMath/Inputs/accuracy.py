"""Seeded inputs, exact answers and error bounds for the arith and math ops."""

import math
import re
from dataclasses import dataclass

import numpy as np

np.seterr(all="ignore")


@dataclass(frozen=True)
class Float:
    name: str
    fraction_bits: int
    max_exponent: int
    bits: type

    def decode(self, bits):
        if self.name == "bf16":
            return (bits.astype(np.uint32) << 16).view(np.float32).astype(np.longdouble)
        return bits.view(f"f{bits.itemsize}").astype(np.longdouble)

    def encode(self, values):
        values = self.round(np.asarray(values, np.longdouble))
        if self.name == "bf16":
            return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
        return values.astype(f"f{self.bits().itemsize}").view(self.bits)

    def ulp(self, values):
        exponent = np.where(values == 0, -self.max_exponent, np.frexp(values)[1] - 1)
        exponent = np.clip(exponent, 1 - self.max_exponent, self.max_exponent)
        return np.ldexp(np.longdouble(1), exponent - self.fraction_bits)

    @property
    def overflow(self):
        return np.ldexp(np.longdouble(2), self.max_exponent)

    def round(self, values):
        rounded = np.rint(values / self.ulp(values)) * self.ulp(values)
        return np.where(abs(rounded) >= self.overflow, rounded * np.inf, rounded)


F16 = Float("f16", 10, 15, np.uint16)
BF16 = Float("bf16", 7, 127, np.uint16)
F32 = Float("f32", 23, 127, np.uint32)
F64 = Float("f64", 52, 1023, np.uint64)
FLOATS = [F16, BF16, F32, F64]


def sample(kind, count):
    """Returns the bits of two operands: every pair of edge values, then random ones."""
    rng = np.random.default_rng(0)
    tiny, huge = kind.ulp(np.longdouble(0)), kind.overflow - kind.ulp(kind.overflow)
    normal = tiny * 2**kind.fraction_bits
    edges = [0, tiny, 3 * tiny, normal, 0.5, 1, 2, 3, 1 / normal, huge / 3, huge, np.inf, np.nan]
    # exp changes its exponent between these.
    edges += [np.log(2) + step * kind.ulp(np.longdouble(0.5)) for step in (-1, 0, 1)]
    edges = kind.encode(edges + [-edge for edge in edges])

    def operand(pairs):
        part = count // 6
        ranges = [
            rng.uniform(-1, 1, part),
            rng.uniform(-6, 6, part),
            rng.uniform(-0.75, 0.75, part) * (kind.max_exponent + kind.fraction_bits),
            1 + rng.normal(size=part) * 2 ** rng.uniform(-kind.fraction_bits, 0, part),
            np.rint(rng.uniform(-40, 40, part)) / 2,
        ]
        patterns = np.frombuffer(rng.bytes(8 * count), kind.bits)[: count - 5 * part]
        mixed = rng.permutation(np.concatenate([*map(kind.encode, ranges), patterns]))
        return np.concatenate([pairs, mixed])[:count]

    x, y = operand(np.repeat(edges, len(edges))), operand(np.tile(edges, len(edges)))
    # C leaves pow(1, y) open for a signalling NaN.
    return x, kind.encode(kind.decode(y))


@dataclass(frozen=True)
class Case:
    name: str
    # Ops from %x and %y to %r. $T is their type, $I is i32 in the same shape, `$(1.0)` is a
    # constant of either, and $F stands for the fastmath flags.
    body: str
    exact: object
    # In ulps: without `afn`, and in f32 with it.
    bound: float = 0.5
    approximate: object = None


def unary(name, exact, *bounds):
    return Case(name, f"%r = math.{name} %x $F : $T", lambda x, y: exact(x), *bounds)


def binary(name, exact, *bounds):
    return Case(name.split(".")[1], f"%r = {name} %x, %y $F : $T", exact, *bounds)


def with_constant(name, number, exact, *bounds):
    body = f"%c = arith.constant $({number}) : $T\n%r = {name} %x, %c $F : $T"
    return Case(f"{name.split('.')[1]}({number})", body, lambda x, y: exact(x, number), *bounds)


def classification(name, exact):
    body = f"%c = math.{name} %x : $T\n%r = arith.uitofp %c : $B to $T"
    return Case(name, body, lambda x, y: exact(x).astype(x.dtype))


def maximum(x, y):
    return np.where((x == 0) & (y == 0), x + y, np.maximum(x, y))


def minimum(x, y):
    return -maximum(-x, -y)


def power(x, y):
    return np.power(x, np.broadcast_to(np.longdouble(y), x.shape).copy())


def product_plus_first(x, y):
    would_cancel = (abs(y + 1) < 0.5) & (y != -1) & (x != 0) & np.isfinite(x)
    return np.where(would_cancel, x * (y + 1), x * y + x)


def in_f64(function):
    """NumPy lacks these. Their answers are themselves up to 3 ulp off in f64."""
    return lambda x: np.vectorize(function)(x.astype(float)).astype(np.longdouble)


CASES = [
    unary("exp", np.exp, 1.5, lambda x: 4 + 2 * abs(x)),
    unary("log", np.log, 1, 4),
    unary("tanh", np.tanh, 3, 4),
    unary("erf", in_f64(math.erf), 2, 4),
    unary("rsqrt", lambda x: 1 / np.sqrt(x), 1.5, 4),
    binary("arith.divf", np.divide, 0.5, 4),
    *(with_constant("arith.divf", c, np.divide, 0.5, 4) for c in (49.0, -0.0)),
    unary("exp2", np.exp2, 1.5),
    unary("expm1", np.expm1, 2),
    unary("log2", np.log2, 1),
    unary("log10", np.log10, 2),
    unary("log1p", np.log1p, 1.5),
    unary("sqrt", np.sqrt),
    unary("cbrt", np.cbrt, 4),
    unary("erfc", in_f64(math.erfc), 6),
    *(unary(name, getattr(np, name), 3) for name in ("sin", "cos", "sinh", "cosh")),
    unary("tan", np.tan, 5),
    *(
        unary("a" + name, getattr(np, "arc" + name), 3)
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    ),
    binary("math.atan2", np.arctan2, 3),
    binary("math.powf", power, 2),
    *(with_constant("math.powf", c, power) for c in (0.0, 1.0, 2.0, -1.0, 0.5)),
    *(with_constant("math.powf", c, power, 2, 4) for c in (3.0, 4.0, -2.0, -0.5)),
    Case(
        "fpowi",
        "%c = arith.constant $(-7) : $I\n%r = math.fpowi %x, %c $F : $T, $I",
        lambda x, y: power(x, -7),
        2,
    ),
    binary("arith.remf", np.fmod),
    binary("arith.addf", np.add),
    binary("arith.mulf", np.multiply),
    with_constant("arith.addf", 0.0, np.add),
    with_constant("arith.mulf", 0.0, np.multiply),
    Case("fma", "%r = math.fma %x, %y, %x : $T", product_plus_first, 0.501),
    binary("arith.maximumf", maximum),
    binary("arith.minimumf", minimum),
    *(with_constant("arith.maximumf", c, maximum) for c in (0.0, -0.0, 6.0)),
    *(with_constant("arith.minimumf", c, minimum) for c in (0.0, -0.0, 6.0)),
    Case(
        "select",
        "%n = arith.negf %y : $T\n%c = arith.cmpf ogt, %x, %n : $T\n"
        "%r = arith.select %c, %x, %n : $B, $T",
        lambda x, y: np.where(x > -y, x, -y),
    ),
    *(classification(name, getattr(np, name)) for name in ("isnan", "isinf", "isfinite")),
    Case(
        "clampf",
        "%a = arith.constant $(-1.0) : $T\n%b = arith.constant $(2.0) : $T\n"
        "%r = math.clampf %x to [%a, %b] : $T",
        lambda x, y: np.clip(x, -1, 2),
    ),
    Case("sincos", "%s, %r = math.sincos %x : $T", lambda x, y: np.cos(x), 3),
    unary("absf", np.abs),
    unary("floor", np.floor),
    unary("ceil", np.ceil),
    unary("trunc", np.trunc),
    unary("roundeven", np.rint),
    unary("round", lambda x: np.trunc(x + np.copysign(0.5, x))),
]


def cases_for(kind, approximate):
    if approximate:
        return [case for case in CASES if case.approximate]
    narrower = [half for half in (F16, BF16) if kind in (F32, F64)]
    smallest = 2.0 ** (1 - kind.max_exponent)
    is_normal = classification("isnormal", lambda x: np.isfinite(x) & (abs(x) >= smallest))
    return [*CASES, is_normal] + [
        Case(
            f"truncf({half.name})",
            f"%n = arith.truncf %x : $T to $<{half.name}>\n"
            f"%r = arith.extf %n : $<{half.name}> to $T",
            lambda x, y, half=half: half.round(x),
            0,
        )
        for half in narrower
    ]


def instantiate(case, kind, approximate, lanes=None):
    before, after = (f"vector<{lanes}x", ">") if lanes else ("", "")
    body = case.body.replace("$F", "fastmath<afn>" if approximate else "")
    body = body.replace("$T", f"$<{kind.name}>").replace("$I", "$<i32>").replace("$B", "$<i1>")
    body = re.sub(r"\$\((.*?)\)", r"dense<\1>" if lanes else r"\1", body)
    return re.sub(r"\$<(.*?)>", rf"{before}\1{after}", body)


def check(case, kind, approximate, operands, result, label, may_flush=False):
    """Prints the largest error, and returns whether every result is within its bound."""
    x, y, actual = map(kind.decode, (*operands, result))
    exact = case.exact(x, y)
    bound = case.approximate if approximate else case.bound
    if callable(bound):
        bound = bound(np.nan_to_num(x))
    elif kind in (F16, BF16):
        bound = min(bound, 0.501)

    # Infinity counts as the value after the largest, but an exact zero or infinity stays exact.
    clip = lambda values: np.clip(values, -kind.overflow, kind.overflow)  # noqa: E731
    error = np.nan_to_num(abs(clip(actual) - clip(exact)) / kind.ulp(exact))
    is_right = (error <= bound) & (np.signbit(actual) == np.signbit(exact))
    is_right &= (actual == exact) | (np.isfinite(exact) & (exact != 0))
    is_right = np.where(np.isnan(exact), np.isnan(actual), is_right & ~np.isnan(actual))
    if may_flush and kind in (F32, BF16):
        is_right |= np.any([(v != 0) & (abs(v) < 2.0**-126) for v in (x, y, exact)], axis=0)

    title = f"{label} {case.name} {kind.name}{' afn' * approximate}"
    share = np.nan_to_num(error / bound).max()
    print(f"{title}: {error.max():.2f} ulp, {share:.0%} of the bound")
    for i in np.flatnonzero(~is_right)[:3]:
        print(f"  WRONG: {title} of {x[i]!r}, {y[i]!r} is {actual[i]!r}, not {exact[i]!r}")
    return is_right.all()
