"""The commands that a wheel installs, which start the tools that it carries."""

import os
import sys
from pathlib import Path


def main() -> None:
    os.execv(Path(__file__).parent / "bin" / Path(sys.argv[0]).name, sys.argv)
