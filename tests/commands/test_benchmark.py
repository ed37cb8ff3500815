import re

import pytest

from edge.benchmark.arithmetic import gflop_for_one_input
from edge.benchmark.peer import peer_model
from edge.benchmark.reuse import compare
from edge.pipeline import Sighting
from tests.models.test_darknet import SMALL
from tests.support import Finished, people_at, write_video


def test_it_reports_every_stage_beside_the_peer(scene, tmp_path):
    (tmp_path / "peer.cfg").write_text(SMALL)
    video = write_video(tmp_path / "lesson.avi", [scene] * 4, fps=5)
    run = Finished("benchmark", video, "--rounds", 1, "--check-reuse", "--peer-cfg", tmp_path / "peer.cfg")
    rows = {
        name: list(map(float, cells.split()))
        for name, cells in re.findall(r"^(\w[a-z\' ]+?) +([\d. ]+)$", run.stdout, re.M)
    }
    assert rows["people found"] == pytest.approx([15, 40, 150, 9], abs=3)
    stages = sum(
        rows[stage][1] for stage in ("upload", "detector", "pose", "correction", "tracking", "behaviour")
    )
    assert stages == pytest.approx(rows["end to end"][1], rel=0.1) and len(rows["peer"]) == 4
    parts = sum(rows[part][3] for part in ("end to end", "actions", "aggression"))
    assert rows["actions"][3] > 0 and parts == pytest.approx(rows["with both"][3], abs=0.02)
    assert "100.0% of people and 100.0% of behaviours are the same" in " ".join(run.stdout.split())


def test_agreement_counts_the_missing_and_the_renamed():
    left, right = (0, 0, 50, 50), (200, 0, 250, 50)
    both = Sighting(people_at(left, right), ["asking", "looking"])
    frames = [
        (both, Sighting(people_at(right), ["looking"])),
        (both, both._replace(behaviours=["looking"] * 2)),
    ]
    assert compare(frames) == pytest.approx((6 / 7, 2 / 3, 1))


def test_arithmetic_counts_two_for_each_multiply_add(tmp_path):
    (tmp_path / "peer.cfg").write_text(SMALL)
    by_hand = 2 * 32 * 16 * (8 * 3 * 3 * 3 + 14 * 8)
    assert gflop_for_one_input(peer_model(tmp_path / "peer.cfg", tmp_path)) * 1e9 == pytest.approx(by_hand)


def test_the_shipped_models_need_half_the_peers_arithmetic(models):
    assert gflop_for_one_input(models.detector) + 40 * gflop_for_one_input(models.pose) <= 64
