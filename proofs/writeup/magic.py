"""The cell magic `%%zerogap`, which shows the dual of the problem in its cell."""

from __future__ import annotations

import argparse
import shlex
import sys
from typing import TYPE_CHECKING

from proofs.language.errors import Source, ZerogapError

if TYPE_CHECKING:
    from proofs.duality.results import Dual


def zerogap(line: str, cell: str) -> Dual | None:
    """Derive the dual of a problem in LaTeX or in zerogap's language. It takes --variables, --given and --pick."""
    from proofs.duality.dual import derive_dual
    from proofs.library import problem_in
    from proofs.writeup import notebook

    parser = argparse.ArgumentParser("%%zerogap")
    parser.add_argument("--variables", default="")
    parser.add_argument("--given", action="append", default=[])
    parser.add_argument("--pick")
    try:
        options = vars(parser.parse_args(shlex.split(line)))
        dual = derive_dual(problem_in(Source("cell", cell), **options))
    except SystemExit:
        return None
    except ZerogapError as error:
        print(error, file=sys.stderr)
        return None
    notebook.enable()
    return dual
