"""Runs the examples of Markdown pages in the current directory.

- A block whose first line is `// NAME.mlir` is written to that file.
- In a `console` block, each line that starts with `$ ` is run, and must print the lines that
  follow it, where `...` stands for any text.
- In a `sh` block, each command of Sched's tools must succeed.
- A `python` block is run, with `x` loaded from x.npy.

What would run on a GPU runs on the CPU, and tuning tries only two schedules.
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np


def on_cpu(code):
    return re.sub(r'(target="?)(cuda|vulkan|opencl)[\w:=-]*', r"\1cpu", code)


def adapt(command):
    command, tunes = re.subn(r"--tune|--emit=candidates", r"\g<0> --candidates=2", command)
    return on_cpu(command) if tunes or command.startswith("sched-run") else command


def run(command, expected="..."):
    status, output = subprocess.getstatusoutput(command)
    pattern = ".*".join(map(re.escape, expected.split("...")))
    assert re.fullmatch(pattern, f"{output}\n".lstrip("\n"), re.S), f"$ {command}\n{output}"
    assert status == 0 or "error" in expected, f"$ {command}\n{output}"
    return 1


def run_block(language, block):
    """Returns how many examples it ran."""
    if name := re.match(r"// (\S+\.mlir)\n", block):
        Path(name[1]).write_text(block)
    elif language == "console":
        sessions = re.split(r"^\$ ", block, flags=re.M)[1:]
        return sum(run(*session.split("\n", 1)) for session in sessions)
    elif language == "sh":
        commands = re.findall(r"^sched-.*", block.replace("\\\n", ""), re.M)
        return sum(run(adapt(command)) for command in commands)
    elif language == "python":
        exec(on_cpu(block), {"x": np.load("x.npy")})
        return 1
    return 0


for page in sys.argv[1:]:
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", Path(page).read_text(), re.M | re.S)
    assert sum(run_block(*block) for block in blocks) > 0, f"{page} has no examples"
