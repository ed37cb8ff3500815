"""The time zone that a setting names. The campus analysis uses it too."""

from zoneinfo import ZoneInfo

from edge.errors import UserError

# People say these all year round, but as zones they would be an hour out each summer. "CET" is not.
_WINTER_TIMES = {
    "EST": '"America/New_York" or "America/Panama"',
    "MST": '"America/Denver" or "America/Phoenix"',
    "GMT": '"Europe/London" or "UTC"',
}


def zone_named(name: str) -> ZoneInfo:
    if places := _WINTER_TIMES.get(name.upper()):
        raise UserError(f"the timezone {name!r} has no summer time; name the one you mean, such as {places}")
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise UserError(f'timezone must be a name such as "Europe/Berlin", not {name!r}') from error
