"""The models and their engines. Nothing is built, since that can take half an hour."""

import tempfile
from pathlib import Path

from edge.capture.frame import Frame
from edge.capture.images import read_image
from edge.config import Config
from edge.demo.scene import SCENE
from edge.doctor.daemon import daemons_status
from edge.doctor.findings import REINSTALL, Box, Findings, fault, ok, warning
from edge.errors import UserError
from edge.inference.choice import open_backend
from edge.inference.trt.cache import UnusableEngine
from edge.models.manifest import load_models
from edge.observer import actions_if_published
from edge.pipeline import Networks, Pipeline
from edge.publishing.status import State

_MENDS = {
    "libnvdla_compiler": "sudo apt install nvidia-l4t-dla-compiler",
    "TensorRT cannot be used": f"sudo apt install nvidia-jetpack, and then {REINSTALL}",
    "CUDA finds no GPU": "run sudo classroom-edge-install, to join the groups video and render; or reboot",
    "CUDA's compiler": "sudo apt install nvidia-jetpack build-essential",
}


def check_engines(box: Box) -> Findings:
    status, storage = daemons_status(box), box.config.storage.dir
    try:
        if status is None:
            with tempfile.TemporaryDirectory() as scratch:  # so as to make no storage folder
                yield ok("engines", _try_out(box.config, storage if storage.is_dir() else Path(scratch)))
        elif status.get("state", State.STARTING.value) == State.STARTING.value:
            yield warning("engines", "the daemon may still be building them", "try again in a while")
        else:  # a TX2 has no memory for a second copy
            load_models(box.config.analysis.models)
            yield ok("engines", "the daemon has loaded and checked them")
    except UnusableEngine as reason:
        mend = "start the daemon, which builds it; on a TX2 that takes many minutes"
        yield fault("engines", f"one must be built, because {reason}", mend)
    except UserError as error:
        mends = (mend for words, mend in _MENDS.items() if words in str(error))
        yield fault("engines", str(error), next(mends, f"correct [analysis] in the config, or {REINSTALL}"))


def _try_out(config: Config, storage: Path) -> str:
    settings = config.analysis
    models = load_models(settings.models)
    with open_backend(settings, storage, may_build=False) as backend:
        actions_if_published(backend, config)
        pipeline = Pipeline(Networks(backend, models, settings.classifier))
        people = pipeline.analyse(Frame(read_image(SCENE), 0.0)).people
        return f"{backend.description} finds {len(people)} people in the built-in scene"
