"""Runs the three labelling models over a data set. It never changes a label that is already there."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from tqdm import tqdm

from edge.training.labelling.joints import guess_joints
from edge.training.labelling.outlines import PEOPLE_PER_SHEET, Outliner
from edge.training.labelling.people import PeopleFinder
from edge.training.labels.records import Person, Picture
from edge.training.loop import DEVICE
from edge.training.networks.pose import Pose

_SMALLEST_OUTLINED = 40  # pixels high
_MOST_OUTLINED = 500  # of one behaviour in one room, whose frames repeat the same few people


def add_labels(pictures: Sequence[Picture], pose: Pose, seed: int) -> None:
    finder, pose = PeopleFinder(), pose.to(DEVICE).eval()
    # Sets with joints are taken to be complete.
    rooms_with_joints = {p.room for p in pictures if any(person.has_true_joints for person in p.people)}
    for picture in tqdm([p for p in pictures if p.room not in rooms_with_joints], "People and joints"):
        finder.complete(picture)
        guess_joints(pose, picture)

    outliner, people = Outliner(), worth_outlining(pictures, Random(seed))
    for first in tqdm(range(0, len(people), PEOPLE_PER_SHEET), "Outlines"):
        outliner.outline(people[first : first + PEOPLE_PER_SHEET])


def worth_outlining(pictures: Sequence[Picture], random: Random) -> list[tuple[Picture, Person]]:
    chosen, groups = [], defaultdict(list)
    for picture in pictures:
        for person in picture.counted:
            if person.outline or person.head_only or person.size[1] < _SMALLEST_OUTLINED:
                continue
            if person.has_true_joints:
                chosen.append((picture, person))
            elif person.behaviours:
                groups[picture.room, person.behaviours].append((picture, person))
    for group in groups.values():
        chosen += random.sample(group, min(len(group), _MOST_OUTLINED))
    return chosen
