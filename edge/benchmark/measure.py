"""The measurements. Ours and the peer's take turns, so that heat and other load fall on both alike."""

import time
from pathlib import Path
from typing import Callable, Dict, List, NamedTuple

import numpy as np

from edge.benchmark.crowd import crowd
from edge.capture.frame import Frame
from edge.capture.videos import Video
from edge.inference import windows
from edge.inference.backend import Backend
from edge.models.manifest import DetectorModel
from edge.pipeline import Networks, Pipeline

WARM_UP_ROUNDS = 2
FRAMES_A_TURN = 10


class Peer:
    """Takes the same decoded frame through the same upload and resize. It is spared even its NMS."""

    def __init__(self, backend: Backend, model: DetectorModel) -> None:
        self._backend, self._model, self._network = backend, model, backend.load(model)

    def time_frame(self, pixels: np.ndarray) -> Dict[str, float]:
        began_s, engine_s = time.perf_counter(), self._network.engine_s
        picture = self._backend.upload(pixels)
        self._network.run(picture, windows.whole_picture(picture.size_wh, self._model.input))
        return {"peer": time.perf_counter() - began_s, "peer's engine": self._network.engine_s - engine_s}


class Timing(NamedTuple):
    people: float  # found in a frame
    seconds: Dict[str, float]  # a frame, by stage, with "end to end", "outside engines" and the peer's

    @property
    def times_the_peers_speed(self) -> float:
        return self.seconds["peer"] / self.seconds["end to end"]


def fresh_frames(networks: Networks, peer: Peer, people: int, rounds: int) -> Timing:
    """Medians. Each frame meets a new pipeline, so nothing is reused."""
    frame = Frame(crowd(people), 0.0)
    samples = [
        {**_time_frame(networks, Pipeline(networks), frame), **peer.time_frame(frame.pixels)}
        for _ in range(WARM_UP_ROUNDS + rounds)
    ]
    return _summary(samples[WARM_UP_ROUNDS:], np.median)


def steady_state(networks: Networks, peer: Peer, video: Path, fps: int) -> Timing:
    """Means over all but a video's first frame, since here cheap and dear frames alternate."""
    pipeline, samples = Pipeline(networks), []
    for number, frame in enumerate(Video(video).frames(fps)):
        samples.append(_time_frame(networks, pipeline, frame))
        if number % FRAMES_A_TURN == 1:
            samples[-1].update(peer.time_frame(frame.pixels))
    return _summary(samples[1:], np.mean)


def _time_frame(networks: Networks, pipeline: Pipeline, frame: Frame) -> Dict[str, float]:
    def engines_s() -> float:
        return networks.detector.network.engine_s + networks.pose.network.engine_s

    pipeline.stopwatch.spent_s.clear()
    engines_before_s, began_s = engines_s(), time.perf_counter()
    people = len(pipeline.analyse(frame).people)
    total_s = time.perf_counter() - began_s
    outside_s = total_s - (engines_s() - engines_before_s)
    return {
        "people": people,
        **pipeline.stopwatch.spent_s,
        "end to end": total_s,
        "outside engines": outside_s,
    }


def _summary(samples: List[Dict[str, float]], average: Callable[..., float]) -> Timing:
    averages = {
        name: float(average([sample[name] for sample in samples if name in sample])) for name in samples[0]
    }
    return Timing(averages.pop("people"), averages)
