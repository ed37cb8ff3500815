"""`classroom-edge analyse`"""

import argparse
import json
import sys
from functools import lru_cache
from pathlib import Path
from typing import Iterator, List, Union

from tqdm import tqdm

from edge.aggression.model import load_model
from edge.capture.folders import files_in
from edge.capture.frame import Frame
from edge.capture.images import is_image, read_image
from edge.capture.videos import Video
from edge.commands.arguments.options import analysis_settings
from edge.config import Config
from edge.errors import BadPicture, UserError
from edge.hub import require_python
from edge.inference.choice import open_backend
from edge.models.manifest import load_models
from edge.observer import load_actions
from edge.pipeline import Networks
from edge.read_ahead import read_ahead
from edge.reports import FIXED_FPS, NEED_VIDEO, REPORTS, Analyst, Line
from edge.room.zones import Zones
from edge.schema import read_toml


def main(arguments: argparse.Namespace) -> int:
    settings, state_dir = analysis_settings(arguments)
    models = load_models(settings.models)
    files = [file for path in arguments.paths for file in files_in(path)]
    if arguments.report == "lesson":
        require_python("a lesson report")
        if len(files) != 1 or is_image(files[0]):
            raise UserError("a lesson report is made of one video")
    zones = published = None
    if arguments.config:
        zones, published = Zones(state_dir), read_toml(arguments.config, Config).publish.behaviours
    failed = False
    with open_backend(settings, state_dir) as backend:
        actions = lru_cache()(lambda: load_actions(backend, settings))
        analyst = Analyst(
            Networks(backend, models, settings.classifier),
            load_model(settings.models),
            actions,
            zones,
            published,
        )
        with _progress_bar(len(files)) as progress:
            for done, (file, opened) in enumerate(zip(files, read_ahead(map(_open, files)))):
                report = arguments.report or ("people" if is_image(file) else "counts")
                try:
                    _report_on(file, opened, report, analyst, FIXED_FPS.get(report, settings.fps), progress)
                except BadPicture as error:
                    _complain(f"error: {file}: {error}", progress)
                    failed = True
                progress.update(done + 1 - progress.n)
    return int(failed)


def _open(file: Path) -> Union[Frame, Video, BadPicture]:
    """It runs one file ahead, so a fault is returned, to be told in its turn."""
    try:
        return Frame(read_image(file), 0.0) if is_image(file) else Video(file)
    except BadPicture as error:
        return error


def _report_on(
    file: Path,
    opened: Union[Frame, Video, BadPicture],
    report: str,
    analyst: Analyst,
    fps: int,
    progress: tqdm,
) -> None:
    if isinstance(opened, BadPicture):
        raise opened
    if isinstance(opened, Frame) and report in NEED_VIDEO:
        raise BadPicture(f"is an image, and the report {report} needs a video")
    faults: List[BadPicture] = []
    frames = (
        [opened] if isinstance(opened, Frame) else _frames(opened, fps, report == "events", progress, faults)
    )
    REPORTS[report](str(file), frames, analyst, _write)
    if faults:
        raise faults[0]


def _frames(
    video: Video, fps: int, with_glimpses: bool, progress: tqdm, faults: List[BadPicture]
) -> Iterator[Frame]:
    """A fault after the first frame goes into `faults`, so that what could be read is reported first."""
    files_done, frame = progress.n, None
    try:
        for frame in read_ahead(video.frames(fps, with_glimpses)):
            yield frame
            if frame.time_s < video.duration_s:
                progress.update(files_done + frame.time_s / video.duration_s - progress.n)
    except BadPicture as fault:
        if frame is None:
            raise
        faults.append(fault)


def _progress_bar(files: int) -> tqdm:
    """Appears only if the work takes a while. In a log, it writes seldom."""
    every_s = 0.5 if sys.stderr.isatty() else 10.0
    layout = "{percentage:3.0f}% |{bar}| {n:.1f} of {total} files, {remaining} left"
    return tqdm(total=files, delay=every_s, mininterval=every_s, miniters=0, bar_format=layout)


def _complain(message: str, progress: tqdm) -> None:
    if progress.last_print_t > progress.start_t:  # the bar has appeared, so end its line
        print(file=sys.stderr)
    print(message, file=sys.stderr)


def _write(result: Union[Line, str]) -> None:
    text = result if isinstance(result, str) else json.dumps(result)
    print(text.encode("ascii", "xmlcharrefreplace").decode(), flush=True)  # a page suits any locale so
