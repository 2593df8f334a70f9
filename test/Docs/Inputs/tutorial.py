"""Runs the examples of a Markdown page in the current directory.

A block whose first line is `// NAME.mlir` is written to that file. In a `console` block, each
line that starts with `$ ` is run, and must print the lines that follow it, where `...` stands
for any text.
"""

import re
import subprocess
import sys
from pathlib import Path

commands = 0
for language, block in re.findall(
    r"^```(\w*)\n(.*?)^```", Path(sys.argv[1]).read_text(), re.M | re.S
):
    if name := re.match(r"// (\S+\.mlir)\n", block):
        Path(name[1]).write_text(block)
    elif language == "console":
        for session in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, expected = session.split("\n", 1)
            output = subprocess.getoutput(command) + "\n"
            pattern = ".*".join(map(re.escape, expected.split("...")))
            assert re.fullmatch(pattern, output.lstrip("\n"), re.S), f"$ {command}\n{output}"
            commands += 1
assert commands > 0
