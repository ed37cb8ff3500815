"""Times as people read them, and which of a box's times can be believed."""

import re
from datetime import datetime, timedelta, timezone, tzinfo

EARLIEST = 1577836800  # 2020: a box that says less has not had its clock set
ALWAYS = 1 << 40  # further from 1970 than any record
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def local(time: int, zone: tzinfo = timezone.utc) -> datetime:
    try:
        return (_EPOCH + timedelta(seconds=time)).astimezone(zone)
    except OverflowError:  # at the very edge of the years 1 to 9999
        return (datetime.min if time < 0 else datetime.max).replace(tzinfo=timezone.utc)


def parse_time(text: str, zone: tzinfo) -> int:
    """ISO 8601: in `zone`, unless it names its own. Raises ValueError."""
    text = text.strip().replace("Z", "+00:00")
    # Python would take a bare date's offset for its time of day.
    moment = datetime.fromisoformat(
        re.sub(r"^(\d{4}-\d\d-\d\d|\d{8})(?=[-+]\d\d:?(\d\d)?$)", r"\1T00:00", text)
    )
    return int((moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp())


def is_absurd(time: int, now: int) -> bool:
    return not EARLIEST <= time <= now + 3600


def duration(seconds: float) -> str:
    seconds = round(seconds)
    if seconds < 120:
        return f"{seconds} s"
    if seconds < 7200:
        return f"{round(seconds / 60)} min"
    return f"{round(seconds / 3600)} h" if seconds < 172800 else f"{round(seconds / 86400)} days"
