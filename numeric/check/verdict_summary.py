"""The verdict on a claimed dual as part of a document."""

from __future__ import annotations

import json
from collections.abc import Iterator

from numeric.check.comparison import NEAR
from numeric.check.refutation import RefutingInstance
from numeric.check.verdict import Check
from numeric.confirm.trial_summary import side_text
from numeric.solution_summary import listed
from proofs.duality.comparison.driver import UNMATCHED
from proofs.language.syntax import Name
from proofs.reading.conditions import implied_by
from proofs.writeup.citations import cited_blocks
from proofs.writeup.derivations import domain_blocks
from proofs.writeup.document import Block, Code, Formula, Items, Paragraph, Program, Table, Verbatim
from proofs.writeup.sentences import series


def check_blocks(check: Check) -> tuple[Block, ...]:
    if check.verdict == "proved":
        checked = (
            "The kernel has checked that the claimed dual has the derived dual's optimal value, for all sizes and data."
        )
        same = ("The claimed dual has the same variables.",)
        return (
            *cited_blocks("Proved", checked, check.cited),
            *_derived(check),
            Paragraph(check.correspondence or same),
        )
    opening = _refutation(check, check.counterexample) if check.counterexample else _agreement(check)
    return (*opening, *_derived(check))


def _derived(check: Check) -> Iterator[Block]:
    if check.dual:
        extra: tuple[Formula, ...] = (*implied_by(check.primal).granted, *check.dual.assumed)
        yield Paragraph(("The derived dual", *((", which assumes ", *series(extra), ",") if extra else ()), " is"))
        yield Program(check.dual.textbook, end=".")
        yield from domain_blocks(check.dual.problem)
        yield from () if check.convex else (Paragraph(check.dual.strong_duality),)


def _truth(check: Check) -> str:
    return "primal" if check.convex else "derived dual"


def _differences(check: Check, introduction: str) -> Iterator[Block]:
    if check.correspondence and check.differences:
        yield Paragraph(check.correspondence)
    if len(check.differences) == 1 and (check.counterexample or check.differences == (UNMATCHED,)):
        yield Paragraph(check.differences[0])
    elif check.differences:
        yield Paragraph(introduction)
        yield Items(check.differences)


def _refutation(check: Check, example: RefutingInstance) -> Iterator[Block]:
    yield Paragraph("The claimed dual is wrong.", "Refuted")
    yield from _differences(check, "It differs from the derived dual as follows.")
    if check.claimed.sense == check.primal.sense and example.bounds is None:
        return  # It is wrong on all data, even where the two values agree.
    if example.point is not None:
        yield Paragraph(
            "It could not be solved, but on these data it has a feasible point that no right dual could have."
        )
    named = (*example.data.items(), *(example.point or {}).items())
    rows = [(Name(name), Code(value) if isinstance(value, str) else listed(value)) for name, value in named]
    claimed = "Claimed dual at this point" if example.point is not None else "Optimal value of the claimed dual"
    digits = 10 if abs(example.primal.value - example.claimed.value) < 1e-3 * abs(example.primal.value) else 6
    values = (
        (f"Optimal value of the {_truth(check)}", side_text(example.primal, digits)),
        (claimed, side_text(example.claimed, digits)),
    )
    yield Table((), (*rows, *values), "A counterexample.")
    if example.bounds:
        yield Paragraph("Bounds in exact or ball arithmetic show that the two values differ.")
    if example.data:
        yield Paragraph("As a data file, it is")
        yield Verbatim(json.dumps(example.data))


def _agreement(check: Check) -> Iterator[Block]:
    summary = "The claimed dual was neither proved right nor refuted."
    if check.differed:
        summary += (
            f" It is probably wrong: its optimal value differed from the {_truth(check)}'s on {check.differed} random "
            f"instances (seed {check.seed}), but only in floating point, with no exact bounds to bear that out."
        )
    elif check.agreed:
        summary += (
            f" It had the {_truth(check)}'s optimal value on all {check.agreed} random instances where both were "
            f"finite (seed {check.seed}), which is evidence and no proof."
        )
    elif check.reached:
        summary += (
            f" On {check.reached} random instances (seed {check.seed}) a local search took it to within {NEAR:.1%} of "
            f"the {_truth(check)}'s optimal value, and on none beyond that, which is evidence and no proof."
        )
    yield Paragraph(summary, "Undecided")
    yield from map(Paragraph, check.obstacles)
    yield from _differences(check, "These differences were not shown to be harmless, or to matter.")
