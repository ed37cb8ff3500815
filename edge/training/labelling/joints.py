"""Our own pose network marks the joints of people who have none, so that arms can be pasted onto them."""

import numpy as np
import torch

from edge.training.labels.records import HIDDEN, VISIBLE, Picture
from edge.training.loop import DEVICE
from edge.training.networks.pose import Pose, decode_joints
from edge.training.samples.canvas import moved, warp
from edge.training.samples.crops import SIZE, crop_matrix
from edge.training.samples.light import as_input

_SURE, _LIKELY = 0.42, 0.28


@torch.no_grad()
def guess_joints(pose: Pose, picture: Picture) -> None:
    people = [person for person in picture.counted if not person.joints[:, 2].any() and person.behaviours]
    if not people:
        return
    matrices = [crop_matrix(person.box) for person in people]
    crops = torch.from_numpy(np.stack([warp(picture.pixels, matrix, SIZE) for matrix in matrices]))
    found = decode_joints(pose(as_input(crops.to(DEVICE))).heatmaps).cpu().numpy()
    for person, matrix, joints in zip(people, matrices, found, strict=True):
        visibility = np.select([joints[:, 2] > _SURE, joints[:, 2] > _LIKELY], [VISIBLE, HIDDEN])
        positions = moved(joints[:, :2] - 0.5, np.linalg.inv(matrix))
        person.joints = np.c_[positions * (visibility > 0)[:, None], visibility]
        person.joints_guessed = True
