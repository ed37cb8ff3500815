"""Writes weights into a model folder, with another input size, threshold or bias. See docs/training.md."""

import argparse
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from edge.behaviour.names import POSTURES
from edge.commands.arguments.options import size
from edge.errors import UserError
from edge.training.commands.options import execute
from edge.training.commands.starts import detector_settings, start_for

_FROM = "a model folder, or a run's .safetensors (default: the model in --out, or else the shipped one)"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="export.py", description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, required=True, help="the model folder to write")
    add("--detector", metavar="FROM", help=_FROM)
    add("--size", type=size, metavar="WxH", help="the detector's input, in multiples of 32")
    add("--threshold", type=_share, help="the score above which a box is a person")
    add("--nms-iou", type=_share, help="the overlap above which two boxes are one person")
    add("--pose", metavar="FROM", help=_FROM)
    add("--bias", type=_bias, action="append", default=[], metavar="BEHAVIOUR=N", help="add N to its logit")
    return execute(parser, _perform, arguments)


def _perform(options: argparse.Namespace) -> None:
    from edge.training.export import export_detector, export_pose
    from edge.training.networks.detector import Detector
    from edge.training.networks.pose import Pose
    from edge.training.networks.weights import knows_presence, load_start

    thresholds = {name: value for name in ("threshold", "nms_iou") if (value := getattr(options, name))}
    wants_detector, wants_pose = options.detector or options.size or thresholds, options.pose or options.bias
    if not (wants_detector or wants_pose):
        raise UserError("nothing to export: give --detector, --pose, or a setting to change")
    if wants_detector:
        start = start_for("detector", options.detector, options.out)
        like = replace(detector_settings(start, options.out), **thresholds)
        if options.size:
            like = replace(like, input=replace(like.input, width=options.size[0], height=options.size[1]))
        export_detector(load_start(Detector(), start), options.out, like)
    if wants_pose:
        start = start_for("pose", options.pose, options.out)
        pose = load_start(Pose(), start)
        pose.favour(dict(options.bias))
        export_pose(pose, options.out, knows_presence(start))


def _share(text: str) -> float:
    if not 0.01 <= (value := _number(text)) <= 0.99:
        raise argparse.ArgumentTypeError(f"must be from 0.01 to 0.99, not {text}")
    return value


def _bias(text: str) -> tuple[str, float]:
    name, _, amount = text.partition("=")
    if name not in POSTURES or not math.isfinite(_number(amount)):
        raise argparse.ArgumentTypeError(f"must be like asking=0.5, for one of {', '.join(POSTURES)}")
    return name, float(amount)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
