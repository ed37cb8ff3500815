from hypothesis import given
from hypothesis import strategies as st

from edge.aggression.incidents import LULL_S, Change, Incidents, Suspicion


def test_two_cameras_and_a_lull_make_one_incident():
    incidents = Incidents()
    weak, strong = Suspicion(0.1, 0.2, 0.6), Suspicion(0.3, 0.4, 0.9)
    assert incidents.update(1, {1: weak, 2: None}) == [Change("start", 1, 1, 1, *weak)]
    assert incidents.update(2, {1: weak, 2: strong}) == []
    assert incidents.update(5, {}) == []
    assert incidents.update(6, {1: weak}) == []
    assert incidents.update(6 + LULL_S, {}) == [Change("end", 1, 6, 2, *strong)]
    assert incidents.finish() == []


@given(st.lists(st.tuples(st.floats(0.1, 2 * LULL_S), st.booleans())))
def test_every_start_has_one_end_and_every_suspicion_lies_between_them(steps):
    incidents, changes, suspected, time_s = Incidents(), [], [], 0
    for wait_s, is_seen in steps:
        time_s += wait_s
        suspected += [time_s] * is_seen
        changes += incidents.update(time_s, {1: Suspicion(0, 0, 1)} if is_seen else {})
    changes += incidents.finish()
    pairs = list(zip(changes[::2], changes[1::2]))
    assert [(change.phase, change.number) for change in changes] == [
        (phase, number + 1) for number in range(len(pairs)) for phase in ("start", "end")
    ]
    assert all(any(start.time_s <= time_s <= end.time_s for start, end in pairs) for time_s in suspected)
