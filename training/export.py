"""Writing the separator as layers of whole numbers.

Weights have seven bits, and every rescaling is by a power of two, which is exact. Each channel's real scale is folded
into the weights that read it.
"""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sigverify_gui.base.arrays import Floats
from sigverify_gui.imaging.separation.network import CORE_LEVEL, HEADS, STEPS_PER_LOGIT
from training.model import Separator

LARGEST_WEIGHT = 63


@dataclass(frozen=True)
class _Value:
    scales: Floats  # what one step of each channel stands for
    real: Tensor  # on the calibration samples


class _Layers:
    def __init__(self, model: Separator) -> None:
        self._model = model.eval()
        self.arrays: dict[str, Any] = {}

    def convolution(self, value: _Value, name: str) -> _Value:
        """Add a block, whose clipping at zero is its ReLU, or else a head."""
        layer = self._model.get_submodule(name)
        real = layer(value.real)
        folded = layer if name in HEADS else nn.utils.fuse_conv_bn_eval(layer[0], layer[1])
        weights = folded.weight.double().numpy() * value.scales[:, None, None]
        step = np.abs(weights).max((1, 2, 3)).clip(1e-12) / LARGEST_WEIGHT
        if name in HEADS:
            shift = np.floor(np.log2(1 / STEPS_PER_LOGIT / step))
            step = 1 / STEPS_PER_LOGIT / 2**shift
        else:
            highest = np.quantile(real.amax((2, 3)).numpy(), 0.9, axis=0).clip(0.5)
            shift = np.ceil(np.log2(highest / 255 / step))
        self.arrays[f"{name}.weights"] = np.rint(weights / step[:, None, None, None]).astype(np.int8)
        self.arrays[f"{name}.biases"] = np.rint(folded.bias.numpy() / step).clip(-(2**22), 2**22).astype(np.int32)
        self.arrays[f"{name}.shifts"] = shift.astype(np.int8)
        return _Value(step * 2**shift, real)


def _joined(coarse: _Value, fine: _Value) -> _Value:
    real = torch.cat([nn.functional.interpolate(coarse.real, scale_factor=2.0), fine.real], 1)
    return _Value(np.r_[coarse.scales, fine.scales], real)


def in_whole_numbers(model: Separator, planes: Tensor) -> bytes:
    """Return the file of weights. Its ranges are calibrated on some samples' planes, which run from 0 to 1."""
    layers, value, skipped = _Layers(model), _Value(np.full(4, 1 / 255), planes), []
    with torch.no_grad():
        for level, blocks in enumerate(model.down):
            for number in range(len(blocks)):
                value = layers.convolution(value, f"down.{level}.{number}")
            skipped.append(value)
        for level in reversed(range(len(model.up))):
            value = _joined(layers.convolution(value, f"narrow.{level}"), skipped[level])
            value = layers.convolution(value, f"up.{level}")
            if level == CORE_LEVEL:
                layers.convolution(value, "core")
        layers.convolution(value, "pixels")
    file = io.BytesIO()
    np.savez_compressed(file, **layers.arrays)
    return file.getvalue()
