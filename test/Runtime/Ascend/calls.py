# RUN: %python %s %libraries/Ascend/ascend.so

# The model's vector calls agree with NumPy.
import sys
from concurrent.futures import ThreadPoolExecutor

import mlir_sched
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

TILE = 8192
np.seterr(all="ignore")
random = np.random.default_rng(0)


def run(name, x):
    return mlir_sched.load(sys.argv[1], entry=name)(x)


def any_bits(dtype):
    return np.frombuffer(random.bytes(TILE * np.dtype(dtype).itemsize), dtype).copy()


def check(name, x, expected):
    actual = run(name, x)[: expected.size]
    assert_array_equal(actual, expected.ravel(), name)
    signed = ~np.isnan(actual)
    assert_array_equal(np.signbit(actual)[signed], np.signbit(expected.ravel())[signed], name)


def check_binary(name, x, function):
    check(name, x, function(x, np.roll(x, TILE // 2)))


def saturate(x):
    return np.nan_to_num(x, nan=0)


def maximum(a, b):
    return np.where((a == 0) & (b == 0), a + b, np.maximum(a, b))


every_half = np.arange(1 << 16, dtype="u2").view("f2")
special = random.choice(np.float32([0, -0.0, 1, -2.5, 3.5, np.inf, -np.inf, np.nan]), TILE)
ordinary = random.standard_normal(TILE, "f4")
amounts = random.integers(0, 20, TILE, "i2")

check_binary("add_i8", any_bits("i1"), np.add)
check_binary("sub_f16", any_bits("f2"), lambda a, b: saturate(a - b))
check_binary("mul_u16", any_bits("u2"), np.multiply)
check_binary("div_i32", any_bits("i4") >> amounts | 1, lambda a, b: (a / b).astype("i4"))
check_binary("div_f32", special, np.divide)
check_binary("max_f32", special, maximum)
check_binary("min_f32", special, lambda a, b: -maximum(-a, -b))
check_binary("min_u64", any_bits("u8"), np.minimum)
check_binary("xor_i64", any_bits("i8"), np.bitwise_xor)
check_binary("shift_left_i16", amounts, np.left_shift)
check_binary("shift_right_i16", amounts, np.right_shift)
check_binary("fmod_f32", ordinary, np.fmod)
check_binary("power_i32", amounts.astype("i4"), np.power)
check("keep_smaller", special, np.where(np.less(*special.reshape(2, -1)), *special.reshape(2, -1)))
x = any_bits("i1")
check("abs_i8", x, np.abs(x))
check("round", special, np.rint(special))
assert_allclose(run("tanh", ordinary), np.tanh(ordinary), rtol=1e-6)
x = np.full(TILE, -95, "f4")
assert_allclose(run("exp", x), np.exp(x), rtol=1e-3)
check("exp_flushing", x, np.zeros_like(x))

# Every half, and the floats at and beside each tie between two of them.
check("f16_f32", every_half, every_half.astype("f4"))
ties = every_half.astype("f4") + np.spacing(every_half).astype("f4") / 2
x = np.concatenate([ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf), any_bits("f4")])
nearest = x.astype("f2")
check("f32_f16", x, nearest)
check("f32_f16_saturating", x, saturate(nearest))
check("f32_f16_floor", x, np.where(nearest > x, np.nextafter(nearest, -np.float16("inf")), nearest))
bits = ordinary.view("u4")
check("f32_bf16", ordinary, np.rint(bits / 65536).astype("u2"))
check("f32_bf16_trunc", ordinary, (bits >> 16).astype("u2"))
check("f32_f32_ceil", special, np.ceil(special))
check("f32_i32", x, np.clip(saturate(x).astype("f8"), -(2**31), 2**31 - 1).astype("i4"))
x = any_bits("i4") >> amounts
check("i32_i16", x, x.astype("i2"))
check("i32_i16_saturating", x, np.clip(x, -(2**15), 2**15 - 1).astype("i2"))
wide = any_bits("i8")
check("i64_f32", wide, wide.astype("f4"))

check("sum_rows", x, x[: 37 * 21].reshape(37, 21).sum(1, "i4"))
check("sum_columns", x, x[: 37 * 21].reshape(37, 21).sum(0, "i4"))
x = np.where(random.random(TILE) < 0.02, np.float32("nan"), ordinary)
check("max_rows", x, x[: 37 * 21].reshape(37, 21).max(1))
check("broadcast", amounts, np.broadcast_to(amounts[:15].reshape(3, 1, 5, 1), (2, 3, 7, 5, 3)))


# Calls on separate threads keep their own cores and their own failures.
def check_softmax(tiles):
    x = np.tile(ordinary, tiles) * tiles
    weights = np.exp(x.reshape(-1, 128).astype("f8") / tiles) ** tiles
    expected = (weights / weights.sum(1, keepdims=True)).ravel()
    assert_allclose(run("softmax", x), expected, rtol=1e-4, atol=1e-9)
    try:
        run("div_i32", np.zeros(TILE, "i4"))
    except RuntimeError as error:
        return "poison reaches global memory" in str(error)


with ThreadPoolExecutor(4) as pool:
    assert all(pool.map(check_softmax, [1, 2, 3, 4] * 4))
