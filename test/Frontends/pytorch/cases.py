"""PyTorch modules, each with the inputs that it takes."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional as F

# The sizes that a letter in a shape takes. A static export has only the first column.
SIZES = {
    "n": (5, 2, 1, 9),
    "k": (67, 1031, 8, 33),
    "d": (7, 6, 9, 8),
    "h": (13, 8, 21, 16),
    "w": (18, 35, 9, 16),
}
RUNS = len(SIZES["n"])


@dataclass
class Case:
    name: str
    forward: Callable
    # One word for each input, such as "n,8,k" or "n:labels".
    inputs: str
    dtype: torch.dtype = torch.float32

    def shapes(self):
        return [word.partition(":")[0].split(",") for word in self.inputs.split()]

    def arguments(self, run):
        return tuple(
            fill(
                word.partition(":")[2],
                [SIZES[size][run] if size in SIZES else int(size) for size in shape],
                self.dtype,
            )
            for word, shape in zip(self.inputs.split(), self.shapes(), strict=True)
        )


def fill(kind, shape, dtype):
    match kind:
        case "":
            return torch.randn(shape).to(dtype)
        case "ties":
            return torch.randint(-9, 9, shape).to(dtype)
        case "labels":
            return torch.randint(0, 8, shape)
        case "rare":
            return torch.rand(shape) < 0.02
        case "nans":
            return torch.randn(shape).masked_fill(torch.rand(shape) < 0.01, torch.nan).to(dtype)
        case "masked":
            return torch.randn(shape).index_fill(-1, torch.tensor([0, 3]), -torch.inf).to(dtype)
    raise ValueError(kind)


def trained(module):
    """Replaces the ones and zeros that a norm starts with, which would hide a wrong index."""
    for tensor in module.state_dict().values():
        if tensor.is_floating_point():
            tensor.uniform_(0.5, 2)
    return module.eval()


def llama_norm(x, weight):
    wide = x.float()
    return weight * (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype)


def channel_shuffle(x):
    return x.unflatten(1, (2, 4)).transpose(1, 2).flatten(1, 2)


torch.manual_seed(0)
f16, bf16, f64, i32 = torch.float16, torch.bfloat16, torch.float64, torch.int32

CASES = [
    # Reductions
    Case("sum_rows", lambda x: x.sum(1), "n,k"),
    Case("sum_columns", lambda x: x.sum(0, keepdim=True), "k,w"),
    Case("sum_all", lambda x: x.sum(), "n,k"),
    Case("sum_outer_and_inner", lambda x: x.sum((0, 2)), "n,h,w"),
    Case("sum_f16", lambda x: x.sum(1), "n,k", f16),
    Case("sum_i32", lambda x: x.sum(1), "n,k:ties", i32),
    Case("prod", lambda x: x.prod(1), "n,d"),
    Case("mean", lambda x: x.mean((2, 3)), "n,3,h,w"),
    Case("mean_bf16", lambda x: x.mean(-1, keepdim=True), "n,k", bf16),
    Case("amax", lambda x: x.amax((1, 2)), "n,h,w"),
    Case("amin", lambda x: x.amin(0), "k,w:nans"),
    Case("max_all", lambda x: x.abs().max(), "n,k"),
    Case("max_with_index", lambda x: tuple(x.max(1)), "n,k:ties"),
    Case("argmax", lambda x: x.argmax(1), "n,k:ties"),
    Case("argmax_flat", lambda x: x.argmax(), "n,k:ties"),
    Case("argmin_columns", lambda x: x.argmin(0, keepdim=True), "k,w:ties"),
    Case("argmin_i32", lambda x: x.argmin(1), "n,k:ties", i32),
    Case("var", lambda x: x.var(1), "n,k"),
    Case("std", lambda x: x.std((0, 2), correction=0), "n,h,w"),
    Case("var_mean", lambda x: torch.var_mean(x, 1, keepdim=True), "n,k"),
    Case("any", lambda x: x.any(1), "n,k:rare"),
    Case("all", lambda x: (x > -2).all(0), "k,w"),
    Case("count", lambda x: (x > 0).sum(1), "n,k"),
    Case("norm_1", lambda x: torch.linalg.vector_norm(x, 1, 1), "n,k"),
    Case("norm_2", lambda x: torch.linalg.vector_norm(x), "n,k"),
    Case("norm_3", lambda x: torch.linalg.vector_norm(x, 3, 0), "k,w"),
    Case("norm_inf", lambda x: torch.linalg.vector_norm(x, torch.inf, 1), "n,k"),
    Case("normalize", F.normalize, "n,k"),
    Case("cosine_similarity", nn.CosineSimilarity(), "n,k n,k"),
    Case("mse_loss", nn.MSELoss(), "n,k n,k"),
    Case("siblings", lambda x: (x.sum(1), x.amax(1), (x * x).mean(1)), "n,k"),
    # Softmax and its kin
    Case("softmax", nn.Softmax(-1), "n,k:masked"),
    Case("softmax_channels", nn.Softmax(1), "n,d,h,w:nans"),
    Case("softmax_f16", nn.Softmax(-1), "n,k", f16),
    Case("softmax_f64", nn.Softmax(0), "k,w", f64),
    Case("softmax_scaled", lambda x, mask: (x / 8 + mask).softmax(-1), "n,2,h,k h,k:masked"),
    Case("log_softmax", nn.LogSoftmax(-1), "n,k"),
    Case("logsumexp", lambda x: x.logsumexp(1), "n,k:masked"),
    Case("cross_entropy", nn.CrossEntropyLoss(ignore_index=3), "h,k h:labels"),
    Case("cross_entropy_rows", nn.CrossEntropyLoss(reduction="none"), "n,k n:labels"),
    # Norms
    Case("layer_norm", trained(nn.LayerNorm(40)), "n,h,40"),
    Case("layer_norm_planes", trained(nn.LayerNorm((6, 10))), "n,6,10"),
    Case("layer_norm_bf16", trained(nn.LayerNorm(40, dtype=bf16)), "n,40", bf16),
    Case("layer_norm_residual", lambda x, y: (x + y, F.layer_norm(x + y, (40,))), "n,40 n,40"),
    Case("rms_norm", trained(nn.RMSNorm(40)), "n,h,40"),
    Case("rms_norm_llama", llama_norm, "n,k k", f16),
    Case("group_norm", trained(nn.GroupNorm(2, 8)), "n,8,h,w"),
    Case("group_norm_silu", nn.Sequential(trained(nn.GroupNorm(4, 8)), nn.SiLU()), "n,8,k"),
    Case("instance_norm", trained(nn.InstanceNorm2d(3, affine=True)), "n,3,h,w"),
    Case("batch_norm", trained(nn.BatchNorm2d(3)), "n,3,h,w"),
    Case("batch_norm_training", lambda x: F.batch_norm(x, None, None, training=True), "n,3,h,w"),
    # Pools
    Case("max_pool1d", nn.MaxPool1d(3, 2, 1), "n,3,67"),
    Case("max_pool2d", nn.MaxPool2d(3, 2, 1), "n,3,h,w:nans"),
    Case("max_pool2d_dilated", nn.MaxPool2d((3, 2), (1, 2), 1, dilation=2), "n,3,h,w"),
    Case("max_pool2d_ceil", nn.MaxPool2d(3, 2, ceil_mode=True), "n,3,h,w"),
    Case("max_pool2d_f16", nn.MaxPool2d(2), "n,3,h,w", f16),
    Case("max_pool2d_indices", nn.MaxPool2d(3, 2, 1, return_indices=True), "n,3,h,w:ties"),
    Case("max_pool3d", nn.MaxPool3d(3, 2, 1), "n,2,d,h,w"),
    Case("max_pool3d_indices", nn.MaxPool3d(2, return_indices=True), "n,2,d,h,w:ties"),
    Case("avg_pool1d", nn.AvgPool1d(4, 2, 1), "n,3,k"),
    Case("avg_pool2d", nn.AvgPool2d(3, 2, 1), "n,3,h,w"),
    Case("avg_pool2d_without_padding", nn.AvgPool2d(3, 1, 1, count_include_pad=False), "n,3,h,w"),
    Case("avg_pool2d_ceil", nn.AvgPool2d(3, 2, 1, ceil_mode=True), "n,3,h,w"),
    Case("avg_pool2d_divisor", nn.AvgPool2d(2, divisor_override=3), "n,3,h,w"),
    Case("avg_pool3d", nn.AvgPool3d(3, 2, 1), "n,2,d,h,w"),
    Case("adaptive_avg_pool1d", nn.AdaptiveAvgPool1d(5), "n,3,23"),
    Case("adaptive_avg_pool2d", nn.AdaptiveAvgPool2d((3, 5)), "n,3,13,18"),
    Case("adaptive_avg_pool3d", nn.AdaptiveAvgPool3d((2, 3, 4)), "n,2,d,h,w"),
    Case("adaptive_max_pool3d", nn.AdaptiveMaxPool3d((2, 3, 4), True), "n,2,d,h,w:ties"),
    Case("adaptive_max_pool2d", nn.AdaptiveMaxPool2d((3, 4), True), "n,3,12,16:ties"),
    Case("global_avg_pool", nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten()), "n,3,h,w"),
    Case("global_max_pool", nn.AdaptiveMaxPool2d(1), "n,3,13,18"),
    Case(
        "resnet_stem",
        nn.Sequential(trained(nn.BatchNorm2d(3)), nn.ReLU(), nn.MaxPool2d(3, 2, 1)),
        "n,3,h,w",
    ),
    # Transposes
    Case("transpose", lambda x: x.t(), "k,w"),
    Case("transpose_add", lambda x, y: (x.t() + y).relu(), "k,w w,k"),
    Case("transpose_sum", lambda x: x.transpose(0, 2).sum(1), "n,h,w"),
    Case("to_channels_last", lambda x: (x * 2).permute(0, 2, 3, 1).half(), "n,3,h,w"),
    Case("split_heads", lambda x: x.unflatten(2, (4, 8)).transpose(1, 2) * 0.125, "n,h,32"),
    Case("channel_shuffle", channel_shuffle, "n,8,h,w"),
    Case("pixel_shuffle", nn.PixelShuffle(2), "n,8,h,w"),
    Case(
        "layer_norm_channels",
        lambda x: F.layer_norm(x.movedim(1, 3), (8,)).movedim(3, 1),
        "n,8,h,w",
    ),
]

# Names of exports that fail, or that do not mean what the module does.
BAD_EXPORTS = {
    r"(logsumexp|cross_entropy).*direct": "torch-mlir cannot lower it",
    r"global_avg_pool\.dynamic\.direct": "torch-mlir cannot lower it",
    r"adaptive_avg_pool[12]d.*direct": "torch-mlir needs windows of one size",
    r"group_norm.*\.dynamic": "torch-mlir needs a static as_strided",
    r"instance_norm\.dynamic\.direct": "torch-mlir computes a wrong variance",
}

# Every other export must become one kernel.
TWO_KERNELS = {
    r"cosine_similarity\..*": "the two norms share no input",
    r"cross_entropy\..*": "the mean over rows follows a reduction along them",
    r"cross_entropy_rows\.dynamic.*": "nothing says that there are as many labels as rows",
}
