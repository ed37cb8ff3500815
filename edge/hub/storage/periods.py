"""How long a database keeps things. It remembers that itself, so a hub without settings shortens nothing."""

import logging
from dataclasses import asdict, replace

from sqlalchemy import Connection, Engine, select, update

from edge.hub.settings import Keep
from edge.hub.storage.database import writing
from edge.hub.storage.tables import installation

log = logging.getLogger(__name__)

_PERIODS = select(installation.c.seconds_days, installation.c.minutes_days)


def periods_of(connection: Connection) -> Keep:
    return Keep(*connection.execute(_PERIODS).one())


def set_periods(engine: Engine, wanted: Keep) -> None:
    """Changes those that `wanted` names, for every hub of this database."""
    named = {key: days for key, days in asdict(wanted).items() if days}
    with writing(engine) as connection:
        before = Keep(*connection.execute(_PERIODS.with_for_update()).one())
        after = replace(before, **named)
        connection.execute(update(installation).values(asdict(after)))
    for key, days in asdict(after).items():
        earlier = getattr(before, key)
        if not days:
            log.warning(
                "This database is from a release that did not record keep.%s."
                " Nothing is deleted by that period until you set it in the file of --config",
                key,
            )
        elif earlier and days < earlier:
            log.warning("keep.%s is cut from %d to %d, for every hub of this database", key, earlier, days)
        else:
            log.info("Keeping %s for %d days", key.removesuffix("_days"), days)
