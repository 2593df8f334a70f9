"""Halide: the plain algorithm, scheduled by the Adams2019 autoscheduler."""

import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import halide as hl
import numpy as np

from bench.families.base import Array, Workload
from bench.families.norms import Softmax
from bench.families.reductions import Max, Sum
from bench.families.transposes import Transpose

hl.load_plugin(str(next(Path(hl.install_dir()).glob("lib*/libautoschedule_adams2019.so"))))


def _at(indices: Sequence[Any]) -> tuple[Any, ...]:
    """Halide lists dimensions from the innermost."""
    return tuple(reversed(indices))


def _define(indices: Sequence[Any], value: Any) -> Any:
    func = hl.Func()
    func[_at(indices)] = value
    return func


def _reduce(x: Any, shape: Sequence[int], axes: Sequence[int], is_max: bool) -> Any:
    domain = hl.RDom([hl.Range(0, shape[axis]) for axis in _at(axes)])
    reduced = {axis: domain[place] for place, axis in enumerate(_at(axes))}
    indices = [reduced[axis] if axis in axes else hl.Var() for axis in range(len(shape))]
    kept = [index for axis, index in enumerate(indices) if axis not in axes]
    func = _define(kept, hl.f32(-math.inf if is_max else 0.0))
    state, element = func[_at(kept)], x[_at(indices)]
    func[_at(kept)] = hl.max(state, element) if is_max else state + element
    return func


def _algorithm(workload: Workload, x: Any) -> Any:
    shape = workload.shape
    indices = [hl.Var() for _ in shape]
    match workload:
        case Sum(axes=axes) | Max(axes=axes):
            kept = indices[len(axes) :]
            return _define(kept, _reduce(x, shape, axes, isinstance(workload, Max))[_at(kept)])
        case Softmax(axis=axis):
            all_, row = _at(indices), _at(indices[:axis] + indices[axis + 1 :])
            exp = _define(indices, hl.exp(x[all_] - _reduce(x, shape, [axis], is_max=True)[row]))
            return _define(indices, exp[all_] / _reduce(exp, shape, [axis], is_max=False)[row])
        case Transpose(permutation=permutation):
            return _define([indices[axis] for axis in permutation], x[_at(indices)])
    raise NotImplementedError(workload.name)


def on_cpu(workload: Workload, inputs: Sequence[Array]) -> Callable[[], list[Array]]:
    (result,) = workload.results
    x = hl.ImageParam(hl.Float(32), len(workload.shape))
    output = _algorithm(workload, x)
    for tensor, shape in [(x, workload.shape), (output, result.shape)]:
        tensor.set_estimates([hl.Range(0, extent) for extent in _at(shape)])

    pipeline, target = hl.Pipeline(output), hl.get_host_target()
    options = {"parallelism": str(len(os.sched_getaffinity(0)))}
    pipeline.apply_autoscheduler(target, hl.AutoschedulerParams("Adams2019", options))
    function = pipeline.compile_to_callable([x], target)

    def call() -> list[Array]:
        array = np.empty(result.shape, result.element.dtype)
        function(inputs[0], array)
        return [array]

    return call
