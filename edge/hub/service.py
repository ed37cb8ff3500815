"""The running hub: the intake, its chores and the pages."""

import gc
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from edge.errors import UserError
from edge.hub.intake.inbox import Inbox
from edge.hub.intake.loop import Intake
from edge.hub.notifier import Notifier
from edge.hub.reporting.export import rooms_named
from edge.hub.settings import Settings
from edge.hub.storage.database import explaining, fault_of, name_of, open_database
from edge.hub.storage.periods import set_periods
from edge.hub.storage.retention import purge
from edge.hub.web.server import Address, check_exposure, pages_in_a_process

log = logging.getLogger(__name__)


def run_hub(inbox: Inbox, database: str | None, address: Address, settings: Settings) -> None:
    check_exposure(address, settings)
    settings.zone_of("")  # fails now, and not at the first alert
    engine = open_database(database)
    warn_of_unknown_names(engine, settings)
    gc.freeze()  # or large batches would set off searches of all the libraries' objects
    with (
        collecting(inbox, engine, settings) as jobs,
        pages_in_a_process(engine, address, settings) as (url, is_serving),
    ):
        log.info("Storing what %s gets in %s", inbox.broker.name, name_of(engine.url))
        log.info("The pages are at %s", url)
        while not wait(jobs, timeout=1, return_when=FIRST_COMPLETED).done:
            if not is_serving():
                raise UserError("the process that serves the pages has died")


@contextmanager
def collecting(inbox: Inbox, engine: Engine, settings: Settings) -> Iterator[list[Future]]:
    """Subscribes, and then works in threads until the block ends. A thread's fault is raised then."""
    stop, notifier = threading.Event(), Notifier(engine, settings)
    with explaining(engine.url):
        set_periods(engine, settings.keep)
        intake = Intake(inbox, engine)
    with ThreadPoolExecutor(3) as threads:
        try:
            jobs = [
                threads.submit(intake.run, stop),
                threads.submit(_every, 0.25, notifier.send_due, stop),
                threads.submit(_every, 600, lambda now: purge(engine, now, stop), stop),
            ]
            yield jobs
        finally:
            stop.set()
            notifier.finish(timeout_s=3)
    for job in jobs:
        job.result()


def warn_of_unknown_names(engine: Engine, settings: Settings) -> None:
    with explaining(engine.url):
        heard = [(room.site, room.name) for room in rooms_named(engine, None, None)]
    if heard:
        for name in settings.unknown_names(heard):
            log.warning("No room that has been heard fits %s; check its spelling and case", name)


def _every(period_s: float, chore: Callable[[int], None], stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            chore(int(time.time()))
        except DBAPIError as error:  # the intake tells the log
            log.debug("%s", fault_of(error))
        stop.wait(period_s)
