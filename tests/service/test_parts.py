import logging
import subprocess
import sys
import time
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest

from edge import clock as clock_module
from edge.capture.frame import Frame
from edge.clock import Clock
from edge.config import AlertSettings, ClockSettings, Config, Mqtt, Room
from edge.errors import UserError
from edge.publishing.status import State
from edge.room.settings import TimetableSettings
from edge.service import logs
from edge.service.announcer import Announcer
from edge.service.duty import Duty
from edge.service.eye import Eye
from edge.service.switches import Switches
from tests.support import ROOT, wait_until

CONFIG = Config(Room("north", "101"), Mqtt("mqtt://localhost"))
PAUSE, RESUME = b'{"action": "pause"}', b'{"action": "resume"}'


@pytest.mark.parametrize(
    ("payload", "is_retained"),
    [
        (RESUME, True),
        (b"resume", False),
        (b'{"action": ["resume"]}', False),
        (b"\xff", False),
        (b"[" * 4000, False),
    ],
)
def test_a_retained_or_malformed_command_ends_no_pause(tmp_path, caplog, payload, is_retained):
    switches = Switches(tmp_path)
    switches.obey(PAUSE, False)
    switches.obey(payload, is_retained)
    assert switches.paused.is_on and Switches(tmp_path).paused.is_on and "Ignored" in caplog.text


def test_a_pause_holds_even_if_it_cannot_be_stored(tmp_path, caplog):
    switches = Switches(tmp_path / "gone")
    switches.obey(PAUSE, False)
    assert switches.paused.is_on and "a restart will undo" in caplog.text


def test_a_jetsons_clock_is_trusted_from_its_setting_until_it_jumps(monkeypatch):
    clock, now_s = Clock(ClockSettings(has_battery=False)), time.time
    trusted = []
    for is_synchronised, jump_s in ((False, 0), (True, 0), (False, 0), (False, -86400), (True, -86400)):
        monkeypatch.setattr(clock_module, "_kernel_is_synchronised", lambda answer=is_synchronised: answer)
        monkeypatch.setattr(clock, "unix_s", lambda jump_s=jump_s: now_s() + jump_s)
        trusted.append(clock.fault() is None)
    assert trusted == [False, True, True, False, True]


def test_a_timetable_keeps_the_camera_closed_while_the_clock_is_wrong(tmp_path, monkeypatch):
    clock, always = (
        Clock(ClockSettings(has_battery=True)),
        TimetableSettings("UTC", hours=["Mon-Sun 00:00-24:00"]),
    )
    duty = Duty(replace(CONFIG, timetable=always), Switches(tmp_path), clock)
    assert duty.excuse() is None
    monkeypatch.setattr(clock, "unix_s", lambda: 5.0)
    assert duty.excuse().state is State.OFF_TIMETABLE and "1970" in duty.excuse().reason
    assert Duty(CONFIG, Switches(tmp_path), clock).excuse() is None


def test_a_fault_that_comes_and_goes_does_not_flood_the_log(caplog, monkeypatch):
    monkeypatch.setattr(caplog.handler, "filters", [])
    monkeypatch.setattr(logging.getLogger(), "handlers", [caplog.handler])
    logs.hush_repeats()
    for _ in range(99):
        logging.getLogger("edge").warning("lost %d%%", 100)
    logging.getLogger("edge").warning("something else")
    assert caplog.messages[-3:] == [
        "lost 100%",
        "lost 100% (again; left out for up to 10 minutes)",
        "something else",
    ]


def python(program):
    return psutil.Popen([sys.executable, "-c", program], cwd=str(ROOT), stdout=subprocess.PIPE)


def test_sigterm_exits_0_though_the_main_thread_is_stuck_in_a_library():
    process = python(
        "import ctypes\nfrom edge.commands import stopping\nstopping.UNWINDING_LIMIT_S = 0.1\n"
        "with stopping.Stopping(0):\n"
        "    libc, mutex = ctypes.CDLL(None), ctypes.create_string_buffer(64)\n"
        "    libc.pthread_mutex_lock(mutex), print(flush=True), libc.pthread_mutex_lock(mutex)"
    )
    process.stdout.readline()
    time.sleep(0.3)
    process.terminate()
    assert process.wait(30) == 0


def test_a_child_that_hangs_does_not_outlive_a_killed_parent():
    parent = python(
        "import time\nfrom edge.child import Child\nfrom tests.service.hang import hang\n"
        "child = Child(hang)\nprint(child.pipe.recv(), flush=True)\ntime.sleep(99)"
    )
    parent.stdout.readline()
    (child,) = parent.children()
    parent.kill(), parent.wait()
    wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize("is_counting", [True, False])
def test_a_frozen_camera_is_opened_again_ever_less_often_and_stays_blind(scene, is_counting):
    frames, reopened, states = (Frame(scene[::8, ::8], second) for second in range(300)), [], []
    camera = SimpleNamespace(
        is_a_still=False,
        newest=lambda _: next(frames),
        reopen=lambda with_argus: reopened.append((len(states), with_argus)),
    )
    eye = Eye(camera, is_counting)
    while len(states) < 300:
        eye.look(0)
        states.append(eye.fault and eye.fault.state)
    assert reopened == [(second, is_counting) for second in (39, 99, 219)]
    assert set(states[10:]) == {State.BLIND}


def test_a_crash_is_told_from_a_stop_without_its_words():
    listener = Mock(is_watched=False)
    with pytest.raises(KeyError), Announcer("b00t", listener, listener):
        raise KeyError("s3cret")
    assert listener.set_status.call_args[0][0]["reason"] == "crashed with KeyError"


def test_a_fault_in_the_muted_hours_names_their_section(tmp_path):
    config = replace(CONFIG, alerts=AlertSettings(muted=TimetableSettings("UTC", hours=["soon"])))
    with pytest.raises(UserError, match=r"^alerts\.muted\.hours"):
        Duty(config, Switches(tmp_path), Clock(ClockSettings()))
