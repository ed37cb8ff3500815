"""The published method's form: for each behaviour, a folder of videos that show one person."""

from pathlib import Path

import numpy as np

from edge.capture.videos import Video
from edge.errors import naming
from edge.training.labels.classes import ANYONE, IGNORE, ClassMeanings, postures_in
from edge.training.labels.clip_sets import label_and_group
from edge.training.labels.records import Person, Picture

FRAMES_PER_CLIP = 5  # more would be near copies


def read_clip(video: Path, folder: Path, room: str, classes: ClassMeanings) -> list[Picture]:
    """`video` lies at FOLDER/CLASS/NAME, or at FOLDER/CLASS/ROOM/NAME."""
    label, group = label_and_group(video, folder)
    meaning = classes.of(label, video.parent)
    if IGNORE in meaning:
        return []
    with naming(video):
        length = sum(1 for _ in Video(video).advance())
    frames = np.unique(((np.arange(FRAMES_PER_CLIP) + 0.5) / FRAMES_PER_CLIP * length).astype(int))
    pictures = [Picture(video, group or room, [], int(frame)) for frame in frames]
    if ANYONE not in meaning:  # footage of anyone at all has no labels until a model adds them
        size = pictures[0].size
        for picture in pictures:
            picture.single_person = True
            picture.people.append(Person(np.array([0.0, 0.0, *size]), postures_in(meaning)))
    return pictures
