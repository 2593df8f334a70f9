# RUN: env PYTHONPATH=%S/Inputs %python -B %s %libraries %t | FileCheck %s
import numpy as np
from tool import libraries, run

CHECK = f"--check={libraries}/reference.so"
random = np.random.default_rng(0)


def judge(entry, data, result):
    """What --check says of a function that turns `data` into `result`."""
    np.save("in.npy", data)
    result.tofile("result")
    return run(entry, CHECK, "--input=in.npy", RESULT="result")


def accept(*arguments):
    verdict = judge(*arguments)
    assert verdict == "check passed", verdict


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


def serial_sum(array):
    return np.cumsum(array, axis=-1, dtype="f4")[..., -1].copy()


# Sums that cancel almost wholly, in order and in blocks.
x = random.standard_normal((64, 4096), "f4")
x[:, 0] -= x.sum(1)
accept("sum_rows", x, serial_sum(x))
long = random.standard_normal((1, 1 << 21), "f4")
long -= long.mean()
accept("sum_rows", long, serial_sum(serial_sum(long.reshape(1, -1, 1024))))

# One term, even a small one, is dropped or doubled.
x[5, 9] = 0.02
# CHECK: error: result 0 of 'sum_rows' at [5]: got {{.*}}, expected {{.*}} to within {{.*}} (1 wrong element)
print(judge("sum_rows", x, changed(x, (5, 9), 0).sum(1)))
x = random.random((4, 4096), "f4")
# CHECK-NEXT: error: result 0 of 'sum_rows' at [3]
print(judge("sum_rows", x, changed(x.sum(1), 3, x[3].sum() + 0.5)))

# A fast exp is within 4 + 2|x| ulp. A value of 1e-35 still has to be right.
x = np.linspace(-80, 0, 500, dtype="f4")
y = np.exp(x.astype("f8")) / np.exp(x.astype("f8")).sum()
accept("softmax", x, (y * (1 + (4 - 2 * x) * 2.0**-23)).astype("f4"))
# CHECK-NEXT: error: result 0 of 'softmax' at [2]
print(judge("softmax", x, changed(y, 2, y[2] * 1.01).astype("f4")))

# A narrow result may be off by one unit in the last place, denormals too.
bits = random.integers(1, 0x7000, (1, 2, 500)).astype("u2")
for entry, dtype in ("copy_f16", "f2"), ("copy_bf16", "V2"):
    accept(entry, bits.view(dtype), bits + 1)
    accept(entry, bits.view(dtype), bits - 1)
x = np.float16([[[1, np.inf, np.nan, 65504]]])
accept("copy_f16", x, changed(x, (0, 0, 2), -np.nan))
# CHECK-NEXT: error: result 0 of 'copy_f16' at [0, 0, 0]: got 1.0078125, expected 1 to within
# CHECK-NEXT: at [0, 0, 1]: got -inf, expected inf
# CHECK-NEXT: at [0, 0, 2]: got 0, expected nan
# CHECK-NEXT: at [0, 0, 3]: got inf, expected 65504
for index, value in enumerate([1 + 2**-7, -np.inf, 0, np.inf]):
    print(judge("copy_f16", x, changed(x, (0, 0, index), value)))

# log(1 + tiny) may come out as 0, but masked neighbours excuse nothing.
x = np.float32([[[-1e-9, -2, -3e38, -3e38, -3e38]]])
accept("copy_f32", x, changed(x, (0, 0, 0), 0))
# CHECK-NEXT: at [0, 0, 1]: got -2.001, expected -2
print(judge("copy_f32", x, changed(x, (0, 0, 1), -2.001)))

x = np.full((2, 3, 4), -(2**30), "i4")
# CHECK-NEXT: at [1, 2, 0]: got -1073741823, expected -1073741824
print(judge("copy_i32", x, changed(x, (1, 2, 0), 1 - 2**30)))

# CHECK-NEXT: error: result 0 of 'sum_rows' at [0]: got -nan, expected
# CHECK-NEXT: error: result 0 of 'sum_rows' at [0]: got -nan, expected
# CHECK-NEXT: error: the function wrote past the end of result 0 of 'sum_rows'
# CHECK-NEXT: error: the function wrote before the start of the workspace
# CHECK-NEXT: error: result 0 of 'sum_rows' at [0]: {{.*}} in a second run on the same workspace
for fault in "unwritten", "overread", "overrun", "workspace", "counter":
    print(run("sum_rows", CHECK, "--shape=4x33", "--pad-rows=1", FAULT=fault))
