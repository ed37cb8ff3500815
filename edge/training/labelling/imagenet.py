"""The input that DETR and Segment Anything take."""

import numpy as np
import torch
from torch import Tensor

from edge.training.loop import DEVICE

_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def imagenet_input(bgr: np.ndarray) -> Tensor:
    rgb = torch.from_numpy(bgr).to(DEVICE).flip(-1) / 255
    return ((rgb - rgb.new_tensor(_MEAN)) / rgb.new_tensor(_STD)).permute(2, 0, 1)[None]
