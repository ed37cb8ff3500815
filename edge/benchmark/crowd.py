"""A 1080p class of any size, made of the demo's people, so that the benchmark needs no data."""

import math

import cv2
import numpy as np

from edge.capture.images import read_image
from edge.demo.scene import SCENE, SEATS

WIDTH, HEIGHT = 1920, 1080


def crowd(people: int) -> np.ndarray:
    scene = read_image(SCENE)
    desks = [scene[y1 - 20 : y2 + 50, x1 - 45 : x2 + 45] for x1, y1, x2, y2 in SEATS[-4:]]
    columns = math.ceil(math.sqrt(people * WIDTH / HEIGHT))
    width, height = WIDTH // columns, HEIGHT // math.ceil(people / columns)
    side = min(width, height)

    picture = np.full((HEIGHT, WIDTH, 3), desks[0][0, 0], np.uint8)
    for seat in range(people):
        y, x = seat // columns * height, seat % columns * width
        desk = cv2.resize(desks[seat % len(desks)], (side, side), interpolation=cv2.INTER_AREA)
        picture[y : y + side, x : x + side] = desk
    return picture
