"""Runs a file of short scripts on the functions of programs.mlir.

Cases are divided by `// -----`. Each names its function in a line `// KERNEL: name`, and
its steps have the kernel as `%k`. The first argument says what to do with them:

  loops    print the loop view of each result
  print    print each result, after the passes that follow the file's name
  check    run those with a line `// EXECUTE: flags` through sched-run --check, once a line
  refuse   verify the diagnostics, and that the last step of each leaves the IR as it was
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

DIVIDER = "// -----\n"
PROGRAMS = {
    re.search(r"@(\w+)", text)[1]: text
    for text in Path(__file__).with_name("programs.mlir").read_text().split(DIVIDER)
}


def get_kernel(case):
    return re.search(r"// KERNEL: (\w+)", case)[1]


def make_script(case):
    return f"""module attributes {{transform.with_named_sequence}} {{
transform.named_sequence @__transform_main(%root: !transform.any_op) {{
%k = transform.sched.kernel "{get_kernel(case)}" in %root
{case}
transform.yield
}}}}
"""


def interpret(cases, *flags):
    modules = DIVIDER.join(PROGRAMS[get_kernel(case)] + make_script(case) for case in cases)
    command = ["sched-opt", "--split-input-file", "--convert-linalg-to-sched"]
    command += ["--transform-interpreter", *flags]
    return subprocess.check_output(command, input=modules, text=True)


def check(case, flags):
    with tempfile.NamedTemporaryFile("w") as script:
        script.write(make_script(case))
        script.flush()
        command = ["sched-run", "-", f"--schedule={script.name}", "--check", *flags]
        result = subprocess.run(command, input=PROGRAMS[get_kernel(case)], text=True, check=False)
    assert result.returncode == 0, (case, flags)


def replace_last_step(case, template):
    *before, last = [line for line in case.splitlines() if line and not line.startswith("//")]
    return "\n".join([f"// KERNEL: {get_kernel(case)}", *before, template.format(last)])


def refuse(cases):
    assert all("expected-error" in case for case in cases)
    interpret(cases, "--verify-diagnostics=only-expected")
    silenced = (
        "transform.sequence %root : !transform.any_op failures(suppress) {{\n"
        "^bb0(%unused: !transform.any_op):\n{}\n}}"
    )
    tried, untried = (
        interpret([replace_last_step(case, template) for case in cases]).split(DIVIDER)
        for template in (silenced, "")
    )
    for case, after, before in zip(cases, tried, untried, strict=True):
        assert after.split("module attributes")[0] == before.split("module attributes")[0], case


def main(mode, path, *flags):
    cases = Path(path).read_text().split(DIVIDER)[1:]
    if mode == "loops":
        print(interpret(cases, "--sched-print-loops", "-o", "/dev/null"))
    elif mode == "print":
        print(interpret(cases, *flags))
    elif mode == "refuse":
        refuse(cases)
    else:
        runs = [(case, line) for case in cases for line in re.findall(r"// EXECUTE:(.*)", case)]
        assert runs
        for case, line in runs:
            check(case, [*flags, *line.split()])


if __name__ == "__main__":
    main(*sys.argv[1:])
