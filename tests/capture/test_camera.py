import os
import re
import signal
import subprocess
import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.capture import argus
from edge.capture import camera as camera_module
from edge.capture.camera import LiveCamera
from edge.capture.sources import (
    PASSWORD_VARIABLE,
    Stream,
    csi_pipeline,
    has_gstreamer,
    parse_source,
    rtsp_pipeline,
)
from edge.capture.videos import Video
from edge.config import Camera
from edge.errors import UserError
from tests.mosquitto import accepts, free_port
from tests.support import wait_until, write_video

needs_gstreamer = pytest.mark.skipif(
    not has_gstreamer(), reason="needs an OpenCV with GStreamer, such as Debian's"
)


def opened(text, **settings):
    camera = Camera(str(text), **settings)
    return closing(LiveCamera(parse_source(camera, Path()), camera))


def readers():
    return [child for child in psutil.Process().children() if "edge.child" in child.cmdline()]


def next_frame(camera):
    frames = []
    wait_until(lambda: frames.append(camera.newest(0.2)) or frames[-1] is not None)
    return frames[-1]


@pytest.fixture
def clock_video(tmp_path):
    """Each frame's brightness is its time, in fiftieths of a second."""
    return write_video(
        tmp_path / "clock.avi", [np.full((48, 64, 3), 2 * n, np.uint8) for n in range(75)], fps=25
    )


@pytest.fixture
def rtsp_camera():
    port = free_port()
    server = subprocess.Popen(
        ["/usr/bin/python3", str(Path(__file__).with_name("rtsp_server.py")), str(port)]
    )
    wait_until(lambda: accepts(port) or server.poll() is not None)
    if server.poll() is not None:
        pytest.skip("needs Debian's python3-gi and gir1.2-gst-rtsp-server-1.0")
    yield f"rtsp://admin:s3cret@127.0.0.1:{port}/room", server
    server.kill()
    server.wait()


def test_a_slow_reader_gets_the_newest_frame_stamped_at_capture(clock_video):
    with opened(clock_video) as camera:
        first = next_frame(camera)
        time.sleep(1.5)
        asked_s = time.monotonic()
        second = next_frame(camera)
    assert asked_s - 0.1 <= second.time_s <= time.monotonic()
    assert (second.pixels.mean() - first.pixels.mean()) / 50 == pytest.approx(
        second.time_s - first.time_s, abs=0.3
    )


def test_motion_is_glimpsed_ten_times_a_second_however_slow_the_reader(clock_video):
    with closing(LiveCamera(clock_video, Camera(loop=True), with_glimpses=True)) as camera:
        first = next_frame(camera)
        time.sleep(1)
        second = next_frame(camera)
    times = [glimpse.time_s for glimpse in second.glimpses]
    assert (
        len(times) > 3 and first.time_s < times[0] and times == sorted(times) and times[-1] <= second.time_s
    )


def test_glimpses_go_on_while_a_frame_lies_uncollected(tmp_path):
    video = write_video(tmp_path / "large.avi", [np.zeros((720, 1280, 3), np.uint8)] * 10, fps=10)
    with closing(LiveCamera(video, Camera(loop=True), with_glimpses=True)) as camera:
        next_frame(camera)
        wait_until(lambda: camera.newest(0) is None)  # asked for, and far too large for the pipe
        time.sleep(1.5)
        stale, fresh = next_frame(camera), next_frame(camera)
    assert any(stale.time_s + 0.3 < glimpse.time_s < fresh.time_s - 0.3 for glimpse in fresh.glimpses)


def test_a_video_gives_each_glimpse_once_with_its_own_picture(clock_video):
    glimpses = [one for frame in Video(clock_video).frames(2, with_glimpses=True) for one in frame.glimpses]
    assert [int(one.time_s * 10 + 1e-6) for one in glimpses] == list(range(26))
    assert all(one.pixels.mean() / 50 == pytest.approx(one.time_s, abs=0.05) for one in glimpses)


def test_a_video_ends_unless_it_loops(tmp_path):
    video = write_video(tmp_path / "short.avi", [np.zeros((48, 64, 3), np.uint8)] * 5, fps=25)
    with opened(video) as once, opened(video, loop=True) as looping:
        next_frame(once), next_frame(looping)
        time.sleep(1)
        wait_until(lambda: once.newest(0.2) is None and once.ended)
        assert next_frame(looping).size_wh == (64, 48) and once.fault is None


def test_a_cut_off_video_is_not_played_twice(clock_video):
    clock_video.write_bytes(clock_video.read_bytes()[: clock_video.stat().st_size * 3 // 4])
    with opened(clock_video) as camera:
        wait_until(lambda: camera.newest(0.2) is None and camera.ended)
        assert camera.fault is None


def test_a_camera_hung_from_the_ceiling_is_turned(tmp_path):
    pixels = np.random.RandomState(0).randint(0, 256, (20, 30, 3), np.uint8)
    cv2.imwrite(str(tmp_path / "still.png"), pixels)
    with opened(tmp_path / "still.png", upside_down=True) as camera:
        np.testing.assert_array_equal(next_frame(camera).pixels, pixels[::-1, ::-1])


@pytest.mark.parametrize(
    ("mishap", "fault"), [(signal.SIGSTOP, "sends no frames"), (signal.SIGKILL, "crashed")]
)
def test_a_reader_that_hangs_or_dies_is_replaced(clock_video, monkeypatch, mishap, fault):
    monkeypatch.setattr(camera_module, "STALLED_S", 0.5)
    with opened(clock_video, loop=True) as camera:
        next_frame(camera)
        os.kill(readers()[0].pid, mishap)
        wait_until(lambda: camera.newest(0.2) is None and camera.fault)
        assert fault in camera.fault
        next_frame(camera)
        assert camera.fault is None and len(readers()) == 1
    assert not readers()


def test_a_reader_that_hangs_in_the_middle_of_a_frame_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(camera_module, "STALLED_S", 0.5)
    cv2.imwrite(str(tmp_path / "large.png"), np.zeros((1080, 1920, 3), np.uint8))
    with opened(tmp_path / "large.png") as camera:
        next_frame(camera)
        while camera.newest(0) is not None:  # until a request is left waiting
            pass
        time.sleep(0.5)  # the frame fills the pipe
        readers()[0].suspend()
        wait_until(lambda: camera.newest(0.2) is None and camera.fault == "sends no frames")


def test_frames_that_nobody_asked_for_are_counted(clock_video):
    with opened(clock_video, loop=True) as camera:
        next_frame(camera)
        wait_until(lambda: time.sleep(0.5) or (next_frame(camera) and camera.dropped_before_newest >= 10))


@pytest.mark.parametrize("failures", [10, pytest.param(500, marks=pytest.mark.soak)])
def test_failures_leak_nothing(failures, monkeypatch):
    monkeypatch.setattr(camera_module, "FIRST_RETRY_S", 0)
    process, used = psutil.Process(), []
    with opened(f"rtsp://127.0.0.1:{free_port()}/gone") as camera:
        for _ in range(failures):
            camera.fault = None
            wait_until(lambda: camera.newest(0.2) is None and camera.fault)
            used.append((process.num_fds(), process.num_threads(), len(readers()), process.memory_info().rss))
    print("descriptors, threads, readers and bytes:", used[0], "to", used[-1])
    assert (np.subtract(used[-1], used[0]) <= (0, 0, 0, 1e6)).all()


def test_argus_is_restarted_for_a_csi_camera_that_keeps_failing(tmp_path, monkeypatch):
    monkeypatch.setattr(camera_module, "FIRST_RETRY_S", 0)
    monkeypatch.setattr(argus, "FIRST_PAUSE_S", 0)
    monkeypatch.setenv(argus.FOLDER_VARIABLE, str(tmp_path))
    with closing(
        LiveCamera(parse_source(Camera("csi://9"), Path()), Camera(), argus=argus.ArgusRestarts())
    ) as camera:
        wait_until(lambda: camera.newest(0.2) is None and camera.fault)
        assert not (tmp_path / argus.REQUEST).exists()  # opening it again comes first
        wait_until(lambda: camera.newest(0.2) is None and "has not helped" in camera.fault, 90)
    assert (tmp_path / argus.REQUEST).exists()


def test_argus_is_not_restarted_at_every_failure(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv(argus.FOLDER_VARIABLE, str(tmp_path))
    restarts = argus.ArgusRestarts()
    for _ in range(20):
        restarts.camera_failed(), restarts.camera_failed(), restarts.camera_works()
    assert caplog.text.count("Asked for nvargus-daemon") == 1


def test_argus_is_not_restarted_under_a_camera_that_works(tmp_path, monkeypatch):
    monkeypatch.setenv(argus.FOLDER_VARIABLE, str(tmp_path))
    restarts = argus.ArgusRestarts()
    for _ in range(20):
        restarts.camera_failed(), restarts.camera_works()
    assert not (tmp_path / argus.REQUEST).exists()


def test_a_cameras_password_may_be_kept_out_of_the_config(tmp_path, monkeypatch):
    (tmp_path / "password").write_bytes("p@ss/1\r\n".encode("utf-8-sig"))
    monkeypatch.setenv(PASSWORD_VARIABLE, "other")
    from_file = Camera("rtsp://me@cam/live", password_file=tmp_path / "password")
    assert parse_source(from_file, Path())[:2] == ("rtsp://cam", "rtsp://me:p%40ss%2F1@cam/live")
    assert parse_source(Camera("rtsp://me@cam/live"), Path()).address == "rtsp://me:other@cam/live"


def test_rtsp_delivers_and_its_password_is_never_shown(rtsp_camera, capfd):
    url, server = rtsp_camera
    with opened(url) as camera:
        assert next_frame(camera).size_wh == (320, 240)
        server.kill()
        wait_until(lambda: camera.newest(0.2) is None and camera.fault)
        assert "s3cret" not in camera.fault + capfd.readouterr().err


@needs_gstreamer
def test_gstreamer_delivers_the_size_asked_for_in_bgr():
    with opened("test://red", width=640, height=360) as camera:
        frame = next_frame(camera)
    assert frame.size_wh == (640, 360)
    np.testing.assert_allclose(frame.pixels[9, 9], [0, 0, 255], atol=8)


def off_the_jetson(pipeline):
    """NVIDIA's elements, replaced by the ordinary ones that do the same."""
    pipeline = pipeline.replace("nvarguscamerasrc sensor-id=1", "videotestsrc is-live=true")
    pipeline = pipeline.replace("(memory:NVMM)", "").replace("nvvidconv", "videoconvert")
    return closing(LiveCamera(Stream("test", pipeline, cv2.CAP_GSTREAMER), Camera()))


@needs_gstreamer
def test_gstreamer_takes_the_csi_pipeline():
    with off_the_jetson(csi_pipeline(1, Camera(width=1280, height=720))) as camera:
        assert next_frame(camera).size_wh == (1280, 720)


@needs_gstreamer
def test_gstreamer_takes_the_rtsp_pipeline_with_an_awkward_password(rtsp_camera):
    with off_the_jetson(rtsp_pipeline(rtsp_camera[0].replace("s3cret", 'a" ! b\\'))) as camera:
        assert next_frame(camera).size_wh == (320, 240)


@pytest.mark.skipif(has_gstreamer(), reason="needs pip's OpenCV")
def test_pips_opencv_is_named_as_the_reason_for_no_gstreamer():
    with opened("test://ball") as camera:
        wait_until(lambda: camera.newest(0.2) is None and camera.fault)
        assert "uninstall pip's opencv-python" in camera.fault


@given(st.text())
def test_a_url_stays_inside_its_quotes(text):
    assert re.match(r'rtspsrc location="rtsp://[^"\\\s]*" protocols=tcp', rtsp_pipeline(f"rtsp://{text}"))


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("rtsp://me:s@3cret@cam:554/live", "rtsp://cam:554"),
        ("rtsp://cam:554/live?password=3cret", "rtsp://cam:554"),
        ("rtsp://me:p@s/3cret@cam/live", "rtsp://..."),
        ("rtsp://cam/live?password=s@3cret", "rtsp://..."),
    ],
)
def test_a_cameras_name_holds_no_secret(url, name):
    assert parse_source(Camera(url), Path()).name == name


@pytest.mark.parametrize(
    "text",
    [
        "csi://0 ! filesink location=x",
        "csi://",
        "http://me:3cret@cam/",
        "rtsp:/me:3cret@cam",
        "me:3cret@cam/live",
        "~gone.mp4",
    ],
)
def test_what_is_no_source_is_refused(text):
    with pytest.raises(UserError, match="the camera's source") as refusal:
        parse_source(Camera(text), Path())
    assert "3cret" not in str(refusal.value)
