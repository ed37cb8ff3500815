from random import Random

import numpy as np
import pytest
import torch

from edge.behaviour.names import POSTURES
from edge.behaviour.skeleton_classifier import SkeletonClassifier
from edge.demo.scene import SEATS
from edge.models.manifest import read_manifest
from edge.skeleton.features import skeleton_features
from edge.skeleton.joints import from_coco
from edge.training.loop import Run
from edge.training.networks.detector import Detector
from edge.training.networks.pose import Pose, decode_joints, presence_logits
from edge.training.networks.weights import load_start
from edge.training.recipes.adapt import teach_presence
from edge.training.recipes.detector import train_detector
from edge.training.recipes.distil import distil
from edge.training.recipes.rare import teach_rare_postures
from edge.training.recipes.skeleton import export_classifier, train_classifier
from edge.training.samples.canvas import warp
from edge.training.samples.crops import SIZE, Crops, crop_matrix
from edge.training.samples.light import as_input
from tests.training.builders import figure, joints, person, picture_of, tiny_dinov2


def test_the_skeleton_classifier_learns_and_the_box_reads_it_unchanged(tmp_path):
    skeletons = from_coco(np.array([joints({8: (65, 70), 10: (65, 30)}), joints()])) / (1000, 1000, 2)
    examples = list(zip(skeletons, [("asking",), ("looking",)], strict=True))
    classifier = train_classifier(examples, Run(tmp_path, steps=60, batch=32, rate=0.01))
    export_classifier(classifier, tmp_path)

    probabilities = SkeletonClassifier(read_manifest(tmp_path).skeleton).classify(skeletons, (1, 1))
    assert [POSTURES[column] for column in probabilities.argmax(axis=1)] == ["asking", "looking"]
    in_torch = classifier(torch.from_numpy(skeleton_features(skeletons, (1, 1)))).softmax(1)
    assert probabilities == pytest.approx(in_torch.numpy(), abs=1e-4)


def test_the_pupil_takes_the_teachers_word_over_the_label(tmp_path):
    from edge.training.networks.teacher import Teacher

    teacher, crops = Teacher(tiny_dinov2()).eval().requires_grad_(False), Crops([figure(("looking",))], False)
    teacher.behaviour.bias[POSTURES.index("boring")] = 20
    pupil = distil(Pose(), teacher, crops, Run(tmp_path, steps=12, batch=2, rate=1e-3))
    said = pupil(as_input(torch.from_numpy(crops(Random(9))[0][None]))).behaviours.argmax()
    assert POSTURES[said] == "boring"


def test_the_head_learns_that_a_portrait_on_the_wall_is_nobody_and_keeps_its_behaviours(scene, tmp_path):
    student, portrait = boxes = np.array([SEATS[0], SEATS[1]], float)
    picture = picture_of([person(student, "looking")], pixels=scene)
    picture.mistakes.append(portrait)
    crops = as_input(torch.from_numpy(np.stack([warp(scene, crop_matrix(box), SIZE) for box in boxes])))
    pose = load_start(Pose(), None)
    before = pose(crops).behaviours
    after = teach_presence(pose, [picture], 64, Run(tmp_path, steps=40, batch=16, rate=5e-4))(
        crops
    ).behaviours
    assert (presence_logits(before) > 0).tolist() == [True, True]
    assert (presence_logits(after) > 0).tolist() == [True, False]
    assert after[0].argmax() == before[0].argmax()


def test_a_rare_posture_is_learnt_and_the_joints_stay_put(scene, tmp_path):
    box = np.array(SEATS[0], float)
    crop = as_input(torch.from_numpy(warp(scene, crop_matrix(box), SIZE)[None]))
    pose = load_start(Pose(), None)
    before = pose(crop)
    pictures = [picture_of([person(box, "boring")], pixels=scene)]
    after = teach_rare_postures(pose, pictures, Run(tmp_path, steps=15, batch=3, rate=1e-4))(crop)
    assert [POSTURES[each.behaviours.argmax()] == "boring" for each in (before, after)] == [False, True]
    assert (decode_joints(after.heatmaps) - decode_joints(before.heatmaps))[0, :7, :2].abs().mean() < 2


def test_fine_tuning_teaches_the_shipped_detector_a_new_kind_of_person(tmp_path):
    picture = figure(("looking",))
    picture.people[0].outline = []
    picture.pixels[25:285, 55:145] = (0, 255, 255)  # nothing but a yellow block
    view = as_input(torch.from_numpy(picture.pixels[None, 6:294:3, 4:196:3].copy()))

    def best_score(detector):
        return max(raw[:, 4::5].max() for raw in detector(view)).sigmoid().item()

    detector = load_start(Detector(), None)
    before = best_score(detector)
    after = best_score(train_detector(detector, [picture], Run(tmp_path, 25, batch=2, rate=3e-4), side=128))
    assert after > before + 0.1
