"""The building blocks that the detector and the pose network share."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

# Every network takes RGB as (pixel - MEAN) / STD, with pixels from 0 to 255.
MEAN, STD = 114.75, 57.63
PADDING = 114

_leaky_relu = partial(functional.leaky_relu, negative_slope=0.1, inplace=True)


class Unit(nn.Module):
    """Convolution, batch norm and activation."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 3,
        stride: int = 1,
        activation: Callable[[Tensor], Tensor] | None = _leaky_relu,
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
        self.norm: nn.Module = nn.BatchNorm2d(outputs)
        self.activation = activation

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(self.conv(x))
        return self.activation(x) if self.activation else x


class Residual(nn.Module):
    """ResNet's basic block. One that widens also halves the resolution."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.first = Unit(inputs, outputs, 3, stride, torch.relu_)
        self.second = Unit(outputs, outputs, activation=None)
        self.shortcut = Unit(inputs, outputs, 1, stride, None) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(self.second(self.first(x)) + self.shortcut(x))


class Backbone(nn.Module):
    """ResNet-18 without its last stage, and with one block in its first, where each costs most time."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = Unit(3, 64, 7, 2, torch.relu_)
        self.layer1 = nn.Sequential(Residual(64, 64))
        self.layer2 = nn.Sequential(Residual(64, 128), Residual(128, 128))
        self.layer3 = nn.Sequential(Residual(128, 256), Residual(256, 256))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Features at strides 4, 8 and 16."""
        stride4, stride8 = self.early(pixels)
        return stride4, stride8, self.layer3(stride8)

    def early(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        stride4 = self.layer1(functional.max_pool2d(self.stem(pixels), 3, 2, 1))
        return stride4, self.layer2(stride4)


def doubled(x: Tensor) -> Tensor:
    # Autocast would widen this, and all that is joined to it, to FP32.
    with torch.autocast(x.device.type, enabled=False):
        return functional.interpolate(x, scale_factor=2.0)


def fold_batch_norms(network: nn.Module) -> None:
    """Merges each batch norm into its convolution, which is how a model folder stores the weights."""
    for unit in list(network.eval().modules()):
        if isinstance(unit, Unit) and isinstance(unit.norm, nn.BatchNorm2d):
            unit.conv, unit.norm = fuse_conv_bn_eval(unit.conv, unit.norm), nn.Identity()


def logit_layer(inputs: int, outputs: int, bias: float) -> nn.Conv2d:
    """Starts out saying "nothing here", which is nearly always right."""
    layer = nn.Conv2d(inputs, outputs, 1)
    layer.bias = nn.Parameter(torch.full((outputs,), float(bias)))
    return layer
