"""The real installer, in a folder that stands for /. `for_real` runs it with the real pip and systemd."""

import os
import shutil
import subprocess
import sys
from functools import lru_cache

import pytest

from tests.support import ROOT

STOOD_IN_FOR = "id getent useradd usermod userdel runuser chown systemctl journalctl sleep sync apt-get"


@lru_cache(maxsize=None)
def this_platform():
    script = "is_jetson() { false; }; . installer/release.sh; platform"
    return subprocess.check_output(["bash", "-c", script], cwd=str(ROOT / "systemd")).decode()


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


class Machine:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "root"
        self.prefix, self.config = self.root / "opt/classroom-edge", self.root / "etc/classroom-edge"
        self.units, self.storage = self.root / "etc/systemd/system", folder / "data"
        for path in (self.units, self.root / "run/systemd/system", folder / "programs"):
            path.mkdir(parents=True)
        (self.root / "systemd-version").write_text("237")
        for name in STOOD_IN_FOR.split():
            (folder / "programs" / name).symlink_to(ROOT / "tests/installer/stand_in")

    def bundle(self, name, behaviour="running", builds_engines=True):
        """Its Python is the tests' own, and its daemon a word in a file."""
        bundle = self.folder / f"bundle {name}"
        shutil.copytree(str(ROOT / "systemd"), str(bundle / "systemd"))
        python = f'#!/bin/sh\nshift\nPYTHONPATH="{ROOT}" exec "{sys.executable}" "$@"\n'
        write_program(bundle / "bin/python3", python)
        (bundle / "bin/python").symlink_to("python3")
        write_program(bundle / "bin/classroom-edge", f"#!/bin/sh\nexit {int(not builds_engines)}\n")
        (bundle / "bin/behaviour").write_text(behaviour + "\n")
        (bundle / "name").write_text(name)
        (bundle / "platform").write_text(this_platform())
        sums = "find bin name systemd -type f | xargs sha256sum > SHA256SUMS"
        subprocess.run(sums, shell=True, cwd=str(bundle), check=True)
        return bundle

    def room(self, room="101", more=""):
        folder = self.folder / f"room {room}"
        folder.mkdir()
        (folder / "password").write_text(f"secret of {room}\n")
        (folder / "config.toml").write_text(
            f'room = {{ site = "north", id = "{room}" }}\nstorage.dir = "{self.storage}"\n{more}\n'
            'mqtt = { url = "mqtt://localhost", username = "box", password_file = "password" }\n'
        )
        return folder

    def run(self, bundle, *arguments):
        environment = {
            "PATH": f"{self.folder / 'programs'}:{os.environ['PATH']}",
            "CLASSROOM_EDGE_ROOT": str(self.root),
            "CLASSROOM_EDGE_PATIENCE_S": "12",
            "TMPDIR": str(self.folder),
        }
        # Under nohup, the installer would inherit a deafness to the hang-up that one test sends.
        command = ["env", "--default-signal=HUP", str(bundle / "systemd/install"), *map(str, arguments)]
        return subprocess.run(
            command,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )

    def install(self, bundle, *arguments):
        result = self.run(bundle, *arguments)
        assert result.returncode == 0, result.stdout

    def complaint(self, bundle, *arguments):
        result = self.run(bundle, *arguments)
        assert result.returncode != 0 and "Traceback" not in result.stdout, result.stdout
        return result.stdout

    def release(self, link="current"):
        return (self.prefix / link).resolve().name

    @property
    def daemon(self):
        return (self.root / "running").read_text().strip()

    @property
    def calls(self):
        return (self.root / "calls").read_text()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def installed(machine):
    machine.install(machine.bundle("one"), "--from", machine.room())
    return machine
