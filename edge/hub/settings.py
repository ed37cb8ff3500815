"""The keys and defaults of the hub's optional settings file. docs/hub.md explains them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from tzlocal import get_localzone

from edge.errors import UserError
from edge.hub.time_zones import zone_named
from edge.schema import between

EVERY = "*"


def covers(patterns: list[str], site: str, room: str) -> bool:
    return not {EVERY, f"{site}/{EVERY}", f"{site}/{room}"}.isdisjoint(patterns)


def _check_rooms(patterns: list[str]) -> None:
    for pattern in patterns:
        if not re.fullmatch(r"\*|[^/*\s]([^/]*[^/\s])?/[^/\s]([^/]*[^/\s])?", pattern):
            raise UserError(f'each of rooms must be "SITE/ROOM", "SITE/*" or "*", not {pattern!r}')


def _machines_zone() -> ZoneInfo:
    try:
        return get_localzone()
    except (KeyError, ValueError) as error:
        raise UserError(
            "cannot tell this machine's time zone; put one in the file of --config,"
            ' as in timezone = "Europe/Berlin"'
        ) from error


@dataclass(frozen=True)
class Keep:
    """A period that is left out stays as the database remembers it."""

    seconds_days: Optional[int] = between(1, 36500, default=None)
    minutes_days: Optional[int] = between(1, 36500, default=None)

    def __post_init__(self) -> None:
        if self.seconds_days and self.minutes_days and self.minutes_days < self.seconds_days:
            raise UserError(
                f"keep.seconds_days, {self.seconds_days}, cannot be more than keep.minutes_days,"
                f" {self.minutes_days}; set both to fit"
            )


@dataclass(frozen=True)
class Site:
    name: str
    timezone: str

    def __post_init__(self) -> None:
        zone_named(self.timezone)


@dataclass(frozen=True)
class User:
    name: str
    password_hash: str
    rooms: list[str]

    def __post_init__(self) -> None:
        _check_rooms(self.rooms)
        if not re.fullmatch(r"scrypt:\d+:\d+:\d+\$\w+\$[0-9a-f]{128}", self.password_hash):
            raise UserError(f"{self.name}'s password_hash must be what `hub --hash-password` prints")


@dataclass(frozen=True)
class Channel:
    url: str
    rooms: list[str]

    def __post_init__(self) -> None:
        _check_rooms(self.rooms)


@dataclass(frozen=True)
class Settings:
    url: Optional[str] = None
    certificate_file: Optional[Path] = None
    key_file: Optional[Path] = None
    timezone: Optional[str] = None
    keep: Keep = Keep()
    site: list[Site] = field(default_factory=list)
    user: list[User] = field(default_factory=list)
    channel: list[Channel] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.timezone:
            zone_named(self.timezone)
        if self.url and not re.fullmatch(r"https?://[\w.:\[\]-]+/?", self.url):
            raise UserError('url must be like "https://hub.school.example", with no path')
        if len({user.name.casefold() for user in self.user}) < len(self.user):
            raise UserError("two users have the same name")

    @property
    def is_https(self) -> bool:
        return bool(self.certificate_file) or urlsplit(self.url or "").scheme == "https"

    def zone_of(self, site: str) -> ZoneInfo:
        name = next((entry.timezone for entry in self.site if entry.name == site), self.timezone)
        return zone_named(name) if name else _machines_zone()

    def unknown_names(self, rooms: Collection[tuple[str, str]]) -> Iterator[str]:
        """Whatever fits none of these sites and rooms. Nothing else tells of a typo in a channel's rooms."""
        sites = {site for site, _ in rooms}
        known = {EVERY, *(f"{site}/{EVERY}" for site in sites), *map("/".join, rooms)}
        yield from (f"[[site]] {site.name!r}" for site in self.site if site.name not in sites)
        for user in self.user:
            yield from (f"{each!r} of user {user.name!r}" for each in user.rooms if each not in known)
        for number, channel in enumerate(self.channel, 1):
            yield from (f"{each!r} of channel {number}" for each in channel.rooms if each not in known)
