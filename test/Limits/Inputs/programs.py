"""Programs of any size. `programs.py NAME SIZE` prints one."""

import sys

T, ROW = "tensor<64x256xf32>", "tensor<64xf32>"


def function(steps, arguments=f"%v0: {T}", result=T):
    """Step i defines %v{i + 1}, and the last of those is returned."""
    body = "\n".join(steps)
    return f"func.func @f({arguments}) -> {result} {{\n{body}\nreturn %v{len(steps)} : {result}\n}}"


def elementwise(ops, other=lambda i: i // 8 * 8):
    names = ["addf", "mulf", "maximumf", "subf"]
    return function(
        [f"%v{i + 1} = arith.{names[i % 4]} %v{i}, %v{other(i)} : {T}" for i in range(ops)]
    )


def crossed(ops):
    """Half of the tensors are used again much later."""
    return elementwise(ops, lambda i: i // 2)


def softmaxes(ops):
    step = "%v{1} = linalg.softmax dimension({2}) ins(%v{0} : {T}) outs(%v0 : {T}) -> {T}"
    return function([step.format(i, i + 1, i % 2, T=T) for i in range(ops // 10)])


def centering(ops):
    """Each step subtracts the row's sum, so one kernel takes as many as it may."""
    step = """%z{0} = arith.constant dense<0.0> : {ROW}
    %s{0} = linalg.reduce {{ arith.addf }} ins(%v{0} : {T}) outs(%z{0} : {ROW}) dimensions = [1]
    %b{0} = linalg.broadcast ins(%s{0} : {ROW}) outs(%v0 : {T}) dimensions = [1]
    %v{1} = arith.subf %v{0}, %b{0} : {T}"""
    return function([step.format(i, i + 1, T=T, ROW=ROW) for i in range(ops // 4)])


def dynamic(ops):
    """The same with sizes that every kernel must look up."""
    text = centering(ops).replace(f"arith.constant dense<0.0> : {ROW}", f"arith.negf %r : {ROW}")
    return text.replace("%v0: ", f"%r: {ROW}, %v0: ").replace("64x", "?x").replace("256x", "?x")


def views(ops):
    step = """%c{0} = tensor.collapse_shape %v{0} [[0, 1]] : {T} into tensor<16384xf32>
    %e{0} = tensor.expand_shape %c{0} [[0, 1]] output_shape [256, 64] : tensor<16384xf32> into tensor<256x64xf32>
    %t{0} = linalg.transpose ins(%e{0} : tensor<256x64xf32>) outs(%v0 : {T}) permutation = [1, 0]
    %v{1} = arith.addf %t{0}, %v0 : {T}"""
    return function([step.format(i, i + 1, T=T) for i in range(ops // 4)])


def products(ops):
    """Kernels between ops that stay."""
    square = "tensor<64x64xf32>"
    step = """%p{0} = linalg.matmul ins(%v{0}, %v0 : {T}, {T}) outs(%v0 : {T}) -> {T}
    %v{1} = arith.maximumf %p{0}, %v0 : {T}"""
    return function(
        [step.format(i, i + 1, T=square) for i in range(ops // 2)], f"%v0: {square}", square
    )


def regions(depth):
    nest = "scf.execute_region {\n" * depth + "scf.yield }\n" * depth
    return f"func.func @f() {{\n{nest}return\n}}"


def attributes(depth):
    return f"module attributes {{a.b = {'[' * depth}{']' * depth}}} {{}}"


def sizes(ops):
    """A size at the end of a long computation."""
    steps = [f"%n{i + 1} = arith.addi %n{i}, %c1 : index" for i in range(ops)]
    return function(
        [
            "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n"
            "%one = arith.constant 1.0 : f32\n%n0 = tensor.dim %v0, %c0 : tensor<?xf32>\n"
            + "\n".join(steps)
            + f"\n%v1 = tensor.splat %one[%n{ops}] : tensor<?xf32>"
        ],
        "%v0: tensor<?xf32>",
        "tensor<?xf32>",
    )


def calls(depth, times=2):
    text = function([f"%v1 = math.exp %v0 : {T}"]).replace("@f", "private @f0")
    for level in range(1, depth + 1):
        steps = [f"%v{i + 1} = call @f{level - 1}(%v{i}) : ({T}) -> {T}" for i in range(times)]
        name = "@f" if level == depth else f"private @f{level}"
        text += "\n" + function(steps).replace("@f", name, 1)
    return text


def wrappers(depth):
    return calls(depth, times=1)


def aliases(depth):
    lines = [f"#a{i + 1} = [#a{i}]\n" for i in range(depth)]
    return f"#a0 = []\n{''.join(lines)}module attributes {{a.b = #a{depth}}} {{}}"


def affine(terms):
    return f"module attributes {{a.b = affine_map<(d0) -> (d0{' mod 7 + d0' * terms})>}} {{}}"


def negations(terms):
    return f"module attributes {{a.b = affine_map<(d0) -> ({'- ' * terms}d0)>}} {{}}"


def negate(shape):
    tensor = f"tensor<{shape}xf32>"
    return function([f"%v1 = arith.negf %v0 : {tensor}"], f"%v0: {tensor}", tensor)


def rank(dimensions):
    return negate("x".join(["2"] * dimensions))


def extent(size):
    return negate(f"{size}x{size}")


def splat(size):
    """A result of any size, from no input."""
    tensor = f"tensor<{size}x{size}xf32>"
    return function(
        [f"%one = arith.constant 1.0 : f32\n%v1 = tensor.splat %one : {tensor}"], "", tensor
    )


def unroll(factor):
    """A script for `extent`."""
    return f"""module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !transform.any_op) {{
    %k = transform.sched.kernel "f" in %root
    transform.sched.split %k["out"] "d1" by {factor}
    transform.sched.unroll %k["out"] "d1.inner"
    transform.yield
  }}
}}"""


if __name__ == "__main__":
    print(globals()[sys.argv[1]](int(sys.argv[2])))
