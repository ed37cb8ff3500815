"""How to reach a broker. The differences between paho-mqtt 1.6 and 2 end here."""

import ipaddress
import ssl
from typing import Optional
from urllib.parse import urlsplit

import paho.mqtt.client as paho

from edge.config import Mqtt
from edge.errors import UserError

_DEFAULT_PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEPALIVE_S = 10  # the broker declares a silent box lost after one and a half of these


class Broker:
    """Checks the settings at once, and connects nothing. Callbacks should end in `*_`, to suit both pahos."""

    def __init__(self, settings: Mqtt) -> None:
        form = "the broker's URL must be mqtts://host, or mqtt://host for plain TCP, with an optional :port"
        if "@" in settings.url:
            raise UserError("the broker's URL must not hold a login; give a username and a password file")
        try:
            url = urlsplit(settings.url.strip())
            self.host, self.port = url.hostname or "", url.port or _DEFAULT_PORTS[url.scheme]
            self.host.encode("idna")  # as the resolver will, but there it would kill paho's thread
        except (KeyError, ValueError) as error:
            raise UserError(form) from error
        if not self.host or " " in self.host or url.path.strip("/") or url.query:
            raise UserError(form)

        self.name = f"{url.scheme}://{url.netloc}"
        self._tls = _tls_context(settings) if url.scheme == "mqtts" else None
        self._username, self._password = settings.username, _password(settings)
        if self._password and not self._tls and not _is_loopback(self.host):
            raise UserError(f"{self.name} would get the password in clear; use mqtts://")

    def client(self, client_id: str = "") -> paho.Client:
        version = [paho.CallbackAPIVersion.VERSION2] if hasattr(paho, "CallbackAPIVersion") else []
        client = paho.Client(*version, client_id=client_id)  # type: ignore[misc, arg-type]
        client.reconnect_delay_set(min_delay=1, max_delay=8)
        if self._username:
            client.username_pw_set(self._username, self._password)
        if self._tls:
            client.tls_set_context(self._tls)
        return client


def refusal(code: object) -> Optional[str]:
    """Why the broker refused a connection, from the code that `on_connect` gets; None if it accepted."""
    if code == 0:
        return None
    return paho.connack_string(code) if isinstance(code, int) else str(code)


def _tls_context(settings: Mqtt) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=str(settings.ca_file) if settings.ca_file else None)
    except ssl.SSLError as error:
        raise UserError(f"{settings.ca_file}: holds no certificate in PEM form") from error
    except OSError as error:
        raise UserError(f"{settings.ca_file}: {error.strerror}") from error


def _password(settings: Mqtt) -> Optional[str]:
    if settings.password_file is None:
        return None
    if settings.username is None:
        raise UserError("a password file needs a username too")
    try:
        return settings.password_file.read_text(encoding="utf-8-sig").rstrip("\n")
    except UnicodeDecodeError as error:
        raise UserError(f"{settings.password_file}: is not UTF-8 text; save it as UTF-8") from error


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
