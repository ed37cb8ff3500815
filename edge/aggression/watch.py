"""Watches one camera for a fight. Each test is dearer than the last, and runs only if that one passed.

Its results depend on the frames and their times alone, so a recording always replays to the same result.
"""

from typing import Callable, Dict, List, Optional, Tuple

import numpy as np

from edge.aggression.company import describe_company
from edge.aggression.incidents import Suspicion
from edge.aggression.model import Model, load_model
from edge.aggression.movement import MovementMeter
from edge.aggression.spots import Heat, Spot, spots_among
from edge.aggression.stir import Stir
from edge.capture.frame import Frame
from edge.errors import BadPicture
from edge.pace import Pace, slot_of
from edge.people import People
from edge.pipeline import Networks

JUDGE_EVERY_S = 0.4
SEARCH_EVERY_S = 0.8  # the networks run once in each such turn at most
OLDEST_SEARCH_S = 5.0
FAINT = 2 / 3  # of the detector's threshold: fighters are blurred, and hide each other
MOST_POSED = 10
WORTH_A_SEARCH, WORTH_AN_ALERT = 0.02, 0.5  # scores

Mask = Callable[[float, float], bool]  # whether a place, in shares of the picture, is to be ignored


class AggressionWatch:
    def __init__(
        self, networks: Networks, model: Optional[Model] = None, is_masked: Optional[Mask] = None
    ) -> None:
        self._is_masked = is_masked or (lambda x, y: False)
        self._networks, self._model = networks, model or load_model()
        self._stir, self._meter = Stir(), MovementMeter()
        self._size_wh, self._found = (0, 0), People.nobody()
        self._judging, self._searched_s = Pace(JUDGE_EVERY_S), -1e9

    def look(self, frame: Frame, people: Optional[People]) -> Optional[Suspicion]:
        """`people` are those whom a pipeline has found in this frame. They save searches in a calm room."""
        heat = self.heat_if_due(frame)
        if heat is None:
            return None
        if not self._has_searched_by(frame.time_s):
            if people is None and frame.time_s - self._searched_s < OLDEST_SEARCH_S:
                people = self._found
            if people is not None and heat.is_explained_by(people.boxes):
                glance = self._judge(frame, heat, people)
                if glance is None or glance.score < WORTH_A_SEARCH:
                    return None
        # An alert always rests on a search of our own: a tracker is slow to count those who rush in.
        suspicion = self._judge(frame, heat, self.recent_people(frame, heat))
        return suspicion if suspicion and suspicion.score >= WORTH_AN_ALERT else None

    def heat_if_due(self, frame: Frame) -> Optional[Heat]:
        """Takes in the frame's glimpses. None unless it is time to judge, and something has kept moving."""
        if frame.size_wh != self._size_wh:
            self._size_wh, self._stir, self._searched_s = frame.size_wh, Stir(), -1e9
        for glimpse in frame.glimpses:
            self._stir.add(glimpse)
        if not (frame.glimpses and self._judging.is_due(frame.time_s)):
            return None
        shares = self._stir.heat()
        return None if shares is None else Heat(shares, frame.size_wh[0])

    def recent_people(self, frame: Frame, heat: Heat) -> People:
        if not self._has_searched_by(frame.time_s):
            self._found, self._searched_s = self.search(frame, heat), frame.time_s
        return self._found

    def search(self, frame: Frame, heat: Heat) -> People:
        """Everybody's box, and the skeletons of those who move most."""
        networks = self._networks
        picture = networks.backend.upload(frame.pixels)
        try:
            people = networks.detector.find_faint(picture, FAINT)
        except BadPicture:  # a crowd past the limit
            return People.nobody()
        liveliest = np.argsort(-heat.activity(people.boxes))[:MOST_POSED]
        return people.updated(liveliest, networks.pose.describe(picture, people[liveliest]))

    def evidence(self, frame: Frame, heat: Heat, people: People) -> List[Tuple[Spot, Dict[str, float]]]:
        """Each spot, with its features."""
        moments, width = self._stir.moments, frame.size_wh[0]
        spots = spots_among(people, heat, lambda centre: self._is_masked(*(centre / frame.size_wh).tolist()))
        return [
            (spot, {**self._meter.describe(moments, spot, width), **describe_company(people, spot, heat)})
            for spot in spots
        ]

    def _judge(self, frame: Frame, heat: Heat, people: People) -> Optional[Suspicion]:
        """The worst spot, however harmless."""
        scored = [
            (self._model.score(features), spot) for spot, features in self.evidence(frame, heat, people)
        ]
        if not scored:
            return None
        score, spot = max(scored, key=lambda pair: pair[0])
        x, y = (spot.centre / frame.size_wh).tolist()
        return Suspicion(x, y, score)

    def _has_searched_by(self, time_s: float) -> bool:
        return slot_of(time_s, SEARCH_EVERY_S) == slot_of(self._searched_s, SEARCH_EVERY_S)
