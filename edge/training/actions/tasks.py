"""What tools/train_actions.py does."""

from collections.abc import Callable, Sequence
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tomli_w
from tqdm import tqdm

from edge.actions.folder import FEATURES, FORMAT, ActionManifest, Part, for_backend
from edge.actions.head import Head, summarise
from edge.actions.names import ACTIONS, PHONE
from edge.actions.report import FPS
from edge.actions.watch import SMALLEST_PX
from edge.files import sha256_of, write_atomically
from edge.inference.onnx_runtime import OnnxRuntimeBackend
from edge.models.manifest import MANIFEST, load_models
from edge.perception.detector import Detector
from edge.schema import as_table
from edge.training.actions import c3d, scoring
from edge.training.actions.clips import read_footage
from edge.training.actions.fitting import Stills, fit_head, labels_of
from edge.training.actions.network import BLOCKS, CONTEXT, SIDE, export, pretrained
from edge.training.actions.stills import Still
from edge.training.actions.views import random_view, reframed, shrunk
from edge.training.export import input_of, renew_known_answer
from edge.training.labels.clip_sets import Clip

INPUT = input_of(SIDE, SIDE)
NETWORK = "actions.onnx"
FRAMES_PER_VIEW = 4
TRIALS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "cropped to 0.75": lambda frames: reframed(frames, 0.75, SIDE),
    "widened to 1.25": lambda frames: reframed(frames, 1.25, SIDE),
    f"shrunk to {SMALLEST_PX} pixels": lambda frames: shrunk(frames, SMALLEST_PX),
}


class Describing:
    """Runs the exported network as a box does, so that the head learns from the very features it will get."""

    def __init__(self, file: Path) -> None:
        export(pretrained(), file)
        self.part, self._backend = Part(file, sha256_of(file)), OnnxRuntimeBackend()
        self._network = self._backend.load(for_backend(self.part, INPUT, CONTEXT))

    def features(self, frames: np.ndarray) -> np.ndarray:
        """Square frames to (frames, F)."""
        count, side = frames.shape[:2]
        windows = np.array([[0, row * side, side / SIDE] for row in range(count)], np.float32)
        return self._network.run(self._backend.upload(np.vstack(list(frames))), windows)[FEATURES]

    def varied(self, footage: Sequence[np.ndarray], views: int) -> np.ndarray:
        """(clips, views, 2F). The first view of each is plain."""
        random = np.random.default_rng(0)

        def summaries(frames: np.ndarray) -> list[np.ndarray]:
            others = (random_view(frames, FRAMES_PER_VIEW, SIDE, random) for _ in range(views - 1))
            return [summarise(self.features(view)) for view in (_a_few(frames), *others)]

        return np.array([summaries(frames) for frames in tqdm(footage, "Varying")])

    def stills(self, stills: Sequence[Still]) -> Stills:
        random, features = np.random.default_rng(0), np.zeros((len(stills), sum(BLOCKS)), np.float32)
        for row, still in enumerate(tqdm(stills, "Stills")):
            features[row] = self.features(random_view(still.pixels(INPUT, CONTEXT)[None], 1, SIDE, random))[0]
        return Stills(features, np.array([still.has_phone for still in stills], bool))

    def trials(self, footage: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
        """(clips, 2F) for each way of showing the clips."""
        plain = [self.features(frames) for frames in tqdm(footage, "As they are")]
        trials = {
            "As they are": plain,
            "The first second": [features[:FPS] for features in plain],
            "Four frames": [_a_few(features) for features in plain],
        }
        for name, change in TRIALS.items():
            changed = [self.features(change(_a_few(frames))) for frames in tqdm(footage, name)]
            trials[f"Four frames, {name}"] = changed
        return {name: np.array([summarise(each) for each in trial]) for name, trial in trials.items()}


def fit(clips: Sequence[Clip], stills: Sequence[Still], views: int, out: Path) -> None:
    footage = _footage(clips)
    with TemporaryDirectory() as folder:  # an earlier model stays whole until the new one is ready
        describing = Describing(Path(folder) / NETWORK)
        head = fit_head(clips, describing.varied(footage, views), describing.stills(stills), BLOCKS)
        write_atomically(out / NETWORK, describing.part.file.read_bytes())
    write_folder(Part(out / NETWORK, describing.part.sha256), head)


def write_folder(network: Part, head: Head) -> None:
    folder = network.file.parent
    head.write(file := folder / "head.npz")
    renew_known_answer(for_backend(network, INPUT, CONTEXT))
    manifest = ActionManifest(FORMAT, network, Part(file, sha256_of(file)), INPUT, CONTEXT)
    write_atomically(folder / MANIFEST, tomli_w.dumps(as_table(manifest, folder)).encode())


def validate(clips: Sequence[Clip], stills: Sequence[Still], views: int, folds: int) -> str:
    footage = _footage(clips)
    with TemporaryDirectory() as folder:
        describing = Describing(Path(folder) / NETWORK)
    varied, others = describing.varied(footage, views), describing.stills(stills)
    trials = describing.trials(footage)
    summaries = np.array(list(trials.values()))
    guesses, counted = np.zeros(summaries.shape[:2], int), np.zeros(len(clips), bool)
    for unseen in scoring.folds(clips, folds):
        head = fit_head(list(compress(clips, ~unseen)), varied[~unseen], others, BLOCKS)
        probabilities = head.probabilities(summaries[:, unseen])
        guesses[:, unseen] = probabilities.argmax(axis=2)
        counted[unseen] = head.confirms_phone(summaries[0, unseen], probabilities[0])
    truly = labels_of(clips) == ACTIONS.index(PHONE)
    sure = (
        f"The daemon would count {counted[truly].sum()} of {truly.sum()} phones, "
        f"and {counted[~truly].sum()} of the {(~truly).sum()} other clips."
    )
    tables = (
        scoring.table(clips, dict(zip(trials, guesses, strict=True))),
        scoring.confusions(clips, guesses[0]),
    )
    return "\n\n".join([*tables, sure])


def compare(clips: Sequence[Clip], epochs: int, folds: int) -> str:
    inputs, labels, guesses = c3d.inputs_of(_footage(clips)), labels_of(clips), {}
    for size, width in tqdm([(size, width) for size in c3d.SIZES for width in inputs], "Training"):
        guessed, shown = np.zeros_like(labels), inputs[width]
        for unseen in scoring.folds(clips, folds):
            known = shown[~unseen], labels[~unseen]
            guessed[unseen] = c3d.learn_and_guess(*known, shown[unseen], c3d.SIZES[size], epochs)
        guesses[f"C3D, {size}, {f'edges of {width}' if width else 'raw frames'}"] = guessed
    return scoring.table(clips, guesses)


def _a_few(frames: np.ndarray) -> np.ndarray:
    return frames[((np.arange(FRAMES_PER_VIEW) + 0.5) / FRAMES_PER_VIEW * len(frames)).astype(int)]


def _footage(clips: Sequence[Clip]) -> list[np.ndarray]:
    with OnnxRuntimeBackend() as backend:
        detector = Detector(backend, load_models().detector)
        return [read_footage(clip, backend, detector, INPUT, CONTEXT) for clip in tqdm(clips, "Reading")]
