# RUN: %python %s | sched-opt --convert-linalg-to-sched | FileCheck %s
# Inlined as trees, each of these graphs would have 2^200 ops.

T = "tensor<64xf32>"
STEPS = 200


def chain(name, step):
    print(f"func.func @{name}(%v0: {T}, %zero: f32) -> {T} {{")
    for i in range(STEPS):
        print(step(i))
    print(f"return %v{STEPS} : {T}\n}}")


def shift(name, source, by):
    return f"""%{name} = tensor.pad {source} low[{by}] high[{-by}] {{
    ^bb0(%i: index):
      tensor.yield %zero : f32
    }} : {T} to {T}"""


# CHECK-LABEL: func.func @diamonds
# CHECK-COUNT-200: arith.mulf
# CHECK-NOT: arith.mulf
chain("diamonds", lambda i: f"%v{i + 1} = arith.mulf %v{i}, %v{i} : {T}")

# CHECK-LABEL: func.func @stencils
# CHECK: sched.stage "value"
chain(
    "stencils",
    lambda i: (
        f"""{shift(f"left{i}", f"%v{i}", 1)}
    {shift(f"right{i}", f"%v{i}", -1)}
    %v{i + 1} = arith.addf %left{i}, %right{i} : {T}"""
    ),
)
