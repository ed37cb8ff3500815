"""DETR finds the people whom a set's labels leave out, so that they are not taught as background."""

import cv2
import numpy as np
import torch
from transformers import DetrForObjectDetection

from edge.geometry import areas, shared_areas, sizes
from edge.training.labelling.imagenet import imagenet_input
from edge.training.labels.records import Person, Picture, boxes_of
from edge.training.loop import DEVICE, fast_precision
from edge.training.networks.weights import from_hub

_MODEL = "facebook/detr-resnet-50"
_LONGER_SIDE, _LARGEST_ENLARGEMENT = 1200, 2
_SURE, _POSSIBLE = 0.95, 0.5
_STANDING_SHAPE = 2.1  # height over width


class PeopleFinder:
    def __init__(self, hub_name: str = _MODEL) -> None:
        self._network = from_hub(DetrForObjectDetection, hub_name).to(DEVICE)

    @torch.no_grad()
    def complete(self, picture: Picture) -> None:
        scale = min(_LONGER_SIDE / max(picture.size), _LARGEST_ENLARGEMENT)
        with fast_precision():
            output = self._network(imagenet_input(cv2.resize(picture.pixels, None, fx=scale, fy=scale)))
        scores = output.logits[0].float().softmax(1)[:, self._network.config.label2id["person"]].cpu().numpy()
        centres, extents = np.hsplit(output.pred_boxes[0].float().cpu().numpy(), 2)
        boxes = np.hstack([centres - extents / 2, centres + extents / 2]).clip(0, 1) * (picture.size * 2)
        add_missing_people(picture, boxes[scores > _POSSIBLE], scores[scores > _POSSIBLE])


def add_missing_people(picture: Picture, boxes: np.ndarray, scores: np.ndarray) -> None:
    """Sure finds become people, and doubtful ones ignored regions."""
    if picture.single_person:
        _frame_single_person(picture, boxes)
        return
    labelled = boxes_of(picture.people)
    usual_height = np.median(sizes(labelled)[:, 1]) if len(labelled) else 0
    for box, score in zip(boxes, scores, strict=True):
        width, height = box[2:] - box[:2]
        if min(width, height) < 4 or _is_labelled(box, labelled):
            continue
        is_standing = height > max(_STANDING_SHAPE * width, 1.6 * usual_height)
        # DETR draws seated people with their legs, unlike classroom sets, so there it only adds the teacher.
        is_trusted = score > _SURE and (is_standing or not len(labelled))
        picture.people.append(Person(box, ("standing",) if is_standing else (), ignored=not is_trusted))


def _is_labelled(box: np.ndarray, labelled: np.ndarray) -> bool:
    """Whether a label covers the same head and shoulders."""
    shared = shared_areas(box[None], labelled)[0] / np.minimum(areas(labelled), areas(box[None])).clip(1)
    is_level = abs(labelled[:, 1] - box[1]) < 0.45 * sizes(labelled)[:, 1]
    is_as_wide = sizes(labelled)[:, 0] > 0.55 * (box[2] - box[0])
    return bool(((shared > 0.5) & is_level & is_as_wide).any())


def _frame_single_person(picture: Picture, boxes: np.ndarray) -> None:
    """The largest find, if it is large, replaces the whole frame as the box of a clip's person."""
    person, largest_first = picture.people[0], list(boxes[np.argsort(-areas(boxes))])
    if largest_first and areas(boxes).max() > 0.25 * np.prod(picture.size):
        person.box = largest_first.pop(0)
        picture.people += [Person(box, ignored=True) for box in largest_first]
