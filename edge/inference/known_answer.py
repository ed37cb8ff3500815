"""What a model gives for the demo's scene, in FP32 on the CPU. No engine is used unless it agrees."""

import hashlib
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Optional

import numpy as np

from edge.capture.images import read_image
from edge.demo.scene import SCENE, SEATS
from edge.files import replacing, sha256_of
from edge.inference import windows
from edge.inference.backend import Backend, Network, Outputs
from edge.models.manifest import OnnxModel, PoseModel

TOLERANCE = 0.05  # of the largest value in a column; FP16's rounding stays far below it
SHARE_ALLOWED_OFF = 0.05  # a joint with two equal peaks may rightly jump to the other


def ask(backend: Backend, network: Network, model: OnnxModel) -> Outputs:
    picture = backend.upload(read_image(SCENE))
    if isinstance(model, PoseModel):
        return network.run(picture, windows.around(np.array(SEATS), model.input, model.context))
    return network.run(picture, windows.whole_picture(picture.size_wh, model.input))


def known_answer(model: OnnxModel, cache: Path) -> Outputs:
    """Taken from beside the model or from `cache`; failing both, computed and kept in `cache`."""
    name = answer_name(model)
    for folder in (model.file.parent, cache):
        with suppress(OSError, EOFError, ValueError, zipfile.BadZipFile, zlib.error):  # missing or damaged
            return dict(np.load(str(folder / name)))
    return write_known_answer(model, cache)


def write_known_answer(model: OnnxModel, folder: Path) -> Outputs:
    from edge.inference.onnx_runtime import OnnxRuntimeBackend  # a box with shipped models never needs it

    with OnnxRuntimeBackend() as backend:
        answer = ask(backend, backend.load(model), model)
    with replacing(folder / answer_name(model)) as file:
        np.savez_compressed(file, **answer)  # type: ignore[arg-type]
    return answer


def answer_name(model: OnnxModel) -> str:
    """Names all that the answer depends on, so that a stale one is never found."""
    context = model.context if isinstance(model, PoseModel) else None
    question = repr((sha256_of(model.file), model.input, model.outputs, context, sha256_of(SCENE), SEATS))
    return f"{model.file.stem}.{hashlib.sha256(question.encode()).hexdigest()[:12]}.answer.npz"


def disagreement(given: Outputs, known: Outputs) -> Optional[str]:
    """Says how `given` is wrong, if it is."""
    for name, right in known.items():
        if given[name].shape != right.shape:
            return f"its {name} have the shape {given[name].shape}, not {right.shape}"
        margin = TOLERANCE * np.abs(right).reshape(-1, right.shape[-1]).max(axis=0)
        off = ~(np.abs(given[name] - right) <= margin + 1e-3)  # so NaN is off, too
        # Nearly all of a detector's scores are 0. Agreeing on those proves nothing.
        telling = np.count_nonzero((np.abs(right) > margin) | off)
        if off.sum() > SHARE_ALLOWED_OFF * telling:
            return f"{off.sum() / telling:.0%} of its {name} differ from the known answer"
    return None
