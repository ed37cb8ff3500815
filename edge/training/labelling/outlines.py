"""Segment Anything draws people's outlines, so that they can be cut out and pasted into other rooms."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch.nn import functional
from transformers import SamModel

from edge.geometry import iou
from edge.training.labelling.imagenet import imagenet_input
from edge.training.labels.records import NOSE, SHOULDERS, VISIBLE, Person, Picture
from edge.training.loop import DEVICE, fast_precision
from edge.training.networks.weights import from_hub
from edge.training.samples.canvas import affine, moved, warp

_MODEL = "facebook/sam-vit-base"
# It takes 1024 x 1024 pixels, where a student is too small to outline well. So it gets a sheet of close-ups.
_TILES, _TILE = 4, 256
PEOPLE_PER_SHEET = _TILES**2
_FOREGROUND, _NO_POINT = 1, -10
_POINTERS = [NOSE, *SHOULDERS]  # they say whom a box means, where it holds a neighbour too


class Outliner:
    def __init__(self, hub_name: str = _MODEL) -> None:
        self._network = from_hub(SamModel, hub_name).to(DEVICE)

    @torch.no_grad()
    def outline(self, people: Sequence[tuple[Picture, Person]]) -> None:
        """Sets the outlines of up to PEOPLE_PER_SHEET people."""
        sheet = np.zeros((_TILES * _TILE, _TILES * _TILE, 3), np.uint8)
        tiles, matrices, prompts = [], [], []
        for number, (picture, person) in enumerate(people):
            top, left = (_TILE * place for place in divmod(number, _TILES))
            scale = _TILE / (1.2 * person.size.max())
            matrices.append(affine(person.box[:2] + person.size / 2, np.full(2, _TILE / 2), (scale, scale)))
            tiles.append(np.s_[top : top + _TILE, left : left + _TILE])
            sheet[tiles[-1]] = warp(picture.pixels, matrices[-1], (_TILE, _TILE))
            corners_and_joints = np.vstack([person.box.reshape(2, 2), person.joints[_POINTERS, :2]])
            prompts.append(moved(corners_and_joints, matrices[-1]) + np.array([left, top]))

        points = torch.tensor(np.array(prompts), dtype=torch.float32, device=DEVICE)[None]
        kinds = np.where(
            [person.joints[_POINTERS, 2] == VISIBLE for _, person in people], _FOREGROUND, _NO_POINT
        )
        with fast_precision():
            output = self._network(
                imagenet_input(sheet),
                input_boxes=points[:, :, :2].flatten(2),
                input_points=points[:, :, 2:],
                input_labels=torch.tensor(kinds, device=DEVICE)[None],
                multimask_output=False,
            )
        masks = functional.interpolate(output.pred_masks[0].float(), len(sheet), mode="bilinear")[:, 0] > 0
        cut = torch.stack([mask[tile] for mask, tile in zip(masks, tiles, strict=True)]).byte().cpu().numpy()
        for (_, person), mask, matrix in zip(people, cut, matrices, strict=True):
            outline = [moved(polygon, np.linalg.inv(matrix)) for polygon in polygons_of(mask)]
            if is_whole(outline, person.box):
                person.outline = outline


def is_whole(outline: list[np.ndarray], box: np.ndarray) -> bool:
    """An outline in many pieces, or much smaller than its box, has lost part of the person."""
    if not 0 < len(outline) <= 2:
        return False
    corners = np.vstack(outline)
    return bool(iou(np.r_[corners.min(axis=0), corners.max(axis=0)][None], box[None])[0, 0] > 0.55)


def polygons_of(mask: np.ndarray) -> list[np.ndarray]:
    """The outlines of a mask's pieces, without its specks."""
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 5)))
    contours = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    pieces = (contour for contour in contours if cv2.contourArea(contour) > mask.size / 300)
    return [cv2.approxPolyDP(piece, 1.5, True)[:, 0].astype(float) for piece in pieces]
