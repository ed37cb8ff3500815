"""The demo's own MQTT broker, on a free port of the loopback address."""

import asyncio
import socket
import sys
import threading
from contextlib import contextmanager
from typing import Any, Iterator

from edge.errors import UserError


@contextmanager
def embedded_broker() -> Iterator[str]:
    """Yields its URL."""
    if sys.version_info < (3, 10):
        raise UserError("the demo's broker needs Python 3.10; with an older one, use `run` and Mosquitto")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*probe.getsockname())

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="broker", daemon=True).start()
    try:
        broker = asyncio.run_coroutine_threadsafe(_start(address), loop).result()
        try:
            yield f"mqtt://{address}"
        finally:
            asyncio.run_coroutine_threadsafe(broker.shutdown(), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)


async def _start(address: str) -> Any:
    from amqtt.broker import Broker

    broker = Broker(
        {
            "listeners": {"default": {"type": "tcp", "bind": address}},
            "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
        }
    )
    await broker.start()
    return broker
