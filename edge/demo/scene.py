"""The built-in scene: a class made of public-domain portraits. tools/compose_scene.py draws it."""

from pathlib import Path

# Lossless, since the known answers rest on it and JPEG decoders differ.
SCENE = Path(__file__).resolve().with_name("scene.png")

# The box of each person in it, back row first.
SEATS = (
    *((x, 190, x + 104, 300) for x in (190, 390, 590, 790, 990)),
    *((x, 390, x + 160, 560) for x in (110, 410, 710, 1010)),
)
