"""Plays clips to the box's own watch. The networks are the dear part, so what they found can be kept."""

import hashlib
import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.aggression.model import Model
from edge.aggression.published import SaliencyMeter, saliency
from edge.aggression.report import events_seen
from edge.aggression.spots import Heat
from edge.aggression.watch import OLDEST_SEARCH_S, AggressionWatch
from edge.capture.frame import Frame
from edge.files import sha256_of, write_atomically
from edge.models.manifest import Models
from edge.people import People
from edge.pipeline import Networks
from edge.training.aggression.clips import Example

Searches = dict[float, People]  # by the frame's time
UNFITTED = Model([], np.zeros((0, 1)), np.zeros(1), np.zeros(1), 0.0)


class Player:
    def __init__(self, networks: Networks, models: Models, cache: Path) -> None:
        self._networks, self._cache = networks, cache
        # Their weights and settings decide what is found, and where they lie does not.
        self._models_key = repr(
            [
                replace(model, file=Path(), sha256=sha256_of(model.file))
                for model in (models.detector, models.pose)
            ]
        )

    def features(self, clip: Example, is_seated: bool = False) -> list[dict[str, float]]:
        """Of every spot at every turn. Where people stay seated, one search serves for longer."""
        rows = []
        people, searched_s = People.nobody(), -np.inf
        with self._searches(clip) as searches:
            watch = _RememberingWatch(self._networks, UNFITTED, searches)
            for frame in clip.frames():
                if heat := watch.heat_if_due(frame):
                    if not is_seated or frame.time_s - searched_s >= OLDEST_SEARCH_S:
                        people, searched_s = watch.recent_people(frame, heat), frame.time_s
                    rows += [features for _, features in watch.evidence(frame, heat, people)]
        return rows

    def events(self, clip: Example, model: Model) -> list[dict]:
        """What `analyse --report events` would list."""
        with self._searches(clip) as searches:
            return events_seen(clip.frames(), _RememberingWatch(self._networks, model, searches))

    def readings(self, clip: Example, changes: Sequence[int]) -> dict[int, np.ndarray]:
        """The published detector's, (glimpses, 2) for each change, given the people of the nearest search."""
        meters, rows = [SaliencyMeter(change) for change in changes], []
        with self._searches(clip) as searches:
            watch = _RememberingWatch(self._networks, UNFITTED, searches)
            for frame in clip.frames():
                if heat := watch.heat_if_due(frame):
                    watch.recent_people(frame, heat)
        for frame in clip.frames() if searches else ():
            people = searches[min(searches, key=lambda time_s: abs(time_s - frame.time_s))]
            for glimpse in frame.glimpses:
                salient = saliency(glimpse.pixels)
                rows += [meter.read(glimpse, salient, people, frame.size_wh[0]) for meter in meters]
        return dict(zip(changes, np.reshape(rows, (-1, len(changes), 2)).swapaxes(0, 1), strict=True))

    def file_for(self, clip: Example) -> Path:
        return self._cache / hashlib.sha256((self._models_key + sha256_of(clip.path)).encode()).hexdigest()

    @contextmanager
    def _searches(self, clip: Example) -> Iterator[Searches]:
        file = self.file_for(clip)
        searches = pickle.loads(file.read_bytes()) if file.exists() else {}
        known = len(searches)
        yield searches
        if len(searches) > known:
            write_atomically(file, pickle.dumps(searches))


class _RememberingWatch(AggressionWatch):
    def __init__(self, networks: Networks, model: Model, searches: Searches) -> None:
        super().__init__(networks, model)
        self._searches = searches

    def search(self, frame: Frame, heat: Heat) -> People:
        time_s = round(frame.time_s, 3)
        if time_s not in self._searches:
            self._searches[time_s] = super().search(frame, heat)
        return self._searches[time_s]
