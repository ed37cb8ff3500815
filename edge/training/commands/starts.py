"""Where a command takes a model from, so that writing into a folder builds on the work that it holds."""

import logging
from pathlib import Path

from edge.models.manifest import MANIFEST, DetectorModel, load_models, read_manifest

log = logging.getLogger(__name__)


def start_for(role: str, named: str | None, out: Path) -> str | None:
    """What the user named, or else `out` if it holds that model. None stands for the shipped folder."""
    if named or not ((out / MANIFEST).exists() and getattr(read_manifest(out), role)):
        return named
    log.info("using the %s model that %s holds", role, out)
    return str(out)


def detector_settings(start: str | None, out: Path) -> DetectorModel:
    """Those of the start's folder. Bare weights have none, so they keep those of `out`."""
    if start and Path(start).is_dir():
        return load_models(Path(start)).detector
    held = read_manifest(out).detector if (out / MANIFEST).exists() else None
    return held or load_models().detector
