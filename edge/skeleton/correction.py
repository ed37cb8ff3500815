"""The published corrections: Algorithm 1 gives skeletons their boxes, Algorithm 2 removes stray joints."""

from dataclasses import replace

import numpy as np

from edge.geometry import areas, shared_areas, sizes
from edge.people import People
from edge.skeleton.joints import bounds, inside, keep_only, seen

NO_SKELETON = -1
SAME_BODY_DISTANCE = 0.15  # between two skeletons' joints, as a share of the smaller box's longer side
SAME_BODY_JOINTS = 3  # fewer shared joints than this prove nothing
NESTED = 0.7  # a box with this share of itself inside another


def correct(found: People) -> People:
    """Takes each box with the skeleton that came from it, the surest first. Returns a row for each head."""
    people = _without_twins(found)
    has_skeleton = seen(people.joints).any(axis=1)
    skeletons = people[has_skeleton]
    own = np.where(has_skeleton, has_skeleton.cumsum() - 1, NO_SKELETON)
    taken = assign_skeletons(people.boxes, skeletons.joints, own)

    bare = taken == NO_SKELETON
    paired = replace(skeletons[taken[~bare]], boxes=people.boxes[~bare], scores=people.scores[~bare])
    unclaimed = skeletons[np.setdiff1d(np.arange(len(skeletons)), taken)]
    heads = (
        paired
        + replace(unclaimed, boxes=bounds(unclaimed.joints))
        + People.boxes_only(people.boxes[bare], people.scores[bare])
    )
    return replace(heads, joints=remove_stray_joints(heads.joints, heads.boxes))


def assign_skeletons(boxes: np.ndarray, skeletons: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Algorithm 1. For each box, the index of the skeleton that it takes, or NO_SKELETON.

    As published, each box in turn takes the free skeleton with the most joints inside it. In a full class
    that is often a neighbour's, so first each box takes its `own` skeleton, if that has any joint inside it.
    """
    taken = np.full(len(boxes), NO_SKELETON)
    owners = np.flatnonzero(own != NO_SKELETON)
    owners = owners[inside(skeletons[own[owners]], boxes[owners]).any(axis=1)]
    taken[owners] = own[owners]

    free = np.ones(len(skeletons), bool)
    free[own[owners]] = False
    for box in np.flatnonzero(taken == NO_SKELETON) if free.any() else ():
        joints_inside = inside(skeletons, boxes[box]).sum(axis=1) * free
        if joints_inside.any():
            taken[box] = joints_inside.argmax()  # the first, on a tie
            free[taken[box]] = False
    return taken


def remove_stray_joints(skeletons: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Algorithm 2. A joint outside its skeleton's box is a neighbour's."""
    return keep_only(skeletons, inside(skeletons, boxes))


def _without_twins(people: People) -> People:
    """Where two boxes gave one skeleton, the surer box keeps it.

    The other is dropped if one box lies within the other, since that is one person found twice. If not, it
    stays with no skeleton: somebody is there, but the pose network looked at their neighbour.
    """
    shared = shared_areas(people.boxes, people.boxes)
    surer, other = np.nonzero(np.triu(shared > 0, 1))
    a, b = people.joints[surer], people.joints[other]
    in_both = seen(a) & seen(b)
    apart = (np.hypot(a[..., 0] - b[..., 0], a[..., 1] - b[..., 1]) * in_both).sum(axis=1)
    side, area = sizes(people.boxes).max(axis=1), areas(people.boxes)
    near = SAME_BODY_DISTANCE * np.minimum(side[surer], side[other])
    twins = (in_both.sum(axis=1) >= SAME_BODY_JOINTS) & (apart < near * in_both.sum(axis=1))
    nested = shared[surer, other] > NESTED * np.minimum(area[surer], area[other])

    rows = np.arange(len(people))
    joints = keep_only(people.joints, ~np.isin(rows, other[twins])[:, None])
    return replace(people, joints=joints)[~np.isin(rows, other[twins & nested])]
