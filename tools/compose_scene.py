"""Draws edge/demo/scene.png: two public-domain portraits, seated again and again behind desks.

    python tools/compose_scene.py astronaut.png grace_hopper.jpg

The first is NASA's portrait of Eileen Collins, from scikit-image's data. The second is the US Navy's portrait
of Grace Hopper, from Matplotlib's sample data.
"""

import argparse
from typing import Tuple

from PIL import Image, ImageDraw, ImageFilter, ImageOps

from edge.demo.scene import SCENE, SEATS

# fmt: off
OUTLINES = (
    ((152, 85), (160, 45), (195, 18), (245, 14), (290, 40), (302, 90), (282, 130), (262, 172), (302, 215),
     (308, 240), (345, 275), (362, 345), (380, 420), (20, 420), (45, 275), (75, 232), (112, 205), (125, 168),
     (152, 150), (185, 150), (175, 125)),
    ((152, 130), (172, 70), (205, 35), (260, 20), (320, 45), (368, 90), (372, 165), (372, 225), (345, 285),
     (332, 320), (400, 355), (485, 385), (511, 440), (511, 560), (15, 560), (45, 385), (140, 355), (200, 318),
     (195, 292), (160, 255), (155, 180)),
)
# fmt: on
WALL, FLOOR, DESK, DESK_EDGE = "#dfe3dc", "#a9a59b", "#c99c62", "#8d6a3f"


def cut_out(path: str, outline: Tuple[Tuple[int, int], ...]) -> Image.Image:
    portrait = Image.open(path).convert("RGB")
    mask = Image.new("L", portrait.size)
    ImageDraw.Draw(mask).polygon(outline, fill=255)
    portrait.putalpha(mask.filter(ImageFilter.GaussianBlur(2)))
    return portrait.crop(mask.getbbox())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("portraits", nargs=2)
    people = list(map(cut_out, parser.parse_args().portraits, OUTLINES))

    scene = Image.new("RGB", (1280, 720), WALL)
    draw = ImageDraw.Draw(scene)
    draw.rectangle((0, 260, 1280, 720), FLOOR)
    for seat, (x1, y1, x2, y2) in enumerate(SEATS):
        person = people[seat % 2].resize((x2 - x1, y2 - y1), Image.Resampling.LANCZOS)
        person = ImageOps.mirror(person) if seat % 4 > 1 else person
        scene.paste(person, (x1, y1), person)
        side = (x2 - x1) // 4
        draw.rectangle((x1 - side, y2, x2 + side, y2 + side), DESK)
        draw.rectangle((x1 - side, y2 + side, x2 + side, y2 + 2 * side), DESK_EDGE)
    scene.save(SCENE, optimize=True)


if __name__ == "__main__":
    main()
