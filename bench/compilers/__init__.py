"""Other compilers, as optional peers on the CPU.

Each module has `on_cpu(workload, inputs)`, which takes NumPy arrays and returns a call without
arguments. That call returns the results, ready, in a form that `numpy.asarray` takes.
"""

from bench.elements import F32
from bench.families.base import Workload
from bench.families.norms import Softmax
from bench.families.reductions import Max, Sum
from bench.families.transposes import Transpose


def covers(workload: Workload) -> bool:
    """Whether the workload is one of those that are written for all three."""
    return type(workload) in (Sum, Max, Softmax, Transpose) and workload.element == F32
