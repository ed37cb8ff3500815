"""The entry point: parses the command line, runs the command, and turns faults into one line."""

import importlib
import logging
import os
import sys
from contextlib import suppress
from typing import Callable, List, Optional

from edge.commands.arguments import build_parser
from edge.commands.stopping import Stopping
from edge.errors import UserError

log = logging.getLogger(__name__)

ENDLESS = "run", "demo", "watch", "hub", "preview"  # being stopped is how these are meant to end


class _ToStderr(logging.Handler):
    """Unlike StreamHandler, it looks stderr up each time, since the live table replaces that."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # the terminal has closed
            sys.stderr.write(self.format(record) + "\n")  # in one piece: child processes write there too


def main(argv: Optional[List[str]] = None) -> int:
    arguments = build_parser().parse_args(argv)
    stopping = Stopping(exit_status=0 if arguments.command in ENDLESS else 130)

    def run() -> int:
        with stopping:
            # Imported only now, so that --help does not wait for numpy and OpenCV.
            command = importlib.import_module(f"edge.commands.{arguments.command.replace('-', '_')}")
            return command.main(arguments)

    try:
        return exit_status_of(run)
    except KeyboardInterrupt:
        return stopping.exit_status


def exit_status_of(action: Callable[[], int]) -> int:
    _set_up_logging()
    try:
        return action()
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except UserError as error:
        log.error("error: %s", error)
    except OSError as error:
        log.error("error: %s", f"{error.filename}: {error.strerror}" if error.filename else error)
    return 1


def _set_up_logging() -> None:
    logging.basicConfig(format="%(message)s", level=logging.ERROR, handlers=[_ToStderr()])
    logging.getLogger("edge").setLevel(logging.INFO)
    # OpenCV and FFmpeg would bury our one line under many, and may print a camera's password.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
