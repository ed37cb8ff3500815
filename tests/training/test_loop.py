from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

from edge.errors import UserError
from edge.training import loop
from edge.training.loop import Run, batches, fit


def on_a_line(random):
    x = np.float32([random.uniform(-1, 1)])
    return x, 3 * x


def train(run, stop_after=None):
    torch.manual_seed(0)
    steps = []

    def loss_of(network, batch):
        if len(steps) == stop_after:
            raise KeyboardInterrupt
        steps.append(batch)
        return (network(batch[0] + 0.01 * torch.randn(1).item()) - batch[1]).square().mean()

    return fit(nn.Linear(1, 1), partial(batches, on_a_line, run), loss_of, run).weight.item(), len(steps)


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path, steps=80, batch=8, rate=0.2)


def test_it_learns_and_only_the_seed_changes_the_result(run):
    slope, steps = train(run)
    assert (slope, steps) == (pytest.approx(3, abs=0.2), 80)
    assert train(replace(run, workers=1))[0] == slope
    assert train(replace(run, seed=1))[0] != slope


def test_a_resumed_run_ends_where_an_unbroken_one_does(run, monkeypatch):
    unbroken, _ = train(run)
    monkeypatch.setattr(loop, "_CHECKPOINT_EVERY_S", 0)
    with pytest.raises(KeyboardInterrupt):
        train(run, stop_after=30)
    with pytest.raises(UserError, match="add --resume"):
        train(run)
    assert train(replace(run, resume=True)) == (unbroken, 50)


def test_there_must_be_a_sound_checkpoint_to_resume(run):
    with pytest.raises(UserError, match="no unfinished run"):
        train(replace(run, resume=True))
    (run.folder / loop.CHECKPOINT).write_text("cut off")
    with pytest.raises(UserError, match="is damaged"):
        train(replace(run, resume=True))


def test_a_time_limit_ends_the_run(run):
    assert 1 < train(replace(run, steps=10**9, minutes=0.002))[1] < 10**5


def test_divergence_is_reported(run):
    with pytest.raises(UserError, match="lower --rate"):
        train(replace(run, rate=1e30))
