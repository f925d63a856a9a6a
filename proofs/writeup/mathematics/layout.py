"""Displays, chains and problems as rows that fit a given width."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate, zip_longest

from proofs.language.build import links
from proofs.language.syntax import Comparison, Constraint, Declaration, Expr, Name, Problem, Quantified
from proofs.writeup.document import Chain, Display, Formula, Program, Text
from proofs.writeup.mathematics.expressions import Style, expression, name
from proofs.writeup.mathematics.marks import (
    AT_COMMA,
    AT_RELATION,
    AT_TERM,
    AT_WORDS,
    COMMA,
    QUAD,
    Break,
    Glyph,
    Line,
    Scripted,
    Space,
    bracketed,
    enclosed,
    joined,
    listed,
    parts,
)
from proofs.writeup.mathematics.statements import body_and_ranges, relation, statement

COST_OF_LINE = 5
COST_OF_MIXING = 18
"""For a line that holds part of a term beside other terms."""
COST_OF_EMPTINESS = 12
"""What a wholly empty line would cost, so that lines come out about equally long."""


@dataclass(frozen=True)
class Row:
    left: Line
    main: Line
    side: Line = ()
    reason: Text = ()
    label: str | None = None


@dataclass(frozen=True)
class Page:
    """A measure of lines, the room on one, and the space between two columns."""

    width: Callable[[Line], float]
    room: float
    gutter: float

    def narrowed(self, by: float) -> Page:
        return replace(self, room=self.room - by)

    def widest(self, lines: list[Line]) -> float:
        return max(map(self.width, lines), default=0.0)

    def needed(self, rows: list[Row]) -> float:
        sides = self.widest([row.side for row in rows])
        columns = self.widest([row.left for row in rows]) + self.widest([row.main for row in rows])
        return columns + (sides + self.gutter if sides else 0.0)


def rows(block: Display | Chain | Program, style: Style, page: Page) -> list[Row]:
    if isinstance(block, Display):
        return _display(block, style, page)
    return _chain(block, style, page) if isinstance(block, Chain) else _program(block, style, page)


def broken(line: Line, page: Page, indent: Line = (QUAD,), inline: bool = False) -> list[Line]:
    """Break a line at the places that cost least in all, indenting what follows unless it starts with a relation.

    The pieces of an `inline` formula may end up side by side, so nothing is added to them or taken from them.
    """
    if page.width(line) <= page.room:
        return [line]
    breaks = [Break(0), *(mark for mark in line if isinstance(mark, Break))]
    stretches = parts(line)
    ends = [0.0, *accumulate(map(page.width, stretches))]
    leads = [
        () if inline or not at or mark.cost == AT_RELATION else indent + mark.lead for at, mark in enumerate(breaks)
    ]
    lead_widths = [page.width(lead) for lead in leads]
    best = [(0.0, 0)]
    for end in range(1, len(stretches) + 1):
        best.append((math.inf, 0))
        within = math.inf
        for start in reversed(range(end)):
            used = ends[end] - ends[start] + lead_widths[start]
            if used > page.room and start < end - 1:
                break
            emptiness = max(0.0, 1 - used / page.room) ** 2 * COST_OF_EMPTINESS
            edge = max(breaks[start].cost, breaks[end].cost if end < len(stretches) else 0)
            mixing = COST_OF_MIXING if within < edge - AT_COMMA else 0
            cost = breaks[start].cost + COST_OF_LINE + emptiness + mixing
            best[end] = min(best[end], (best[start][0] + cost, start))
            within = min(within, breaks[start].cost) if breaks[start].cost >= AT_TERM else within
    positions = [-1, *(at for at, mark in enumerate(line) if isinstance(mark, Break)), len(line)]
    lines, end = [], len(stretches)
    while end:
        start = best[end][1]
        stretch = line[positions[start] + 1 : positions[end]]
        lines.append(stretch if inline else leads[start] + _trimmed(stretch))
        end = start
    return lines[::-1]


def _hanging(line: Line, page: Page) -> list[Line]:
    """One of several formulas: every line but its first is indented."""
    if page.width(line) <= page.room:
        return [line]
    first, *others = broken(line, page.narrowed(page.width((QUAD,))))
    return [first, *((QUAD, *each) for each in others)]


def _trimmed(line: Line) -> Line:
    return _trimmed(line[:-1]) if line and isinstance(line[-1], Space) else line


def _stop(end: str) -> Line:
    return (Glyph(end),) if end else ()


def _punctuated(body: Line, ranges: Line, end: Line) -> tuple[Line, Line]:
    return ((*body, COMMA), ranges + end) if ranges else (body + end, ())


def _run_on(body: Line, side: Line) -> Line:
    return (*body, QUAD, Break(AT_WORDS), *side) if side else body


def _at_relation(node: Formula, body: Line) -> tuple[Line, Line]:
    """A comparison's first operand, and the rest of it."""
    inner = node.body if isinstance(node, Quantified) and node.quantifier == "forall" else node
    if isinstance(inner, Comparison | Constraint) and Break(AT_RELATION) in body and not _has_words(body):
        position = body.index(Break(AT_RELATION))
        return body[:position], body[position + 1 :]
    return (), body


def _has_words(line: Line) -> bool:
    return Break(AT_WORDS) in line


def _display(display: Display, style: Style, page: Page) -> list[Row]:
    aligned = []
    for position, node in enumerate(display.formulas, 1):
        end = _stop(display.end if position == len(display.formulas) else ",")
        body, side = _punctuated(*body_and_ranges(node, style), end)
        aligned.append(Row(*_at_relation(node, body), side))
    fitted = _headed(aligned, display.headings, page) if display.headings else _fitted(aligned, page)
    labelled = zip_longest(fitted, display.labels)
    return [row for each, label in labelled for row in (*each[:-1], replace(each[-1], label=label))]


def _whole(row: Row) -> Line:
    return _run_on((*row.left, Break(AT_RELATION), *row.main) if row.left else row.main, row.side)


def _headed(aligned: list[Row], headings: tuple[str, ...], page: Page) -> list[list[Row]]:
    lefts: list[Line] = [(Glyph(heading, "text"),) if heading else () for heading in headings]
    rest = page.narrowed(page.widest(lefts) + page.gutter)
    return [_beside(left, _hanging(_whole(row), rest)) for left, row in zip(lefts, aligned, strict=True)]


def _fitted(aligned: list[Row], page: Page) -> list[list[Row]]:
    """The rows of each formula: aligned at their relations if there is room, and otherwise on the left."""
    if len({bool(row.left) for row in aligned}) == 1:
        if page.needed(aligned) <= page.room:
            return [[row] for row in aligned]
        left = page.widest([row.left for row in aligned])
        if left <= page.room / 4:
            return [_beside(row.left, broken(_run_on(row.main, row.side), page.narrowed(left))) for row in aligned]
    return [_beside((), _hanging(_whole(row), page)) for row in aligned]


def _beside(left: Line, lines: list[Line]) -> list[Row]:
    return [Row(() if position else left, line) for position, line in enumerate(lines)]


def _chain(chain: Chain, style: Style, page: Page) -> list[Row]:
    start = expression(chain.start, style)
    steps = [(relation(link.relation), *expression(link.expression, style)) for link in chain.links]
    steps[-1] += _stop(chain.end)
    beside = page.width(start) <= page.room / 5 or page.width(start) + page.widest(steps) <= page.room * 0.72
    found = [] if beside else [Row((), line) for line in broken(start, page)]
    left, indent = (start, ()) if beside else ((), (QUAD,))
    rest = page.narrowed(page.width(left + indent))
    for step, link in zip(steps, chain.links, strict=True):
        found += _beside(left, [indent + line for line in broken(step, rest, (QUAD, QUAD))])
        found[-1], left = replace(found[-1], reason=link.reason), ()
    return found


def _program(program: Program, style: Style, page: Page) -> list[Row]:
    problem = program.problem
    unknowns = _unknowns(problem, style)
    sense, subject = Glyph(problem.sense, "text"), Glyph("subject to", "text")
    under = style.place == "display" and page.width(listed(unknowns)) <= 1.8 * page.width((sense,))
    heading = (Scripted(replace(sense, size=1), joined(unknowns, (COMMA,))),) if under and unknowns else (sense,)
    rest = page.narrowed(page.widest([heading, (subject,)]) + page.gutter)
    last_stop = _stop(program.end)
    over = bool(unknowns) and not under
    objective = expression(problem.objective, style) + (() if problem.constraints or over else last_stop)
    found = _beside(heading, broken(objective, rest))
    if over:
        found += _beside(
            (Glyph("over", "text"),), broken(listed(unknowns) + (() if problem.constraints else last_stop), rest)
        )
    for position, constraint in enumerate(problem.constraints, 1):
        end = last_stop if position == len(problem.constraints) else _stop(",")
        line = _run_on(*_punctuated(*body_and_ranges(constraint, style), end))
        label = _multiplier(constraint, style) if program.multipliers else ()
        found += _beside((subject,) if position == 1 else (), _hanging(line, rest))
        found[-1] = replace(found[-1], side=label)
    if page.needed(found) + page.gutter <= page.room:
        return found
    return [each for row in found for each in _beside(row.left, broken(_run_on(row.main, row.side), rest))]


def _unknowns(problem: Problem, style: Style) -> list[Line]:
    """The free variables come last, since `t, x ≥ 0` would seem to bound both. A constraint is not repeated."""
    written = {link for constraint in problem.constraints for link in links(constraint.comparison)}
    variables = [
        replace(each, bounds=None) if each.bounds and written.issuperset(links(each.bounds)) else each
        for each in problem.variables
    ]
    variables.sort(key=lambda each: not each.bounds and each.matrix != "positive semidefinite")
    return [_unknown(each, style) for each in variables]


def _unknown(variable: Declaration, style: Style) -> Line:
    """A variable's name, with the bounds or the cone that it is declared with."""
    if variable.bounds:
        kept = enclosed(statement(variable.bounds, style.script if style.place == "display" else style))
        return (*kept, COMMA, *_unknown(replace(variable, bounds=None), style)) if variable.matrix else kept
    cone = (relation(">>"), Glyph("0")) if variable.matrix == "positive semidefinite" else ()
    return (*name(variable.name, style), *cone)


def _multiplier(constraint: Constraint, style: Style) -> Line:
    if constraint.label is None:
        return ()
    indices: tuple[Expr, ...] = tuple(Name(span.index) for span in constraint.ranges)
    return bracketed(name(constraint.label, style, indices), "[]")
