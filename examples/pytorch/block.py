"""A block whose convolution is PyTorch's, and whose norm and pooling are Sched's.

Run it as `python block.py [cpu|cuda]`. Sched computes no gradients, so it is for inference.
"""

import sys
from pathlib import Path

import mlir_sched
import torch

LAYERS = Path(__file__).with_name("layers.mlir")
CHANNELS = 64


class Block(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, device: str) -> None:
        super().__init__()
        self.conv = torch.nn.Conv2d(3, CHANNELS, 3, device=device)
        self.scale = torch.nn.Parameter(torch.rand(CHANNELS, device=device))
        self.norm = mlir_sched.compile(LAYERS, device, entry="rms_norm")
        self.pool = mlir_sched.compile(LAYERS, device, entry="max_pool")

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        # Sched takes any view as it is. With channels last, this one is dense.
        pixels = self.conv(images).permute(0, 2, 3, 1)
        return self.pool(self.norm(pixels, self.scale)).permute(0, 3, 1, 2)

    def forward_in_pytorch(self, images: torch.Tensor) -> torch.Tensor:
        pixels = self.conv(images).permute(0, 2, 3, 1)
        normal = torch.nn.functional.rms_norm(pixels, [CHANNELS], self.scale, eps=1e-6)
        return torch.nn.functional.max_pool2d(normal.permute(0, 3, 1, 2), 2)


def main(device: str = "cpu") -> None:
    block = Block(device)
    for shape in [(2, 3, 34, 34), (1, 3, 19, 45)]:
        images = torch.randn(shape, device=device).to(memory_format=torch.channels_last)
        with torch.no_grad():
            result = block(images)
            torch.testing.assert_close(result, block.forward_in_pytorch(images))
        print(f"{shape} -> {tuple(result.shape)}: the same as PyTorch")


if __name__ == "__main__":
    main(*sys.argv[1:])
