import json
import signal
import subprocess
from datetime import datetime

import psutil
import pytest

from edge.demo.scene import SCENE, SEATS
from tests.mosquitto import free_port
from tests.support import COMMAND, Finished, wait_until, write_video


def write_config(folder, source, url):
    path = folder / "room.toml"
    camera, storage = json.dumps(str(source)), json.dumps(str(folder))
    room = 'room = { site = "north", id = "101" }'
    path.write_text(f'{room}\ncamera.source = {camera}\nmqtt.url = "{url}"\nstorage.dir = {storage}')
    return path


@pytest.fixture
def start(tmp_path, mosquitto):
    daemons = []

    def started(source):
        daemons.append(
            psutil.Popen(
                [*COMMAND, "run", "--config", str(write_config(tmp_path, source, mosquitto.url))],
                stderr=subprocess.PIPE,
            )
        )
        return daemons[-1]

    yield started
    for daemon in daemons:
        if daemon.poll() is None:
            daemon.kill()


def test_a_video_becomes_one_record_a_second_at_a_real_broker(start, mosquitto, scene, tmp_path):
    listener = mosquitto.listen()
    assert start(write_video(tmp_path / "lesson.avi", [scene] * 60, fps=10)).wait(90) == 0

    wait_until(lambda: listener.states() == ["starting", "running", "stopped"])
    records = listener.counts()
    times = [datetime.strptime(record["time"], "%Y-%m-%dT%H:%M:%SZ") for record in records]
    assert 4 <= len(records) <= 7 and times == sorted(set(times))
    assert [record["seq"] for record in records] == list(range(len(records)))
    assert {record["people"] for record in records} == {len(SEATS)}


@pytest.mark.parametrize(
    ("how", "code", "state"), [(signal.SIGTERM, 0, "stopped"), (signal.SIGKILL, -9, "lost")]
)
def test_a_clean_stop_differs_from_a_crash_and_neither_leaves_a_process(start, mosquitto, how, code, state):
    listener, daemon = mosquitto.listen(), start(SCENE)
    wait_until(listener.counts, 60)
    children = daemon.children()
    assert sum(process.memory_info().rss for process in [daemon, *children]) < 700e6

    daemon.send_signal(how)

    assert b"Traceback" not in daemon.communicate(timeout=30)[1] and daemon.returncode == code
    wait_until(lambda: listener.states()[-1] == state)
    wait_until(
        lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children)
    )


def test_a_source_that_will_not_open_is_retried_and_never_counted_as_empty(start, mosquitto, scene, tmp_path):
    (tmp_path / "lesson.avi").write_text("not yet")
    listener = mosquitto.listen()
    start(tmp_path / "lesson.avi")
    wait_until(lambda: "no-camera" in listener.states(), 60)
    assert not listener.counts()

    write_video(tmp_path / "ready.avi", [scene] * 20, fps=10).replace(tmp_path / "lesson.avi")

    wait_until(listener.counts, 60)
    assert listener.counts()[0]["people"] == len(SEATS)


def test_a_file_that_does_not_exist_is_a_config_error(tmp_path):
    config = write_config(tmp_path, "gone.mp4", f"mqtt://127.0.0.1:{free_port()}")
    assert "gone.mp4" in Finished("run", "--config", config).complaint
    assert "gone.toml: No such file" in Finished("run", "--config", tmp_path / "gone.toml").complaint
