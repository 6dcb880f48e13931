"""The separator: a U-Net whose finest level has one cell for 2 by 2 pixels."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from sigverify_gui.imaging.separation.network import CORE_LEVEL

WIDTHS = 16, 32, 64, 96, 128


def block(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Separator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        levels = [[block(4, WIDTHS[0], 4, 2), block(WIDTHS[0], WIDTHS[0])]]
        levels += [[block(finer, coarser, 3, 2), block(coarser, coarser)] for finer, coarser in pairwise(WIDTHS)]
        levels[-1].append(block(WIDTHS[-1], WIDTHS[-1]))  # long rules and rings need the wider view
        self.down = nn.ModuleList(nn.Sequential(*level) for level in levels)
        self.narrow = nn.ModuleList(block(coarser, finer, 1) for finer, coarser in pairwise(WIDTHS))
        self.up = nn.ModuleList(block(2 * width, width) for width in WIDTHS[:-1])
        self.pixels = nn.Conv2d(WIDTHS[0], 8, 3, padding=1)
        self.core = nn.Conv2d(WIDTHS[CORE_LEVEL], 1, 3, padding=1)
        for head in (self.pixels, self.core):
            nn.init.constant_(head.bias, -2)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """Return the log odds of handwriting and of print, folded 2 by 2 into channels, and of a signature's core."""
        skipped, features = [], planes
        for level in self.down:
            features = level(features)
            skipped.append(features)
        for number in reversed(range(len(self.up))):
            enlarged = nn.functional.interpolate(self.narrow[number](features), scale_factor=2.0)
            features = self.up[number](torch.cat([enlarged, skipped[number]], 1))
            if number == CORE_LEVEL:
                core = self.core(features)
        return self.pixels(features), core
