"""The three cases of a multiplier that lies between two bounds, and the scalars that tight constraints give."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from proofs.duality.conclusions.at_index import AtIndex, Conclusion, comparison, solved, value_in
from proofs.duality.refusals import NO_PROOF
from proofs.kernel import ZERO, Entry, Formula, Symbol, Term, Theorem, conjuncts, eq, fresh, ge, gt, le, lt
from proofs.language import build
from proofs.language.syntax import Name, Statement
from proofs.language.trees import substitute
from proofs.meaning.lowering import lower, lower_statement, symbol_of
from proofs.readback.layout import looks_negative
from proofs.tactics import by_cases, evident, term_of


@dataclass(frozen=True)
class Roles:
    variables: frozenset[Symbol]
    """Those of the primal as it was typed."""
    introduced: frozenset[Symbol]
    """The variables that stand for its composite terms."""
    multipliers: frozenset[Symbol]
    unrecovered: frozenset[Symbol]
    """The scalar variables for which there is no formula yet."""

    def is_primal(self, term: Term) -> bool:
        return not self.variables.isdisjoint(term.free) and term.free.isdisjoint(self.introduced | self.multipliers)

    def as_typed(self, known: AtIndex) -> AtIndex:
        """With each introduced variable replaced by the term or the number that it equals."""
        return known.without(
            lambda entry, value: entry.symbol in self.introduced and value.free.isdisjoint(self.multipliers)
        )


def three_cases(low: Term, middle: Term, high: Term, known: AtIndex, roles: Roles) -> Iterator[Conclusion]:
    """Strictly inside the box a constraint is tight. At each bound it holds one way or the other."""
    if looks_negative(middle):
        low, middle, high = -high, -middle, -low
    known, read = roles.as_typed(known), known.indexing.scalar
    known = known.knowing(*filter(None, [evident(gt(high, low), known.setting)]))
    inner = roles.as_typed(known.assuming(gt(middle, low), lt(middle, high)))
    # A slack variable is 0 inside the box, which leaves the constraint that it eases.
    slackless = inner.without(lambda entry, value: entry.symbol in roles.variables and value == ZERO)
    always = {term_of(each) for each in known.equations}
    found = (each for case in (slackless, inner) for each in case.equations if term_of(each) not in always)
    indices = {index for index, _, _ in known.indexing.intervals}
    own = (each for each in found if roles.is_primal(term_of(each)) and indices <= each.conclusion.free)
    if (tight := next(own, None)) is None:
        return
    gap, name = term_of(tight), min(each.name for each in middle.free & roles.multipliers)
    between = build.compare(read(low), "<", read(middle), "<", read(high))
    free = known.conclude("cases", name, [between], comparison(eq(gap), known.indexing), tight)
    ends = [list(_at_bound(middle, end, gap, known, name)) for end in (low, high)]
    yield from (*ends[0], free, *ends[1])
    yield from _slack(gap, middle, high, known, inner, roles)
    yield from _scalars([between], [tight], known, roles)
    if len(gap.free & roles.unrecovered) > 1 and len(known.indexing.intervals) == 1:
        yield from _from_each_class(free, between, gap, known, roles)


def _from_each_class(
    free: Conclusion, between: Statement, gap: Term, known: AtIndex, roles: Roles
) -> Iterator[Conclusion]:
    """Several scalars in a tight constraint, by solving one instance of it for each value that a label can take."""
    ((index, low, high),), declarations = known.indexing.intervals, known.indexing.environment.scope.declarations
    unknown = gap.free & roles.unrecovered
    labels = [x for x in declarations.values() if len(x.values) >= len(unknown) and symbol_of(x) in gap.free]
    for label in (each for each in labels[:1] if len(each.ranges) == 1):
        points = known.indexing
        for _ in range(len(unknown) - 1):
            points = points.naming((fresh(index), low, high))
        premise: list[Statement] = []
        for axis, value in zip(points.ranges, label.values[::-1], strict=False):
            premise += [substitute(between, {points.ranges[0].index: Name(axis.index)})]
            premise += [build.compare(build.subscript(label.name, axis.index), "=", value)]
        instances = AtIndex.of(free.theorem, points, known.setting)
        given = instances.assuming(
            *(part for x in premise for part in conjuncts(lower_statement(x, points.environment)))
        )
        given = given.without(lambda entry, value: entry.symbol.name == label.name and value.constant is not None)  # noqa: B023
        for scalar in sorted(unknown, key=lambda each: each.name):
            alone = given.without(lambda entry, _: entry.symbol in unknown - {scalar})  # noqa: B023
            yield from _scalars(premise, alone.equations, instances, roles)


def _at_bound(middle: Term, end: Term, gap: Term, known: AtIndex, name: str) -> Iterator[Conclusion]:
    there, read = known.assuming(eq(middle, end)), known.indexing.scalar
    for claim in (ge(gap), le(gap)):
        with suppress(*NO_PROOF):
            if not evident(claim, known.context) and (theorem := evident(claim, there.context)):
                premise = build.compare(read(middle), "=", read(end))
                yield known.conclude("cases", name, [premise], comparison(claim, known.indexing), theorem)
                return


def _slack(gap: Term, middle: Term, high: Term, known: AtIndex, inner: AtIndex, roles: Roles) -> Iterator[Conclusion]:
    """`xi = max(0, gap)`, for a variable that is 0 inside the box and bounds the gap."""
    lone = (term_of(each).atoms[0] for each in inner.equations if len(term_of(each).monomials) == 1)
    for entry in (each for each in lone if isinstance(each, Entry) and each.symbol in roles.variables - gap.free):
        signed = evident(ge(entry.term), known.context)
        for excess in (each for each in (gap, -gap) if signed and evident(ge(entry.term, each), known.context)):
            read = known.indexing.scalar
            claim = build.compare(read(entry.term), "=", build.call("max", build.ZERO, read(excess)))
            goal = eq(entry.term, lower(claim.operands[1], known.indexing.environment))
            with suppress(*NO_PROOF):
                theorem = _either_way(lt(middle, high), goal, known)
                yield known.conclude("tight", entry.symbol.name, [], claim, theorem)


def _either_way(case: Formula, goal: Formula, known: AtIndex) -> Theorem:
    return by_cases(case, goal, lambda each: known.assuming(each.conclusion).prove(goal))


def from_tight_rows(weight: Term | None, known: AtIndex, roles: Roles) -> Iterator[Conclusion]:
    """Scalars from the equations that hold where a multiplier is positive; or, with none, everywhere."""
    known = roles.as_typed(known)
    if weight is None:
        yield from _scalars([], known.equations, known, roles)
    else:
        premise = build.compare(known.indexing.scalar(weight), ">", build.ZERO)
        yield from _scalars([premise], roles.as_typed(known.assuming(gt(weight))).equations, known, roles)


def _scalars(
    premise: Sequence[Statement], equations: Sequence[Theorem], known: AtIndex, roles: Roles
) -> Iterator[Conclusion]:
    for equation in equations:
        unknown, read = term_of(equation).free & roles.unrecovered, known.indexing.scalar
        scalars = [atom for atom in term_of(equation).atoms if isinstance(atom, Entry) and {atom.symbol} == unknown]
        value = value_in(term_of(equation), scalars[0], known.setting) if scalars else None
        if value is not None and value.constant is None and value.free.isdisjoint(roles.introduced):
            with suppress(*NO_PROOF):
                theorem = solved(equation, scalars[0], value, known.setting)
                claim = build.compare(read(scalars[0].term), "=", read(value))
                yield known.conclude("tight", scalars[0].symbol.name, premise, claim, theorem)
                return
