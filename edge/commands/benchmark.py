"""`classroom-edge benchmark`"""

import argparse
import resource
import subprocess
import tempfile
from pathlib import Path
from typing import Dict, List

from rich import print
from rich.box import SIMPLE_HEAD
from rich.table import Table
from rich.text import Text

from edge.aggression.model import load_model
from edge.benchmark import measure
from edge.benchmark.arithmetic import gflop_for_one_input
from edge.benchmark.crowd import crowd
from edge.benchmark.peer import peer_model
from edge.benchmark.reuse import Agreement, agreement_without_reuse
from edge.capture.frame import Frame
from edge.capture.videos import Video
from edge.commands.arguments.options import analysis_settings
from edge.errors import naming, one_line
from edge.inference.choice import open_backend
from edge.machine import is_jetson
from edge.models.manifest import load_models
from edge.models.stock import STOCK, fetch
from edge.observer import load_actions
from edge.pipeline import Networks, Pipeline

CLASS_SIZES = (15, 40, 150)
RATIOS = {"times the peer's speed": measure.END_TO_END, "the same with both": measure.EVERYTHING}


def main(arguments: argparse.Namespace) -> int:
    settings, state_dir = analysis_settings(arguments)
    models, titles = load_models(settings.models), _titles(arguments.videos)
    cfg = arguments.peer_cfg or fetch(STOCK["yolov4"][0], state_dir / "downloads")
    with open_backend(settings, state_dir) as backend, tempfile.TemporaryDirectory() as folder:
        networks = Networks(backend, models, settings.classifier)
        box = measure.Box(networks, load_actions(backend, settings), load_model(settings.models))
        print(Text(backend.description + (f"; {_power_mode()}" if is_jetson() else "")))
        print(f"Peak memory before the peer is loaded: {_peak_memory_mb(networks):.0f} MB")

        yolov4 = peer_model(cfg, Path(folder))
        detector, pose = gflop_for_one_input(models.detector), gflop_for_one_input(models.pose)
        print(f"GFLOP: {detector:.1f} + {pose:.2f} a person, so {detector + 40 * pose:.1f} for 40")
        print(f"GFLOP of the peer: {gflop_for_one_input(yolov4):.1f}")

        peer = measure.Peer(backend, yolov4)
        timings = {f"fresh {n}": measure.fresh_frames(box, peer, n, arguments.rounds) for n in CLASS_SIZES}
        agreements = {}
        for video, title in titles.items():
            with naming(video):
                timings[title] = measure.steady_state(box, peer, video, settings.fps)
                if arguments.check_reuse:
                    agreements[title] = agreement_without_reuse(networks, video, settings.fps)
    print(_table(timings))
    for name, agreement in agreements.items():
        print(Text(f"{name}: {_in_words(agreement)}"))
    return 0


def _titles(videos: List[Path]) -> Dict[Path, str]:
    """It opens each, so that a mistyped name is told before minutes of timing."""
    for video in videos:
        with naming(video):
            Video(video)
    names_differ = len({video.name for video in videos}) == len(videos)
    return {video: video.name if names_differ else str(video) for video in videos}


def _table(timings: Dict[str, measure.Timing]) -> Table:
    table = Table("ms a frame", box=SIMPLE_HEAD, padding=0, show_edge=False)
    for name in timings:
        table.add_column(Text(name), justify="right", overflow="fold")
    columns = list(timings.values())
    table.add_row("people found", *(f"{timing.people:.0f}" for timing in columns))
    for stage in columns[0].seconds:
        table.add_row(stage, *(f"{1000 * timing.seconds[stage]:.2f}" for timing in columns))
    for title, total in RATIOS.items():
        table.add_row(title, *(f"{timing.times_the_peers_speed(total):.2f}" for timing in columns))
    return table


def _in_words(agreement: Agreement) -> str:
    return (
        f"without reuse, {agreement.people:.1%} of people and {agreement.behaviours:.1%} of behaviours "
        f"are the same, and no behaviour's mean count moves by more than {agreement.largest_shift:.2f}"
    )


def _peak_memory_mb(networks: Networks) -> float:
    Pipeline(networks).analyse(Frame(crowd(max(CLASS_SIZES)), 0.0))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _power_mode() -> str:
    return one_line(subprocess.run(["nvpmodel", "-q"], stdout=subprocess.PIPE, check=False).stdout.decode())
