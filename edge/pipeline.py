"""From a frame to the people in it and their behaviours.

It does no I/O and reads no clock, so a recording always replays to the same result.
"""

from typing import List, NamedTuple

from edge.behaviour.skeleton_classifier import SkeletonClassifier
from edge.behaviour.verdict import name_behaviours
from edge.capture.frame import Frame
from edge.config import Classifier
from edge.errors import UserError
from edge.inference.backend import Backend
from edge.models.manifest import Models
from edge.people import People
from edge.perception.detector import Detector
from edge.perception.pose import PoseEstimator
from edge.skeleton.correction import correct
from edge.tracking.tracker import Tracker


class Networks:
    """The loaded models. They remember nothing, so any number of pipelines can share them."""

    def __init__(self, backend: Backend, models: Models, classifier: Classifier) -> None:
        if classifier is Classifier.IMAGE and not models.pose.behaviours:
            raise UserError(f"{models.pose.file}: has no image head, so choose the classifier skeleton")
        self.backend = backend
        self.detector = Detector(backend, models.detector)
        self.pose = PoseEstimator(backend, models.pose)
        self.skeleton = SkeletonClassifier(models.skeleton) if classifier is Classifier.SKELETON else None


class Sighting(NamedTuple):
    people: People
    behaviours: List[str]


class Pipeline:
    """Follows one camera or one video. A single image is a video of one frame."""

    def __init__(self, networks: Networks) -> None:
        self._networks = networks
        self._tracker = Tracker()

    def analyse(self, frame: Frame) -> Sighting:
        networks = self._networks
        picture = networks.backend.upload(frame.pixels)
        people = networks.detector.find(picture)
        people = networks.pose.describe(picture, people)
        people = correct(people)
        people = self._tracker.update(people, frame.time_s)
        postures = (
            networks.skeleton.classify(people.joints, frame.size_wh) if networks.skeleton else people.postures
        )
        return Sighting(people, name_behaviours(postures, people.boxes))
