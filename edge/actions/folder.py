"""The action model's folder. It stands alone, so no change of detector or pose network can spoil it."""

from dataclasses import dataclass
from pathlib import Path

from edge.models.manifest import MANIFEST, SHIPPED, Input, PoseModel, PoseOutputs, check_model_file
from edge.schema import between, check_format, read_toml

SHIPPED_ACTIONS = SHIPPED / "actions"
FORMAT = 1
FEATURES = "features"  # the network's one output, (N, features)
AT_ONCE = 3  # people


@dataclass(frozen=True)
class Part:
    file: Path
    sha256: str


@dataclass(frozen=True)
class ActionManifest:
    format: int
    network: Part
    head: Part
    input: Input
    context: float = between(0.5, 4)  # how much larger than the person's box a window is

    def __post_init__(self) -> None:
        check_format(self.format, FORMAT)


def read_action_manifest(folder: Path) -> ActionManifest:
    manifest = read_toml(folder / MANIFEST, ActionManifest)
    for part in (manifest.network, manifest.head):
        check_model_file(part.file, part.sha256)
    return manifest


class ActionNetwork(PoseModel):
    """To a back end it is like a pose network, which is shown several people's crops at once."""

    BATCHES = (AT_ONCE, AT_ONCE)


def for_backend(network: Part, shown_to: Input, context: float) -> ActionNetwork:
    return ActionNetwork(network.file, shown_to, PoseOutputs(FEATURES), network.sha256, context=context)
