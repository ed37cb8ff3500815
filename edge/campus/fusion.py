"""Turns a class's mix of groups, and the researcher's table of what each group does, into a room's prior."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd
import tomli_w

from edge.actions.names import ACTIONS
from edge.actions.prior import Prior, Weights, read_prior
from edge.campus import SMALLEST_GROUP
from edge.campus.cells import read_number
from edge.campus.mapping import Files, plain
from edge.campus.sheets import BadRow, sheets_of, stop
from edge.errors import UserError
from edge.files import write_atomically

LEAST_WEIGHT = 0.05  # a table's 0 makes an action rare, never impossible to see
_HEADING = "# A prior for analysis.action_prior, from `classroom-edge campus`. Its benefit is unmeasured.\n"


def read_actions(path: Path) -> pd.DataFrame:
    """A row for each group, with the share of its time that goes to each action."""
    sheet, shares = sheets_of(Files(files=path))[0], {}
    for number, (group, *cells) in sheet.rows(["group", *ACTIONS], stop):
        name = plain(group).removeprefix("group ").upper()
        try:
            row = pd.Series(
                {
                    action: read_number(cell.rstrip("% "), sheet.decimal, action)
                    / (100 if "%" in cell else 1)
                    for action, cell in zip(ACTIONS, cells, strict=True)
                }
            )
            if row.min() < 0 or row.max() == 0:
                raise BadRow("the numbers must be 0 or more, and not all 0")
            if name in shares:
                raise BadRow("its group has a row already")
        except BadRow as fault:
            raise UserError(f"{path}: row {number}: {fault}") from fault
        shares[name] = row / row.sum()
    return pd.DataFrame(shares, ACTIONS).T


def prior_of(class_name: str, groups: pd.Series, actions: pd.DataFrame) -> Prior:
    """`groups` holds the group of each of the class's members."""
    if len(groups) < SMALLEST_GROUP:
        raise UserError(
            f"the class {class_name!r} has fewer than ten people in the groups, so it gets no prior"
        )
    weights = actions.loc[groups].mean() * len(ACTIONS)  # 1 is an even share
    return Prior(weights=Weights(**weights.clip(LEAST_WEIGHT).round(2).to_dict()))


def check_replaceable(path: Path) -> None:
    """A prior is named after its room, and so may that room's config be."""
    if path.exists():
        try:
            read_prior(path)
        except UserError as error:
            raise UserError(
                f"{path}: is there already, and is no prior; give --prior another file"
            ) from error


def write_prior(path: Path, prior: Prior) -> None:
    write_atomically(path, (_HEADING + tomli_w.dumps(asdict(prior))).encode())
