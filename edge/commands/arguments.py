"""Every command's arguments. This module imports nothing slow."""

import argparse
import re
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Callable, NoReturn, Tuple

from edge import __version__
from edge.config import Analysis, BackendName, Classifier, Config, Precision
from edge.machine import user_state_dir
from edge.schema import read_toml


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="classroom-edge", description="Counts postures in a classroom. Keeps no pictures.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    commands.required = True
    for name, summary, add_arguments in (
        ("demo", "run the whole appliance here, with a broker of its own", _demo),
        ("run", "run the daemon", _run),
        ("analyse", "analyse images and videos, and write JSON Lines", _analyse),
        ("watch", "follow rooms from a terminal", _watch),
        ("build-engines", "turn ONNX and Darknet models into TensorRT engines", _build_engines),
        ("benchmark", "time the pipeline beside stock YOLOv4", _benchmark),
    ):
        add_arguments(
            commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        )
    return parser


def analysis_settings(arguments: argparse.Namespace) -> Tuple[Analysis, Path]:
    """The settings and the state directory: the config file's, if one is named, with the options on top."""
    settings, state_dir = Analysis(), user_state_dir()
    if arguments.config:
        config = read_toml(arguments.config, Config)
        settings, state_dir = config.analysis, config.storage.dir
    options = {field.name: getattr(arguments, field.name, None) for field in fields(Analysis)}
    return replace(
        settings, **{name: value for name, value in options.items() if value is not None}
    ), state_dir


def _demo(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--source", help="a video, an image, or a webcam's number (default: a built-in scene)"
    )
    parser.add_argument("--seconds", type=_whole(1, 86400), help="stop this long after the first record")
    _pipeline_options(parser)


def _run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, required=True, metavar="FILE")


def _analyse(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="an image, a video or a folder")
    parser.add_argument(
        "--report", choices=("people", "counts"), help="default: people for images, counts for videos"
    )
    _pipeline_options(parser)


def _watch(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--broker", default="mqtt://localhost", metavar="URL", help="default: %(default)s")
    where.add_argument("--config", type=Path, metavar="FILE", help="follow this box's room, with its login")
    parser.add_argument("--site", help="only this site")
    parser.add_argument("--room", help="only rooms with this id")
    parser.add_argument("--username")
    parser.add_argument("--password-file", type=Path, metavar="FILE")
    parser.add_argument("--ca-file", type=Path, metavar="FILE", help="the authority that signed the broker")


def _build_engines(parser: argparse.ArgumentParser) -> None:
    _model_options(parser)
    darknet = parser.add_argument_group("converting a Darknet detector into the folder that --models names")
    which = darknet.add_mutually_exclusive_group()
    which.add_argument("--stock", choices=("yolov4", "yolov4-tiny"), help="the makers' own, trained on COCO")
    which.add_argument("--darknet", nargs=2, type=Path, metavar=("CFG", "WEIGHTS"), help="your own")
    darknet.add_argument(
        "--downloads", type=Path, metavar="DIR", help="where --stock's files are, or are to go"
    )
    darknet.add_argument("--size", type=_size, metavar="WxH", help="the input's size (default: the .cfg's)")
    darknet.add_argument("--person-class", type=_whole(0, 10000), metavar="N", help="default: 0")


def _benchmark(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "videos", nargs="*", type=Path, metavar="VIDEO", help="a lesson to time in steady state"
    )
    parser.add_argument(
        "--rounds", type=_whole(1, 100000), default=10, help="for each class size (default: 10)"
    )
    parser.add_argument("--peer-cfg", type=Path, metavar="FILE", help="yolov4.cfg (default: download it)")
    _pipeline_options(parser)


def _model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="take [analysis] and [storage] from this file"
    )
    parser.add_argument(
        "--models", type=Path, metavar="DIR", help="a model folder (default: the shipped models)"
    )
    _choice(parser, "--backend", BackendName, Analysis.backend)
    _choice(parser, "--precision", Precision, Analysis.precision)


def _pipeline_options(parser: argparse.ArgumentParser) -> None:
    _model_options(parser)
    _choice(parser, "--classifier", Classifier, Analysis.classifier)
    parser.add_argument(
        "--fps", type=_whole(1, 60), help=f"frames analysed a second (default: {Analysis.fps})"
    )


def _choice(parser: argparse.ArgumentParser, flag: str, kind: Any, default: Any) -> None:
    names = [member.value for member in kind]

    def parse(text: str) -> Any:
        if text not in names:
            raise argparse.ArgumentTypeError(f"must be one of {', '.join(names)}")
        return kind(text)

    parser.add_argument(flag, type=parse, metavar="|".join(names), help=f"default: {default.value}")


def _whole(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"must be a whole number from {low} to {high}")
        return int(text)

    return parse


def _size(text: str) -> Tuple[int, int]:
    size = re.fullmatch(r"(\d+)[xX\u00d7](\d+)", text)
    if not size:
        raise argparse.ArgumentTypeError("must be a width and a height, such as 1280x736")
    return int(size[1]), int(size[2])
