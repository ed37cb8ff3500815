import numpy as np

from edge.actions.watch import AT_ONCE, SMALLEST_PX, VERDICT_LASTS_S, ActionWatch
from edge.capture.frame import Frame
from tests.support import people_at


class PhonesOnTheLeft:
    """Stands in for the model, so that the turns can be seen. A person's feature is their place."""

    def __init__(self):
        self.batches, self.judged = [], []

    def windows_on(self, boxes, picture):
        return boxes[:, :3]

    def describe(self, picture, windows):
        self.batches.append(len(windows))
        return windows[:, :1]

    def sees_phone(self, looks):
        self.judged.append(np.ravel(looks).tolist())
        return looks[0][0] < 500


def row_of(count, side=100, shift=0):
    return people_at(*[(300 * n + shift, 0, 300 * n + shift + side, side) for n in range(count)])


def watched(people_at_frame, frames, fps=2):
    model = PhonesOnTheLeft()
    watch = ActionWatch(model)
    return model, [watch.look(Frame(None, n / fps), None, people_at_frame(n)) for n in range(frames)]


def test_everybody_has_a_turn_before_anybody_has_two_at_a_fixed_cost():
    people, order = row_of(30), np.random.RandomState(0)
    model, counts = watched(lambda _: people[order.permutation(30)], 60)
    assert set(model.batches) == {AT_ONCE}
    assert sorted(model.judged) == [[300 * n] * 6 for n in range(30)]
    assert counts[0] == (0, 0) and counts[-1] == (2, 30)


def test_people_too_small_cost_nothing_and_are_not_judged():
    model, counts = watched(lambda _: row_of(5, SMALLEST_PX - 1), 10)
    assert not model.batches and set(counts) == {(0, 0)}


def test_a_window_stays_put_for_a_turn_and_a_fast_camera_costs_no_more():
    model, _ = watched(lambda n: row_of(1, shift=n), 120, fps=20)
    assert model.judged == [[0] * 6, [60] * 6]


def test_whoever_leaves_takes_their_verdict_along():
    _, counts = watched(lambda n: row_of(0 if 8 <= n < 20 else 1), 21)
    assert counts[7] == (1, 1) and set(counts[8:]) == {(0, 0)}


def test_in_a_crowd_too_large_to_go_round_old_verdicts_lapse():
    people = row_of(100)
    _, counts = watched(lambda _: people, 100, fps=1)
    assert counts[-1].judged == AT_ONCE * (VERDICT_LASTS_S // 4 + 1)  # a turn takes four frames
