import re
import subprocess
import sys

from edge.commands.arguments import build_parser
from tests.support import ROOT

UNIT = (ROOT / "systemd/classroom-edge.service").read_text()


def test_systemd_finds_nothing_to_remark_on(tmp_path):
    unit = tmp_path / "classroom-edge.service"
    unit.write_text(UNIT.replace("/opt/classroom-edge/bin/classroom-edge", sys.executable))  # it must exist
    result = subprocess.run(["systemd-analyze", "verify", str(unit)], stderr=subprocess.PIPE, check=True)
    assert b"classroom-edge" not in result.stderr


def test_the_unit_runs_the_daemon():
    (command,) = re.findall(r"^ExecStart=\S+ (.*)", UNIT, re.MULTILINE)
    assert build_parser().parse_args(command.split()).command == "run"
