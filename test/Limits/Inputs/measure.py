"""Prints what sched-compile takes for programs of 200 and of 2,000 ops; arguments are its flags."""

import os
import subprocess
import sys

import programs


def measure(program):
    command = ["sched-compile", "-", "-o", os.devnull, *sys.argv[1:]]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, text=True)
    with process.stdin:
        process.stdin.write(program)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return f"{usage.ru_utime + usage.ru_stime:5.1f} s {usage.ru_maxrss >> 10:5} MiB"


for name in "views", "elementwise", "centering", "softmaxes", "dynamic", "products", "crossed":
    make = getattr(programs, name)
    print(f"{name:12}", measure(make(200)), measure(make(2000)), flush=True)
