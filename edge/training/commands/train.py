"""Trains a network on labelled rooms and writes it into a model folder. See docs/training.md."""

import argparse
import math
import os
from collections.abc import Sequence
from pathlib import Path

from edge.training.commands.options import add_data_options, execute, positive

_OWN_OR_SHIPPED = "the model in --out, or else the shipped one"


def main(arguments: Sequence[str] | None = None) -> int:
    return execute(_parser(), _perform, arguments)


def _perform(options: argparse.Namespace) -> None:
    from edge.training.commands import tasks

    tasks.perform(options)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="train.py", description=__doc__)
    tasks = parser.add_subparsers(dest="task", required=True)

    def task(name: str, purpose: str, writes: str = "the model folder to write") -> argparse.ArgumentParser:
        command = tasks.add_parser(name, help=purpose, description=purpose)
        add_data_options(command)
        command.add_argument("--out", type=Path, required=True, help=writes)
        command.add_argument(
            "--hold-out", action="append", default=[], metavar="ROOM", help="leave this room out, to score on"
        )
        command.add_argument("--seed", type=int, default=0)
        return command

    adapt = task("adapt", "fit the behaviour head to one room, in minutes on a CPU")
    _add_start(adapt)
    _add_schedule(adapt, steps=1000, batch=64, rate=2e-4)

    presence = task("presence", "teach the behaviour head which of the detector's boxes hold nobody")
    _add_start(presence)
    _add_schedule(presence, steps=1500, batch=96, rate=5e-4)

    rare = task("rare", "teach the pose network resting heads and standing behind desks, on a CPU")
    _add_start(rare)
    _add_schedule(rare, steps=1100, batch=64, rate=1e-4)

    for command in (adapt, presence):
        command.add_argument(
            "--crops", type=positive(int), default=8000, help="to learn from (default: %(default)s)"
        )

    detector = task("detector", "train or fine-tune the person detector")
    _add_start(detector)
    _add_schedule(detector, steps=2000, batch=16, rate=1e-4)

    pose = task("pose", "train or fine-tune the pose network and its behaviour head")
    _add_start(pose)
    _add_schedule(pose, steps=2000, batch=128, rate=1e-4)
    pose.add_argument("--teacher", type=Path, metavar="DIR", help="distil from this teacher")
    pose.add_argument("--no-pasting", action="store_true", help="paste no arms, people or backdrops")

    teacher = task("teacher", "train a large teacher for the pose network", "the folder to write")
    teacher.add_argument("--start", default="facebook/dinov2-large", help="a DINOv2's hub name or folder")
    _add_schedule(teacher, steps=2000, batch=96, rate=5e-4)

    for command in (presence, rare, pose, teacher):
        command.add_argument(
            "--detector", type=Path, metavar="DIR", help="whose boxes to learn from (default: the shipped)"
        )

    skeleton = task("skeleton", "train the published classifier of 26 skeleton features")
    _add_schedule(skeleton, steps=2000, batch=128, rate=3e-3)
    skeleton.add_argument(
        "--models", type=Path, metavar="DIR", help=f"whose joints (default: {_OWN_OR_SHIPPED})"
    )

    label = task(
        "label", "add missed people, joints and outlines with large models", "the COCO file to write"
    )
    _add_start(label, "the shipped model")
    return parser


def _add_start(parser: argparse.ArgumentParser, default: str = _OWN_OR_SHIPPED) -> None:
    parser.add_argument(
        "--start", help=f"a model folder, a run's .safetensors, or imagenet (default: {default})"
    )


def _add_schedule(parser: argparse.ArgumentParser, steps: int, batch: int, rate: float) -> None:
    add = parser.add_argument
    add("--steps", type=positive(int), default=steps, help="default: %(default)s")
    add("--minutes", type=positive(float), default=math.inf, help="fit the schedule into this time")
    add("--batch", type=positive(int), default=batch, help="default: %(default)s")
    add("--rate", type=positive(float), default=rate, help="peak learning rate (default: %(default)s)")
    add("--workers", type=positive(int), default=max((os.cpu_count() or 1) - 2, 0), help="loader processes")
    add("--resume", action="store_true", help="carry on from the checkpoint in --out")
