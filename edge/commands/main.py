"""The entry point: parses the command line, runs the command, and turns faults into one line."""

import importlib
import logging
import os
import signal
import sys
from contextlib import suppress
from types import FrameType
from typing import List, Optional

from edge.commands.arguments import build_parser
from edge.errors import UserError

log = logging.getLogger(__name__)

UNWINDING_LIMIT_S = 8


class _ToStderr(logging.Handler):
    """Unlike StreamHandler, it looks stderr up each time, since the live table replaces that."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # the terminal has closed
            print(self.format(record), file=sys.stderr)


def main(argv: Optional[List[str]] = None) -> int:
    arguments = build_parser().parse_args(argv)
    _set_up_logging()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup has its way
            signal.signal(number, _unwind)
    try:
        # Imported only now, so that --help does not wait for numpy and OpenCV.
        return importlib.import_module(f"edge.commands.{arguments.command.replace('-', '_')}").main(arguments)
    except KeyboardInterrupt:
        return 0 if arguments.command in ("run", "demo", "watch") else 130  # those three end no other way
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


def _unwind(number: int, _frame: Optional[FrameType]) -> None:
    """Leaves every `with` block in order, so that the camera, the GPU and the broker are all let go."""
    signal.signal(number, signal.SIG_IGN)  # a second signal must not cut that short
    signal.alarm(UNWINDING_LIMIT_S)  # ends us anyway, if a library hangs or swallows the exception
    raise KeyboardInterrupt
