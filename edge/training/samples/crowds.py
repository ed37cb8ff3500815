"""Seats cut-out people in rows behind desks: lecture halls denser and deeper than any that is labelled."""

from random import Random

import cv2
import numpy as np

from edge.training.samples.canvas import overlap, paste
from edge.training.samples.props import Props

PERSON, IGNORED = 1, 2  # the fifth number in a row of targets; 0 pads a batch
_MOST_SEATED = 70
_DESK = 255  # in the map of who is seen at each pixel


def seat_crowd(canvas: np.ndarray, targets: np.ndarray, props: Props, random: Random) -> np.ndarray:
    """Paints a crowd over the canvas. Returns `targets`, rows of a box and its kind, with the crowd added."""
    height, width = canvas.shape[:2]
    seen = np.zeros((height, width), np.uint8)
    seated: list[tuple[int, int, np.ndarray]] = []
    size = 2 ** random.uniform(4.1, 5.7)
    growth, row_gap = random.uniform(1.03, 1.2), random.uniform(0.4, 1.1)
    occupancy, slope = random.choice([0.15, 0.4, 0.7, 0.95]), random.gauss(0, 0.12)
    has_desks = random.random() < 0.65
    span = min(width, size * random.uniform(7, 16))
    left, top = random.uniform(0, width - span), random.uniform(0, 0.45 * height)

    while top < height and len(seated) < _MOST_SEATED and size < 150:
        x = left + random.uniform(-0.5, 0.5) * size
        while x < left + span:
            if random.random() < occupancy:
                sprite = props.person(size * random.uniform(0.8, 1.2), random)
                corner = round(x), round(top + slope * (x - left) + random.gauss(0, 0.12) * size)
                # Some cut-outs are filled with furniture, or a pasted edge alone would give a person away.
                is_decoy = random.random() < 0.08
                if is_decoy:
                    sprite[..., :3] = props.furniture((sprite.shape[1], sprite.shape[0]), random)
                else:
                    seated.append((*corner, sprite[..., 3] > 127))
                _paint(canvas, seen, sprite, corner, _DESK if is_decoy else len(seated))
            x += size * random.uniform(0.65, 1.3)
        if has_desks:
            desk_top = top + size * random.uniform(0.6, 1.05)
            _paint_desk(canvas, seen, (left, desk_top, span + size, 0.6 * size), slope, props, random)
        top, size = top + row_gap * size, size * growth

    crowd = [_target(seen, number, *seat) for number, seat in enumerate(seated, 1)]
    return np.vstack([_ignore_covered(targets, seen), *(row for row in crowd if row is not None)])


def _paint(
    canvas: np.ndarray, seen: np.ndarray, sprite: np.ndarray, corner: tuple[int, int], who: int
) -> None:
    paste(canvas, sprite, *corner)
    on_canvas, on_sprite = overlap(seen, sprite, *corner)
    seen[on_canvas][sprite[on_sprite][..., 3] > 127] = who


def _paint_desk(
    canvas: np.ndarray,
    seen: np.ndarray,
    place: tuple[float, float, float, float],
    slope: float,
    props: Props,
    random: Random,
) -> None:
    x, y, length, depth = (round(value) for value in place)
    rise = round(slope * length)
    corners = np.array([[0, 0], [length, rise], [length, rise + depth], [0, depth]]) - (0, min(rise, 0))
    mask = np.zeros((abs(rise) + depth, length), np.uint8)
    cv2.fillConvexPoly(mask, corners.astype(np.int32), (255,))
    surface = cv2.resize(props.furniture((128, 32), random), mask.shape[::-1])
    _paint(canvas, seen, cv2.merge([surface, mask]), (x, y + min(rise, 0)), _DESK)


def _target(seen: np.ndarray, number: int, x: int, y: int, mask: np.ndarray) -> np.ndarray | None:
    """The box around what still shows of a person. Without a good part of the head, they are ignored."""
    on_canvas, on_sprite = overlap(seen, mask, x, y)
    showing = np.zeros_like(mask)
    showing[on_sprite] = seen[on_canvas] == number
    left, top, width, height = cv2.boundingRect(showing.view(np.uint8))
    if not width:
        return None
    head = slice(0, len(mask) // 2)
    is_clear = (
        np.count_nonzero(showing[head]) > 0.45 * np.count_nonzero(mask[head]) and min(width, height) > 5
    )
    return np.array([x + left, y + top, x + left + width, y + top + height, PERSON if is_clear else IGNORED])


def _ignore_covered(targets: np.ndarray, seen: np.ndarray) -> np.ndarray:
    targets = targets.copy()
    for row in targets:
        left, top, right, bottom = row[:4].astype(int)
        head = seen[top : (top + bottom) // 2 + 1, left : right + 1]
        if np.count_nonzero(head) > 0.4 * head.size:
            row[4] = IGNORED
    return targets
