# OpenCL and Vulkan functions take host arrays, which are copied to the device and back.
#
# REQUIRES: opencl, vulkan
# RUN: %python %s %{examples}/row_sum.mlir

import sys

import mlir_sched
import numpy as np

x = np.random.default_rng(0).integers(-9, 9, (1024, 2048)).astype(np.float32)
for target in "opencl", "vulkan":
    row_sum = mlir_sched.compile(sys.argv[1], target, device=0)
    assert row_sum.target == target and mlir_sched.devices(target)[0].startswith("0")
    np.testing.assert_array_equal(row_sum(x), x.sum(1))
    out = np.empty(1024, np.float32)
    row_sum(np.asfortranarray(-x), out=out)
    np.testing.assert_array_equal(out, -x.sum(1))
