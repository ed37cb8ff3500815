"""Writes the groups as one HTML page, and the same as CSV."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import jinja2
import pandas as pd

from edge.campus.features import CLOCK_FEATURES
from edge.campus.findings import Group
from edge.campus.mapping import Mapping
from edge.campus.study import Study
from edge.files import write_atomically
from edge.spreadsheets.formulas import as_text

FIRST_HOUR = 4  # of the plots, so that an evening is in one piece
TRAITS = 3
COLUMNS = {
    "groups": "group people rounded_down",
    "features": "group feature mean",
    "days": "group area hour share_of_days",
    "routines": "group routine share_of_days step area usual_time minutes_from_last_step",
    "weights": "feature learnt yours combined influence",
    "notes": "note",
}


def files_of_report(folder: Path) -> list[Path]:
    return [folder / "report.html", *(folder / f"{name}.csv" for name in COLUMNS)]


def write_report(folder: Path, groups: list[Group], study: Study, mapping: Mapping, notes: list[str]) -> Path:
    weights = study.weights.sort_values("influence", ascending=False, kind="stable")
    weights = weights if groups else weights[:0]
    rows = defaultdict(list, weights=list(weights.itertuples()), notes=[(note,) for note in notes])
    for group in groups:
        for name, row in _rows(group):
            rows[name].append((group.name, *row))
    for name, titles in COLUMNS.items():
        text = pd.DataFrame(rows[name], columns=titles.split()).map(_cell).to_csv(index=False)
        write_atomically(folder / f"{name}.csv", text.encode("utf-8-sig"))  # Excel needs the mark
    write_atomically(folder / "report.html", _page(groups, weights, study, mapping, notes).encode())
    return folder / "report.html"


def _page(
    groups: list[Group], weights: pd.DataFrame, study: Study, mapping: Mapping, notes: list[str]
) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("page")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(clock=_clock, duration=_duration, figure=_figure, percent=_percent)
    return pages.get_template("report.html").render(
        mapping=mapping,
        groups=groups,
        weights=weights,
        silhouette=study.silhouette,
        traits=_traits(groups, study),
        hours=[(FIRST_HOUR + hour) % 24 for hour in range(24)],
        tallest=max((group.day.max(axis=None) for group in groups if len(group.day)), default=1),
        areas=[area for area in study.visits.area.cat.categories if any(area in g.day.index for g in groups)],
        notes=notes,
    )


def _rows(group: Group) -> Iterator[tuple[str, tuple[object, ...]]]:
    """Each row, after the name of its file."""
    yield "groups", (group.people, group.is_rounded)
    for feature, mean in group.means.items():
        yield "features", (feature, round(mean, 2))
    for (area, hour), share in group.day.stack(future_stack=True).dropna().items():
        yield "days", (area, hour, round(share, 2))
    for number, routine in enumerate(group.routines, 1):
        steps = zip(routine.areas, map(_clock, routine.hours), [None, *routine.gaps_minutes], strict=True)
        for position, step in enumerate(steps, 1):
            yield "routines", (number, round(routine.support, 2), position, *step)


def _traits(groups: list[Group], study: Study) -> dict[str, list[tuple[str, bool]]]:
    """The features in which each group stands out from the other shown ones, and whether upwards."""
    if len(groups) < 2:
        return {group.name: [] for group in groups}
    means = pd.DataFrame({group.name: group.means for group in groups})
    offsets = means.sub(means.mean(axis=1), axis=0).div(study.features.std(), axis=0)
    return {
        name: [(feature, own[feature] > 0) for feature in own[own != 0].dropna().abs().nlargest(TRAITS).index]
        for name, own in offsets.items()
    }


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:.3f}".rstrip("0").rstrip(".")
    return as_text(value) if isinstance(value, str) else value


def _clock(hour: float) -> str:
    return "{:02}:{:02}".format(*divmod(round(hour * 60) % (24 * 60), 60))


def _duration(minutes: float) -> str:
    hours, minutes = divmod(round(minutes), 60)
    return f"{hours} h {minutes:02}" if hours else f"{minutes} min"


def _percent(share: float) -> str:
    return "<1%" if 0 < share <= 0.005 else f"{share:.0%}"


def _figure(value: float, feature: str) -> str:
    if pd.isna(value):
        return "withheld"
    return _clock(value) if feature in CLOCK_FEATURES else f"{value:,.{2 if abs(value) < 100 else 0}f}"
