# ruff: noqa: F821
import os

import lit.formats

config.name = "Sched"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.sched_binary_dir, "test")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.sched_binary_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
