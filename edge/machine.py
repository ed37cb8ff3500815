"""What kind of machine this is, and where a user's own commands keep their state."""

import os
import platform
from pathlib import Path


def is_jetson() -> bool:
    return "tegra" in platform.release() or Path("/etc/nv_tegra_release").exists()


def user_state_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "classroom-edge"
