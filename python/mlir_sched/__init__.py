"""Compile linalg IR with Sched, and call it on NumPy, PyTorch or JAX arrays."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from . import _core
from ._core import Function, devices
from ._frameworks import find_framework

__all__ = ["CompileError", "Function", "compile", "devices", "load"]


class CompileError(RuntimeError):
    """sched-compile refused a program. The message holds its diagnostics."""


def load(
    path: str | os.PathLike[str], *, entry: str | None = None, device: int | str = ""
) -> Function:
    """Open a function of a compiled library; `entry` names it where there are several.

    On OpenCL and Vulkan, `device` is a number in the list of `devices`, or part of a line.
    """
    library = Path(path).resolve(strict=True)
    # The dynamic loader would answer a name it has seen with the old code, even
    # after the library was built again.
    with tempfile.TemporaryDirectory(prefix="sched-") as directory:
        alias = Path(directory, library.name)
        alias.symlink_to(library)
        return _core.open(os.fsencode(alias), entry, str(device), find_framework)


def compile(
    source: str | bytes | os.PathLike[str],
    target: str = "cpu",
    *,
    entry: str | None = None,
    device: int | str = "",
    schedule: str | os.PathLike[str] | None = None,
    strict: bool = False,
    recipe: str | None = None,
    flags: Sequence[str] = (),
) -> Function:
    """Compile IR and open one of its functions.

    `source` is IR (bytes, or a string with a brace or a newline in it) or else the path of
    a file. `schedule` is a script or its path, likewise. `recipe` names a published schedule
    to use in place of the default. `flags` go to sched-compile as they are.
    """
    if isinstance(source, str) and _is_text(source):
        source = source.encode()
    text, path = (source, "-") if isinstance(source, bytes) else (b"", os.path.abspath(source))
    command = [_find_compiler(), path, f"--target={target}", *flags]
    if strict:
        command.append("--strict")
    if recipe is not None:
        command.append(f"--recipe={recipe}")

    with tempfile.TemporaryDirectory(prefix="sched-") as directory:
        library = Path(directory, "k.so")
        if isinstance(schedule, str) and _is_text(schedule):
            script = Path(directory, "schedule.mlir")
            script.write_bytes(schedule.encode())
            schedule = script
        if schedule is not None:
            command.append(f"--schedule={os.fspath(schedule)}")
        compiler = subprocess.run(
            [*command, "-o", library], input=text, stderr=subprocess.PIPE, check=False
        )
        diagnostics = compiler.stderr.decode(errors="replace")
        if compiler.returncode != 0:
            raise CompileError(diagnostics.strip())
        sys.stderr.write(diagnostics)
        return load(library, entry=entry, device=device)


def _is_text(text_or_path: str) -> bool:
    return "{" in text_or_path or "\n" in text_or_path


def _find_compiler() -> str:
    """The sched-compile that came with this package, or else the one on PATH."""
    # The prefix of a wheel, of a build tree and of an installation.
    beside = [str(prefix / "bin") for prefix in Path(__file__).parents[:5:2]]
    compiler = shutil.which("sched-compile", path=os.pathsep.join(beside + os.get_exec_path()))
    if compiler is None:
        raise FileNotFoundError(f"sched-compile is neither in {', '.join(beside)} nor on PATH")
    return compiler
