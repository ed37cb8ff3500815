"""Arithmetic on boxes, which are rows of x1, y1, x2, y2."""

import numpy as np


def sizes(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, 2:] - boxes[:, :2]


def centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def grown(boxes: np.ndarray, share: float) -> np.ndarray:
    """With a margin all round, of this share of each box's longer side."""
    return boxes + share * sizes(boxes).max(axis=1, keepdims=True) * [-1, -1, 1, 1]


def shared_areas(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """(N, 4) and (M, 4) to (N, M)."""
    a, b = these.T[:, :, None], those.T[:, None, :]
    width = np.minimum(a[2], b[2]) - np.maximum(a[0], b[0])
    height = np.minimum(a[3], b[3]) - np.maximum(a[1], b[1])
    return np.maximum(width, 0) * np.maximum(height, 0)


def iou(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """(N, 4) and (M, 4) to (N, M): shared area over joint area."""
    shared = shared_areas(these, those)
    return shared / np.maximum(areas(these)[:, None] + areas(those) - shared, 1e-9)
