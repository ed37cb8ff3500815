"""Reads a set of labelled clips: a folder with a clips.csv, or with a folder for each label."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from edge.capture.videos import SUFFIXES
from edge.errors import UserError, one_line
from edge.schema import read_text
from edge.training.labels.media import files_under

LISTING = "clips.csv"
_LARGEST_LISTING_MIB = 16


@dataclass(frozen=True)
class Clip:
    path: Path
    action: str  # its label: what happens in it
    group: str  # the people or the scene: a group's clips are too alike to be split


def read_clip_set(folder: Path) -> list[Clip]:
    """A clip without a group is a group by itself."""
    if not folder.is_dir():
        raise UserError(f"{folder}: there is no such folder")
    if (folder / LISTING).exists():
        rows = list(_listed(folder / LISTING))
    else:
        rows = [(video, *label_and_group(video, folder)) for video in files_under(folder, SUFFIXES)]
    if not rows:
        raise UserError(f"{folder}: holds no clips")
    return [Clip(path, label, group or str(path)) for path, label, group in rows]


def label_and_group(video: Path, folder: Path) -> tuple[str, str]:
    """From FOLDER/LABEL/GROUP/NAME. The group may be absent, and a clip in FOLDER itself has its name."""
    *levels, _ = video.relative_to(folder).parts
    return levels[0] if levels else folder.resolve().name, levels[1] if levels[1:] else ""


def _listed(listing: Path) -> Iterator[tuple[Path, str, str]]:
    rows = _rows(listing)
    titles = [title.casefold() for title in next(rows, (0, []))[1]]
    if not {"file", "label"} <= set(titles):
        raise UserError(f"{listing}: its first row must name the columns file and label, and may name group")
    for line, cells in rows:
        row, where = dict(zip(titles, cells, strict=False)), f"{listing}, line {line}"
        for column in ("file", "label"):
            if not row.get(column):
                raise UserError(f"{where}: has no {column}")
        path = listing.parent / row["file"].replace("\\", "/")
        if not path.is_file():
            raise UserError(f"{where}: names {row['file']!r}, but there is no such file")
        yield path, row["label"], row.get("group", "")


def _rows(listing: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its line's number."""
    text = read_text(listing, _LARGEST_LISTING_MIB)
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in rows:
            if any(cells := [cell.strip() for cell in row]):
                yield rows.line_num, cells
    except csv.Error as error:
        raise UserError(f"{listing}, line {rows.line_num}: is not valid CSV: {one_line(error)}") from error
