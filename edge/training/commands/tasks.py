"""What each task of tools/train.py does."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import fields

import torch

from edge.errors import UserError
from edge.inference.onnx_runtime import OnnxRuntimeBackend
from edge.models.manifest import load_models
from edge.training.commands.evaluate import evaluate
from edge.training.commands.options import read_data
from edge.training.commands.starts import detector_settings, start_for
from edge.training.export import export_detector, export_pose
from edge.training.labels.coco import write_coco
from edge.training.labels.folders import split_by_room
from edge.training.labels.records import Picture, load_pixels
from edge.training.loop import Run
from edge.training.networks.detector import Detector
from edge.training.networks.pose import Pose
from edge.training.networks.weights import WEIGHTS, knows_presence, load_start, models_of, save_weights
from edge.training.recipes.adapt import adapt_head, teach_presence
from edge.training.recipes.detector import train_detector
from edge.training.recipes.distil import PUPILS_SHARES, distil
from edge.training.recipes.pose import train_on_labels
from edge.training.recipes.rare import teach_rare_postures
from edge.training.recipes.skeleton import export_classifier, find_skeletons, train_classifier
from edge.training.samples.crops import Crops
from edge.training.samples.finds import add_finds

_TEACHER_BACKBONE_RATE = 0.06  # of the heads'; any faster and it forgets what makes it general


def perform(options: Namespace) -> None:
    pictures, held_out = split_by_room(read_data(options, options.task != "label"), options.hold_out)
    if not pictures:
        raise UserError("every room is held out, so nothing is left to train on")
    load_pixels(pictures)
    torch.manual_seed(options.seed)
    _TASKS[options.task](options, pictures)
    if held_out and options.task not in ("teacher", "label"):
        evaluate(held_out, options.out)


def _detector(options: Namespace, pictures: Sequence[Picture]) -> None:
    start = start_for("detector", options.start, options.out)
    detector = train_detector(load_start(Detector(), start), pictures, _run(options))
    save_weights(detector, options.out / "detector.safetensors")
    export_detector(detector, options.out, detector_settings(start, options.out))


def _pose(options: Namespace, pictures: Sequence[Picture]) -> None:
    pose = load_start(Pose(), start_for("pose", options.start, options.out))
    pasting = not options.no_pasting
    if options.teacher:
        from edge.training.networks.teacher import load_teacher

        teacher = load_teacher(options.teacher)
        _add_finds(options, pictures)
        pose = distil(pose, teacher, Crops(pictures, pasting, PUPILS_SHARES), _run(options))
    else:
        _add_finds(options, pictures)
        pose = train_on_labels(pose, Crops(pictures, pasting), _run(options))
    save_weights(pose, options.out / "pose.safetensors")
    export_pose(pose, options.out, knows_presence=True)


def _teacher(options: Namespace, pictures: Sequence[Picture]) -> None:
    from edge.training.networks.teacher import new_teacher

    teacher = new_teacher(options.start)
    _add_finds(options, pictures)
    teacher = train_on_labels(teacher, Crops(pictures), _run(options), _TEACHER_BACKBONE_RATE)
    teacher.backbone.config.save_pretrained(options.out)
    save_weights(teacher, options.out / WEIGHTS)


def _adapt(options: Namespace, pictures: Sequence[Picture]) -> None:
    start = start_for("pose", options.start, options.out)
    pose = adapt_head(load_start(Pose(), start), pictures, options.crops, _run(options))
    export_pose(pose, options.out, knows_presence(start))


def _presence(options: Namespace, pictures: Sequence[Picture]) -> None:
    pose = load_start(Pose(), start_for("pose", options.start, options.out))
    _add_finds(options, pictures)
    pose = teach_presence(pose, pictures, options.crops, _run(options))
    export_pose(pose, options.out, knows_presence=True)


def _rare(options: Namespace, pictures: Sequence[Picture]) -> None:
    pose = load_start(Pose(), start_for("pose", options.start, options.out))
    _add_finds(options, pictures)
    export_pose(teach_rare_postures(pose, pictures, _run(options)), options.out, knows_presence=True)


def _skeleton(options: Namespace, pictures: Sequence[Picture]) -> None:
    models = (
        load_models(options.models) if options.models else models_of(start_for("pose", None, options.out))
    )
    with OnnxRuntimeBackend() as backend:
        examples = find_skeletons(pictures, backend, models.pose)
    export_classifier(train_classifier(examples, _run(options)), options.out)


def _label(options: Namespace, pictures: Sequence[Picture]) -> None:
    from edge.training.labelling.labeller import add_labels

    add_labels(pictures, load_start(Pose(), options.start), options.seed)
    # Footage in which nobody was found may still show people, so it must not pass for an empty room.
    write_coco(options.out, [picture for picture in pictures if picture.people or picture.frame is None])


def _add_finds(options: Namespace, pictures: Sequence[Picture]) -> None:
    add_finds(load_start(Detector(), options.detector), pictures, _run(options))


def _run(options: Namespace) -> Run:
    return Run(options.out, **{field.name: getattr(options, field.name) for field in fields(Run)[1:]})


_TASKS = {
    "detector": _detector,
    "pose": _pose,
    "teacher": _teacher,
    "adapt": _adapt,
    "presence": _presence,
    "rare": _rare,
    "skeleton": _skeleton,
    "label": _label,
}
