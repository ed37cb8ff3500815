"""The appliance: camera in, one record a second out. This assembles it, and service/loop.py runs it."""

import logging
import secrets
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Callable, Optional

from edge import watchdog
from edge.aggression.model import load_model
from edge.aggression.watch import AggressionWatch
from edge.capture.argus import ArgusRestarts
from edge.capture.camera import LiveCamera
from edge.capture.sources import cameras_of, name_of
from edge.clock import Clock
from edge.config import Config
from edge.health.reporter import HealthReporter
from edge.inference.choice import open_backend
from edge.models.manifest import load_models
from edge.observer import Observer, actions_if_published
from edge.pipeline import Networks
from edge.preview.viewfinder import Viewfinder
from edge.publishing.broker import Broker
from edge.publishing.counts import Payload, Tally
from edge.publishing.events import Events
from edge.publishing.outbox import Outbox
from edge.publishing.publisher import Publisher
from edge.room.zones import Zones
from edge.service.alerts import Alerts
from edge.service.announcer import Announcer
from edge.service.counter import Counter
from edge.service.duty import Duty
from edge.service.eye import Eye
from edge.service.loop import Loop
from edge.service.storage import claimed
from edge.service.switches import Switches
from edge.spool.spool import Spool

log = logging.getLogger(__name__)


def run_daemon(
    config: Config, config_folder: Path, stop: threading.Event, scratch_dir: Optional[Path] = None
) -> None:
    """Runs until `stop` is set or a video ends. The calling thread owns the GPU.

    With a `scratch_dir`, only engines are kept in the config's storage folder, and all else there.
    """
    folder, boot, clock = scratch_dir or config.storage.dir, secrets.token_hex(6), Clock(config.clock)
    cameras, argus = cameras_of(config, config_folder), ArgusRestarts()
    Broker(config.mqtt)  # refuses bad settings before anything has started
    models, fights = load_models(config.analysis.models), load_model(config.analysis.models)
    with ExitStack() as stack:
        # These close in reverse: the last counts and events, then the last status, the spool and the cameras.
        stack.enter_context(claimed(folder))
        live = (LiveCamera(source, camera, config.alerts.aggression, argus) for source, camera in cameras)
        eye, *other_eyes = (
            stack.enter_context(closing(Eye(camera, is_counting=number == 0)))
            for number, camera in enumerate(live)
        )
        viewfinder = stack.enter_context(closing(Viewfinder(folder)))
        spool, switches = Spool(folder, most=config.storage.spool_hours * 3600), Switches(folder)
        outbox = stack.enter_context(closing(Outbox(spool, config.publish.backlog_per_second)))
        publisher = stack.enter_context(closing(Publisher(config, outbox, switches.obey)))
        announcer = stack.enter_context(Announcer(boot, publisher, viewfinder))
        health = stack.enter_context(closing(HealthReporter(config, boot, clock, spool, publisher)))

        # From here on, a fault reaches the broker as the status's reason.
        zones, duty = Zones(folder), Duty(config, switches, clock)
        watchdog.report_ready()
        backend = stack.enter_context(open_backend(config.analysis, config.storage.dir))
        networks = Networks(backend, models, config.analysis.classifier)
        actions = actions_if_published(backend, config)
        log.info(
            "Watching %s with %s", ", ".join(name_of(source) for source, _ in cameras), backend.description
        )

        publish_counts = _noting_the(clock, publisher.publish_counts)
        tally = Tally(boot, clock.offset_s, publish_counts, config.publish.behaviours)
        events = Events(boot, clock.offset_s, _noting_the(clock, publisher.publish_event))
        counter = Counter(lambda: Observer(networks, zones, actions), tally, health.meter, clock)
        alerts = Alerts(
            config,
            lambda mask: AggressionWatch(networks, fights, mask),
            zones,
            other_eyes,
            events,
            clock,
        )
        stack.callback(alerts.rest)
        stack.callback(tally.finish)

        loop = Loop(clock, duty, eye, counter, alerts, announcer, viewfinder, config.analysis.fps)
        while not (stop.is_set() or eye.camera.ended):
            loop.turn()
            if not publisher.is_stuck:
                watchdog.report_progress()


def _noting_the(clock: Clock, publish: Callable[[Payload], None]) -> Callable[[Payload], None]:
    return lambda record: publish({**record, "clock_synced": False} if clock.fault() else record)
