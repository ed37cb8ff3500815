"""Trains the detector.

Each person is taught to the few nearby candidates that already fit them best (task-aligned assignment).
Every other candidate learns to stay silent, which is what keeps second boxes off people in a crowd.
"""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from edge.training.labels.records import Picture
from edge.training.loop import Batch, Run, batches, fast_precision, fit
from edge.training.networks.detector import ANCHORS, ANCHORS_PER_CELL, STRIDES, Detector, decode_boxes
from edge.training.recipes.losses import focal_errors
from edge.training.samples.crowds import IGNORED, PERSON
from edge.training.samples.light import relit
from edge.training.samples.scenes import Scenes

SCENE_SIDE = 576
_CANDIDATES_PER_PERSON = 8
_LARGEST_ANCHOR_MISFIT = 3.5  # the ratio of a side to the anchor's


def train_detector(
    detector: Detector, pictures: Sequence[Picture], run: Run, side: int = SCENE_SIDE
) -> Detector:
    return fit(detector, partial(batches, Scenes(pictures, side), run), _batch_loss, run)


def _batch_loss(detector: Detector, batch: Batch) -> Tensor:
    pixels, targets = batch
    inputs = relit(pixels)
    with fast_precision():
        outputs = detector(inputs)
    side = pixels.shape[1]
    return detector_loss(*decode_boxes(outputs, len(pixels), side, side), targets, side)


def detector_loss(centred_boxes: Tensor, logits: Tensor, targets: Tensor, side: int) -> Tensor:
    """`targets` is (N, people, 5), as Scenes gives them."""
    centres, halves = centred_boxes[..., :2], centred_boxes[..., 2:] / 2
    boxes = torch.cat([centres - halves, centres + halves], -1)
    nearby, eligible = _nearby_candidates(targets, side)
    flat = nearby.flatten(1)
    near_boxes = boxes.gather(1, flat[..., None].expand(-1, -1, 4)).reshape(*nearby.shape, 4)
    overlap, distance = _overlap_and_distance(near_boxes, targets[:, :, None, :4])

    with torch.no_grad():
        fitness = logits.gather(1, flat).view_as(nearby).sigmoid().sqrt() * (overlap + 0.01) ** 4 * eligible
        chosen = eligible & (fitness >= fitness.topk(_CANDIDATES_PER_PERSON).values[..., -1:])
        # A candidate that two people chose goes to the one that it overlaps more.
        best_claim = torch.zeros_like(logits).scatter_reduce(1, flat, (overlap * chosen).flatten(1), "amax")
        fitness = fitness * (chosen & (overlap >= best_claim.gather(1, flat).view_as(nearby)))
        # Sets disagree about where a seated person ends, so a loose box still earns half the score.
        top_score = (1 + (overlap * chosen).amax(-1, keepdim=True)) / 2
        scores = fitness / fitness.amax(-1, keepdim=True).clamp(min=1e-12) * top_score
        wanted = torch.zeros_like(logits).scatter_reduce(1, flat, scores.flatten(1), "amax")
        counted = (wanted > 0) | ~_in_ignored_region(targets, side)

    box_loss = ((1 - overlap + distance) * scores).sum()
    score_loss = (focal_errors(logits, wanted) * counted).sum()
    return (2 * box_loss + 1.5 * score_loss) / scores.sum().clamp(min=1)


def _nearby_candidates(targets: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """For each target, the candidates in the 3 x 3 cells around its centre, and which of them may take it."""
    centres = (targets[..., :2] + targets[..., 2:4]) / 2
    sizes = (targets[..., 2:4] - targets[..., :2]).clamp(min=1)
    steps = torch.arange(-1, 2, device=targets.device)
    around = torch.cartesian_prod(steps, steps)
    anchor_numbers = torch.arange(ANCHORS_PER_CELL, device=targets.device)[:, None]
    indices, eligible, first = [], [], 0
    for stride, anchors in zip(STRIDES, ANCHORS, strict=True):
        cells = side // stride
        cell = (centres[:, :, None] / stride).long() + around
        is_on_grid = ((cell >= 0) & (cell < cells)).all(-1)
        column, row = cell.clamp(0, cells - 1).unbind(-1)
        ratios = sizes[:, :, None] / targets.new_tensor(anchors)
        suits_anchor = torch.maximum(ratios, 1 / ratios).amax(-1) < _LARGEST_ANCHOR_MISFIT
        indices.append((first + anchor_numbers * cells**2 + (row * cells + column)[:, :, None]).flatten(2))
        eligible.append((suits_anchor[..., None] & is_on_grid[:, :, None]).flatten(2))
        first += ANCHORS_PER_CELL * cells**2
    return torch.cat(indices, 2), torch.cat(eligible, 2) & (targets[..., 4:] == PERSON)


def _overlap_and_distance(these: Tensor, those: Tensor) -> tuple[Tensor, Tensor]:
    """The two terms of the distance-IoU loss."""
    (start, end), (other_start, other_end) = these.chunk(2, -1), those.chunk(2, -1)

    def area(sides: Tensor) -> Tensor:
        return sides[..., 0] * sides[..., 1]

    shared = area((torch.minimum(end, other_end) - torch.maximum(start, other_start)).clamp(min=0))
    iou = shared / (area(end - start) + area(other_end - other_start) - shared + 1e-6)
    diagonal = (torch.maximum(end, other_end) - torch.minimum(start, other_start)).square().sum(-1)
    apart = ((start + end - other_start - other_end) / 2).square().sum(-1)
    return iou, apart / (diagonal + 1e-6)


def _in_ignored_region(targets: Tensor, side: int) -> Tensor:
    masks = []
    for stride in STRIDES:
        axis = torch.arange(stride / 2, side, stride, device=targets.device)
        inside = (axis > targets[..., :2, None]) & (axis < targets[..., 2:4, None])
        in_x, in_y = (inside & (targets[..., 4, None, None] == IGNORED)).float().unbind(2)
        masks.append((in_y.mT @ in_x > 0).flatten(1).repeat(1, ANCHORS_PER_CELL))
    return torch.cat(masks, 1)
