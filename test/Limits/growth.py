# RUN: env PYTHONPATH=%S/Inputs %python -B %s
"""Ten times the ops make at most twenty times the scheduled IR, which costs the time and memory.

Timings are too noisy for a test; Inputs/measure.py prints them.
"""

import subprocess

import programs


def count_lines(program):
    passes = ["--convert-linalg-to-sched", "--sched-auto-schedule=target=cpu"]
    return subprocess.check_output(["sched-opt", *passes], input=program.encode()).count(b"\n")


for make in programs.elementwise, programs.softmaxes, programs.centering, programs.views:
    small, large = count_lines(make(200)), count_lines(make(2000))
    assert large <= 20 * small, (make.__name__, small, large)
