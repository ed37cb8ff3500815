"""`classroom-edge campus`"""

import argparse
import shlex
from importlib.util import find_spec
from pathlib import Path

from edge.errors import UserError
from edge.hub import require_python

EXTRA = "jinja2", "pandas", "prefixspan", "sklearn"


def main(arguments: argparse.Namespace) -> int:
    require_python("campus")
    if not all(map(find_spec, EXTRA)):
        raise UserError("campus needs its extra; in the project's folder, run: pip install '.[campus]'")
    if bool(arguments.actions) != bool(arguments.prior):
        raise UserError("--actions and --prior go together")
    if arguments.example:
        from edge.campus.synthetic import write_example

        write_example(arguments.example, arguments.people, arguments.days, arguments.seed)
        print(f"Now run: classroom-edge campus {shlex.quote(str(arguments.example / 'campus.toml'))}")
        return 0
    from edge.campus.ledger import Ledger
    from edge.campus.run import run

    priors = {Path(path): name for name, path in arguments.prior}
    if len(priors) < len({(name, Path(path)) for name, path in arguments.prior}):
        raise UserError("each class of --prior needs a file of its own")
    run(arguments.mapping, arguments.out, Ledger(arguments.skip_bad_rows), arguments.actions, priors)
    return 0
