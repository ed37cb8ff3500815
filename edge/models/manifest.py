"""A model folder's manifest.toml says what each model takes and gives. docs/models.md describes it."""

import enum
from dataclasses import dataclass
from pathlib import Path
from typing import Any, List, Optional, Union

import tomli_w

from edge.behaviour.names import POSTURES
from edge.errors import UserError
from edge.files import sha256_of, write_atomically
from edge.schema import as_table, between, check_format, read_toml

MANIFEST = "manifest.toml"
FORMAT = 1

_PACKAGE = Path(__file__).resolve().parent.parent
# An install holds the models inside the package; a checkout, beside it.
SHIPPED = _PACKAGE / "engines" if (_PACKAGE / "engines").is_dir() else _PACKAGE.parent / "engines"


class Channels(enum.Enum):
    RGB = "rgb"
    BGR = "bgr"


class BoxFormat(enum.Enum):
    CORNERS = "corners"  # x1, y1, x2, y2
    CENTRE = "centre"  # x, y, width, height


class JointOrder(enum.Enum):
    COCO_17 = "coco-17"
    OPENPOSE_18 = "openpose-18"


@dataclass(frozen=True)
class Input:
    """A float32 tensor (N, 3, height, width) of (pixel - mean) / std, where a pixel runs from 0 to 255."""

    name: str
    mean: List[float]
    std: List[float]
    width: int = between(16, 4096)
    height: int = between(16, 4096)
    channels: Channels = Channels.RGB
    padding: int = between(0, 255, default=114)

    def __post_init__(self) -> None:
        if len(self.mean) != 3 or len(self.std) != 3 or min(self.std) <= 0:
            raise UserError(
                "input.mean and input.std must each hold three numbers, and std none below or at 0"
            )


@dataclass(frozen=True)
class DetectorOutputs:
    boxes: str  # (1, candidates, 4), in input pixels
    scores: str  # (1, candidates, classes), from 0 to 1


@dataclass(frozen=True)
class DetectorModel:
    BATCHES = (1, 1)

    file: Path
    input: Input
    outputs: DetectorOutputs
    sha256: Optional[str] = None
    box_format: BoxFormat = BoxFormat.CORNERS
    person_class: int = between(0, 10000, default=0)
    threshold: float = between(0.01, 0.99, default=0.3)
    nms_iou: float = between(0.01, 0.99, default=0.45)
    drop_parts: bool = False  # for a detector that draws a second box round a head and shoulders


@dataclass(frozen=True)
class PoseOutputs:
    joints: str  # (N, joints, 3): x and y in input pixels, and a confidence from 0 to 1
    behaviours: Optional[str] = None  # (N, behaviours) logits: the image head


@dataclass(frozen=True)
class PoseModel:
    BATCHES = (32, 64)  # the usual and the largest that its engine takes

    file: Path
    input: Input
    outputs: PoseOutputs
    sha256: Optional[str] = None
    behaviours: Optional[List[str]] = None  # the image head's columns
    knows_presence: bool = False  # its logits are against a further class, nobody, whose own is always 0
    joint_order: JointOrder = JointOrder.COCO_17
    joint_threshold: float = between(0.01, 0.99, default=0.2)
    context: float = between(0.5, 4, default=1.25)  # how much larger than the person's box a crop is

    def __post_init__(self) -> None:
        if (self.behaviours is None) != (self.outputs.behaviours is None):
            raise UserError("pose.behaviours and pose.outputs.behaviours go together: give both or neither")
        if self.behaviours is not None:
            _check_behaviours("pose", self.behaviours)


@dataclass(frozen=True)
class SkeletonModel:
    file: Path
    behaviours: List[str]
    sha256: Optional[str] = None

    def __post_init__(self) -> None:
        _check_behaviours("skeleton", self.behaviours)


OnnxModel = Union[DetectorModel, PoseModel]


@dataclass(frozen=True)
class Manifest:
    """One folder's models. Those that it leaves out are taken from the shipped folder."""

    format: int = FORMAT
    detector: Optional[DetectorModel] = None
    pose: Optional[PoseModel] = None
    skeleton: Optional[SkeletonModel] = None

    def __post_init__(self) -> None:
        check_format(self.format, FORMAT)
        if not (self.detector or self.pose or self.skeleton):
            raise UserError("names no model; it needs a [detector], [pose] or [skeleton] section")


@dataclass(frozen=True)
class Models:
    """The complete set that a pipeline runs."""

    detector: DetectorModel
    pose: PoseModel
    skeleton: SkeletonModel


def output_names(model: OnnxModel) -> List[str]:
    return [name for name in vars(model.outputs).values() if name]


def read_manifest(folder: Path) -> Manifest:
    if folder.is_file():
        raise UserError(f"{folder}: is a file; name the folder that holds {MANIFEST} and the models")
    return read_toml(folder / MANIFEST, Manifest)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_atomically(folder / MANIFEST, tomli_w.dumps(as_table(manifest, folder)).encode())


def enter_in_manifest(folder: Path, **models: Any) -> None:
    """Keeps whatever other models the folder holds."""
    held = vars(read_manifest(folder)) if (folder / MANIFEST).exists() else {}
    write_manifest(folder, Manifest(**{**held, **models}))


def load_models(folder: Optional[Path] = None) -> Models:
    """The folder's models, completed by the shipped ones, each checked against its checksum."""
    if (
        folder
        and not (folder / MANIFEST).exists()
        and any((folder / name).is_dir() for name in ("actions", "aggression"))
    ):
        folder = None  # it holds only models that have files of their own
    own, shipped = read_manifest(folder or SHIPPED), read_manifest(SHIPPED)
    models = {role: getattr(own, role) or getattr(shipped, role) for role in ("detector", "pose", "skeleton")}
    for model in filter(None, models.values()):
        check_model_file(model.file, model.sha256)
    return Models(**models)


def check_model_file(file: Path, sha256: Optional[str]) -> None:
    if not file.is_file():
        raise UserError(f"{file}: the manifest names this model, but there is no such file")
    if sha256 and sha256_of(file) != sha256.lower():
        raise UserError(f"{file}: is damaged or was replaced: its SHA-256 is not the manifest's")


def _check_behaviours(section: str, names: List[str]) -> None:
    if not names or len(set(names)) != len(names) or not set(names) <= set(POSTURES):
        raise UserError(f"{section}.behaviours must list some of {', '.join(POSTURES)}, each once")
