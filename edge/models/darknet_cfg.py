"""Reads Darknet's two files: the .cfg that lists the layers, and the .weights that fill them."""

from pathlib import Path
from typing import Dict, List, Optional

import numpy as np

from edge.errors import UserError


class Section:
    """One [layer] of a .cfg. The format looks like INI, but repeats its section names."""

    def __init__(self, kind: str, place: str) -> None:
        self.kind, self._place = kind, place
        self.options: Dict[str, str] = {}

    def fault(self, what: str) -> UserError:
        return UserError(f"{self._place}: [{self.kind}] {what}")

    def numbers(self, key: str, default: Optional[float] = None) -> List[float]:
        if key not in self.options:
            if default is None:
                raise self.fault(f"needs {key}")
            return [default]
        try:
            numbers = [float(item) for item in self.options[key].rstrip(", ").split(",")]
            return np.asarray_chkfinite(numbers).tolist()
        except ValueError as error:
            raise self.fault(f"{key} must hold numbers, not {self.options[key]!r}") from error

    def integers(self, key: str, default: Optional[int] = None) -> List[int]:
        return [int(number) for number in self.numbers(key, default)]

    def integer(self, key: str, default: Optional[int] = None, least: int = 1) -> int:
        value, *more = self.integers(key, default)
        if more or value < least:
            raise self.fault(f"{key} must be one number, {least} or more")
        return value


def read_cfg(path: Path) -> List[Section]:
    sections: List[Section] = []
    for number, text in enumerate(path.read_text("utf-8-sig", errors="replace").splitlines(), 1):
        line = text.split("#")[0].split(";")[0].strip()
        if line.startswith("[") and line.endswith("]"):
            sections.append(Section(line[1:-1].strip().lower(), f"{path}, line {number}"))
        elif "=" in line and sections:
            key, value = line.split("=", 1)
            sections[-1].options.setdefault(key.strip().lower(), value.strip())  # Darknet keeps the first
        elif line:
            raise UserError(
                f"{path}, line {number}: is neither a [section] nor a key=value of a Darknet .cfg"
            )
    if not sections or sections[0].kind not in ("net", "network"):
        raise UserError(f"{path}: is not a Darknet .cfg, which begins with [net]")
    return sections


class Weights:
    """A header, then every layer's numbers end to end. Only the .cfg says where one ends."""

    def __init__(self, path: Path) -> None:
        self._path = path
        words = np.fromfile(str(path), "<i4")
        if len(words) < 5 or not (0 <= words[0] < 1000 and 0 <= words[1] < 1000):
            raise UserError(f"{path}: is not a Darknet .weights file")
        major, minor = words[:2]
        header_words = 5 if major * 10 + minor >= 2 else 4  # format 0.2 widened its count of images seen
        self._rest = words[header_words:].view("<f4")

    def take(self, *shape: int) -> np.ndarray:
        count = int(np.prod(shape))
        if count > len(self._rest):
            raise UserError(f"{self._path}: is cut off, or belongs to a smaller network than the .cfg's")
        taken, self._rest = self._rest[:count], self._rest[count:]
        return taken.reshape(shape)

    def check_all_taken(self) -> None:
        if len(self._rest):
            raise UserError(f"{self._path}: belongs to a larger network than the .cfg's")
