"""From a mapping file to a report and priors."""

import logging
from pathlib import Path

from tqdm import tqdm

from edge.campus.findings import shown_groups
from edge.campus.fusion import check_replaceable, prior_of, read_actions, write_prior
from edge.campus.ledger import Ledger
from edge.campus.mapping import Mapping, plain
from edge.campus.records import read_records
from edge.campus.report import files_of_report, write_report
from edge.campus.rosters import Register
from edge.campus.sheets import sheets_of
from edge.campus.study import study
from edge.errors import UserError
from edge.schema import read_toml

log = logging.getLogger(__name__)


def run(
    mapping_file: Path, out: Path, ledger: Ledger, actions_file: Path | None, priors: dict[Path, str]
) -> None:
    """`priors` holds the class whose prior goes to each file."""
    mapping = read_toml(mapping_file, Mapping)
    actions = read_actions(actions_file) if actions_file else None
    register = Register(mapping.roster, ledger)
    _spare_the_inputs(mapping, actions_file, out)
    for path, name in priors.items():  # before the long part
        check_replaceable(path)
        if plain(name) not in register.classes:
            raise UserError(f"no [[roster]] has {name!r} in its class_name column")
    out.mkdir(parents=True, exist_ok=True)

    records = read_records(mapping, register, ledger)
    with tqdm(desc="finding groups", total=2, unit="step", disable=None, leave=False) as bar:
        found = study(records, register.figures, mapping, ledger)
        del records
        bar.total = 1 + found.groups.nunique()
        bar.set_description("finding routines")
        bar.update()
        groups = []
        for group in shown_groups(found, mapping.least_support, ledger):
            groups.append(group)
            bar.update()
    log.info("\n".join(ledger.notes))
    names = [group.name for group in groups]
    summary = ", ".join(f"{group.name} of {group.size}" for group in groups) or "none has ten people"
    print(f"Groups: {summary}.\nReport: {write_report(out, groups, found, mapping, ledger.notes)}")

    if actions is not None:
        if set(actions.index) != set(names):
            raise UserError(
                f"{actions_file}: needs a row for each of the groups {', '.join(names)}, and no other"
            )
        grouped = found.groups[found.groups.isin(names)]
        for path, name in priors.items():
            members = grouped[grouped.index.isin(register.classes[plain(name)])]
            write_prior(path, prior_of(name, members, actions))
            print(f"Prior: {path} (its benefit is unmeasured)")


def _spare_the_inputs(mapping: Mapping, actions_file: Path | None, out: Path) -> None:
    inputs = [sheet.path for files in (*mapping.source, *mapping.roster) for sheet in sheets_of(files)]
    for path in filter(Path.exists, files_of_report(out)):
        if any(map(path.samefile, filter(None, [*inputs, actions_file]))):
            raise UserError(f"{path}: is read by this run, and the report would replace it; change --out")
