import pytest

from edge.errors import UserError
from edge.training.labels.clip_sets import Clip, read_clip_set


@pytest.mark.parametrize(
    "text",
    [
        "file,label,group\na.mp4,fight,7\n",
        "\ufeffGroup; File; Label; Note\r\n7; .\\a.mp4 ;fight ;x\r\n;;;\r\n\r\n",
        '\n"file"\t"label"\t"group"\n\n"a.mp4"\t"fight"\t"7"',
    ],
)
def test_a_listing_is_read_as_people_save_it(tmp_path, text):
    (tmp_path / "a.mp4").touch()
    (tmp_path / "clips.csv").write_bytes(text.encode())
    assert read_clip_set(tmp_path) == [Clip(tmp_path / "a.mp4", "fight", "7")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "columns file and label"),
        (b"file,label\n", "holds no clips"),
        (b"file,label\ngone.mp4,fight\n", "line 2: names 'gone.mp4'"),
        (b"file,label\n\na.mp4\n", "line 3: has no label"),
        ("file,label\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_listing_names_its_fault(tmp_path, content, cause):
    (tmp_path / "clips.csv").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        read_clip_set(tmp_path)


def test_folders_give_the_label_and_the_group_unless_they_are_hidden(tmp_path):
    alone, grouped, hidden = (tmp_path / name for name in ("hug/a.mp4", "kick/yard/b.mp4", ".trash/c.mp4"))
    for video in alone, grouped, hidden:
        video.parent.mkdir(parents=True)
        video.touch()
    assert read_clip_set(tmp_path) == [Clip(alone, "hug", str(alone)), Clip(grouped, "kick", "yard")]
