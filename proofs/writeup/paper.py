"""A problem as a paper states it: a sentence that declares its names, and a display. It reads back as it was."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar, cast

from proofs.language import build
from proofs.language.errors import UndecidedError, ZerogapError
from proofs.language.scope import Scope
from proofs.language.syntax import Call, Constraint, Declaration, Fold, Node, Problem
from proofs.language.trees import all_names, map_children
from proofs.latex.reader import parse_latex
from proofs.meaning.expansion import entry_by_entry
from proofs.meaning.lowering import Environment, hypotheses, lower, lower_statement
from proofs.meaning.notation import has_function, spread_out
from proofs.writeup import document
from proofs.writeup.document import Formula, Program
from proofs.writeup.mathematics import tex
from proofs.writeup.mathematics.expressions import Style
from proofs.writeup.mathematics.names import GREEK, literal_notation
from proofs.writeup.mathematics.statements import formula
from proofs.writeup.preparation import style_within
from proofs.writeup.tex_text import escape

N = TypeVar("N", bound=Node)
_CONES = {"symmetric": "", "positive semidefinite": "_+", "positive definite": "_{++}"}


def to_paper(problem: Problem) -> str:
    """Names keep their looks if the text then reads back as the same problem, and are spelled out if not."""
    spelled = {name: literal_notation(name) for name in all_names(problem) if len(name) > 1 and name not in GREEK}
    for notation in (problem.notation, tuple(spelled.items())):
        text = _text(replace(_by_entries(problem, Scope.of(problem)), notation=notation))
        with suppress(ZerogapError):
            if _meaning(parse_latex(text)) == _meaning(problem):
                return text
    mend = "`zerogap dual --format latex` typesets it for a reader."
    raise UndecidedError("the problem has no LaTeX that is known to read back as the same problem", mend=mend)


def _by_entries(node: N, scope: Scope) -> N:
    """`sum(abs(M))` as a double sum and `abs(M) <= t` with indices, since `|M|` could be a determinant."""
    if isinstance(node, Constraint):
        node = cast(N, entry_by_entry(node, scope))
    if isinstance(node, Call) and node.function == "sum" and has_function(node.arguments[0], scope):
        return cast(N, Fold("sum", *spread_out(node.arguments[0], scope)))
    inner = scope.declare(*node.ranges) if isinstance(node, Fold | Constraint) else scope
    return map_children(node, lambda child: _by_entries(child, inner))


def _meaning(problem: Problem) -> object:
    environment = Environment.of(problem)
    declared = (*problem.setting.givens, *problem.variables)
    layouts = {each.name: ([(r.low, r.high) for r in each.ranges], each.shape, each.matrix) for each in declared}
    constraints = [*build.declared_bounds(problem.variables), *problem.constraints]
    return (
        problem.sense,
        layouts,
        [each.name for each in problem.variables],
        [each.label for each in problem.constraints],
        set(hypotheses(problem.setting)),
        lower(problem.objective, environment),
        [lower_statement(each, environment) for each in constraints],
    )


def _text(problem: Problem) -> str:
    style = style_within(document.Scope((Program(problem),), problem.notation), Style())

    def written(shown: Formula) -> str:
        return tex.source(formula(shown, style))

    def listed(formulas: Sequence[str]) -> str:
        *first, last = (f"${each}$" for each in formulas)
        return ",\n".join(first) + " and\n" * bool(first) + last

    def declared(each: Declaration) -> str:
        space = written(replace(each, ranges=(), bounds=None, matrix=None)).partition(r"\in")[2].strip()
        if each.matrix:
            space = rf"\mathbb{{S}}^{{{written(each.shape[0])}}}{_CONES[each.matrix]}"
        member = build.member(each)
        ranges = written(Constraint(build.compare(member, "=", member), each.ranges)).partition(r"\quad")[2]
        parts = [rf"{written(member)} \in {space}", *map(written, filter(None, [each.bounds])), ranges.strip()]
        return r", \; ".join(filter(None, parts))

    setting, lines = problem.setting, [rf"\paragraph{{{escape(problem.title)}.}}"] if problem.title else []
    if setting.givens:
        lines.append(f"The givens are {listed(list(map(declared, setting.givens)))}.")
    if setting.assumptions:
        lines.append(f"Assume {listed(list(map(written, setting.assumptions)))}.")
    if problem.variables:
        lines.append(f"The variables are {listed(list(map(declared, problem.variables)))}.")
    rows = [rf"\text{{{problem.sense}}} \quad & {written(problem.objective)}"]
    for place, each in enumerate(problem.constraints):
        label = rf" \qquad [{written(build.member(Declaration(each.label, each.ranges)))}]" if each.label else ""
        rows.append(r"\text{subject to} \quad " * (place == 0) + f"& {written(each)}{label}")
    body = " \\\\\n".join(f"  {row}" for row in rows)
    if any(len(each.ranges) + len(each.shape) > 1 for each in problem.variables):
        lines.append("Plain inequalities hold entrywise.")
    if r"\delta_{" in body and "delta" not in all_names(problem):
        lines.append(r"Below, $\delta$ is the Kronecker delta.")
    return "\n".join([*lines, "The problem is", r"\begin{align*}", body, r"\end{align*}", ""])
