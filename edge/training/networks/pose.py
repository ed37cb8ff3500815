"""The pose network: one person's crop to joint heatmaps and behaviour logits."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from edge.behaviour.names import POSTURES
from edge.training.labels.records import JOINT_COUNT
from edge.training.networks.layers import Backbone, Unit, doubled, logit_layer

CROP = 112  # pixels a side
CONTEXT = 1.15  # a crop's side over the longer side of the person's box
HEATMAP_STRIDE = 4
HEATMAP = CROP // HEATMAP_STRIDE
GRID = CROP // 16  # cells a side in PoseOutput.parts
_SUMMARY_GRID = (GRID + 1) // 2


class PoseOutput(NamedTuple):
    heatmaps: Tensor  # (N, 17, HEATMAP, HEATMAP) logits
    behaviours: Tensor  # (N, 5) logits
    parts: Tensor  # (N, channels, GRID, GRID): what is where in the crop
    summary: Tensor  # (N, channels, ...): what the behaviour head reads


class Pose(nn.Module):
    PART_CHANNELS, SUMMARY_SIZE = 128, 192 * _SUMMARY_GRID**2

    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone()
        self.context = nn.Sequential(Unit(256, 192, 3, 2), Unit(192, 192))
        self.to16 = nn.Sequential(Unit(448, 128, 1), Unit(128, 128))
        self.to8 = nn.Sequential(Unit(256, 64, 1), Unit(64, 64))
        self.to4 = nn.Sequential(Unit(128, 48, 1), Unit(48, 48))
        self.joints = logit_layer(48, JOINT_COUNT, bias=-4)
        # The last layer is dense, written as a convolution so that TensorRT needs no cuBLAS.
        self.behaviour = nn.Sequential(
            Unit(192, 192), nn.Dropout(0.2), nn.Conv2d(192, len(POSTURES), _SUMMARY_GRID)
        )

    def forward(self, crops: Tensor) -> PoseOutput:
        stride4, stride8, stride16 = self.backbone(crops)
        summary, parts = self.summary_and_parts(stride16)
        fine = self.to8(torch.cat([doubled(parts), stride8], 1))
        fine = self.to4(torch.cat([doubled(fine), stride4], 1))
        return PoseOutput(
            self.joints(fine), self.behaviour(summary).reshape(-1, len(POSTURES)), parts, summary
        )

    def summary_and_parts(self, stride16: Tensor) -> tuple[Tensor, Tensor]:
        summary = self.context(stride16)
        return summary, self.to16(torch.cat([doubled(summary)[:, :, :GRID, :GRID], stride16], 1))

    def favour(self, amounts: Mapping[str, float]) -> None:
        """Adds to behaviours' logits, which trades their precision for recall."""
        bias = self.behaviour[-1].state_dict()["bias"]
        for name, amount in amounts.items():
            bias[POSTURES.index(name)] += amount


def presence_logits(behaviours: Tensor) -> Tensor:
    """The log-odds that a crop is of a person: "nobody" is a sixth class, whose logit is always 0."""
    return behaviours.float().logsumexp(1)


def decode_joints(heatmaps: Tensor) -> Tensor:
    """Logits to (N, 17, 3): the centre of mass around each peak in crop pixels, and the peak's height."""
    logits = heatmaps.float()
    maps, rows, columns = logits.sigmoid(), logits.amax(3), logits.amax(2)
    highest = rows.amax(2, keepdim=True)
    peak = highest.sigmoid()
    cells = torch.arange(float(HEATMAP), device=maps.device).reshape(1, 1, HEATMAP)

    def near_peak(profile: Tensor) -> Tensor:
        """1 within two cells of the peak, else 0."""
        # An argmax in floats alone: before 8.6, TensorRT is reported to garble ArgMax's cast to float.
        # Every cell below the peak is pushed past 0. The 0.01 allows for FP16, where equality may never hold.
        push = (highest - profile - 0.01).clamp(0, 0.02) * 2000
        at = (cells - push).amax(2, keepdim=True)
        return (3 - (cells - at).abs()).clamp(0, 1)

    relative = maps / (peak.unsqueeze(3) + 1e-3)  # keeps the squares inside FP16's range
    weights = relative * relative * near_peak(rows).unsqueeze(3) * near_peak(columns).unsqueeze(2)
    along_x, along_y = weights.sum(2), weights.sum(3)
    total = along_x.sum(2, keepdim=True) + 1e-4
    positions = (cells + 0.5) * HEATMAP_STRIDE
    x, y = ((along * positions).sum(2, keepdim=True) / total for along in (along_x, along_y))
    return torch.cat([x, y, peak], 2)
