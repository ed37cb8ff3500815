"""Sees one camera or video as a box does: the pipeline, then the room's zones, then the actions."""

from typing import NamedTuple, Optional

from edge.actions.folder import SHIPPED_ACTIONS
from edge.actions.model import ActionModel
from edge.actions.watch import ActionWatch, Phones
from edge.behaviour.names import PHONE
from edge.capture.frame import Frame
from edge.config import Analysis, Config
from edge.inference.backend import Backend
from edge.pipeline import Networks, Pipeline, Sighting
from edge.publishing.counts import is_published
from edge.room.zones import Zones


def load_actions(backend: Backend, settings: Analysis) -> ActionModel:
    """A model folder's own, if it has them."""
    own = settings.models / "actions" if settings.models else SHIPPED_ACTIONS
    return ActionModel(backend, settings.action_prior, own if own.exists() else SHIPPED_ACTIONS)


def actions_if_published(backend: Backend, config: Config) -> Optional[ActionModel]:
    return load_actions(backend, config.analysis) if is_published(PHONE, config.publish.behaviours) else None


class Observation(NamedTuple):
    everybody: Sighting
    counted: Sighting
    phones: Optional[Phones]


class Observer:
    def __init__(self, networks: Networks, zones: Optional[Zones], actions: Optional[ActionModel]) -> None:
        self._pipeline, self._zones = Pipeline(networks), zones
        self._actions = ActionWatch(actions) if actions else None
        self.stopwatch = self._pipeline.stopwatch

    def see(self, frame: Frame) -> Observation:
        everybody = self._pipeline.analyse(frame)
        counted = self._zones.counted(everybody, frame.size_wh) if self._zones else everybody
        picture = self._pipeline.picture
        if self._actions is None or picture is None:
            return Observation(everybody, counted, None)
        phones = self._actions.look(frame, picture, counted.people)
        self.stopwatch.lap("actions")
        return Observation(everybody, counted, phones)
