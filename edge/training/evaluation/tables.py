"""The findings as Markdown."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from edge.behaviour.names import POSTURES
from edge.training.evaluation.figures import (
    CONFUSION_COLUMNS,
    PEOPLE,
    SIZES,
    Figures,
    Score,
    figures_of,
    size_of,
)
from edge.training.evaluation.matching import Outcome
from edge.training.evaluation.methods import JOINT_TOLERANCE, Findings


def by_room(outcomes: Sequence[Outcome]) -> dict[str, Figures]:
    return dict(sorted(_grouped(outcomes, lambda outcome: outcome.picture.room).items()))


def by_size(outcomes: Sequence[Outcome]) -> dict[str, Figures]:
    groups = _grouped(outcomes, size_of)
    return {size: groups[size] for size in SIZES if size in groups}


def summary(findings: Findings) -> str:
    return "\n\n".join(_summary_parts(findings)) + "\n"


def confusions(findings: Findings) -> str:
    """Of the first method: for all, then for each room and each size."""
    outcomes = next(iter(findings.outcomes.values()), [])
    groups = {"all": figures_of(outcomes), **by_room(outcomes), **by_size(outcomes)}
    return "".join(
        f"\n## Confusion: {name}\n\n{_confusion_table(figures)}\n"
        for name, figures in groups.items()
        if np.any(figures.confusion)
    )


def _summary_parts(findings: Findings) -> Iterator[str]:
    if findings.outcomes:
        methods = {str(method): figures_of(outcomes) for method, outcomes in findings.outcomes.items()}
        first, outcomes = next(iter(findings.outcomes.items()))
        yield "Cells give F1, then precision / recall, then the number labelled."
        yield f"## By method\n\n{_score_table(methods)}"
        yield f"## By room: {first}\n\n{_score_table(by_room(outcomes))}"
        # A find and its label may differ in size, so a count within one size means nothing.
        yield f"## By person size: {first}\n\n{_score_table(by_size(outcomes), with_counts=False)}"
    if findings.clips:
        yield f"## Clips\n\n{_clip_table(findings)}"
    if ghosts := findings.ghosts:
        yield f"## Empty rooms\n\n{np.mean(ghosts):.3f} people an image ({sum(ghosts)} in {len(ghosts)})."
    if joints := findings.close_joints:
        yield (
            f"## Joints\n\n{np.mean(joints):.1%} of {len(joints)} noses, shoulders, elbows and wrists "
            f"lie within {JOINT_TOLERANCE:.0%} of the person's size."
        )


def _grouped(outcomes: Sequence[Outcome], key: Callable[[Outcome], str]) -> dict[str, Figures]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome)].append(outcome)
    return {name: figures_of(group) for name, group in groups.items()}


def _score_table(groups: Mapping[str, Figures], with_counts: bool = True) -> str:
    classes = [name for name in (PEOPLE, *POSTURES) if any(f.scores[name].labelled for f in groups.values())]
    rows = [
        [
            name,
            *(_cell(figures.scores[each]) for each in classes),
            "" if figures.macro_f1 is None else f"{figures.macro_f1:.3f}",
            *[f"{figures.count_error:.1%}"] * with_counts,
        ]
        for name, figures in groups.items()
    ]
    return _table(["", *classes, "macro-F1", *["count error"] * with_counts], rows)


def _cell(score: Score) -> str:
    return (
        f"{score.f1:.3f} ({score.precision:.2f} / {score.recall:.2f}, {score.labelled})"
        if score.labelled
        else ""
    )


def _confusion_table(figures: Figures) -> str:
    rows = ([name, *row] for name, row in zip(POSTURES, figures.confusion, strict=True) if any(row))
    return _table(["labelled", *CONFUSION_COLUMNS], rows)


def _clip_table(findings: Findings) -> str:
    rows = []
    for method in findings.clips[0][1]:
        for label in sorted({behaviours for behaviours, _ in findings.clips}):
            said = [verdicts[method] for behaviours, verdicts in findings.clips if behaviours == label]
            rows.append([method, " or ".join(label), *map(said.count, CONFUSION_COLUMNS)])
    return _table(["", "labelled", *CONFUSION_COLUMNS], rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))
