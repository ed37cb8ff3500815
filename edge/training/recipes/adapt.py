"""Fits the behaviour head to one room. The rest of the network runs only once, so a CPU will do."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from edge.training.loop import DEVICE, Batch, Run, batches, fit
from edge.training.networks.layers import fold_batch_norms
from edge.training.networks.pose import Pose
from edge.training.recipes.losses import behaviour_loss
from edge.training.samples.crops import Crops
from edge.training.samples.light import as_input

_CROPS_AT_ONCE = 16
# The pull towards the starting head's answers, which keeps the behaviours that the room gives no example of.
_LOYALTY = 0.15


def adapt_head(pose: Pose, crops: Crops, crop_count: int, run: Run) -> Pose:
    fold_batch_norms(pose)
    columns = _look_once(pose.to(DEVICE), crops, crop_count, replace(run, batch=_CROPS_AT_ONCE))

    def shuffled(_first_step: int) -> Iterator[Batch]:
        while True:
            rows = torch.randint(len(columns[0]), (run.batch,))
            yield [column[rows] for column in columns]

    pose.behaviour = fit(pose.behaviour, shuffled, _batch_loss, run)
    return pose.cpu()


@torch.no_grad()
def _look_once(pose: Pose, crops: Crops, crop_count: int, run: Run) -> Batch:
    """For each crop: what the head reads, what it says now, and what is right."""
    rows, total = [], -(-crop_count // run.batch)
    for pixels, _, allowed in tqdm(islice(batches(crops, run, 0), total), "Crops", total):
        output = pose(as_input(pixels))
        rows.append((output.summary, output.behaviours.softmax(1), allowed))
    return [torch.cat(column) for column in zip(*rows, strict=True)]


def _batch_loss(head: nn.Module, batch: Batch) -> Tensor:
    summaries, said_before, allowed = batch
    logits = head(summaries).flatten(1)
    return behaviour_loss(logits, allowed) + _LOYALTY * functional.cross_entropy(logits, said_before)
