"""Runs spirv-val on each module in compiled libraries: spirv_modules.py TARGET LIBRARY..."""

import re
import struct
import subprocess
import sys
from pathlib import Path

ENVIRONMENTS = {"vulkan": "vulkan1.1", "opencl-spirv": "spv1.3"}
# The magic number, then a version.
START = re.compile(rb"\x03\x02\x23\x07\x00[\x00-\x06]\x01\x00")
HEADER_BYTES = 20
OP_FUNCTION, OP_FUNCTION_END = 54, 56


def find_modules(library):
    data = Path(library).read_bytes()
    for match in START.finditer(data):
        end, previous = match.start() + HEADER_BYTES, None
        while True:
            op, words = struct.unpack_from("<HH", data, end)
            if words == 0 or (previous == OP_FUNCTION_END and op != OP_FUNCTION):
                break
            end, previous = end + 4 * words, op
        yield data[match.start() : end]


def validate(library, target):
    """Returns what spirv-val says of each module, which is nothing for a valid one."""
    environment = ENVIRONMENTS.get(target.partition(":")[0])
    command = ["spirv-val", "--target-env", environment, "-"]
    modules = find_modules(library) if environment else []
    results = [subprocess.run(command, input=module, capture_output=True) for module in modules]
    return [f"{done.stderr.decode()}\n" if done.returncode else "" for done in results]


if __name__ == "__main__":
    reports = [report for path in sys.argv[2:] for report in validate(path, sys.argv[1])]
    sys.exit("".join(reports) or None if reports else "there is no SPIR-V module")
