# Integer ops of every width match plain loops, also on a device that has only i32.
#
# REQUIRES: opencl, vulkan
# RUN: %python %s vulkan:int64=0:narrow-storage=0 vulkan opencl

import subprocess
import sys

# Ops from %x and %y to %r. %d is a divisor that cannot overflow, and %s a shift within the width.
BINARY = "addi subi muli andi ori xori minsi maxsi minui maxui"
DIVISIONS = "divsi divui remsi remui ceildivsi ceildivui floordivsi"
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge"
OPS = [
    *(f"%r = arith.{op} %x, %y : T" for op in BINARY.split()),
    *(f"%r = arith.{op} %x, %d : T" for op in DIVISIONS.split()),
    *(f"%r = arith.{op} %x, %s : T" for op in ("shli", "shrsi", "shrui")),
    *(f"%r = math.{op} %x : T" for op in ("absi", "ctlz", "cttz", "ctpop")),
    *(f"%t, %r = arith.{op}_extended %x, %y : T" for op in ("mulsi", "mului")),
    *(
        f"%t = arith.cmpi {predicate}, %x, %y : T\n%r = arith.extsi %t : i1 to T"
        for predicate in PREDICATES.split()
    ),
    *(
        f"%t = arith.trunci %x : T to i5\n%r = arith.{extend} %t : i5 to T"
        for extend in ("extsi", "extui")
    ),
    # Half of the value stays in range when it is rounded up.
    *(
        f"%t = arith.shr{sign}i %x, %one : T\n%u = arith.{sign}itofp %t : T to f32\n"
        f"%r = arith.fpto{sign}i %u : f32 to T"
        for sign in "su"
    ),
]
COUNT = 509


def function(bits):
    """Row k of the result is op k."""
    rows = ""
    for k, op in enumerate(OPS):
        for name in "rtu":
            op = op.replace(f"%{name}", f"%{name}{k}")
        rows += f"""
          {op}
          %k{k} = arith.constant {k} : index
          %is{k} = arith.cmpi eq, %k, %k{k} : index
          %v{k + 1} = arith.select %is{k}, %r{k}, %v{k} : T"""
    operand, result = f"tensor<{COUNT}xT>", f"tensor<{len(OPS)}x{COUNT}xT>"
    column = "affine_map<(k, i) -> (i)>"
    return f"""
      func.func @ops(%xs: {operand}, %ys: {operand}) -> {result} {{
        %empty = tensor.empty() : {result}
        %all = linalg.generic {{
            indexing_maps = [{column}, {column}, affine_map<(k, i) -> (k, i)>],
            iterator_types = ["parallel", "parallel"]}}
            ins(%xs, %ys : {operand}, {operand}) outs(%empty : {result}) {{
        ^bb0(%x: T, %y: T, %unused: T):
          %k = linalg.index 0 : index
          %v0 = arith.constant 0 : T
          %one = arith.constant 1 : T
          %mask = arith.constant {bits - 1} : T
          %s = arith.andi %y, %mask : T
          %next = arith.addi %y, %one : T
          %bad = arith.cmpi ule, %next, %one : T
          %d = arith.select %bad, %one, %y : T{rows}
          linalg.yield %v{len(OPS)} : T
        }} -> {result}
        return %all : {result}
      }}""".replace("T", f"i{bits}")


for target in sys.argv[1:]:
    for bits in 8, 16, 32, 64:
        powers = [1 << n for n in (0, 1, 4, 7, 15, 24, 31, 32, 33, 47, 63) if n < bits]
        edges = {sign * power + step for power in powers for sign in (1, -1) for step in (-1, 0, 1)}
        edges |= {0x5DEECE66D2B7A941 >> (64 - bits), -0x3C6EF372FE94F82B >> (64 - bits)}
        values = ",".join(str(n) for n in sorted(edges) if -1 << bits - 1 <= n < 1 << bits - 1)
        command = ["sched-run", "-", f"--target={target}", "--check", *2 * [f"--values={values}"]]
        print(target, bits, flush=True)
        subprocess.run(command, input=function(bits), text=True, check=True)
