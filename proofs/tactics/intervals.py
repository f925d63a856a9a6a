"""Rational bounds on a term, by interval arithmetic that the kernel checks: `2.718 < exp(1) < 2.719`.

The numbers are worked out first. Their proofs are built only for bounds that settle a goal.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial, reduce

from proofs.kernel import (
    Atom,
    Call,
    Entry,
    Relation,
    Term,
    Theorem,
    as_term,
    assume,
    call,
    combine,
    ge,
    gt,
    le,
    product,
)
from proofs.tactics import lemmas, linear
from proofs.tactics.budget import spend
from proofs.tactics.context import Context
from proofs.tactics.evidence import cancellation, defined_value, ground_facts, root_squared, show
from proofs.tactics.lemmas import cited, exp, log
from proofs.tactics.logic import Unproved, apply, by_cases, contradiction
from proofs.tactics.scalars import bound, unknowns

MAX_BOXES = 120
MAX_DEPTH = 9
MAX_UNKNOWNS = 2
MAX_SAMPLED = 3
SAMPLES = (Fraction(1), Fraction(3))
MAX_EXPONENT = 100
HALVINGS = 30
BITS = 64


class _UnboundedError(Exception):
    """A function is not known to be defined, or not of a moderate size, throughout an interval."""


@dataclass(frozen=True, eq=False)
class Enclosure:
    term: Term
    low: Fraction
    high: Fraction
    reasons: Callable[[], list[Theorem]]
    """Facts from which both bounds follow by linear arithmetic."""

    @cached_property
    def theorems(self) -> list[Theorem]:
        """`term >= low` and `term <= high`."""
        facts = [linear.fact(each) for each in self.reasons()]
        return [_linear(goal, facts) for goal in (ge(self.term, self.low), le(self.term, self.high))]


def _linear(goal: Relation, facts: list[linear.Fact]) -> Theorem:
    def absurd(denial: Theorem) -> Theorem:
        if (found := linear.refute([*facts, linear.fact(denial)], exactly=True)) is None:
            raise Unproved(goal)
        return found

    return contradiction(goal, absurd)


def by_intervals(goal: Relation, context: Context) -> Theorem | None:
    """An inequality with room to spare, in unknowns that all lie between numbers. Their ranges are halved as needed."""
    box: dict[Atom, Enclosure] = {}
    for atom in unknowns(goal.term):
        low, high = (bound(atom, side, context) for side in (-1, 1))
        if low is None or high is None or len(box) == MAX_UNKNOWNS:
            return None
        box[atom] = Enclosure(atom.term, low[0], high[0], partial(list, [low[1].theorem, high[1].theorem]))
    plan = _plan(goal, box, [MAX_BOXES], MAX_DEPTH * len(box)) if goal.sign != "=" else None
    return plan() if plan else None


def takes_both_signs(term: Term, context: Context) -> bool:
    """Whether sample points that meet the context's comparisons show that a search for the term's sign is in vain."""
    facts = ground_facts(context)
    atoms = list(dict.fromkeys(atom for each in (term, *(fact.term for fact in facts)) for atom in unknowns(each)))
    independent = all(isinstance(atom, Entry) and not atom.indices for atom in atoms)
    if context.universals or context.alternatives or not independent or len(atoms) > MAX_SAMPLED:
        return False
    signs = set()
    for point in itertools.product(SAMPLES, repeat=len(atoms)):
        box = {atom: Enclosure(atom.term, x, x, list) for atom, x in zip(atoms, point, strict=True)}
        with suppress(_UnboundedError):
            if all(fact.sign in (">", ">=") and _enclose(fact.term, box).low > 0 for fact in facts):
                value = _enclose(term, box)
                signs.add((value.low > 0) - (value.high < 0))
    return signs >= {-1, 1}


def _plan(goal: Relation, box: Mapping[Atom, Enclosure], left: list[int], depth: int) -> Callable[[], Theorem] | None:
    spend(3)
    left[0] -= 1
    try:
        whole = _enclose(goal.term, box)
        if whole.low > 0 or (whole.low == 0 and goal.sign == ">="):
            return lambda: combine(goal, [(1, whole.theorems[0])])
        if whole.high < 0:
            return None
    except _UnboundedError:
        pass
    if not depth or left[0] <= 0:
        return None
    atom = max(box, key=lambda each: box[each].high - box[each].low)
    wide = box[atom]
    middle = (wide.low + wide.high) / 2
    lower, plans = le(atom.term, middle), {}
    for case, low, high in ((lower, wide.low, middle), (lower.negation, middle, wide.high)):
        half = Enclosure(atom.term, low, high, lambda case=case: [*wide.theorems, assume(case)])  # type: ignore[misc]
        if (plan := _plan(goal, {**box, atom: half}, left, depth - 1)) is None:
            return None
        plans[case] = plan
    return lambda: by_cases(lower, goal, lambda case: plans[case.conclusion]())


def _enclose(term: Term, box: Mapping[Atom, Enclosure]) -> Enclosure:
    atoms = {atom: box.get(atom) or _of_call(atom, box) for atom in term.atoms}
    parts = [(reduce(_times, (atoms[a] for a, power in m for _ in range(power))), c) for m, c in term.monomials if m]
    ends = [sorted((part.low * c, part.high * c)) for part, c in parts]
    low, high = (term.coefficient(()) + sum(each[side] for each in ends) for side in (0, 1))
    return Enclosure(term, low, high, lambda: [each for part, _ in parts for each in part.theorems])


def _times(x: Enclosure, y: Enclosure) -> Enclosure:
    corners = [a * b for a in (x.low, x.high) for b in (y.low, y.high)]

    def reasons() -> list[Theorem]:
        return [*x.theorems, *y.theorems, *(product(a, b) for a in x.theorems for b in y.theorems)]

    return Enclosure(x.term * y.term, _rounded(min(corners), -1), _rounded(max(corners), 1), reasons)


def _rounded(x: Fraction, side: int, bits: int = BITS) -> Fraction:
    """The next number on this side that has this many binary digits."""
    scale = Fraction(2) ** (bits - x.numerator.bit_length() + x.denominator.bit_length())
    return side * math.ceil(side * x * scale) / scale


def _of_call(atom: Atom, box: Mapping[Atom, Enclosure]) -> Enclosure:
    if not isinstance(atom, Call):
        raise _UnboundedError
    x = _enclose(atom.arguments[0], box)
    if atom.function == "exp":
        return _exp(x)
    if atom.function == "sqrt" and x.low >= 0:
        return _sqrt(x)
    if atom.function == "inv" and x.low * x.high > 0:
        return _inverse(x)
    if x.low <= 0:
        raise _UnboundedError
    if atom.function == "log":
        return _log(x)
    power = _exp(_times(_enclose(atom.arguments[1], box), _log(x)))

    def reasons() -> list[Theorem]:
        return [*power.theorems, *filter(None, [defined_value(atom, Context().knowing(*x.theorems))])]

    return Enclosure(atom.term, power.low, power.high, reasons)


def _inverse(x: Enclosure) -> Enclosure:
    def reasons() -> list[Theorem]:
        known = Context().knowing(*x.theorems)
        signed = show(gt(x.low / x.term), known)
        return [cancellation(x.term, known), *(product(signed, each) for each in x.theorems)]

    return Enclosure(1 / x.term, 1 / x.high, 1 / x.low, reasons)


def _sqrt(x: Enclosure) -> Enclosure:
    root, scale = call("sqrt", x.term), 2 ** (BITS // 2)
    low, high = (Fraction(math.isqrt(int(end * scale**2)) + up, scale) for up, end in enumerate((x.low, x.high)))

    def side(goal: Relation, end: Fraction) -> Theorem:
        known = Context().knowing(*x.theorems)

        def absurd(denial: Theorem) -> Theorem:
            squares = product(denial, show(gt(root + end), known))
            return _linear(gt(0), [linear.fact(each) for each in (squares, root_squared(x.term, known), *x.theorems)])

        return contradiction(goal, absurd) if end else show(goal, known)

    return Enclosure(root, low, high, lambda: [side(ge(root, low), low), side(le(root, high), high)])


def _exp(x: Enclosure) -> Enclosure:
    low, high = (_exp_of_number(_rounded(end, side, BITS // 2)) for end, side in ((x.low, -1), (x.high, 1)))

    def reasons() -> list[Theorem]:
        a, b = (as_term(_rounded(end, side, BITS // 2)) for end, side in ((x.low, -1), (x.high, 1)))
        known = Context().knowing(*x.theorems)
        rises = [apply(lemmas.exp_monotone(*pair), show(le(*pair), known)) for pair in ((a, x.term), (x.term, b))]
        return [low.theorems[0], high.theorems[1], *rises]

    return Enclosure(exp(x.term), low.low, high.high, reasons)


@lru_cache(maxsize=4096)
def _exp_of_number(x: Fraction, halvings: int = HALVINGS) -> Enclosure:
    """Near 0, `1 + x <= exp(x) <= 1/(1 - x)`. Further out it is the square of the value half-way."""
    if abs(x) > MAX_EXPONENT:
        raise _UnboundedError
    if not x:
        return Enclosure(exp(0), Fraction(1), Fraction(1), list)
    if not halvings:
        above = product(cited("exp_positive", x), cited("exp_tangent", -x))
        return Enclosure(
            exp(x), 1 + x, 1 / (1 - x), lambda: [cited("exp_tangent", x), cited("exp_of_sum", x, -x), above]
        )
    half = _exp_of_number(x / 2, halvings - 1)

    def reasons() -> list[Theorem]:
        below, above = half.theorems
        sums = (combine(ge(half.term + end), [(1, below)]) for end in (half.low, half.high))
        return [lemmas.exp_of_multiple(as_term(x / 2), 2), *map(product, (below, above), sums)]

    return Enclosure(exp(x), _rounded(half.low**2, -1), _rounded(half.high**2, 1), reasons)


def _log(x: Enclosure) -> Enclosure:
    low, high = _log_bound(x.low, -1), _log_bound(x.high, 1)

    def reasons() -> list[Theorem]:
        known = Context().knowing(*x.theorems, _exp_of_number(low).theorems[1], _exp_of_number(high).theorems[0])
        rises = [
            apply(lemmas.log_monotone(a, b), *(show(each, known) for each in (gt(a), gt(b), le(a, b))))
            for a, b in ((exp(low), x.term), (x.term, exp(high)))
        ]
        return [*rises, lemmas.log_of_exp(low), lemmas.log_of_exp(high)]

    return Enclosure(log(x.term), low, high, reasons)


def _log_bound(x: Fraction, side: int) -> Fraction:
    """A number on this side of `log(x)`, far enough from it for the bounds on its exponential to show that."""
    near = Fraction(math.log(x.numerator) - math.log(x.denominator))
    return _rounded(near + side * (1 + near**2) / 2 ** (HALVINGS - 2), side, BITS // 2) if x != 1 else Fraction(0)
