"""Fits and scores the action model on clips of one person each. See docs/actions.md."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from edge.actions.folder import ActionManifest
from edge.errors import UserError
from edge.models.manifest import MANIFEST
from edge.schema import read_toml
from edge.training.actions.clips import read_clips
from edge.training.actions.stills import Still, read_stills
from edge.training.commands.options import execute, positive

_DEFAULT = "(default: %(default)s)"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="train_actions.py", description=__doc__)
    tasks = parser.add_subparsers(dest="task", required=True)
    fit = tasks.add_parser("fit", help="write an action model's folder")
    validate = tasks.add_parser("validate", help="cross-validate that model by group")
    compare = tasks.add_parser("compare", help="cross-validate the published C3D variants, scaled down")
    for task in (fit, validate, compare):
        task.add_argument("data", nargs="+", type=Path, help="folders with a clips.csv, or sorted by action")
    for add in (fit.add_argument, validate.add_argument):
        add("--views", type=positive(int), default=5, help=f"of each clip {_DEFAULT}")
        add("--stills", type=Path, metavar="FILE", help="COCO labels of classrooms, against false phones")
        add("--phone", action="append", default=[], metavar="CLASS", help="of the stills: has a phone")
        add("--unsure", action="append", default=[], metavar="CLASS", help="of the stills: may have one")
    for task, folds in ((validate, 10), (compare, 3)):
        task.add_argument("--folds", type=positive(int), default=folds, help=_DEFAULT)
    compare.add_argument("--epochs", type=positive(int), default=30, help=_DEFAULT)
    fit.add_argument("--out", type=Path, required=True, metavar="DIR", help="such as room-101/actions")
    return execute(parser, _perform, arguments)


def _perform(options: argparse.Namespace) -> None:
    clips = [clip for folder in options.data for clip in read_clips(folder)]
    stills = [] if options.task == "compare" else _stills(options)
    if options.task == "fit":
        _check_out(options.out)
    elif min(options.folds, len({clip.group for clip in clips})) < 2:
        raise UserError("cross-validation needs at least two folds and two groups")

    from edge.training.actions import tasks  # only now, since PyTorch is slow to load

    if options.task == "fit":
        tasks.fit(clips, stills, options.views, options.out)
    elif options.task == "validate":
        print(tasks.validate(clips, stills, options.views, options.folds))
    else:
        print(tasks.compare(clips, options.epochs, options.folds))


def _stills(options: argparse.Namespace) -> list[Still]:
    if (options.phone or options.unsure) and not options.stills:
        raise UserError("--phone and --unsure need --stills")
    return read_stills(options.stills, options.phone, options.unsure) if options.stills else []


def _check_out(folder: Path) -> None:
    if (folder / MANIFEST).exists():
        try:
            read_toml(folder / MANIFEST, ActionManifest)
        except UserError as error:
            raise UserError(f"{folder}: holds other models; write to {folder / 'actions'}") from error
