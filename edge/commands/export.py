"""`classroom-edge export`"""

import argparse
import logging
import sys
from datetime import timezone
from typing import Optional

from edge.errors import UserError
from edge.hub import require_python

log = logging.getLogger(__name__)


def main(arguments: argparse.Namespace) -> int:
    require_python("export")
    from edge.hub.reporting.clock import ALWAYS
    from edge.hub.reporting.export import (
        Selection,
        codebook,
        export,
        has_small_groups,
        has_thinned,
        rooms_named,
    )
    from edge.hub.storage.database import explaining, open_database

    if arguments.codebook:
        sys.stdout.buffer.write(codebook().encode())
        return 0
    start, end = _time("--from", arguments.start, -ALWAYS), _time("--to", arguments.end, ALWAYS)
    if end <= start:
        raise UserError("--to must be later than --from")
    selection = Selection(arguments.by, start, end, arguments.withhold_small_groups)
    engine = open_database(arguments.database, create=False)
    with explaining(engine.url):
        rooms = rooms_named(engine, arguments.site, arguments.room)
        if not rooms and (arguments.site or arguments.room):
            raise UserError("the database has no such site or room")
        for text in export(engine, rooms, selection):
            sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
        if selection.by == "minute":
            return 0
        if not selection.withhold and has_small_groups(engine, rooms, selection):
            log.warning(
                "This holds counts of small groups, which can point to a person;"
                " add --withhold-small-groups for a file that you pass on"
            )
        if has_thinned(engine, rooms, selection):
            log.warning("Older counts are now kept by the minute only; --by minute exports those")
    return 0


def _time(option: str, text: Optional[str], default: int) -> int:
    from edge.hub.reporting.clock import parse_time

    try:
        return default if text is None else parse_time(text, timezone.utc)
    except ValueError as error:
        raise UserError(f"{option} must be like 2027-01-11 or 2027-01-11T09:00+01:00") from error
