"""The 36 workloads: samples of the families, at the sizes that are timed."""

from dataclasses import replace

from bench.elements import BF16, F16, F32, I8, U8
from bench.families.base import Workload
from bench.families.norms import GroupNorm, LayerNorm, LogSumExp, Moments, RmsNorm, Softmax
from bench.families.pools import AvgPool, MaxPool
from bench.families.reductions import ArgMax, Max, Mean, Sum
from bench.families.transposes import ImageToNchw, Transpose, TransposeAdd

# Each workload at its size on a CPU, where it fits in the last cache, then its shape on a GPU.
# fmt: off
_TABLE: list[tuple[Workload, tuple[int, ...]]] = [
    (Sum("sum_rows", (1024, 2048), F32, axes=(1,)), (8192, 8192)),
    (Sum("sum_rows_f16", (4096, 768), F16, axes=(1,)), (65536, 768)),
    (Sum("sum_rows_of_3", (524288, 3), F32, axes=(1,)), (16777216, 3)),
    (Sum("sum_few_prime_rows", (5, 400009), F32, axes=(1,)), (5, 8388617)),
    (Sum("sum_all", (2097152,), F32, axes=(0,)), (67108864,)),
    (Sum("sum_columns", (1024, 2048), F32, axes=(0,)), (8192, 8192)),
    (Sum("sum_7_columns", (262144, 7), F32, axes=(0,)), (4194304, 7)),
    (Max("max_middle_axis", (8, 256, 1001), F32, axes=(1,)), (64, 512, 1001)),
    (Sum("sum_i8", (1024, 4095), I8, axes=(1,)), (16384, 8191)),
    (Sum("sum_6d_axis3", (2, 4, 5, 37, 30, 50), F32, axes=(3,)), (6, 10, 12, 37, 30, 50)),
    (Mean("mean_nchw4c", (4, 128, 38, 38, 4), F16, axes=(2, 3)), (32, 128, 38, 38, 4)),
    (ArgMax("argmax_vocab", (64, 50257), BF16, axis=1), (2048, 50257)),
    (ArgMax("argmax_decode", (4, 128256), F32, axis=1), (4, 128256)),
    (ArgMax("argmax_channels", (1, 21, 384, 384), F32, axis=1), (16, 21, 512, 512)),
    (MaxPool("maxpool_3x3s2_nchw", (2, 64, 112, 112), F32, "nchw", window=3, stride=2, padding=1), (64, 64, 112, 112)),
    (MaxPool("maxpool_3x3s2_nhwc", (2, 112, 112, 64), F16, "nhwc", window=3, stride=2, padding=1), (128, 112, 112, 64)),
    (MaxPool("maxpool_13x13s1", (2, 512, 19, 19), F32, "nchw", window=13, stride=1, padding=6), (64, 512, 19, 19)),
    (AvgPool("avgpool_3x3s1", (4, 288, 35, 35), F32, "nchw", window=3, stride=1, padding=1), (64, 288, 35, 35)),
    (AvgPool("avgpool_2x2s2_nhwc", (4, 56, 56, 128), F16, "nhwc", window=2, stride=2, padding=0), (128, 56, 56, 128)),
    (Mean("global_avgpool_7x7", (16, 2048, 7, 7), F16, axes=(2, 3)), (256, 2048, 7, 7)),
    (Transpose("transpose_square", (1024, 1024), F32, permutation=(1, 0)), (8192, 8192)),
    (Transpose("transpose_odd_f16", (1531, 1021), F16, permutation=(1, 0)), (8191, 4099)),
    (Transpose("transpose_heads", (1, 1024, 32, 64), BF16, permutation=(0, 2, 1, 3)), (16, 2048, 32, 64)),
    (Transpose("transpose_6d", (7, 9, 10, 11, 13, 15), F32, permutation=(4, 1, 5, 0, 3, 2)), (15, 17, 14, 19, 21, 23)),
    (TransposeAdd("transpose_add", (2, 1021, 509), F32, permutation=(0, 2, 1)), (64, 1021, 509)),
    (ImageToNchw("image_to_nchw", (8, 224, 224, 3), U8), (256, 224, 224, 3)),
    (Softmax("softmax_rows", (2048, 1024), BF16, axis=1), (65536, 1024)),
    (Softmax("softmax_197", (9456, 197), F32, axis=1), (151296, 197)),
    (Softmax("softmax_vocab", (16, 128256), F32, axis=1), (512, 128256)),
    (Softmax("softmax_channels", (1, 150, 128, 128), F32, axis=1), (16, 150, 128, 128)),
    (LayerNorm("layernorm", (512, 4096), BF16), (16384, 4096)),
    (RmsNorm("rmsnorm_decode", (8, 8192), BF16), (8, 8192)),
    (GroupNorm("groupnorm", (1, 32, 40960), F16), (8, 32, 163840)),
    (Moments("batchnorm_stats_nchw", (8, 64, 56, 56), F32, axes=(0, 2, 3)), (64, 256, 56, 56)),
    (Moments("batchnorm_stats_nhwc", (8, 56, 56, 96), F16, axes=(0, 1, 2)), (128, 56, 56, 96)),
    (LogSumExp("logsumexp_vocab", (64, 32000), BF16, axis=1), (4096, 32000)),
]
# fmt: on


def workloads(gpu: bool = False) -> list[Workload]:
    return [replace(workload, shape=shape) if gpu else workload for workload, shape in _TABLE]
