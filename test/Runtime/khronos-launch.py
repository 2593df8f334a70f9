# The OpenCL and Vulkan launchers on hand-written kernels, through Python and sched-run.
#
# REQUIRES: opencl, vulkan, spirv-val
# DEFINE: %{assemble} = spirv-as --target-env vulkan1.1 - -o
# DEFINE: %{link} = %cc -shared -fPIC -std=c23 --embed-dir=%t -I%S/../../runtime/include \
# DEFINE:   %S/Inputs/KhronosLibrary.c %libraries/../../lib/libSchedRuntime.a -Wl,--no-undefined
# RUN: mkdir -p %t
# RUN: sed 's/^;push//' %S/Inputs/scale.spvasm | %{assemble} %t/scale.spv
# RUN: sed 's/^;spill//' %S/Inputs/scale.spvasm | %{assemble} %t/spill.spv
# RUN: %{link} -o %t/opencl.so
# RUN: %{link} -o %t/vulkan.so -DVULKAN
# RUN: %python -B %s %t/opencl.so
# RUN: %validate-vulkan %python -B %s %t/vulkan.so 2>&1 | count 0
#
# And from C, on the caller's own queue and buffers.
# DEFINE: %{caller} = %cc -I%S/../../runtime/include -o %t/call
# RUN: %{caller} %S/Inputs/call-opencl.c %t/opencl.so -l:libOpenCL.so.1 && %t/call
# RUN: %{caller} %S/Inputs/call-vulkan.c %t/vulkan.so -lvulkan
# RUN: %validate-vulkan %t/call 2>&1 | count 0

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import mlir_sched
import numpy as np

library = sys.argv[1]
scale = mlir_sched.load(library, entry="scale")
target = scale.target


def run(*flags):
    done = subprocess.run(["sched-run", library, *flags], capture_output=True, text=True)
    return done.stdout + done.stderr


def refuses(entry, pattern, size=4):
    try:
        mlir_sched.load(library, entry=entry)(np.ones(size, np.float32))
    except (RuntimeError, ValueError) as error:
        assert re.search(pattern, str(error), re.DOTALL), error
    else:
        raise AssertionError(f"{entry} ran")


# More blocks than one Vulkan dispatch is sure to take, and an empty tensor.
data = np.arange(140_000, dtype=np.float32)
for entry in ["scale", "spill"][: 1 + (target == "vulkan")]:
    function = mlir_sched.load(library, entry=entry, device=0)
    for x in data, data[3::7], data[:0]:
        np.testing.assert_array_equal(function(x), 3 * x)
with ThreadPoolExecutor(4) as pool:
    for size, y in enumerate(pool.map(lambda size: scale(data[:size]), range(16))):
        np.testing.assert_array_equal(y, 3 * data[:size])

# An input that starts past a multiple of a binding's alignment.
assert "[6, 6, 6]" in run("--entry=scale", "--shape=3", "--values=2", "--offset=67")
assert json.loads(run("--entry=scale", "--shape=3", "--benchmark"))["median_us"] > 0

(first, *_) = mlir_sched.devices(target)
assert run(f"--target={target}", "--list-devices").startswith(first)
assert "result 0" in run("--entry=scale", "--shape=1", f"--device={first[3:9]}")
assert f"those for {target} are:\n{first}" in run("--entry=scale", "--shape=1", "--device=99")

refuses("threads", rf"needs 1048576 threads in a workgroup, .* compile for {target}:max-threads=")
refuses("memory", "needs 1073741824 bytes of workgroup memory")
refuses("subgroups", "'subgroups' cannot run on .*: it needs subgroups")
refuses("indices", "input 0 of 'indices' reaches 8196 bytes .* at most 8192", size=2049)
if target == "opencl":
    refuses("bad_code", "CL_BUILD_PROGRAM_FAILURE .*nonsense")
    refuses("extensions", "it needs cl_khr_fp6$")
