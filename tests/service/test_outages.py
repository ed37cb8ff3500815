"""The real daemon and a real Mosquitto, through what a school year brings."""

import calendar
import os
import random
import time
from pathlib import Path

from edge.demo.scene import SCENE, SEATS
from edge.preview.viewfinder import ask_status
from edge.spool.spool import FILE_NAME
from tests.box import has_no_gap, stopped
from tests.support import fill, wait_until


def unix_s(record):
    return calendar.timegm(time.strptime(record["time"], "%Y-%m-%dT%H:%M:%SZ"))


def test_kills_at_random_moments_leave_no_gap(boxes, mosquitto):
    listener, dice, killed_s = mosquitto.listen(), random.Random(3), {}
    for with_an_outage in (False, True):
        before = {record["boot"] for record in listener.counts()}
        daemon = boxes.start(SCENE)
        wait_until(lambda old=before: {record["boot"] for record in listener.counts()} - old, 60)
        (boot,) = {record["boot"] for record in listener.counts()} - before
        if with_an_outage:
            mosquitto.stop()
        time.sleep(dice.uniform(1.5, 4))
        daemon.kill()
        killed_s[boot] = time.time()
        daemon.wait()
        if with_an_outage:
            mosquitto.start()
    boxes.start(SCENE)
    wait_until(
        lambda: len({record["seq"] for record in listener.counts() if record["boot"] not in killed_s}) > 2, 60
    )

    assert has_no_gap(listener.counts())
    for boot, at_s in killed_s.items():
        covered_to_s = 1 + max(unix_s(record) for record in listener.counts() if record["boot"] == boot)
        print(f"{at_s - covered_to_s:.2f} s missing")
        # The frame under way at the kill leaves no trace, and takes longer on a crowded machine.
        crowding = max(os.getloadavg()[0] / os.cpu_count(), 1)
        assert at_s - covered_to_s < 2 * crowding + longest_pause_s(listener.counts())


def longest_pause_s(records):
    """On a busy machine, some seconds have no analysed frame, and so no record to lose."""
    times = {(record["boot"], record["seq"]): unix_s(record) for record in records}
    return max(times.get((boot, seq + 1), at_s + 1) - at_s - 1 for (boot, seq), at_s in times.items())


def test_counts_flow_on_a_full_disk_with_a_corrupt_spool(boxes, mosquitto, small_disk):
    (small_disk / FILE_NAME).write_bytes(b"rubbish" * 999)
    fill(small_disk)
    boxes.state, listener = small_disk, mosquitto.listen()
    mosquitto.stop()
    daemon = boxes.start(SCENE)
    wait_until(lambda: (ask_status(small_disk) or {}).get("state") == "running", 60)
    time.sleep(2)
    mosquitto.start()
    wait_until(lambda: len(listener.counts()) > 3 and has_no_gap(listener.counts()), 60)
    log = stopped(daemon)
    assert "set aside" in log and "held in memory" in log and listener.counts()[0]["people"] == len(SEATS)
    assert (small_disk / "spool.damaged-1.sqlite").read_bytes().startswith(b"rubbish")


def test_a_clock_that_starts_at_1970_and_jumps_both_ways(boxes, mosquitto, tmp_path):
    def set_clock(offset_s):
        (tmp_path / "next").write_text(f"{offset_s:+}\n")
        (tmp_path / "next").replace(tmp_path / "offset")

    listener, to_1970_s = mosquitto.listen(), 100 - int(time.time())
    set_clock(to_1970_s)
    wrong_clock = {
        "PYTHONPATH": str(Path(__file__).with_name("wrong_clock")),
        "CLOCK_OFFSET_FILE": str(tmp_path / "offset"),
    }
    daemon = boxes.start(SCENE, "clock.has_battery = true", **wrong_clock)
    for offset_s in (to_1970_s, 0, to_1970_s):
        set_clock(offset_s)
        wanted = [offset_s != 0] * 2
        wait_until(lambda wanted=wanted: [r["time"] < "1971" for r in listener.counts()[-2:]] == wanted, 60)
    stopped(daemon)

    assert has_no_gap(listener.counts())
    assert all(record.get("clock_synced", True) == (record["time"] > "1971") for record in listener.counts())
