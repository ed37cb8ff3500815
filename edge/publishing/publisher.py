"""Publishes one room's counts and status. No call here waits for the network, except `close`."""

import enum
import hashlib
import json
import logging
import sys
import threading
from collections import deque
from typing import Any, Deque, Optional

from edge.config import Room
from edge.errors import one_line
from edge.publishing.broker import KEEPALIVE_S, Broker, refusal
from edge.publishing.counts import Payload
from edge.publishing.topics import COUNTS, STATUS, topic

log = logging.getLogger(__name__)

MOST_WAITING = 72 * 3600  # records, of about 200 bytes each
FAREWELL_S = 1.0  # how long `close` waits for the last counts, and then for the last status


class State(enum.Enum):
    STARTING = "starting"
    RUNNING = "running"
    NO_CAMERA = "no-camera"
    STOPPED = "stopped"
    LOST = "lost"


class Publisher:
    """Hands paho one message at a time, and the next once the broker has acknowledged it.

    So the queue is ours to bound, and no old status can overtake a new one when paho resends after an outage.
    """

    def __init__(self, broker: Broker, room: Room) -> None:
        self._broker = broker
        self._counts_topic, self._status_topic = (
            topic(room.site, room.id, kind) for kind in (COUNTS, STATUS)
        )
        self._changed = threading.Condition()  # guards all of the following
        self._waiting: Deque[str] = deque(maxlen=MOST_WAITING)
        self._state, self._state_is_due = State.STARTING, False
        self._connected = self._in_flight = self._closed = False
        self._dropped = 0
        self._fault: Optional[str] = None

        # With the same id at each start, a new connection ends the old one, whose will then cannot come late.
        self._client = broker.client("edge" + hashlib.sha256(self._status_topic.encode()).hexdigest()[:19])
        self._client.will_set(self._status_topic, _status(State.LOST), qos=1, retain=True)
        self._client.on_connect = self._on_connect
        self._client.on_connect_fail = self._on_connect_fail
        self._client.on_disconnect = self._on_disconnect
        self._client.on_publish = self._on_publish
        self._client.connect_async(broker.host, broker.port, KEEPALIVE_S)
        self._client.loop_start()
        threading.Thread(target=self._send_until_closed, name="publisher", daemon=True).start()

    def publish_counts(self, record: Payload) -> None:
        with self._changed:
            if len(self._waiting) == self._waiting.maxlen:
                self._dropped += 1
                if self._dropped % 3600 == 1:
                    log.warning(
                        "Too many counts wait for the broker; %d of the oldest are lost", self._dropped
                    )
            self._waiting.append(json.dumps(record))
            self._changed.notify_all()

    def set_state(self, state: State) -> None:
        with self._changed:
            if state is not self._state:
                self._state, self._state_is_due = state, True
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not (self._waiting or self._in_flight), FAREWELL_S)
            unsent = len(self._waiting)
            self._waiting.clear()
            self.set_state(State.STOPPED)
            self._changed.wait_for(lambda: not (self._state_is_due or self._in_flight), FAREWELL_S)
            self._closed = True
            self._changed.notify_all()
        if unsent:
            log.warning("%d counts records never reached the broker", unsent)
        self._client.disconnect()  # ends paho's thread; joining it could wait on a dead network
        with self._changed:
            self._changed.wait_for(lambda: not self._connected, FAREWELL_S / 2)

    def _send_until_closed(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._can_send())
                if self._closed:
                    return
                is_status, self._state_is_due, self._in_flight = self._state_is_due, False, True
                payload = _status(self._state) if is_status else self._waiting.popleft()
            # Outside our lock, because paho calls back holding its own.
            name = self._status_topic if is_status else self._counts_topic
            self._client.publish(name, payload, qos=1, retain=is_status)

    def _can_send(self) -> bool:
        return self._connected and not self._in_flight and bool(self._state_is_due or self._waiting)

    def _on_connect(self, _client: Any, _data: Any, _flags: Any, code: Any, *_: Any) -> None:
        reason = refusal(code)
        if reason:
            self._report(f"refuses the connection: {reason}")
            return
        log.info("Connected to %s", self._broker.name)
        with self._changed:
            self._connected, self._fault = True, None
            self._state_is_due = True  # our will may have replaced it, or the broker forgotten it
            self._changed.notify_all()

    def _on_connect_fail(self, *_: Any) -> None:
        # paho passes no cause, but calls this while it handles the exception.
        self._report(f"cannot be reached: {one_line(sys.exc_info()[1])}")

    def _on_disconnect(self, *_: Any) -> None:
        with self._changed:
            if not self._closed and not self._fault:
                self._report("dropped the connection")
            self._connected = False
            self._changed.notify_all()

    def _on_publish(self, *_: Any) -> None:
        with self._changed:
            self._in_flight = False
            self._changed.notify_all()

    def _report(self, fault: str) -> None:
        if fault != self._fault:  # once, not at every retry
            log.warning("The broker %s %s. Counts will wait for it", self._broker.name, fault)
        self._fault = fault


def _status(state: State) -> str:
    return json.dumps({"state": state.value})
