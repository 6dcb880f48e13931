"""Writing the separator as an ONNX graph of whole numbers.

Weights have seven bits, so that no processor's sum of two products can saturate, and every rescaling is by a power
of two, which is exact. Each channel's real scale is folded into the weights that read it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from sigverify_gui.base.arrays import Floats
from sigverify_gui.imaging.separation.network import EVEN, STEPS_PER_LOGIT
from training.model import CORE_LEVEL, Separator

LARGEST_WEIGHT = 63


@dataclass(frozen=True)
class _Value:
    name: str
    scales: Floats  # what one step of each channel stands for
    real: Tensor  # on the calibration samples


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: Any, kind: type) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value).astype(kind), f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def node(self, kind: str, inputs: list[str], name: str = "", **attributes: Any) -> str:
        name = name or f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def convolution(self, value: _Value, layer: nn.Module, output: str = "") -> _Value:
        """Add a block, whose clipping at zero is its ReLU, or else a head that gives the named output."""
        real = layer(value.real)
        folded = layer if output else nn.utils.fuse_conv_bn_eval(layer[0], layer[1])
        weights = folded.weight.double().numpy() * value.scales[:, None, None]
        step = np.abs(weights).max((1, 2, 3)).clip(1e-12) / LARGEST_WEIGHT
        if output:
            shift = np.floor(np.log2(1 / STEPS_PER_LOGIT / step))
            step = 1 / STEPS_PER_LOGIT / 2**shift
        else:
            highest = np.quantile(real.amax((2, 3)).numpy(), 0.9, axis=0).clip(0.5)
            shift = np.ceil(np.log2(highest / 255 / step))
        one, zero = self.constant(1, np.float32), self.constant(0, np.uint8)
        inputs = [value.name, one, zero, self.constant(np.rint(weights / step[:, None, None, None]), np.int8)]
        inputs += [self.constant(2**-shift, np.float32), self.constant(0 * shift, np.int8), one]
        inputs += [self.constant(EVEN if output else 0, np.uint8)]
        inputs += [self.constant(np.rint(folded.bias.numpy() / step).clip(-(2**22), 2**22), np.int32)]
        shape = {"kernel_shape": folded.kernel_size, "strides": folded.stride, "pads": 2 * folded.padding}
        return _Value(self.node("QLinearConv", inputs, output, **shape), step * 2**shift, real)

    def joined(self, coarse: _Value, fine: _Value) -> _Value:
        nearest = {"mode": "nearest", "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        enlarged = self.node("Resize", [coarse.name, "", self.constant([1, 1, 2, 2], np.float32)], **nearest)
        real = torch.cat([nn.functional.interpolate(coarse.real, scale_factor=2.0), fine.real], 1)
        return _Value(self.node("Concat", [enlarged, fine.name], axis=1), np.r_[coarse.scales, fine.scales], real)


def as_onnx(model: Separator, planes: Tensor) -> bytes:
    """Return the graph. Its ranges are calibrated on some samples' planes, which run from 0 to 1."""
    graph, value, skipped = _Graph(), _Value("planes", np.full(4, 1 / 255), planes), []
    with torch.no_grad():
        for level in model.eval().down:
            for layer in level:
                value = graph.convolution(value, layer)
            skipped.append(value)
        for number in reversed(range(len(model.up))):
            value = graph.joined(graph.convolution(value, model.narrow[number]), skipped[number])
            value = graph.convolution(value, model.up[number])
            if number == CORE_LEVEL:
                graph.convolution(value, model.core, "core")
        graph.convolution(value, model.pixels, "pixels")
    inputs = [helper.make_tensor_value_info("planes", TensorProto.UINT8, [1, 4, "rows", "columns"])]
    outputs = [helper.make_tensor_value_info(name, TensorProto.UINT8, None) for name in ("pixels", "core")]
    whole = helper.make_graph(graph.nodes, "separator", inputs, outputs, graph.constants)
    return bytes(
        helper.make_model(whole, opset_imports=[helper.make_opsetid("", 17)], ir_version=9).SerializeToString()
    )
