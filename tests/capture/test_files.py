import os
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from edge.capture.images import is_image, read_image
from edge.capture.videos import Video
from edge.errors import BadPicture
from tests.support import ffmpeg

GREY = np.add.outer(np.arange(40), 3 * np.arange(60)).astype(np.uint8)
COLOUR = np.dstack([GREY, GREY // 2, 255 - GREY])


@pytest.mark.parametrize(
    ("name", "saved", "expected"),
    [
        ("grey.png", GREY, np.dstack([GREY] * 3)),
        ("alpha.png", np.dstack([COLOUR, GREY * 0 + 255]), COLOUR),
        ("deep.png", COLOUR.astype(np.uint16) * 257, COLOUR),
        ("deep grey.png", GREY.astype(np.uint16) * 257, np.dstack([GREY] * 3)),
        ("deep grey.tif", GREY.astype(np.uint16) * 257, np.dstack([GREY] * 3)),
        ("一年级 3 班 (é).bmp", COLOUR, COLOUR),
    ],
)
def test_any_depth_channels_and_name(tmp_path, name, saved, expected):
    (tmp_path / name).write_bytes(cv2.imencode(name[-4:], saved)[1].tobytes())
    np.testing.assert_array_equal(read_image(tmp_path / name), expected)


def test_a_phones_sideways_photo_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(COLOUR[..., ::-1])).save(
        str(tmp_path / "phone.jpg"), exif=exif.tobytes(), quality=98
    )
    np.testing.assert_allclose(read_image(tmp_path / "phone.jpg"), COLOUR, atol=8)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".webp", ".tif"])
def test_an_image_cut_off_anywhere_is_refused(tmp_path, suffix):
    whole, path = cv2.imencode(suffix, COLOUR)[1].tobytes(), tmp_path / f"cut{suffix}"
    for share in (0, 0.01, 0.3, 0.9):
        path.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(BadPicture, match=r"empty|not an image|cut off"):
            read_image(path)


def test_an_image_is_known_by_its_content_too(tmp_path):
    (tmp_path / "photo.jpg_large").write_bytes(cv2.imencode(".jpg", COLOUR)[1].tobytes())
    assert is_image(tmp_path / "photo.jpg_large") and not is_image(clip(tmp_path / "clip.mp4", 1))


def test_a_single_pixel_is_refused(tmp_path):
    Image.new("RGB", (1, 1)).save(str(tmp_path / "dot.png"))
    with pytest.raises(BadPicture, match="single pixel"):
        read_image(tmp_path / "dot.png")


def test_floating_point_pixels_are_refused(tmp_path):
    Image.fromarray(np.float32(GREY / 255)).save(str(tmp_path / "float.tif"))
    with pytest.raises(BadPicture, match="floating-point"):
        read_image(tmp_path / "float.tif")


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    png = cv2.imencode(".png", GREY)[1].tobytes()
    header = b"IHDR" + struct.pack(">II", 90000, 90000) + png[24:29]
    (tmp_path / "huge.png").write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    with pytest.raises(BadPicture, match="90000x90000; the limit is 64 megapixels"):
        read_image(tmp_path / "huge.png")


def clip(path, seconds=4, fps=25, *options):
    ffmpeg(
        "-f",
        "lavfi",
        "-i",
        f"testsrc=size=160x120:rate={fps}:duration={seconds}",
        *options,
        "-pix_fmt",
        "yuv420p",
        f"file:{path}",
    )
    return path


def seconds_of(path):
    return [int(frame.time_s + 1e-6) for frame in Video(path).frames(5)]


@pytest.mark.parametrize(
    ("name", "fps"), [("a.mp4", 25), ("b.mkv", "30000/1001"), ("rtsp:第 %d 课.avi", 60), ("d.ts", 25)]
)
def test_any_video_gives_the_same_frames_a_second(tmp_path, name, fps):
    assert seconds_of(clip(tmp_path / name, 4, fps)) == sorted(list(range(4)) * 5)


def test_a_name_that_is_not_utf_8(tmp_path):
    odd = tmp_path / os.fsdecode(b"caf\xe9.mp4")
    clip(tmp_path / "plain.mp4", 1).rename(odd)
    assert seconds_of(odd) == [0] * 5


@pytest.mark.parametrize(
    "options",
    [("-f", "lavfi", "-i", "sine=duration=5"), ("-output_ts_offset", 100), ("-live", 1)],
    ids=["longer sound", "a late clock", "no stated size"],
)
def test_a_whole_video_that_misstates_its_length(tmp_path, options):
    assert len(seconds_of(clip(tmp_path / "odd.mkv", 2, 25, *options))) == 10


@pytest.mark.skipif(cv2.__version__.startswith(("4.1.", "4.6.")), reason="this OpenCV cannot turn videos")
def test_a_phones_upright_video_is_turned(tmp_path):
    flat = clip(tmp_path / "flat.mp4", 1)
    ffmpeg("-i", flat, "-c", "copy", "-metadata:s:v", "rotate=90", tmp_path / "phone.mp4")
    ffmpeg("-i", tmp_path / "phone.mp4", "-frames:v", 1, tmp_path / "as shown.png")
    turned = next(Video(tmp_path / "phone.mp4").frames(1)).pixels
    assert np.abs(turned.astype(int) - read_image(tmp_path / "as shown.png")).mean() < 5


def test_a_slow_video_gives_all_that_it_has(tmp_path):
    assert seconds_of(clip(tmp_path / "slow.mp4", 3, 2)) == [0, 0, 1, 1, 2, 2]


def test_a_clip_trimmed_without_encoding_is_whole(tmp_path):
    ffmpeg("-ss", 3, "-i", clip(tmp_path / "long.mp4", 6), "-c", "copy", tmp_path / "trimmed.mp4")
    assert len(seconds_of(tmp_path / "trimmed.mp4")) == 15


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", ()), ("b.mp4", ("-movflags", "faststart")), ("c.mkv", ()), ("d.avi", ())]
)
def test_a_video_that_is_cut_off_says_so(tmp_path, name, options):
    path = clip(tmp_path / name, 8, 25, *options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    with pytest.raises(BadPicture, match="cut off"):
        seconds_of(path)


def test_text_is_no_video(tmp_path):
    (tmp_path / "notes.txt").write_text("the register\n" * 999)
    with pytest.raises(BadPicture, match="is not a video"):
        seconds_of(tmp_path / "notes.txt")
