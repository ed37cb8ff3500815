"""Watches one camera for a fight. Each test is dearer than the last, and runs only if that one passed.

Its results depend on the frames and their times alone, so a recording always replays to the same result.
"""

from typing import Dict, List, NamedTuple, Optional, Tuple

import numpy as np

from edge.aggression.company import describe_company
from edge.aggression.incidents import Suspicion
from edge.aggression.model import Model, load_model
from edge.aggression.movement import MovementMeter
from edge.aggression.spots import Heat, Spot, spots_among
from edge.aggression.stir import Mask, Stir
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


class Lead(NamedTuple):
    """A second of motion that deserves a closer look. It can wait for one, since it holds its own pixels."""

    frame: Frame
    heat: Heat
    urgency: float  # from 0 to about 1


class AggressionWatch:
    def __init__(
        self, networks: Networks, model: Optional[Model] = None, mask: Optional[Mask] = None
    ) -> None:
        self._networks, self._model, self._mask = networks, model or load_model(), mask
        self._stir, self._meter = Stir(), MovementMeter()
        self._size_wh, self._found = (0, 0), People.nobody()
        self._judging, self._searched_s = Pace(JUDGE_EVERY_S), -1e9
        self.has_judged = False  # a video may be too short or too slow for that

    def look(self, frame: Frame, people: Optional[People]) -> Optional[Suspicion]:
        lead = self.glance(frame, people)
        return self.follow(lead) if lead else None

    def glance(self, frame: Frame, people: Optional[People]) -> Optional[Lead]:
        """Runs no network. `people` are those whom a pipeline has found in this frame, if one has."""
        heat = self.heat_if_due(frame)
        if heat is None:
            return None
        if people is None and frame.time_s - self._searched_s < OLDEST_SEARCH_S:
            people = self._found
        if people is None or self._has_searched_by(frame.time_s) or not heat.is_explained_by(people.boxes):
            return Lead(frame, heat, WORTH_A_SEARCH + heat.mean)
        first_sight = self._judge(frame, heat, people)
        if first_sight is None or first_sight.score < WORTH_A_SEARCH:
            return None
        return Lead(frame, heat, first_sight.score)

    def needs_a_search(self, lead: Lead) -> bool:
        return not self._has_searched_by(lead.frame.time_s)

    def follow(self, lead: Lead) -> Optional[Suspicion]:
        """An alert always rests on a search of our own: a tracker is slow to count those who rush in."""
        suspicion = self._judge(lead.frame, lead.heat, self.recent_people(lead.frame, lead.heat))
        return suspicion if suspicion and suspicion.score >= WORTH_AN_ALERT else None

    def heat_if_due(self, frame: Frame) -> Optional[Heat]:
        """Takes in the frame's glimpses. None unless it is time to judge, and something has kept moving."""
        if frame.size_wh != self._size_wh:
            self._size_wh, self._stir, self._searched_s = frame.size_wh, Stir(), -1e9
        for glimpse in frame.glimpses:
            self._stir.add(glimpse)
        if not (frame.glimpses and self._judging.is_due(frame.time_s)):
            return None
        self.has_judged |= self._stir.is_long_enough
        shares = self._stir.heat(self._mask)
        return None if shares is None else Heat(shares, self._stir.moments, frame.size_wh[0])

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
        moments, width = heat.moments, frame.size_wh[0]
        return [
            (spot, {**self._meter.describe(moments, spot, width), **describe_company(people, spot, heat)})
            for spot in spots_among(people, heat)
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
