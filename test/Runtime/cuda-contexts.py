# RUN: env PYTHONPATH=%S/Inputs LD_LIBRARY_PATH=%libraries/mock %python -B %s %libraries/cuda.so
import ctypes
import sys

import numpy as np
from abi import CUDA, Function, tensor, workspace

driver = ctypes.CDLL("libcuda.so.1")
scale = Function(sys.argv[1], "scale")
x, y = np.arange(300, dtype="f4"), np.zeros(300, "f4")
scratch = workspace(4)


def call(device, result_device=None):
    result_device = device if result_device is None else result_device
    return scale(
        tensor(x, device_type=CUDA, device_id=device),
        tensor(y, device_type=CUDA, device_id=result_device),
        scratch=scratch,
    )


def state():
    """The number of modules loaded, the device of the last launch, and the current context."""
    context = ctypes.c_void_p()
    driver.cuCtxGetCurrent(ctypes.byref(context))
    names = "mockModulesLoaded", "mockLaunchDevice"
    return *(ctypes.c_int.in_dll(driver, name).value for name in names), context.value


# Without a context, the primary one is borrowed. Only `prepare` loads.
assert scale.prepare(scratch) == "ok" and state() == (1, 0, None)
assert call(0) == "ok" and state() == (1, 0, None)
assert (y == 3 * x + 2).all()

# A call that comes first loads the code, even while a graph is captured.
driver.cuStreamBeginCapture_v2(None, 0)
assert call(1) == "ok" and state() == (2, 1, None)
driver.cuStreamEndCapture(None, ctypes.byref(ctypes.c_void_p()))

# The caller's context is used if it is on the tensors' device, and stays current.
own = ctypes.c_int(0)
driver.cuCtxPushCurrent_v2(ctypes.byref(own))
assert call(0) == "ok" and state() == (3, 0, ctypes.addressof(own))
assert call(1) == "ok" and state() == (3, 1, ctypes.addressof(own))

assert call(0, 1) == "1: result 0 of 'scale' is on cuda:1, but input 0 of 'scale' is on cuda:0"
assert call(7) == "3: cannot find the GPU: CUDA error 101"

# Only a kernel that waits by itself may start before the last one has ended.
starts_early = ctypes.c_int.in_dll(driver, "mockStartsEarly")
assert not starts_early.value
scale = Function(sys.argv[1], "early")
assert call(0) == "ok" and starts_early.value and (y == 3 * x + 2).all()
