"""The appliance: camera in, one record a second out."""

import logging
import secrets
import threading
import time
from contextlib import ExitStack, closing

from edge.capture.camera import LiveCamera
from edge.capture.sources import Source
from edge.config import Config
from edge.errors import BadPicture
from edge.inference.choice import open_backend
from edge.models.manifest import load_models
from edge.pipeline import Networks, Pipeline
from edge.publishing.broker import Broker
from edge.publishing.counts import Tally
from edge.publishing.publisher import Publisher, State

log = logging.getLogger(__name__)

WAIT_FOR_FRAME_S = 0.2


def run_daemon(config: Config, source: Source, stop: threading.Event) -> None:
    """Runs until `stop` is set or a video ends. The calling thread owns the GPU."""
    broker, models = Broker(config.mqtt), load_models(config.analysis.models)
    with ExitStack() as stack:
        publisher = stack.enter_context(closing(Publisher(broker, config.room)))
        camera = stack.enter_context(closing(LiveCamera(source, config.camera)))
        backend = stack.enter_context(open_backend(config.analysis, config.storage.dir))
        pipeline = Pipeline(Networks(backend, models, config.analysis.classifier))
        log.info("Running with %s", backend.description)
        _count(camera, pipeline, publisher, config.analysis.fps, stop)


def _count(
    camera: LiveCamera, pipeline: Pipeline, publisher: Publisher, fps: int, stop: threading.Event
) -> None:
    tally = Tally(secrets.token_hex(6), lambda: time.time() - time.monotonic(), publisher.publish_counts)
    has_refused = False
    try:
        while not (stop.is_set() or camera.ended):
            frame = camera.newest(WAIT_FOR_FRAME_S)
            if frame is None:
                tally.advance_to(time.monotonic() - WAIT_FOR_FRAME_S)  # a frame may be on its way to us
                if camera.fault:
                    publisher.set_state(State.NO_CAMERA)
                continue

            publisher.set_state(State.RUNNING)
            tally.advance_to(frame.time_s)  # so that the last second's record waits for no inference
            try:
                tally.add(frame.time_s, pipeline.analyse(frame).behaviours)
            except BadPicture as refusal:
                if not has_refused:  # once, not at every frame
                    log.warning("Skipping frames: the camera %s", refusal)
                has_refused = True
            stop.wait(tally.next_turn_s(frame.time_s, fps) - time.monotonic())
    finally:
        tally.finish()
