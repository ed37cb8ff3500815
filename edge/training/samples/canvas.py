"""Affine maps, and painting with soft masks. Maps are 3 x 3 and act on pixel indices, as OpenCV's do."""

import math
from random import Random

import cv2
import numpy as np

from edge.training.networks.layers import PADDING

GREY = (PADDING,) * 3


def affine(
    source: np.ndarray, target: np.ndarray, scale_xy: tuple[float, float], degrees: float = 0
) -> np.ndarray:
    """Scales and turns about the point `source`, and moves it to `target`."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = scale_xy
    matrix = np.array([[cos * x, -sin * y, 0], [sin * x, cos * y, 0], [0, 0, 1]])
    matrix[:2, 2] = target - matrix[:2, :2] @ source
    return matrix


def moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def warp(
    pixels: np.ndarray, matrix: np.ndarray, size: tuple[int, int], mirror_edges: bool = False
) -> np.ndarray:
    border = cv2.BORDER_REFLECT if mirror_edges else cv2.BORDER_CONSTANT
    return cv2.warpAffine(pixels, matrix[:2], size, borderMode=border, borderValue=GREY)


def outline_mask(outline: list[np.ndarray], matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """From 0 outside to 255 inside, with soft edges."""
    mask = np.zeros(size[::-1], np.uint8)
    cv2.fillPoly(mask, [moved(polygon, matrix).round().astype(np.int32) for polygon in outline], (255,))
    return cv2.blur(mask, (3, 3))


def blend(behind: np.ndarray, front: np.ndarray, mask: np.ndarray) -> np.ndarray:
    share = mask.astype(np.float32)
    return cv2.blendLinear(front, behind, share, 255 - share)


def overlap(
    canvas: np.ndarray, patch: np.ndarray, x: int, y: int
) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """Where a patch with its corner at (x, y) meets the canvas: as an index into each."""
    top, left = max(y, 0), max(x, 0)
    bottom = max(min(y + patch.shape[0], canvas.shape[0]), top)
    right = max(min(x + patch.shape[1], canvas.shape[1]), left)
    return np.s_[top:bottom, left:right], np.s_[top - y : bottom - y, left - x : right - x]


def paste(canvas: np.ndarray, sprite: np.ndarray, x: int, y: int) -> None:
    """Paints a BGRA sprite onto the canvas."""
    on_canvas, on_sprite = overlap(canvas, sprite, x, y)
    part = sprite[on_sprite]
    if part.size:
        canvas[on_canvas] = blend(canvas[on_canvas], cv2.cvtColor(part, cv2.COLOR_BGRA2BGR), part[..., 3])


def colour_at(pixels: np.ndarray, point: np.ndarray, radius: float) -> np.ndarray:
    side = 2 * int(radius) + 1
    x, y = np.clip(point, 0, (pixels.shape[1] - 1, pixels.shape[0] - 1))
    return np.array(cv2.mean(cv2.getRectSubPix(pixels, (side, side), (float(x), float(y))))[:3])


def random_colour(random: Random) -> np.ndarray:
    """Mostly dull, as clothes and furniture are."""
    grey, strength = random.uniform(5, 250), random.uniform(0, 110)
    return np.array([grey + random.uniform(-strength, strength) for _ in range(3)]).clip(0, 255)


def degrade(pixels: np.ndarray, smallest: float, random: Random) -> np.ndarray:
    """Sometimes loses detail and gains JPEG blocks, as far rows and cheap cameras do."""
    if random.random() < 0.5:
        return pixels
    scale = random.uniform(smallest, 1)
    small = cv2.resize(pixels, None, fx=scale, fy=scale)
    if random.random() < 0.5:
        encoded = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, random.randint(30, 85)])[1]
        small = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return cv2.resize(small, (pixels.shape[1], pixels.shape[0]))
