"""Puts each paragraph of a test into a launch of its own, for --split-input-file.

%c4 and %c-4 are constants, %n is unknown, and %n_1_8_2 is from 1 to 8 and a multiple of 2.
The other names have an element type as their suffix, and 1024 bytes unless they are `big`.
"""

import re
import sys
from pathlib import Path

DEFINITIONS = {
    r"c(-?\d+)": "arith.constant {0} : index",
    r"n_(-?\d+)_(\d+)": "nddma.bounded %n from {0} to {1}",
    r"n_(\d+)_(\d+)_(\d+)": "nddma.bounded %n from {0} to {1} multiple_of {2}",
    r"one_(i\d+)": "arith.constant 1 : {0}",
    r"global_(\w+)": "nddma.global %memory_{0} : memref<?x{0}> to !nddma.global<{0}>",
    r"(in|out|through)": "nddma.queue {0} bytes 1024 buffers 1",
    r"(alloc|dequeue)_([a-z]+)_(\w+)": "nddma.{0} %{1} : !nddma.local<{2}>",
    r"a_(\w+)": "nddma.buffer bytes 1024 at 0 : !nddma.local<{0}>",
    r"b_(\w+)": "nddma.buffer bytes 1024 at 1024 : !nddma.local<{0}>",
    r"big_(\w+)": "nddma.buffer bytes 200000 at 2048 : !nddma.local<{0}>",
    r"table": "nddma.table bytes 1024",
}


def define(text, lines):
    for name in re.findall(r"%([\w-]+)", text):
        for pattern, template in DEFINITIONS.items():
            if match := re.fullmatch(pattern, name):
                definition = template.format(*match.groups())
                define(definition, lines)
                lines.setdefault(name, f"%{name} = {definition}")
    return lines


def wrap(case):
    body = "\n".join([*define(case, {}).values(), case])
    body = re.sub(r"!(\w+\d)\b", r"!nddma.local<\1>", body)
    memrefs = [f", %memory_{t}: memref<?x{t}>" for t in ("i8", "f32", "i64")]
    return (
        f"func.func @f(%n: index{''.join(memrefs)}) {{\nnddma.launch %n {{\n{body}\n}}\nreturn\n}}"
    )


print("\n// -----\n".join(map(wrap, Path(sys.argv[1]).read_text().split("\n\n")[1:])))
