"""The training loop: seeded, resumable, and on a GPU if there is one."""

import copy
import math
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from random import Random
from typing import Any, TypeVar

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from edge.errors import UserError
from edge.files import replacing

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
CHECKPOINT = "checkpoint.pt"
_CHECKPOINT_EVERY_S = 180
_WARM_UP = 0.03  # of the run

Batch = Sequence[Tensor]
Sampler = Callable[[Random], tuple[np.ndarray, ...]]
Network = TypeVar("Network", bound=nn.Module)


@dataclass(frozen=True)
class Run:
    folder: Path
    steps: int
    batch: int
    rate: float
    minutes: float = math.inf  # if this comes first, the schedule shrinks to fit it
    seed: int = 0
    workers: int = 0  # loader processes
    resume: bool = False


@dataclass
class _Progress:
    step: int = 0
    seconds: float = 0

    def share_of(self, run: Run) -> float:
        return max(self.step / run.steps, self.seconds / (60 * run.minutes))


class _Batches(Dataset):
    """A batch depends only on the seed and its number, so neither resuming nor more workers change it."""

    def __init__(self, sampler: Sampler, run: Run) -> None:
        self._sampler, self._run = sampler, run

    def __getitem__(self, number: int) -> Batch:
        random = Random(f"{self._run.seed}/{number}")
        samples = [self._sampler(random) for _ in range(self._run.batch)]
        return [torch.from_numpy(np.stack(column)) for column in zip(*samples, strict=True)]


def batches(sampler: Sampler, run: Run, first: int) -> Iterator[Batch]:
    """Endless, and already on the device."""
    cv2.setNumThreads(0)  # its threads do not survive the fork into workers
    loader = DataLoader(
        _Batches(sampler, run),
        batch_size=None,
        sampler=count(first),
        num_workers=run.workers,
        pin_memory=DEVICE.type == "cuda",
        generator=torch.Generator(),  # or starting it would draw from the generator that dropout uses
    )
    for batch in loader:
        yield [tensor.to(DEVICE, non_blocking=True) for tensor in batch]


def fast_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=DEVICE.type == "cuda")


def fit(
    network: Network,
    stream: Callable[[int], Iterator[Batch]],
    loss_of: Callable[[Network, Batch], Tensor],
    run: Run,
    backbone_rate: float = 1,
) -> Network:
    """Returns a running average of the weights, on the CPU. `stream` gives the batches from a step on."""
    torch.backends.cudnn.benchmark = True
    network.to(DEVICE, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    average, optimiser = copy.deepcopy(network), _optimiser(network, backbone_rate)
    parts: dict[str, Any] = {"network": network, "average": average, "optimiser": optimiser}
    progress = _restore(parts, run) if run.resume else _begin(run)
    averaged, current = (_floats(each) for each in (average, network))

    saved_at, clock = progress.seconds, None
    with tqdm(total=1, desc="Training", bar_format=_BAR, mininterval=5) as bar:
        source = stream(progress.step)
        while (share := progress.share_of(run)) < 1:
            torch.manual_seed(run.seed * 1_000_003 + progress.step)
            pace = min((share + 1 / run.steps) / _WARM_UP, 1) * (0.505 + 0.495 * math.cos(math.pi * share))
            for group in optimiser.param_groups:
                group["lr"] = run.rate * group["factor"] * pace
            loss = loss_of(network, next(source))
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 10)
            optimiser.step()
            torch._foreach_lerp_(averaged, current, max(0.002, 10 / (progress.step + 10)))

            now = time.monotonic()
            progress.step, progress.seconds, clock = (
                progress.step + 1,
                progress.seconds + now - (clock or now),
                now,
            )
            if progress.step % 20 == 1:  # reading the loss makes the host wait for the GPU
                bar.set_postfix(step=progress.step, loss=_finite(loss), refresh=False)
            bar.update(min(progress.share_of(run), 1) - bar.n)
            if progress.seconds - saved_at >= _CHECKPOINT_EVERY_S:
                saved_at = progress.seconds
                _save(parts, progress, run)
    (run.folder / CHECKPOINT).unlink(missing_ok=True)
    return average.cpu().eval()


_BAR = "{desc} {percentage:3.0f}% |{bar}| {elapsed}<{remaining}{postfix}"


def _optimiser(network: nn.Module, backbone_rate: float) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, weight in network.named_parameters():
        if weight.requires_grad:
            factor, decay = backbone_rate if "backbone" in name else 1, 0.05 if weight.ndim > 1 else 0
            groups.setdefault((factor, decay), []).append(weight)
    return torch.optim.AdamW(
        [
            {"params": weights, "factor": factor, "weight_decay": decay}
            for (factor, decay), weights in groups.items()
        ],
        fused=DEVICE.type == "cuda",
    )


def _floats(network: nn.Module) -> list[Tensor]:
    return [tensor for tensor in network.state_dict().values() if tensor.is_floating_point()]


def _finite(loss: Tensor) -> float:
    if not math.isfinite(value := loss.item()):
        raise UserError("the training has diverged; try a lower --rate")
    return value


def _begin(run: Run) -> _Progress:
    if (run.folder / CHECKPOINT).exists():
        raise UserError(f"{run.folder}: holds an unfinished run; add --resume, or choose another folder")
    run.folder.mkdir(parents=True, exist_ok=True)
    return _Progress()


def _save(parts: dict[str, Any], progress: _Progress, run: Run) -> None:
    with replacing(run.folder / CHECKPOINT) as file:
        torch.save(
            {"progress": vars(progress), **{name: part.state_dict() for name, part in parts.items()}}, file
        )


def _restore(parts: dict[str, Any], run: Run) -> _Progress:
    file = run.folder / CHECKPOINT
    if not file.is_file():
        raise UserError(f"{run.folder}: holds no unfinished run to resume")
    try:
        saved = torch.load(file, map_location=DEVICE, weights_only=True)
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    except (RuntimeError, KeyError, ValueError, EOFError, pickle.UnpicklingError) as error:
        raise UserError(f"{file}: is damaged, or comes from a run with other options") from error
    return _Progress(**saved["progress"])
