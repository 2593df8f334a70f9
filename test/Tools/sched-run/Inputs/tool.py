"""Runs sched-run on the hand-written libraries, in the test's own directory."""

import os
import shutil
import subprocess
import sys

libraries, directory = sys.argv[1:]
shutil.rmtree(directory, ignore_errors=True)
os.makedirs(directory)
os.chdir(directory)


def run(entry, *flags, **environment):
    """Returns what the tool prints, having checked that its exit code agrees."""
    tool = subprocess.run(
        ["sched-run", f"{libraries}/cpu.so", f"--entry={entry}", *flags],
        env=os.environ | {"OMP_NUM_THREADS": "1"} | environment,
        capture_output=True,
        text=True,
    )
    assert tool.returncode == (1 if tool.stderr.startswith("error: ") else 0), tool
    return (tool.stdout + tool.stderr).strip()
