"""The time zone that a setting names. The campus analysis uses it too."""

from zoneinfo import ZoneInfo

from edge.errors import UserError


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise UserError(f'timezone must be a name such as "Europe/Berlin", not {name!r}') from error
