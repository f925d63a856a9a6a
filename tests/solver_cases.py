"""The reference cases: each built-in problem with its hand-written duals and solved instances."""

from functools import cache
from pathlib import Path

from proofs.library import load_problem

CASES = {folder.name: folder for folder in sorted((Path(__file__).parent / "cases").glob("*/*"))}


@cache
def primal_of(name):
    return load_problem(name)


@cache
def dual_of(name, stem="dual"):
    return load_problem(CASES[name] / f"{stem}.opt")


def variants(prefix):
    return [(name, path.stem) for name, folder in CASES.items() for path in sorted(folder.glob(f"{prefix}*.opt"))]
