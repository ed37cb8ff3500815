"""Scores a model folder on labelled pictures and clips, end to end. See docs/training.md."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from edge.files import write_atomically
from edge.models.manifest import load_models
from edge.training.commands.options import add_data_options, execute, read_data
from edge.training.labels.folders import split_by_room
from edge.training.labels.records import Picture


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="evaluate.py", description=__doc__)
    add_data_options(parser)
    parser.add_argument(
        "--models", type=Path, metavar="DIR", help="a model folder (default: the shipped one)"
    )
    parser.add_argument("--room", action="append", default=[], help="score only this room")
    parser.add_argument("--out", type=Path, metavar="DIR", help="also write report.md and plots here")
    return execute(parser, _perform, arguments)


def evaluate(pictures: Sequence[Picture], models: Path | None, out: Path | None = None) -> None:
    from edge.inference.onnx_runtime import OnnxRuntimeBackend
    from edge.training.evaluation import methods, plots, tables

    with OnnxRuntimeBackend() as backend:
        findings = methods.Examiner(backend, load_models(models)).examine(pictures)
    print(tables.summary(findings), end="")
    if out:
        write_atomically(out / "report.md", (tables.summary(findings) + tables.confusions(findings)).encode())
        plots.write_plots(findings, out)


def _perform(options: argparse.Namespace) -> None:
    pictures = read_data(options)
    evaluate(
        split_by_room(pictures, options.room)[1] if options.room else pictures, options.models, options.out
    )
