"""The findings as pictures. They show figures only, never people."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from edge.behaviour.names import POSTURES
from edge.training.evaluation.figures import CONFUSION_COLUMNS, PEOPLE, Figures, figures_of
from edge.training.evaluation.methods import Findings
from edge.training.evaluation.tables import by_room, by_size


def write_plots(findings: Findings, folder: Path) -> None:
    if not findings.outcomes:
        return
    methods = {str(method): figures_of(outcomes) for method, outcomes in findings.outcomes.items()}
    outcomes = next(iter(findings.outcomes.values()))
    for name, groups in {"method": methods, "room": by_room(outcomes), "size": by_size(outcomes)}.items():
        _bars(groups).savefig(folder / f"by-{name}.png")
    _confusion(next(iter(methods.values()))).savefig(folder / "confusion.png")


def _bars(groups: Mapping[str, Figures]) -> Figure:
    """A panel of precision and recall for each class."""
    classes = [PEOPLE, *(name for name in POSTURES if any(f.scores[name].labelled for f in groups.values()))]
    figure = Figure((3 + 2.2 * len(classes), 1.5 + 0.45 * len(groups)), layout="constrained")
    panels = figure.subplots(1, len(classes), sharey=True, squeeze=False)[0]
    places = np.arange(len(groups))
    for panel, name in zip(panels, classes, strict=True):
        scores = [figures.scores[name] for figures in groups.values()]
        panel.barh(places - 0.2, [score.precision for score in scores], 0.4, label="precision")
        panel.barh(places + 0.2, [score.recall for score in scores], 0.4, label="recall")
        panel.set(title=name, xlim=(0, 1))
    panels[0].set_yticks(places, list(groups))
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def _confusion(figures: Figures) -> Figure:
    counts = np.array(figures.confusion)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    figure = Figure((7, 4.5), layout="constrained")
    panel = figure.subplots()
    panel.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        panel.text(column, row, str(count), ha="center", va="center", color=colour)
    panel.set_xticks(range(len(CONFUSION_COLUMNS)), CONFUSION_COLUMNS)
    panel.set_yticks(range(len(POSTURES)), POSTURES)
    panel.set(xlabel="said", ylabel="labelled")
    return figure
