"""Finds the files of one kind in a data set's folder."""

from collections.abc import Collection
from pathlib import Path


def files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """In order of name, leaving out hidden files such as those that macOS adds to archives."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes and not path.name.startswith(".")
    )
