"""The measurements. Ours and the peer's take turns, so that heat and other load fall on both alike."""

import time
from pathlib import Path
from typing import Callable, Dict, List, NamedTuple

import numpy as np

from edge.actions.model import ActionModel
from edge.aggression.model import Model
from edge.aggression.watch import AggressionWatch
from edge.benchmark.crowd import crowd
from edge.capture.frame import Frame
from edge.capture.videos import Video
from edge.errors import BadPicture
from edge.inference import windows
from edge.inference.backend import Backend
from edge.models.manifest import DetectorModel
from edge.observer import Observer
from edge.pipeline import Networks

WARM_UP_ROUNDS = 2
FRAMES_A_TURN = 10
END_TO_END = "end to end"  # from a decoded frame to behaviours
EVERYTHING = "with both"  # actions and aggression


class Peer:
    """Takes the same decoded frame through the same upload and resize. It is spared even its NMS."""

    def __init__(self, backend: Backend, model: DetectorModel) -> None:
        self._backend, self._model, self._network = backend, model, backend.load(model)

    def time_frame(self, pixels: np.ndarray) -> Dict[str, float]:
        began_s, engine_s = time.perf_counter(), self._network.engine_s
        picture = self._backend.upload(pixels)
        self._network.run(picture, windows.whole_picture(picture.size_wh, self._model.input))
        return {"peer": time.perf_counter() - began_s, "peer's engine": self._network.engine_s - engine_s}


class Box(NamedTuple):
    """All the models that a box runs by default."""

    networks: Networks
    actions: ActionModel
    fights: Model


class Timing(NamedTuple):
    people: float  # found in a frame
    seconds: Dict[str, float]  # a frame: by stage, their sums, and the peer's

    def times_the_peers_speed(self, total: str) -> float:
        return self.seconds["peer"] / self.seconds[total]


def fresh_frames(box: Box, peer: Peer, people: int, rounds: int) -> Timing:
    """Medians. Each frame is a camera's first, so nothing is reused."""
    frame = Frame(crowd(people), 0.0)
    samples = [
        {**_Camera(box).time_frame(frame), **peer.time_frame(frame.pixels)}
        for _ in range(WARM_UP_ROUNDS + rounds)
    ]
    return _summary(samples[WARM_UP_ROUNDS:], np.median)


def steady_state(box: Box, peer: Peer, video: Path, fps: int) -> Timing:
    """Means over all but a video's first frame, since here cheap and dear frames alternate."""
    camera, samples = _Camera(box), []
    for number, frame in enumerate(Video(video).frames(fps, with_glimpses=True)):
        samples.append(camera.time_frame(frame))
        if number % FRAMES_A_TURN == 1:
            samples[-1].update(peer.time_frame(frame.pixels))
    if len(samples) < 2:
        raise BadPicture("shows a single moment, and a steady state needs a video")
    return _summary(samples[1:], np.mean)


class _Camera:
    def __init__(self, box: Box) -> None:
        self._engines = box.networks.detector.network, box.networks.pose.network
        self._observer = Observer(box.networks, None, box.actions)
        self._watch = AggressionWatch(box.networks, box.fights)

    def time_frame(self, frame: Frame) -> Dict[str, float]:
        stages = self._observer.stopwatch.spent_s
        stages.clear()
        engines_before_s, began_s = self._engines_s(), time.perf_counter()
        people = self._observer.see(frame).everybody.people
        engines_s, seen_s = self._engines_s() - engines_before_s, time.perf_counter()
        self._watch.look(frame, people)
        ended_s, actions_s = time.perf_counter(), stages.pop("actions")
        postures_s = seen_s - began_s - actions_s
        return {
            "people": len(people),
            **stages,
            END_TO_END: postures_s,
            "outside engines": postures_s - engines_s,
            "actions": actions_s,
            "aggression": ended_s - seen_s,
            EVERYTHING: ended_s - began_s,
        }

    def _engines_s(self) -> float:
        return sum(network.engine_s for network in self._engines)


def _summary(samples: List[Dict[str, float]], average: Callable[..., float]) -> Timing:
    averages = {
        name: float(average([sample[name] for sample in samples if name in sample])) for name in samples[0]
    }
    return Timing(averages.pop("people"), averages)
