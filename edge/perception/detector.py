"""Finds the people in a picture."""

import cv2
import numpy as np

from edge.errors import BadPicture, UserError
from edge.geometry import areas, iou, shared_areas, sizes
from edge.inference import windows
from edge.inference.backend import Backend, Picture
from edge.models.manifest import BoxFormat, DetectorModel
from edge.people import People

MOST_PEOPLE = 500
FAINT = 1 / 3  # of the model's threshold
SAME_PLACE = 0.4  # overlap
PART_OVERLAP, PART_SIZE_RATIO = 0.6, 4
NOWHERE = np.zeros((0, 4))


class Detector:
    def __init__(self, backend: Backend, model: DetectorModel) -> None:
        self._model, self.network = model, backend.load(model)

    def find(self, picture: Picture, expected: np.ndarray = NOWHERE) -> People:
        """Boxes and scores, the surest first. Where a person is `expected`, a fainter sign will do."""
        threshold = self._model.threshold
        if not len(expected):
            return self._above(threshold, picture)
        found = self._above(FAINT * threshold, picture)
        return found[_are_credible(found.boxes, found.scores > threshold, expected)]

    def _above(self, threshold: float, picture: Picture) -> People:
        model = self._model
        window = windows.whole_picture(picture.size_wh, model.input)
        outputs = self.network.run(picture, window)
        boxes, scores = outputs[model.outputs.boxes], outputs[model.outputs.scores]
        self._check_shapes(boxes, scores)

        scores = scores[0, :, model.person_class]
        likely = np.flatnonzero(scores > threshold)
        boxes, scores = self._as_corners(boxes[0].take(likely, axis=0)), scores[likely]
        best = self._best_of_each_person(boxes, scores)
        people = np.count_nonzero(scores[best] > model.threshold)
        if people > MOST_PEOPLE:
            raise BadPicture(f"shows {people} people, and the limit is {MOST_PEOPLE}")

        corners = windows.to_picture(boxes[best].reshape(1, -1, 2), window)
        boxes = np.clip(corners, 0, picture.size_wh).reshape(-1, 4).astype(np.float32)
        in_picture = sizes(boxes).min(axis=1) >= 1  # and not in the padding beside it
        return People.boxes_only(boxes[in_picture], scores[best][in_picture])

    def _as_corners(self, boxes: np.ndarray) -> np.ndarray:
        if self._model.box_format is BoxFormat.CORNERS:
            return boxes
        centre, half = boxes[:, :2], boxes[:, 2:] / 2
        return np.hstack([centre - half, centre + half])

    def _best_of_each_person(self, boxes: np.ndarray, scores: np.ndarray) -> np.ndarray:
        rectangles = np.hstack([boxes[:, :2], sizes(boxes)])
        kept = cv2.dnn.NMSBoxes(rectangles.tolist(), scores.tolist(), 0, self._model.nms_iou)
        best = np.array(kept, int).reshape(-1)
        return best[~_are_parts(boxes[best])] if self._model.drop_parts else best

    def _check_shapes(self, boxes: np.ndarray, scores: np.ndarray) -> None:
        person_class = self._model.person_class
        if scores.ndim != 3 or boxes.shape != (1, scores.shape[1], 4) or scores.shape[2] <= person_class:
            raise UserError(
                f"{self._model.file}: gives boxes {boxes.shape} and scores {scores.shape}, "
                f"but a detector must give (1, K, 4) and (1, K, at least {person_class + 1})"
            )


def _are_parts(boxes: np.ndarray) -> np.ndarray:
    """NMS lets a second box round a person's head and shoulders through, since it overlaps too little.

    One far smaller than its surer neighbour is more likely somebody in a row behind.
    """
    area = areas(boxes)
    smaller, larger = np.minimum.outer(area, area), np.maximum.outer(area, area)
    one_person = (shared_areas(boxes, boxes) > PART_OVERLAP * smaller) & (larger < PART_SIZE_RATIO * smaller)
    return np.triu(one_person, 1).any(axis=0)


def _are_credible(boxes: np.ndarray, sure: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The sure boxes, and for each expected person whom those leave out, the faint one that fits best."""
    credible = sure.copy()
    if len(boxes):
        overlap = iou(expected, boxes)
        left_out = (overlap * sure).max(axis=1) < SAME_PLACE
        credible[overlap.argmax(axis=1)[left_out & (overlap.max(axis=1) >= SAME_PLACE)]] = True
    return credible
