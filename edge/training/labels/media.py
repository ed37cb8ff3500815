"""Finds the files of one kind in a data set's folder."""

from collections.abc import Collection
from pathlib import Path


def files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """In order of name, without hidden files and folders, such as macOS's ._a.jpg or .ipynb_checkpoints."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
