"""Tells a cut-off video from a whole one.

OpenCV just stops at the cut, and a video's stated length is no guide: its sound may outlast its picture, and
a trimmed clip hides frames. But MP4, AVI and Matroska also state how many bytes their parts take.
"""

import os
from pathlib import Path
from typing import Optional

_EBML, _SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
_MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide", b"uuid", b"sidx")
_MOST_PARTS = 100_000


def is_cut_off(path: Path) -> bool:
    with path.open("rb") as file:
        size, position = os.fstat(file.fileno()).st_size, 0
        for _ in range(_MOST_PARTS):
            file.seek(position)
            length = _stated_length(file.read(16))
            if not length:
                return False
            position += length
            if position > size:
                break
    return position > size


def _stated_length(header: bytes) -> Optional[int]:
    """Of the part that begins with these bytes, if it says."""
    if header[4:8] in _MP4_BOXES:
        length = int.from_bytes(header[:4], "big")
        return int.from_bytes(header[8:], "big") if length == 1 else length
    if header[:4] == b"RIFF":
        length = int.from_bytes(header[4:8], "little")
        return None if length in (0, 0xFFFFFFFF) else 8 + length
    if header[:4] in (_EBML, _SEGMENT) and header[4:5].strip(b"\0"):
        width = 9 - header[4].bit_length()  # its leading zeros say how many bytes the number takes
        unknown = (1 << 7 * width) - 1
        length = int.from_bytes(header[4 : 4 + width], "big") & unknown
        return None if length == unknown else 4 + width + length
    return None
