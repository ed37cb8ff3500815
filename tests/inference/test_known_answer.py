import numpy as np
import pytest

from edge.inference.known_answer import ask, disagreement, known_answer


def test_the_shipped_answers_are_the_shipped_models(models, networks, tmp_path):
    for model, stage in ((models.detector, networks.detector), (models.pose, networks.pose)):
        assert (
            disagreement(ask(networks.backend, stage.network, model), known_answer(model, tmp_path)) is None
        )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "accepted"),
    [
        (lambda values: values.astype(np.float16), True),
        (np.zeros_like, False),
        (lambda values: values * np.nan, False),
        (lambda values: values * 0.8, False),
        (lambda values: values[..., ::-1, :], False),
    ],
    ids=["rounding", "zeros", "NaN", "weaker", "reordered"],
)
def test_rounding_passes_but_a_fault_in_any_one_output_does_not(models, tmp_path, change, accepted):
    for model, name in ((models.detector, "boxes"), (models.detector, "scores"), (models.pose, "joints")):
        known = known_answer(model, tmp_path)
        assert (disagreement({**known, name: change(known[name])}, known) is None) == accepted, name
