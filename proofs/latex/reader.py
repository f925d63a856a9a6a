"""A problem from a paper's LaTeX."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from proofs.language import build
from proofs.language.build import ZERO, constant_of
from proofs.language.errors import InputError, Source, Span
from proofs.language.filters import filtered
from proofs.language.parser import parse_constraint, parse_declaration
from proofs.language.syntax import (
    Call,
    Comparison,
    Constraint,
    Declaration,
    Expr,
    Name,
    Node,
    Problem,
    Range,
    Reading,
    Sense,
    Setting,
    Subscript,
)
from proofs.language.tokens import plain_name, whole
from proofs.language.trees import N, all_names, free_names, map_children, substitute, walk
from proofs.latex.clauses import Clause, Clauses, Membership
from proofs.latex.convexity import with_assumptions
from proofs.latex.declarations import Declarations, head
from proofs.latex.document import find_problem
from proofs.latex.kinds import VECTOR, Kinds
from proofs.latex.names import Names
from proofs.latex.prose import with_prose
from proofs.latex.ranges import Ranging, Sizes, from_linear, is_open, linear
from proofs.latex.shapes import Shapes
from proofs.latex.unknowns import find_unknowns, is_unknown, refuse_intercept, refuse_stray_names
from proofs.reading.reader import completed

MAX_NAMES = 100


def parse_latex(
    text: str,
    name: str = "problem",
    *,
    pick: str | int | None = None,
    variables: str | Sequence[str] = (),
    given: str | Sequence[str] = (),
    primal: Problem | None = None,
) -> Problem:
    """The problem in a display, a note or a paper. Its `reading` says what was inferred.

    `pick` is a label or a number. `variables` names the unknowns, and each of `given` is a declaration or an
    assumption in zerogap's own language. A claimed dual takes its givens and sizes from its `primal`.
    """
    source = Source(name, text)
    passage = find_problem(source, None if pick is None else str(pick))
    try:
        display = Clauses(source, passage.tokens).problem()
    except RecursionError:
        raise InputError("functions and sums are nested too deeply here", passage.span) from None
    chosen = _chosen_names(variables)
    known, assumed = _stated([given] if isinstance(given, str) else given, primal)
    unknowns, is_guess = find_unknowns(display, passage, chosen, known if primal else None)
    context = with_prose(display, passage, {each.stem for each in unknowns})

    names = Names(display, unknowns, known)
    objective, clauses = names.resolved(display.objective), [_named(each, names) for each in display.clauses]
    names.used = {name for each in (objective, *(c for c in clauses if not c.aside)) for name in free_names(each)}
    stated, sizes = list(map(names.resolved, display.ranges)), Sizes()
    ranging = Ranging([objective, *clauses], stated, names.indices, sizes)
    objective, clauses = (
        ranging.objective(objective),
        [ranging.clause(each) for each in _relevant(clauses, objective, context.kept)],
    )

    size_names = {*_sizes_in([objective, *clauses, *known.values()]), *(primal.setting.sizes if primal else ())}
    assumed += [
        Constraint(each.bounds) for n, each in known.items() if n in size_names and each.bounds and not each.whole
    ]
    known = {name: each for name, each in known.items() if name not in size_names or each.whole}
    table = Declarations(objective, clauses, names.indices | size_names, known, sizes)
    own = {each for each in table.usage if is_unknown(each, names, chosen, known if primal else None)}
    if not chosen:
        refuse_stray_names(objective, clauses, own, {*context.data, *known, *size_names}, names, is_guess)

    comparisons = [each for each in clauses if isinstance(each.statement, Comparison)]
    choices = {each: table.choice(each, names.is_bold(each)) for each in table.usage}
    if len(choices) > MAX_NAMES:
        raise InputError(f"the problem has more names than the limit of {MAX_NAMES}", passage.span, "Use indices.")
    kinds = Kinds(choices, own, size_names, objective, comparisons).best()
    vectors = [each for each in own if kinds[each] == VECTOR and not choices[each].depth]
    refuse_intercept(objective, [*clauses, *(Name(each) for each in own if each in known)], vectors)
    declared = {each: table.declared(each, choices[each].depth, kinds[each]) for each in choices}
    shapes = Shapes(declared, sizes, size_names, {each for each in choices if choices[each].is_stated}, context.order)
    objective = shapes.of(objective)[0]
    lines = [(each, _constraint(each, shapes)) for each in comparisons]
    ranging.refuse_doubt()
    shapes.refuse_unclear_order()
    names.refuse_subsets(declared, sizes)

    nodes = [*sorted(declared.values(), key=lambda each: each.name not in own), objective, *(line for _, line in lines)]
    axes = [size for each in declared.values() for size in each.shape]
    assumed += table.close_sizes(nodes, axes, all_names(*nodes) | size_names)
    order = [each.stem for each in unknowns]
    declared = dict(sorted(declared.items(), key=lambda item: order.index(item[0]) if item[0] in order else len(order)))
    draft = _Draft({**(known if primal else {}), **{n: _closed(d, sizes) for n, d in declared.items()}}, own, known)
    draft.assumptions += dict.fromkeys(_closed(each, sizes) for each in assumed)
    for clause, line in lines:
        draft.take(_closed(line, sizes), clause.aside)
    problem = draft.problem(display.sense, _closed(objective, sizes), clauses, passage.span)
    problem = _with_multipliers(problem, [names.label(each) for each in context.multipliers])
    problem, needed = with_assumptions(
        problem, [_closed(each, sizes) for each in shapes.matrices], {*known, *context.unsigned}
    )

    guessed = [each for each in draft.declared.values() if each.name in choices and each.name not in known]
    asides = {each.span for each in clauses if each.aside}
    reading = Reading(
        f"line {passage.span.line}",
        tuple(
            replace(each, bounds=None)
            for each in guessed
            if not table.usage[each.name].space and (each.ranges or each.shape or not each.bounds)
        ),
        tuple(dict.fromkeys(_closed(each, sizes) for each in ranging.inferred if each.span not in asides)),
        needed,
        tuple(" ".join(each.text.split()) for each in display.unused),
    )
    notation = {**dict(primal.notation if primal else ()), **names.notation(all_names(problem), display.transpose)}
    problem = replace(problem, notation=tuple(notation.items()), reading=reading)
    return completed(problem, sizes=primal.setting.sizes if primal else ())


def _chosen_names(variables: str | Sequence[str]) -> list[str]:
    listed = variables if isinstance(variables, str) else ",".join(variables)
    return [plain_name(each) for each in re.findall(r"\w+", listed)]


def _stated(lines: Sequence[str], primal: Problem | None) -> tuple[dict[str, Declaration], list[Constraint]]:
    """The declarations and the assumptions that come from outside the text."""
    known = {each.name: each for each in (primal.setting.givens if primal else ())}
    assumed = list(primal.setting.assumptions if primal else ())
    for line in lines:
        span = whole(Source("--given", line))
        try:
            declared = parse_declaration(span)
        except InputError:
            if " in " in line.partition(" for ")[0]:
                raise
            assumed.append(parse_constraint(span))
        else:
            known[declared.name] = declared
    return known, assumed


def _named(clause: Clause, names: Names) -> Clause:
    label = clause.multiplier and Name(names.label(clause.multiplier))
    return replace(names.resolved(replace(clause, multiplier=None)), multiplier=label, written=bool(clause.ranges))


def _relevant(clauses: Sequence[Clause], objective: Expr, kept: set[str]) -> list[Clause]:
    """Without what the text says of names that only share a letter with the problem's, as `x_0` does with `x`."""
    used = {name for each in (objective, *(each for each in clauses if not each.aside)) for name in free_names(each)}
    used |= _sizes_in(clauses)
    if kept:
        return list(clauses)

    def matters(clause: Clause) -> bool:
        subject = getattr(clause.statement, "subject", clause.statement)
        return not used.isdisjoint(set(free_names(subject)) - {r.index for r in clause.ranges} - set("ijk"))

    return [each for each in clauses if not each.aside or matters(each)]


def _sizes_in(nodes: Sequence[Node]) -> set[str]:
    extents: list[Node] = []
    for part in (part for node in nodes for part in walk(node)):
        if isinstance(part, Range) or (isinstance(part, Call) and part.function in ("ones", "eye")):
            extents.append(part)
        elif isinstance(part, Membership | Declaration):
            extents += part.shape or ()
    indices = {each.index for each in extents if isinstance(each, Range)}
    return {name for each in extents for name in free_names(each)} - indices


def _constraint(clause: Clause, shapes: Shapes) -> Constraint:
    shapes.enter(clause.ranges)
    comparison = shapes.comparison(cast(Comparison, clause.statement), not clause.implied)
    comparison = filtered(comparison, clause.condition) if clause.condition else comparison
    return Constraint(
        comparison, clause.ranges, head(clause.multiplier) if clause.multiplier else None, span=clause.span
    )


def _closed(node: N, sizes: Sizes) -> N:
    """With each size that was open put in."""

    def visit(part: Node) -> Node:
        if isinstance(part, Name) and is_open(part):
            return from_linear(linear(sizes.of(part)))
        if isinstance(part, Range):
            return replace(
                part, high=from_linear(linear(sizes.of(part.high))) if any(map(is_open, walk(part.high))) else part.high
            )
        return map_children(part, visit)

    return visit(node)  # type: ignore[return-value]


@dataclass
class _Draft:
    declared: dict[str, Declaration]
    unknowns: set[str]
    known: Mapping[str, Declaration]
    assumptions: list[Constraint] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)

    def take(self, line: Constraint, aside: bool) -> None:
        """A line is a declaration's bound, an assumption or a constraint."""
        varies = not self.unknowns.isdisjoint(free_names(line))
        if line.ranges and not varies and not any(isinstance(part, Subscript) for part in walk(line)):
            mend = r"Write it as a range after its constraint, as in i = 2, \dots, n."
            raise InputError("it is not clear what this condition on an index covers", line.span, mend)
        if (aside or not varies) and self.as_bound(line):
            return
        lines = self.constraints if varies else self.assumptions
        lines += [line] * (line not in lines)

    def as_bound(self, line: Constraint) -> bool:
        comparison = line.comparison
        sides = comparison.operands
        subject = sides[1] if len(sides) == 3 or head(sides[0]) not in self.declared else sides[0]
        declared, others = self.declared.get(head(subject) or ""), [side for side in sides if side is not subject]
        if declared is None or len(sides) > 3 or {"=", "!="} & set(comparison.relations):
            return False
        if declared.name in self.known:
            return all(constant_of(side) is not None for side in others) and declared.name not in self.unknowns
        if comparison.is_semidefinite:
            is_lower = sides == (subject, ZERO) if comparison.relations == (">>",) else sides == (ZERO, subject)
            if is_lower and declared.matrix != "positive definite":
                self.declared[declared.name] = replace(declared, matrix="positive semidefinite")
            return is_lower
        indices = getattr(subject, "indices", ())
        same_ranges = [replace(each, index="") for each in line.ranges] == [
            replace(each, index="") for each in declared.ranges
        ]
        if declared.bounds or indices != tuple(Name(each.index) for each in line.ranges) or not same_ranges:
            return False
        if any(
            not self.unknowns.isdisjoint(free_names(side))
            or (head(side) and not declared.shape and self.is_shaped(side))
            for side in others
        ):
            return False
        letters = {old.index: Name(new.index) for old, new in zip(line.ranges, declared.ranges, strict=True)}
        self.declared[declared.name] = replace(declared, bounds=substitute(comparison, letters))
        return True

    def is_shaped(self, side: Expr) -> bool:
        return isinstance(side, Name) and side.text in self.declared and bool(self.declared[side.text].shape)

    def problem(self, sense: Sense, objective: Expr, clauses: Sequence[Clause], span: Span) -> Problem:
        variables = [
            self.as_variable(each, objective, clauses) for each in self.declared.values() if each.name in self.unknowns
        ]
        givens = tuple(each for each in self.declared.values() if each.name not in self.unknowns)
        setting = Setting((), givens, tuple(self.assumptions))
        return Problem(setting, tuple(variables), sense, objective, tuple(self.constraints), span=span)

    def as_variable(self, declared: Declaration, objective: Expr, clauses: Sequence[Clause]) -> Declaration:
        """A cone among the constraints keeps its multiplier. `X \\succ 0` is the domain of `\\log\\det X`."""
        said = [
            each
            for each in clauses
            if isinstance(each.statement, Membership) and head(each.statement.subject) == declared.name
        ]
        if declared.values or declared.whole:
            mend = "Only real unknowns can be dualised. Relax it, as in 0 \\le x \\le 1."
            raise InputError(
                f"`{declared.name}` is an unknown with whole values", said[-1].span if said else declared.span, mend
            )
        if declared.matrix == "positive definite":
            if Call("logdet", (build.member(declared),)) not in walk(objective) and Call(
                "inv", (build.member(declared),)
            ) not in walk(objective):
                raise InputError("a constraint cannot be strict", said[-1].span, r"Use \succeq.")
            return replace(declared, matrix="symmetric")
        return declared


def _with_multipliers(problem: Problem, labels: Sequence[str]) -> Problem:
    """The text names them in the order of the constraints, if it names one for each."""
    constraints = problem.constraints
    if len(set(labels)) != len(constraints) or any(each.label for each in constraints):
        return problem
    named = (replace(each, label=label) for each, label in zip(constraints, dict.fromkeys(labels), strict=True))
    return replace(problem, constraints=tuple(named))
