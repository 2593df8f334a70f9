import glob
import importlib.util
import os
import pathlib
import platform
import shlex
import shutil
import subprocess
import sys

import lit.formats

config.name = "Sched"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".py", ".test"]
config.excludes = ["Inputs", "lit.cfg.py"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.sched_binary_dir, "test")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.sched_binary_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
# Tests import `mlir_sched` from the build, and `bench` from the source.
config.environment["PYTHONPATH"] = os.pathsep.join(
    [os.path.join(config.sched_binary_dir, "python"), config.sched_source_dir]
)

# The interpreter that runs lit, which must have NumPy.
config.substitutions.append(("%python", shlex.quote(sys.executable)))
config.substitutions.append(("%cc", shlex.quote(config.c_compiler)))
# Hand-written libraries, built from Runtime/Inputs.
config.substitutions.append(
    ("%libraries", shlex.quote(os.path.join(config.test_exec_root, "Runtime")))
)
config.substitutions.append(
    ("%{generated-docs}", shlex.quote(os.path.join(config.sched_binary_dir, "docs", "reference")))
)

for name, path in {
    "cmake": config.cmake,
    "cxx": config.cxx_compiler,
    "examples": os.path.join(config.sched_source_dir, "examples"),
    "llvm-libraries": config.llvm_library_dir,
    "prefix": config.sched_binary_dir,
}.items():
    config.substitutions.append((f"%{{{name}}}", shlex.quote(path)))

config.available_features.update(filter(importlib.util.find_spec, ["jax", "torch"]))
if platform.machine() == "x86_64":
    config.available_features.add("x86-host")
    if " avx2 " in pathlib.Path("/proc/cpuinfo").read_text():
        config.available_features.add("avx2")
config.available_features.update(filter(shutil.which, ["qemu-aarch64", "qemu-x86_64"]))
if os.path.exists(os.path.join(config.sched_binary_dir, "bin", "aarch64", "sched-run")):
    config.available_features.add("aarch64-runtime")
if shutil.which("sched-fuzz-ir", path=config.environment["PATH"]):
    config.available_features.add("fuzzers")
if shutil.which("ptxas"):
    config.available_features.add("ptxas")
if shutil.which("nvidia-smi") and "GPU 0" in subprocess.getoutput("nvidia-smi --list-gpus"):
    config.available_features.add("cuda")

# OpenCL and Vulkan run on the CPU where there is no GPU. `./dev test` installs all of these.
config.available_features.update(filter(shutil.which, ["oclgrind", "spirv-val"]))
if glob.glob("/etc/OpenCL/vendors/*.icd"):
    config.available_features.add("opencl")
if glob.glob("/usr/share/vulkan/icd.d/*.json"):
    config.available_features.add("vulkan")
config.environment["POCL_CACHE_DIR"] = os.path.join(config.test_exec_root, "pocl-cache")
# The validation layer prints what it finds, so a test requires no output.
validation = (
    "env VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation "
    "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"
)
config.substitutions.append(("%validate-vulkan", validation))
# Put %spirv-icd before a command that needs an OpenCL device that takes SPIR-V.
spirv_vendors = os.path.join(config.sched_source_dir, ".pocl", "etc", "OpenCL", "vendors")
config.substitutions.append(("%spirv-icd", f"env OCL_ICD_VENDORS={shlex.quote(spirv_vendors)}"))
if os.path.isdir(spirv_vendors):
    config.available_features.add("opencl-spirv")
