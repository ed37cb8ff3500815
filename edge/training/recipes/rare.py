"""Teaches the pose network the rare postures, `boring` and `standing`, and holds all else still.

Labels alone would undo what it has from its teacher. So the network that it starts as is its teacher here,
for every crop but those of a rare posture. Its early layers stay as they are, and a CPU will do.
"""

import copy
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from edge.behaviour.names import POSTURES
from edge.training.labels.records import HIPS, Picture
from edge.training.loop import DEVICE, Batch, Run, batches, fit
from edge.training.networks.layers import fold_batch_norms
from edge.training.networks.pose import Pose
from edge.training.recipes.losses import presence_loss
from edge.training.samples.crops import ABSENT, PRESENT, SHARES, Crops
from edge.training.samples.light import as_input, relit

_SHARES = {**SHARES, "joints": 12, "several": 18, "new arm": 10, "new head": 15, "new desk": 9, "nobody": 14}
_STANDING = POSTURES.index("standing")
_RARE = [POSTURES.index("boring"), _STANDING]
_LOYALTY, _LOYALTY_OF_JOINTS = 16, 10
_TEMPERATURE = 2
_RULED_OUT = 2  # taken off the teacher's logit for a rare posture, where that cannot be right


def teach_rare_postures(pose: Pose, pictures: Sequence[Picture], run: Run) -> Pose:
    fold_batch_norms(pose)
    before = copy.deepcopy(pose.requires_grad_(False)).to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    for part in (pose.backbone.layer3, pose.context, pose.to16, pose.behaviour):
        part.requires_grad_(True)
    stream = partial(batches, Crops(pictures, shares=_SHARES), run)
    return fit(pose, stream, partial(_batch_loss, before), run)


def _batch_loss(before: Pose, pose: Pose, batch: Batch) -> Tensor:
    pixels, joints, allowed, presence = batch
    third = len(pixels) // 3
    _, stride8 = before.backbone.early(torch.cat([as_input(pixels[:third]), relit(pixels[third:])]))
    (parts, logits), (old_parts, old_logits) = (_later_layers(each, stride8) for each in (pose, before))

    is_rare = (allowed.sum(1) == 1) & allowed[:, _RARE].any(1)
    surprise = -(logits.log_softmax(1) * allowed).sum(1)
    old_logits[:, _RARE] -= _RULED_OUT * (~allowed[:, _RARE] | (presence == ABSENT)[:, None])
    # The teacher takes whoever shows no legs for seated, so it has no say where their hips are known.
    unjudged = torch.zeros_like(allowed)
    unjudged[:, _STANDING] = allowed[:, _STANDING] & (joints[:, HIPS, 2] == PRESENT).all(1)
    ours, theirs = ((each / _TEMPERATURE - 99 * unjudged).log_softmax(1) for each in (logits, old_logits))
    disloyalty = functional.kl_div(ours, theirs, reduction="none", log_target=True).sum(1)
    # The joints are read from the parts, so they stay put as long as those do.
    moved_parts = functional.mse_loss(parts, old_parts) / old_parts.square().mean()
    return (
        torch.where(is_rare, surprise, _LOYALTY * disloyalty).mean()
        + presence_loss(logits, presence)
        + _LOYALTY_OF_JOINTS * moved_parts
    )


def _later_layers(pose: Pose, stride8: Tensor) -> tuple[Tensor, Tensor]:
    summary, parts = pose.summary_and_parts(pose.backbone.layer3(stride8))
    return parts, pose.behaviour(summary).flatten(1)
