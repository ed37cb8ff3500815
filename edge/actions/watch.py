"""Counts who is using a phone. People are watched in turns, a few at a time, so any class costs the same."""

import math
from dataclasses import dataclass, field
from typing import Dict, List, NamedTuple

import numpy as np

from edge.actions.folder import AT_ONCE
from edge.actions.framing import upper_bodies
from edge.actions.model import ActionModel
from edge.actions.seats import Seats
from edge.capture.frame import Frame
from edge.geometry import longer_sides
from edge.inference.backend import Picture
from edge.pace import Pace
from edge.people import People

LOOKS_A_SECOND = 2  # more would be near copies
TURN_S, FEWEST_LOOKS = 2.5, 3
SMALLEST_PX = 96  # the longer side of an upper body
VERDICT_LASTS_S = 60.0
LONGEST_GAP_S = 3.0


class Phones(NamedTuple):
    using: int
    judged: int


@dataclass(eq=False)
class _Student:
    judged_s: float = -math.inf
    uses_phone: bool = False


@dataclass
class _Turn:
    window: np.ndarray  # it stays put, or a jittering box would pass for movement
    began_s: float
    looks: List[np.ndarray] = field(default_factory=list)

    def is_over(self, time_s: float) -> bool:
        return len(self.looks) >= FEWEST_LOOKS and time_s - self.began_s >= TURN_S


class ActionWatch:
    """Follows one camera. It holds no pixels, and a person's features only during their turn."""

    def __init__(self, model: ActionModel) -> None:
        self._model, self._seats = model, Seats(_Student, LONGEST_GAP_S)
        self._turns: Dict[_Student, _Turn] = {}
        self._pace = Pace(1 / LOOKS_A_SECOND)

    def look(self, frame: Frame, picture: Picture, people: People) -> Phones:
        time_s, students = frame.time_s, self._seats.notes_on(people.boxes, frame.time_s)
        is_large = longer_sides(upper_bodies(people.boxes)) >= SMALLEST_PX
        boxes = {student: box for student, box, large in zip(students, people.boxes, is_large) if large}
        self._turns = {student: turn for student, turn in self._turns.items() if student in boxes}
        if boxes and self._pace.is_due(time_s):
            self._begin_turns(boxes, picture, time_s)
            self._watch(picture, time_s)
        judged = [student for student in boxes if time_s - student.judged_s <= VERDICT_LASTS_S]
        return Phones(sum(student.uses_phone for student in judged), len(judged))

    def _begin_turns(self, boxes: Dict[_Student, np.ndarray], picture: Picture, time_s: float) -> None:
        waiting = sorted((each for each in boxes if each not in self._turns), key=lambda each: each.judged_s)
        for student in waiting[: AT_ONCE - len(self._turns)]:
            self._turns[student] = _Turn(self._model.windows_on(boxes[student][None], picture)[0], time_s)

    def _watch(self, picture: Picture, time_s: float) -> None:
        windows = np.array([turn.window for turn in self._turns.values()])
        for (student, turn), look in zip(list(self._turns.items()), self._model.describe(picture, windows)):
            turn.looks.append(look)
            if turn.is_over(time_s):
                student.uses_phone, student.judged_s = self._model.sees_phone(turn.looks), time_s
                del self._turns[student]
