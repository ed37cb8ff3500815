"""Fits and scores the aggression detectors on labelled clips. See docs/aggression.md."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from tqdm import tqdm

from edge.aggression.model import FILE, Model, load_model, save_model
from edge.capture.folders import files_in
from edge.config import Classifier
from edge.errors import UserError
from edge.inference.onnx_runtime import OnnxRuntimeBackend
from edge.models.manifest import Models, load_models
from edge.pipeline import Networks
from edge.training.aggression import stage
from edge.training.aggression.clips import Example, describe_labels, folds_of, read_examples, weights_of
from edge.training.aggression.confusion import describe
from edge.training.aggression.labels import FIGHTS, FightLabels
from edge.training.aggression.recording import Player
from edge.training.aggression.thresholds import CHANGES, alerts_of, fit_thresholds
from edge.training.commands.options import execute, positive


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="fit_aggression.py", description=__doc__)
    tasks = parser.add_subparsers(required=True, metavar="TASK")

    def task(perform: Callable[[argparse.Namespace], None]) -> Callable[..., object]:
        own = tasks.add_parser(perform.__name__.strip("_"), help=perform.__doc__, description=perform.__doc__)
        own.set_defaults(perform=perform)
        add = own.add_argument
        add("--models", type=Path, metavar="DIR", help="a model folder (default: the shipped one)")
        if perform is not _stage:
            add("sets", nargs="+", type=Path, help="folders, each with a clips.csv or a folder per class")
            for option, meaning in ("--fight", f"a fight, besides {', '.join(FIGHTS)}"), ("--calm", "calm"):
                add(option, action="append", default=[], metavar="LABEL", help=f"a label that is {meaning}")
            add("--cache", type=Path, metavar="DIR", help="keep the boxes and skeletons here for next time")
        return add

    task(_fit)("--out", type=Path, required=True, metavar="DIR", help=f"a model folder, which gets {FILE}")
    task(_score)
    for add in task(_validate), task(_published):
        add("--folds", type=positive(int), default=5)
    add = task(_stage)
    add("kind", choices=stage.KINDS)
    add("sources", nargs="+", type=Path, help="images or videos; for fidgets, videos of one person")
    add("--count", type=positive(int), default=12)
    add("--out", type=Path, required=True, metavar="DIR", help="a set, which gets a folder for the kind")
    return execute(parser, lambda options: options.perform(options), arguments)


def _fit(options: argparse.Namespace) -> None:
    """Fit the learned model on all the clips."""
    clips = _clips(options)
    _require_both_classes(clips)
    with _player(options) as player:
        save_model(_fitter(player, clips)(np.ones(len(clips), bool)), options.out)
    print(f"wrote {options.out / FILE}")


def _score(options: argparse.Namespace) -> None:
    """Score a fitted model, as `analyse --report events` would."""
    clips, model = _clips(options), load_model(options.models)
    with _player(options) as player:
        _print_results(clips, np.array([bool(player.events(clip, model)) for clip in _progress(clips)]))


def _validate(options: argparse.Namespace) -> None:
    """Cross-validate the learned model by group."""
    clips = _clips(options)
    alerts, folds = np.zeros(len(clips), bool), _held_out(clips, options.folds)
    with _player(options) as player:
        fit = _fitter(player, clips)
        for held in folds:
            model = fit(~held)
            alerts[held] = [bool(player.events(clip, model)) for clip in _progress(_chosen(clips, held))]
    _print_results(clips, alerts)


def _published(options: argparse.Namespace) -> None:
    """Fit the published detector's thresholds, and cross-validate them by group."""
    clips = _clips(options)
    alerts, folds = np.zeros(len(clips), bool), _held_out(clips, options.folds)
    with _player(options) as player:
        readings = [player.readings(clip, CHANGES) for clip in _progress(clips)]
    fights = _fights(clips)
    for held in folds:
        fitted = fit_thresholds(_chosen(readings, ~held), fights[~held], weights_of(_chosen(clips, ~held)))
        alerts[held] = alerts_of(fitted, _chosen(readings, held))
    change, speed, angle = fit_thresholds(readings, fights, weights_of(clips))
    print(f"thresholds: change {change} levels, speed {speed:.2f} body sizes/s, angle {angle:.0f} degrees")
    _print_results(clips, alerts)


def _stage(options: argparse.Namespace) -> None:
    """Make calm clips in which the lights switch, the camera shakes, hands go up or a class fidgets."""
    sources = [file for path in options.sources for file in files_in(path)]
    with _networks(options) as (networks, _):
        stage.stage(options.kind, sources, options.count, options.out, networks)


def _clips(options: argparse.Namespace) -> list[Example]:
    clips = read_examples(options.sets, FightLabels(options.fight, options.calm))
    print(describe_labels(clips), flush=True)
    return clips


def _fitter(player: Player, clips: Sequence[Example]) -> Callable[[np.ndarray], Model]:
    from edge.training.aggression.fitting import fit_model  # needs SciPy

    with_fights = {clip.set for clip in clips if clip.is_fight}
    rows = [player.features(clip, is_seated=clip.set not in with_fights) for clip in _progress(clips)]
    return lambda used: fit_model(_chosen(rows, used), _fights(clips)[used], weights_of(_chosen(clips, used)))


def _held_out(clips: Sequence[Example], count: int) -> list[np.ndarray]:
    _require_both_classes(clips)
    masks = folds_of(clips, count)
    if any(len(set(_fights(clips)[~held])) < 2 for held in masks):
        raise UserError("cross-validation needs two folds, and fights and calm clips in more than one group")
    return masks


def _require_both_classes(clips: Sequence[Example]) -> None:
    if len(set(_fights(clips))) < 2:
        labels = ", ".join(sorted({clip.action for clip in clips}))
        raise UserError(
            f"needs both fights and calm clips; the labels are {labels}: name a fight's with --fight"
        )


def _print_results(clips: Sequence[Example], alerts: np.ndarray) -> None:
    for name in dict.fromkeys(clip.set for clip in clips):
        rows = np.array([clip.set == name for clip in clips])
        print(
            name,
            describe(_fights(clips)[rows], alerts[rows], [c.group for c in _chosen(clips, rows)]),
            sep="\n",
        )


@contextmanager
def _networks(options: argparse.Namespace) -> Iterator[tuple[Networks, Models]]:
    models = load_models(options.models)
    with OnnxRuntimeBackend() as backend:
        yield Networks(backend, models, Classifier.SKELETON), models


@contextmanager
def _player(options: argparse.Namespace) -> Iterator[Player]:
    with _networks(options) as (networks, models), TemporaryDirectory() as scratch:
        yield Player(networks, models, options.cache or Path(scratch))


def _fights(clips: Sequence[Example]) -> np.ndarray:
    return np.array([clip.is_fight for clip in clips])


def _chosen(items: Sequence, mask: np.ndarray) -> list:
    return list(compress(items, mask))


def _progress(clips: Sequence[Example]) -> Iterator[Example]:
    return iter(tqdm(clips, unit="clip", delay=2, disable=None, leave=False))
