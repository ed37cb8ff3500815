import subprocess
from contextlib import closing

import pytest

from edge.config import Mqtt, Room
from edge.errors import UserError
from edge.publishing import publisher as publisher_module
from edge.publishing.broker import Broker
from edge.publishing.publisher import Publisher, State
from edge.publishing.subscriber import Subscriber
from tests.mosquitto import free_port
from tests.support import wait_until

ROOM = Room("北 campus", "101")


def publishing(url, **login):
    return closing(Publisher(Broker(Mqtt(url, **login)), ROOM))


@pytest.fixture
def secure(mosquitto, tmp_path):
    """Settings for a second listener, which has TLS and wants a password."""
    key, certificate, users, password = (tmp_path / name for name in ("key", "ca.pem", "users", "password"))
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    names = ["-addext", "subjectAltName=DNS:localhost"]
    subprocess.run(["openssl", *request, *names, "-keyout", str(key), "-out", str(certificate)], check=True)
    subprocess.run(["mosquitto_passwd", "-b", "-c", str(users), "box", "s3cret"], check=True)
    password.write_bytes("s3cret\r\n".encode("utf-8-sig"))
    port = free_port()
    mosquitto.stop()
    mosquitto.start(
        f"listener {port} 127.0.0.1\ncertfile {certificate}\nkeyfile {key}\npassword_file {users}\n"
    )
    return {
        "url": f"mqtts://localhost:{port}",
        "username": "box",
        "password_file": password,
        "ca_file": certificate,
    }


def test_counts_go_at_qos_1_and_only_the_status_is_retained(mosquitto):
    listener = mosquitto.listen()
    with publishing(mosquitto.url) as publisher:
        wait_until(listener.states)
        publisher.set_state(State.RUNNING)
        publisher.publish_counts({"seq": 0})
    wait_until(lambda: listener.states() == ["starting", "running", "stopped"])
    assert listener.of("counts")[0][:4] == ("classroom/v1/北 campus/101/counts", 1, False, {"seq": 0})

    latecomer = mosquitto.listen()
    assert latecomer.states() == ["stopped"] and not latecomer.counts()


def test_an_outage_at_the_start_and_another_later_lose_nothing(mosquitto, caplog):
    listener = mosquitto.listen()
    mosquitto.stop()
    with publishing(mosquitto.url) as publisher:
        wait_until(lambda: "cannot be reached: [Errno 111] Connection refused" in caplog.text)
        for outage, state in enumerate((State.NO_CAMERA, State.RUNNING)):
            publisher.set_state(state)
            for seq in range(50 * outage, 50 * outage + 50):
                publisher.publish_counts({"seq": seq})
            mosquitto.start()
            wait_until(lambda last={"seq": seq}: last in listener.counts())
            assert mosquitto.listen().states() == [state.value]
            mosquitto.stop()
    mosquitto.start()
    assert sorted({record["seq"] for record in listener.counts()}) == list(range(100))


def test_past_its_limit_the_queue_drops_the_oldest_and_says_so(mosquitto, monkeypatch, caplog):
    monkeypatch.setattr(publisher_module, "MOST_WAITING", 3)
    listener = mosquitto.listen()
    mosquitto.stop()
    with publishing(mosquitto.url) as publisher:
        for seq in range(5):
            publisher.publish_counts({"seq": seq})
        mosquitto.start()
        wait_until(lambda: len(listener.counts()) == 3)
    assert [record["seq"] for record in listener.counts()] == [2, 3, 4] and "are lost" in caplog.text


def test_tls_with_a_password(mosquitto, secure):
    listener = mosquitto.listen()
    with publishing(**secure) as publisher:
        publisher.publish_counts({"seq": 0})
        wait_until(listener.counts)
    assert listener.counts() == [{"seq": 0}]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [({"ca_file": None}, "CERTIFICATE_VERIFY_FAILED"), ({"username": "other"}, "uthori")],
    ids=["unknown authority", "wrong login"],
)
def test_a_refusal_names_its_cause_and_no_secret(secure, caplog, mistake, cause):
    settings = {**secure, **mistake}
    with publishing(**settings):
        wait_until(lambda: cause in caplog.text)
    with pytest.raises(UserError, match=cause):
        Subscriber(Broker(Mqtt(**settings)))
    assert "s3cret" not in caplog.text


def test_no_password_goes_in_clear_to_another_host(tmp_path):
    (tmp_path / "password").write_text("s3cret")
    with pytest.raises(UserError, match="in clear"):
        Broker(Mqtt("mqtt://broker.school.example", "box", tmp_path / "password"))


@pytest.mark.parametrize(
    "url", ["broker", "http://broker", "mqtt://", "mqtt://a..b", "mqtt://b:port", "mqtts://me:s3cret@b"]
)
def test_a_bad_url_is_refused(url):
    with pytest.raises(UserError, match="the broker's URL") as refusal:
        Broker(Mqtt(url))
    assert "s3cret" not in str(refusal.value)
