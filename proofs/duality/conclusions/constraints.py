"""A closed form put into the constraints, which then fix their multipliers.

One constraint whose multiplier only scales the entries normalises them, as in the Gibbs distribution. Two give
Sinkhorn's scaling. Any other is an equation for its multiplier, as for the level in water-filling.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from proofs.duality.conclusions.at_index import AtIndex, Conclusion, search
from proofs.duality.conclusions.closed_forms import ClosedForm
from proofs.duality.derivatives import derivative
from proofs.duality.proof_steps import indices_of, summed_up
from proofs.duality.refusals import NO_PROOF
from proofs.duality.terms import part
from proofs.kernel import ONE, Call, Entry, Row, Symbol, Term, Theorem, call, combine, eq, ge, gt, substitute
from proofs.language import build
from proofs.language.syntax import Divide, Expr
from proofs.meaning.lowering import Interval, lower
from proofs.tactics import Unproved, evident, simplify, term_of
from proofs.tactics.binders import sum_over, total
from proofs.tactics.evidence import cancellation, show
from proofs.tactics.logic import added


@dataclass(frozen=True)
class Budget:
    """A tight constraint `sum(weight*entry) = amount`, over some of the entry's indices."""

    multiplier: Symbol
    summed: tuple[Interval, ...]
    weight: Term
    amount: Term
    theorem: Theorem

    def with_value(self, value: Theorem) -> Theorem:
        """From `entry = value`, the constraint with the value in place of the entry."""
        each = sum_over(self.summed, combine(eq(-self.weight * term_of(value)), [(-self.weight, value)]))
        return added(eq, each, self.theorem)


def budgets(entry: Entry, rows: Sequence[Row], known: AtIndex) -> Iterator[Budget]:
    intervals = known.indexing.intervals
    for row in (row for row in rows if entry.symbol in row.function.free and len(row.ranges) < len(intervals)):
        for own in combinations(intervals, len(row.ranges)):
            function = substitute(
                row.function, dict(zip((index for index, _, _ in row.ranges), indices_of(own), strict=True))
            )
            if tight := evident(eq(function), known.context):
                summed = tuple(each for each in intervals if each not in own)
                weight = derivative(function, entry.symbol, entry.indices, known.setting)
                side = -1 if evident(ge(-weight), known.setting) else 1
                amount = side * (total(summed, weight * entry.term) - function)
                if entry.symbol not in amount.free | weight.free:
                    theorem = combine(eq(side * function), [(side, tight)])
                    yield Budget(row.multiplier, summed, side * weight, amount, theorem)


def in_constraints(entry: Entry, form: ClosedForm, rows: Sequence[Row]) -> list[Conclusion]:
    known = form.known.assuming(*form.provisos)
    value = lower(form.tree, known.indexing.environment)
    tight = [each for each in budgets(entry, rows, known) if each.multiplier in value.free]
    with suppress(*NO_PROOF):
        if len(tight) == 2 and all(len(each.summed) < len(known.indexing.intervals) for each in tight):
            return list(_scalings(entry, form, value, tight))
    for budget in tight:
        with suppress(*NO_PROOF):
            return [_normalised(entry, form, value, budget)]
    with suppress(*NO_PROOF):
        return [_level(form, budget) for budget in tight if len(tight) == 1]
    return []


def separated(term: Term, wanted: Callable[[Term], bool]) -> tuple[Term, Term]:
    """A term as a product, first the factors that are wanted: `exp(a + b)` gives `exp(a)` and `exp(b)`."""
    if len(term.monomials) != 1:
        return (term, ONE) if wanted(term) else (ONE, term)
    ((monomial, coefficient),) = term.monomials
    first, second = ONE, ONE * coefficient
    for atom, power in monomial:
        pair = (atom.term, ONE) if wanted(atom.term) else (ONE, atom.term)
        if isinstance(atom, Call) and atom.function == "exp":
            own = part(atom.arguments[0], wanted)
            pair = call("exp", own), call("exp", atom.arguments[0] - own)
        elif isinstance(atom, Call) and atom.function in ("inv", "sqrt", "pow"):
            own, other = separated(atom.arguments[0], wanted)
            if ONE not in (own, other):
                pair = call(atom.function, own, *atom.arguments[1:]), call(atom.function, other, *atom.arguments[1:])
        first, second = first * pair[0] ** power, second * pair[1] ** power
    return first, second


def _as_product(entry: Entry, form: ClosedForm, value: Term, product: Term) -> Theorem:
    same = search(eq(value, product), form.known.assuming(*form.provisos).context)
    return summed_up(eq(entry.term, product), form.theorem, same)


def _scale(budget: Budget, scale: Term, shape: Term, factored: Theorem, known: AtIndex) -> tuple[Expr, Theorem]:
    """The sum of the shape, and `scale = amount/sum`, from `entry = scale*shape`."""
    body = simplify(budget.weight * shape, known.setting)
    mass = total(budget.summed, body.after)
    unit = cancellation(mass, known.setting.knowing(show(gt(mass), known.context)))
    parts = [(1 / mass, budget.with_value(factored)), (-scale / mass, sum_over(budget.summed, body.theorem))]
    return known.indexing.scalar(mass), combine(eq(scale, budget.amount / mass), [*parts, (-scale, unit)])


def _over(above: Expr, below: Expr) -> Expr:
    """`a/(b*below)` for `a/b`."""
    if isinstance(above, Divide):
        return Divide(above.numerator, build.multiply(above.denominator, below))
    return build.divide(above, below)


def _normalised(entry: Entry, form: ClosedForm, value: Term, budget: Budget) -> Conclusion:
    indices, known = {index for index, _, _ in budget.summed}, form.known
    shape, scale = separated(value, lambda each: not indices.isdisjoint(each.free))
    if budget.multiplier in shape.free or shape == ONE:
        raise Unproved(eq(value, scale * shape))
    factored = _as_product(entry, form, value, scale * shape)
    mass, scaled = _scale(budget, scale, shape, factored, known)
    theorem = combine(eq(entry.term, shape * (scale - term_of(scaled))), [(1, factored), (shape, scaled)])
    read = known.indexing.scalar
    claim = build.compare(read(entry.term), "=", _over(read(budget.amount * shape), mass))
    return known.conclude("constraint", entry.symbol.name, form.premise, claim, theorem)


def _scalings(entry: Entry, form: ClosedForm, value: Term, tight: Sequence[Budget]) -> Iterator[Conclusion]:
    known, read = form.known, form.known.indexing.scalar
    pairs = [separated(value, lambda each, own=budget.multiplier: own in each.free) for budget in tight]  # type: ignore[misc]
    core = separated(pairs[0][1], lambda each: tight[1].multiplier in each.free)[1]
    factors = (pairs[0][0], core, pairs[1][0])
    claim = build.compare(read(entry.term), "=", build.multiply(*map(read, factors)))
    theorem = _as_product(entry, form, value, factors[0] * core * factors[2])
    yield known.conclude("solution", entry.symbol.name, form.premise, claim, theorem)
    for budget, (scale, shape) in zip(tight, pairs, strict=True):
        mass, theorem = _scale(budget, scale, shape, _as_product(entry, form, value, scale * shape), known)
        claim = build.compare(read(scale), "=", _over(read(budget.amount), mass))
        yield known.conclude("constraint", budget.multiplier.name, form.premise, claim, theorem)


def _level(form: ClosedForm, budget: Budget) -> Conclusion:
    indexing = form.known.indexing
    ranges = [axis for axis, own in zip(indexing.ranges, indexing.intervals, strict=True) if own in budget.summed]
    spent = build.total(build.scale(indexing.scalar(budget.weight), form.tree), ranges)
    claim = build.compare(spent, "=", indexing.scalar(budget.amount))
    return form.known.conclude(
        "constraint", budget.multiplier.name, form.premise, claim, budget.with_value(form.theorem)
    )
