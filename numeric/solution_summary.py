"""What `solve` prints."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import TYPE_CHECKING, Any

from numeric.arrays.data import flat
from numeric.exact.display import shown
from numeric.solve import Solution
from proofs.language.syntax import Name
from proofs.reading.conditions import implied_by
from proofs.writeup.document import Block, Code, Inline, Paragraph, Rounded, Table, Text

if TYPE_CHECKING:
    from numeric.exact.solve import ExactSolution

SHOWN_ENTRIES = 12
DIGITS = 6
JSON = Code("--format json")


def solution_blocks(solution: Solution) -> tuple[Block, ...]:
    """The answer, and then the domain on which it holds."""
    if not implied_by(solution.problem).domain:
        return _answer(solution)
    from proofs.writeup.derivations import domain_blocks

    return (*_answer(solution), *domain_blocks(solution.problem))


def _answer(solution: Solution) -> tuple[Block, ...]:
    if solution.status == "infeasible":
        return (Paragraph("No point meets the constraints on these data.", "Infeasible"),)
    if solution.status == "unbounded":
        way = "fall" if solution.problem.sense == "minimize" else "rise"
        return (Paragraph(f"The objective can {way} without limit while the constraints hold.", "Unbounded"),)
    if solution.status == "unattained":
        limit = "infimum" if solution.problem.sense == "minimize" else "supremum"
        text = (
            f"The {limit} is ",
            Rounded(solution.value),
            ", with an estimated error of ",
            Rounded(solution.error, 1),
        )
        return (Paragraph((*text, ". Points come ever closer to it, and none reaches it."), "Unattained"),)
    summary = (
        *("The value is ", Rounded(solution.value), ", with an estimated error of ", Rounded(solution.error, 1)),
        *(". The largest residual of a constraint is ", Rounded(solution.residual, 1), "."),
    )
    tables = _tables(solution, lambda name, lists: listed(lists, solution.doubts.get(name)))
    blocks: list[Block] = [Paragraph(summary, "Optimal"), *tables]
    if not solution.multipliers_exist:
        blocks.append(
            Paragraph("No multiplier exists: Slater's condition fails, and the KKT conditions have no solution.")
        )
    elif solution.problem.constraints and not solution.multipliers:
        blocks.append(Paragraph("No multipliers are shown, since the solver found none that meet the KKT conditions."))
    if any(len(list(flat(lists))) > SHOWN_ENTRIES for lists in {**solution.variables, **solution.multipliers}.values()):
        blocks.append(Paragraph(("Long lists are cut short here; ", JSON, " gives every entry.")))
    return tuple(blocks)


def _tables(solution: Solution | ExactSolution, text: Callable[[str, Any], Text]) -> Iterator[Table]:
    for header, arrays in (("Variable", solution.variables), ("Multiplier", solution.multipliers)):
        if arrays:
            yield Table((header, "Value"), tuple((Name(name), text(name, lists)) for name, lists in arrays.items()))


def listed(lists: Any, doubts: Any = None) -> Text:
    """The first entries of nested lists, each with the digits that its doubt leaves."""
    left, amounts = SHOWN_ENTRIES, repeat(0.0) if doubts is None else flat(doubts)

    def pieces(part: Any) -> Iterator[Inline]:
        nonlocal left
        if not isinstance(part, list):
            left -= 1
            yield from _settled(part, next(amounts))
            return
        yield "("
        for place, member in enumerate(part):
            yield ", " if place else ""
            if left <= 0:
                yield "..."
                break
            yield from pieces(member)
        yield ")"

    return tuple(piece for piece in pieces(lists) if piece != "")


def _settled(entry: float, doubt: float) -> tuple[Inline, ...]:
    """`2.00003` with a doubt of `0.0003` is `2`, and with a doubt of 4 it is `2 ± 4`."""
    if not (entry and 0 < doubt < math.inf):
        return (Rounded(entry, DIGITS),)
    if 10 * doubt > abs(entry):
        return Rounded(entry, 1), " ± ", Rounded(doubt, 1)
    return (Rounded(entry, min(DIGITS, math.floor(math.log10(abs(entry))) - math.floor(math.log10(doubt)))),)


def exact_solution_blocks(solution: ExactSolution) -> tuple[Block, ...]:
    if solution.value is None:
        proof = {
            "infeasible": "A weighted sum of the constraints gives a contradiction, in rational arithmetic.",
            "unbounded": "The constraints can be met, and a ray on which the objective improves was checked exactly.",
        }
        return (*solution_blocks(solution.rounded), Paragraph(proof[solution.rounded.status], "Certified."))
    exact = () if isinstance(value := shown(solution.value), Rounded) else (value, ", or ")
    closing = (
        ". The KKT conditions hold in rational arithmetic, so the duality gap is exactly 0. "
        "Long fractions are rounded and long lists cut short here; "
    )
    summary = ("The value is ", *exact, Rounded(float(solution.value)), closing, JSON, " has them in full.")
    return Paragraph(summary, "Optimal."), *_tables(solution, lambda _, lists: _fractions(lists))


def _fractions(lists: Any) -> Text:
    """The first entries, with the first index outermost."""
    entries = list(flat(lists))
    pieces = [piece for entry in entries[:SHOWN_ENTRIES] for piece in (", ", shown(entry))][1:]
    return (*pieces, ", ...") if len(entries) > SHOWN_ENTRIES else tuple(pieces)
