"""The person detector: YOLOv4's neck (SPP and PAN) and anchor heads on a ResNet-18 backbone."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.training.networks.layers import Backbone, Unit, doubled

STRIDES = (8, 16, 32)
ANCHORS = (  # width and height, three for each stride
    ((16, 22), (32, 42), (52, 66)),
    ((84, 110), (150, 190), (70, 180)),
    ((130, 320), (300, 360), (500, 520)),
)
ANCHORS_PER_CELL = 3


class PyramidPooling(nn.Module):
    """YOLOv4's SPP. Three pools of 5 in a chain equal its pools of 5, 9 and 13, and are quicker."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.merge = nn.Sequential(Unit(4 * width, width, 1), Unit(width, width))

    def forward(self, x: Tensor) -> Tensor:
        pools = [x]
        for _ in range(3):
            pools.append(functional.max_pool2d(pools[-1], 5, 1, 2))
        return self.merge(torch.cat(pools, 1))


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone()
        self.reduce, self.pool16 = Unit(256, 128, 1), PyramidPooling(128)
        # Stride 32 sees enough of the picture to take a close-up for one person.
        self.pool32 = nn.Sequential(Unit(128, 128, 3, 2), PyramidPooling(128))
        self.lift32, self.lift16 = Unit(128, 128, 1), Unit(128, 64, 1)
        self.fine = nn.Sequential(Unit(192, 96, 1), Unit(96, 96))
        self.lower8, self.lower16 = Unit(96, 128, 3, 2), Unit(192, 96, 3, 2)
        self.middle = nn.Sequential(Unit(256, 128, 1), Unit(128, 192))
        self.coarse = Unit(224, 128, 1)
        self.heads = nn.ModuleList([_head(96, 96), _head(192, 128), _head(128, 96)])

    def forward(self, pixels: Tensor) -> list[Tensor]:
        """One raw output for each of STRIDES. The picture's sides must be multiples of the largest."""
        _, stride8, stride16 = self.backbone(pixels)
        stride16 = self.pool16(self.reduce(stride16))
        stride32 = self.pool32(stride16)
        stride16 = stride16 + doubled(self.lift32(stride32))
        stride8 = self.fine(torch.cat([doubled(self.lift16(stride16)), stride8], 1))
        stride16 = self.middle(torch.cat([self.lower8(stride8), stride16], 1))
        stride32 = self.coarse(torch.cat([self.lower16(stride16), stride32], 1))
        return [head(x) for head, x in zip(self.heads, (stride8, stride16, stride32), strict=True)]


def decode_boxes(outputs: list[Tensor], batch: int, width: int, height: int) -> tuple[Tensor, Tensor]:
    """Boxes (batch, K, 4) as centre and size in input pixels, and logits (batch, K).

    Candidates run by stride, anchor, row and column. The sizes are arguments so that an export holds
    them as constants.
    """
    boxes, logits = [], []
    for raw, stride, anchors in zip(outputs, STRIDES, ANCHORS, strict=True):
        rows, columns = height // stride, width // stride
        values = raw.float().reshape(batch, ANCHORS_PER_CELL, 5, rows * columns)
        cells = torch.arange(rows * columns, device=raw.device)
        corners = (torch.stack([cells % columns, cells // columns]).reshape(1, 1, 2, -1) - 0.5) * stride
        centres = values[:, :, :2].sigmoid() * float(2 * stride) + corners
        sizes = values[:, :, 2:4].clamp(-20, 3).exp() * values.new_tensor(anchors).reshape(1, -1, 2, 1)
        boxes.append(torch.cat([centres, sizes], 2).permute(0, 1, 3, 2).reshape(batch, -1, 4))
        logits.append(values[:, :, 4:].reshape(batch, -1))
    return torch.cat(boxes, 1), torch.cat(logits, 1)


def _head(inputs: int, width: int) -> nn.Sequential:
    last = nn.Conv2d(width, ANCHORS_PER_CELL * 5, 1)
    last.bias = nn.Parameter(torch.tensor([0.0, 0, 0, 0, -5]).repeat(ANCHORS_PER_CELL))
    return nn.Sequential(Unit(inputs, width), last)
