"""Reasoning about one real variable: by cases on where it lies, by the mean value theorem, and by limits."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

from proofs.kernel import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Atom,
    Call,
    Entry,
    Formula,
    KernelError,
    Operand,
    Symbol,
    Term,
    Theorem,
    add,
    all_of,
    assume,
    call,
    combine,
    conjunct,
    conjuncts,
    continuity,
    derivative,
    discharge,
    eq,
    fresh,
    ge,
    generalise,
    gt,
    implies,
    instantiate,
    intermediate_value,
    le,
    lt,
    mean_value,
    multiply,
    product,
    substitute,
    trichotomy,
    weaken,
    within,
)
from proofs.tactics import lemmas, linear
from proofs.tactics.budget import budget
from proofs.tactics.comparisons import Sign
from proofs.tactics.context import Context
from proofs.tactics.elementary import Elementary
from proofs.tactics.evidence import detach, evident, ground_facts, show
from proofs.tactics.intervals import by_intervals, takes_both_signs
from proofs.tactics.lemmas import equal_images, exp
from proofs.tactics.logic import (
    Unproved,
    apply,
    by_cases,
    cases,
    contradiction,
    generalise_all,
    obtain,
    specialise_all,
    term_of,
    trivial,
)
from proofs.tactics.monomials import by_power, calls, total_degree
from proofs.tactics.polynomial_signs import polynomial_sign
from proofs.tactics.search import attempt

MAX_DERIVATIVES = 5
SHARE = 0.03
"""Of the budget, for each sign of a constant that is left to the general search."""

SIDES = (-1, 1)
"""Towards the lower end, and towards the upper."""

_NOWHERE = fresh("t", "real")

Pointwise = Callable[[Context, Term], Theorem]
"""Proves something of a point, from a context that says where it lies."""


@dataclass(frozen=True)
class Throughout:
    """`forall variables: somewhere implies formula`."""

    variables: tuple[Symbol, ...]
    formula: Formula
    theorem: Theorem

    @staticmethod
    def of(variables: Sequence[Symbol], somewhere: Formula, formula: Formula, proof: Theorem) -> Throughout:
        general = weaken(discharge(somewhere, proof), implies(somewhere, formula))
        return Throughout(tuple(variables), formula, generalise_all(variables, general))

    def at(self, context: Context, *points: Term) -> Theorem:
        """The formula at values that are evidently there."""
        goal = instantiate(self.formula, dict(zip(self.variables, points, strict=True)))
        return context.lookup(goal) or detach(specialise_all(self.theorem, points), goal, context)

    def on(self, somewhere: Callable[[Term], Formula], context: Context) -> Theorem:
        """The formula throughout a part of the range."""
        if self.formula == TRUE:
            return trivial(TRUE)
        x = fresh("x", "real")
        return generalise(x, discharge(somewhere(x()), self.at(context.assuming(*conjuncts(somewhere(x()))), x())))


def between(x: Term, ends: Mapping[int, Term | None], closed: Collection[int]) -> Formula:
    """That `x` is between the ends, or at one on a `closed` side."""
    return all_of(*((ge if side in closed else gt)((end - x) * side) for side, end in ends.items() if end is not None))


def times(factor: Operand, equation: Theorem) -> Theorem:
    return combine(eq(term_of(equation) * factor), [(factor, equation)])


def refuted(context: Context) -> Theorem:
    """False, where the comparisons in the context clash by linear arithmetic."""
    if (absurd := linear.refute(ground_facts(context))) is None:
        raise Unproved(FALSE)
    return absurd


def _searched_sign(term: Term, context: Context) -> Sign | None:
    def search(goal: Formula) -> Theorem | None:
        with budget(SHARE):
            return attempt(goal, context, effort=1)

    if all(isinstance(atom, Entry) for atom in term.atoms) and all(total_degree(m) <= 1 for m, _ in term.monomials):
        return None
    if (found := _enclosed_sign(term, context)) or not term.free or takes_both_signs(term, context):
        return found
    for unit in (1, -1):
        if weak := search(ge(term * unit)):
            return Sign(unit, search(gt(term * unit)) or weak)
    return None


def _enclosed_sign(term: Term, context: Context) -> Sign | None:
    for unit in (1, -1):
        if found := by_intervals(gt(term * unit), context):
            return Sign(unit, found)
    return None


class Cell:
    """An open interval of `t`, where an end that is `None` is infinite; or one point, where the ends are equal.

    The context does not mention `t`. What is proved in a cell assumes that `t` lies in it.
    """

    def __init__(self, t: Symbol, low: Term | None, high: Term | None, context: Context) -> None:
        self.t, self.ends, self.outside = t, {-1: low, 1: high}, context
        self.point = low if low == high else None
        self.formula = self.spanning() if self.point is None else eq(t(), self.point)
        self.context = context.assuming(*conjuncts(self.formula))
        given = {} if self.point is None else {t().atoms[0]: assume(self.formula)}
        self.algebra = Elementary(self.context, self._sign, given)
        self._derivatives = 0

    @staticmethod
    def of(t: Symbol, low: Term | None, high: Term | None, context: Context) -> Cell:
        """The same object each time, so that what it has worked out is kept."""
        make = partial(Cell, t, low, high, context)
        return context.remember((Cell, t, low, high), make) or make()

    def spanning(self, *closed: int) -> Formula:
        """That `t` is in the interval, or at its end on one of these sides."""
        return between(self.t(), self.ends, closed)

    def end(self, side: int) -> Cell | None:
        end = self.ends[side]
        return None if end is None else Cell.of(self.t, end, end, self.outside)

    @property
    def middle(self) -> Term:
        low, high = self.ends.values()
        if low is None:
            return ZERO if high is None else high - 1
        return low + 1 if high is None else (low + high) / 2

    def throughout(self, formula: Formula, *closed: int) -> Throughout:
        """The formula in the interval, and at its ends on these sides."""
        span = self.spanning(*closed)
        if not closed:
            return Throughout.of([self.t], span, formula, self.algebra.prove(formula))
        ends = [end for end in self.ends.values() if end is not None]
        return Throughout((self.t,), formula, Partition(self.t, ends, self.outside).everywhere(implies(span, formula)))

    def _sign(self, term: Term) -> Sign | None:
        if self.t not in term.free:
            return self.outside.remember(("sign", term), lambda: _searched_sign(term, self.outside))
        if self._derivatives == MAX_DERIVATIVES or self.point is not None:
            return None
        self._derivatives += 1
        try:
            found = polynomial_sign(term, self.algebra) or self._by_slope(Curve(term, self)) or self._in_halves(term)
            return found or _enclosed_sign(term, self.context)
        except (Unproved, KernelError):
            return None
        finally:
            self._derivatives -= 1

    def _by_slope(self, curve: Curve) -> Sign | None:
        """A term that rises from an end at which it is not negative stays so."""
        if not curve.closed or not (slope := self.algebra.sign(curve.slope)) or not slope.unit:
            return None
        rising = Throughout.of([self.t], self.formula, slope.theorem.conclusion, slope.theorem)
        for side in curve.closed:
            end, unit = self.ends[side] or ZERO, -side * slope.unit
            if (start := constants(self.outside).sign(curve.at(end))) and start.unit != -unit:
                a, b = (end, self.t())[::-side]
                rise = curve.rise(a, b, ZERO, slope.unit, rising.at, self.context, slope.strict)
                goal = (gt if slope.strict or start.strict else ge)(curve.term * unit)
                return Sign(unit, combine(goal, [(1, rise), (1 if start.unit else unit, start.theorem)]))
        return None

    def _in_halves(self, term: Term) -> Sign | None:
        """The same sign on both sides of 0, or else of 1, where `exp` and `log` have values to start from."""
        inside = (x for x in (ZERO, ONE) if evident(instantiate(self.formula, {self.t: x}), self.outside))
        if (middle := next(inside, None)) is None or self._derivatives > 1:
            return None
        ends = {lt: (self.ends[-1], middle), eq: (middle, middle), gt: (middle, self.ends[1])}
        signs: dict[Formula, Sign] = {}
        for order, (low, high) in ends.items():
            signed = Cell.of(self.t, low, high, self.outside).algebra.sign(term)
            if signed is None or any(signed.unit * other.unit < 0 for other in signs.values()):
                return None
            signs[order(self.t(), middle)] = signed
        unit = max((each.unit for each in signs.values()), key=abs) or 1
        goal = (gt if all(each.strict for each in signs.values()) else ge)(term * unit)

        def case(where: Theorem) -> Theorem:
            return show(goal, Context().knowing(signs[where.conclusion].theorem))

        return Sign(unit, cases(trichotomy(self.t() - middle), goal, case))


class Partition:
    """The line, cut at some points in rising order."""

    def __init__(self, t: Symbol, points: Sequence[Term], context: Context) -> None:
        self.t, self.points, self.context = t, points, context
        ends = [None, *(point for point in points for _ in range(2)), None]
        self.cells = [Cell.of(t, low, high, context) for low, high in pairwise(ends)]

    def split(self, goal: Formula, branch: Callable[[Cell], Theorem], start: int = 0) -> Theorem:
        """The goal, which `branch` proves in each cell."""
        if start == len(self.points):
            return weaken(branch(self.cells[-1]), goal)
        distance = self.t() - self.points[start]
        own: dict[Formula, Cell] = {lt(distance): self.cells[2 * start], eq(distance): self.cells[2 * start + 1]}

        def case(where: Theorem) -> Theorem:
            return branch(own[where.conclusion]) if where.conclusion in own else self.split(goal, branch, start + 1)

        return cases(trichotomy(distance), goal, case)

    def everywhere(self, goal: Formula) -> Theorem:
        """`forall t: goal`, by algebra in each cell."""
        return generalise(self.t, self.split(goal, lambda cell: cell.algebra.prove(goal)))


class Curve:
    """A term as a function on an open cell. `slope` may give its derivative in a better form than the kernel's."""

    def __init__(self, term: Term, cell: Cell, slope: Term | None = None) -> None:
        self.term, self.cell, self.t = term, cell, cell.t
        self._derivative = derivative(term, cell.t)
        self.slope = self._derivative.slope if slope is None else slope

    def at(self, point: Term, term: Term | None = None) -> Term:
        return substitute(self.term if term is None else term, {self.t: point})

    @cached_property
    def _entropies(self) -> list[tuple[Term, Term]]:
        logs = [(by_power(self.term, atom).get(1, ZERO), atom.arguments[0]) for atom in calls(self.term, "log")]
        if not (logs := [(part, u) for part, u in logs if self.t in part.free & u.free]):
            return []
        from proofs.algebra.polynomials import lowest_terms  # Most terms have no need of SymPy.

        pairs = [(lowest_terms(part / u).term, u, part) for part, u in logs]
        return [(q, u) for q, u, part in pairs if q * u == part]

    @cached_property
    def closed(self) -> tuple[int, ...]:
        """The sides on which it is continuous up to an end."""
        needed = continuity(self.term, self.t, self._entropies)
        return tuple(side for side in SIDES if (end := self.cell.end(side)) and end.algebra.shows(needed))

    @cached_property
    def _continuous(self) -> Throughout:
        needed = continuity(self.term, self.t, self._entropies)
        return self.cell.throughout(needed, *(self.closed if needed != TRUE else ()))

    @cached_property
    def _smooth(self) -> tuple[Throughout, Throughout]:
        return self.cell.throughout(self._derivative.smooth), self.cell.throughout(
            eq(self._derivative.slope, self.slope)
        )

    def _scheme(self, scheme: Callable[..., Theorem], less: Term, a: Term, b: Term, context: Context) -> Theorem:
        """The scheme for this term less a constant, without its premise of continuity."""
        z = fresh(self.t)
        entropies = [(self.at(z(), q), self.at(z(), u)) for q, u in self._entropies]
        theorem = scheme(z, self.at(z()) - less, a, b, entropies)
        return apply(theorem, self._continuous.on(lambda x: within(x, a, b), context))

    def rise(
        self, a: Term, b: Term, m: Term, unit: int, steeper: Pointwise, context: Context, strict: bool = False
    ) -> Theorem:
        """`unit*(f(b) - f(a) - m*(b - a)) >= 0` for `a <= b`, where `steeper` proves `unit*(f' - m) >= 0` between them.

        It is `strict` if both of those are.
        """
        goal = (gt if strict else ge)((self.at(b) - self.at(a) - m * (b - a)) * unit)
        smooth, same = self._smooth

        def branch(case: Theorem) -> Theorem:
            local = context.knowing(case)
            if case.conclusion != lt(a, b):
                equal = linear.antisymmetry(show(ge(b, a), context), case)
                return combine(goal, [(unit, equal_images(self.at, b, a, equal)), (-m * unit, equal)])
            inside = smooth.on(lambda x: all_of(lt(a, x), lt(x, b)), local)
            return obtain(
                apply(self._scheme(mean_value, ZERO, a, b, local), case, inside),
                1,
                lambda x, known: at(x[0](), known, case),
            )

        def at(x: Term, known: Theorem, apart: Theorem) -> Theorem:
            local = context.knowing(known)
            chord = conjunct(known, eq(self.at(b) - self.at(a), self.at(x, self._derivative.slope) * (b - a)))
            steep = product(steeper(local, x), apart)
            return combine(goal, [(1, steep), (unit, chord), ((b - a) * unit, same.at(local, x))])

        return branch(show(lt(a, b), context)) if strict else by_cases(lt(a, b), goal, branch)

    def in_the_limit(self, point: Term, side: int, near: Term, holds: Pointwise, context: Context) -> Theorem:
        """`f(point) >= 0`, where `holds` proves `f >= 0` from `near`, which is on that side of it, up to the point."""
        value = self.at(point)

        def absurd(negative: Theorem) -> Theorem:
            a, b = (point, near)[::side]
            below = combine(le(value / 2), [(ONE / 2, negative)])
            crosses = product(below, combine(ge(self.at(near), value / 2), [(1, holds(context, near)), (1, below)]))
            theorem = self._scheme(intermediate_value, value / 2, a, b, context)
            return obtain(
                apply(theorem, show(le(a, b), context), crosses), 1, lambda x, known: at(x[0](), known, negative)
            )

        def at(x: Term, known: Theorem, negative: Theorem) -> Theorem:
            half = conjunct(known, eq(self.at(x), value / 2))

            def branch(case: Theorem) -> Theorem:
                local = context.knowing(known, case)
                if case.conclusion == gt((x - point) * side):
                    return combine(gt(0), [(2, holds(local, x)), (-2, half), (1, negative)])
                same = equal_images(self.at, x, point, show(eq(x, point), local))
                return combine(gt(0), [(2, half), (-2, same), (1, negative)])

            return by_cases(gt((x - point) * side), FALSE, branch)

        return contradiction(ge(value), absurd)

    def beyond_bound(self, side: int, near: Term, bound: Term, holds: Pointwise, context: Context) -> Theorem:
        """False, where `f` grows without bound towards the end on this side, but `holds` proves `f <= bound` there."""
        end = self.cell.ends[side] or ZERO
        for gauge in (self._at_a_pole, self._at_a_logarithm):
            with suppress(Unproved):
                term, not_negative = gauge(bound, holds)
                curve = Curve(term, self.cell)
                if side in curve.closed:
                    negative = constants(self.cell.outside).prove(lt(curve.at(end)))
                    limit = curve.in_the_limit(end, -side, near, not_negative, context)
                    return weaken(combine(gt(0), [(1, limit), (1, negative)]), FALSE)
        raise Unproved(FALSE)

    def _at_a_pole(self, bound: Term, holds: Pointwise) -> tuple[Term, Pointwise]:
        """`bound - f` times the denominator of `f`."""
        form = self.cell.algebra.factored(self.term)
        powers = dict(form.powers)
        for base, power in form.powers.items():
            # `sqrt(x)/x` has the denominator `sqrt(x)`.
            for root in calls(_with_powers(base), "sqrt", "pow") if len(base.monomials) == 1 == power else ():
                if powers.get(x := root.arguments[0], 0) < 0:
                    exponent = root.arguments[-1] if root.function == "pow" else ONE / 2
                    powers |= {base: 0, x: powers[x] + 1, call("pow", x, 1 - exponent): -1}
        above, below = (multiply(_with_powers(f) ** max(0, k * side) for f, k in powers.items()) for side in (1, -1))
        cleared = below * bound - above * form.scale
        positive, same = map(self.cell.throughout, (gt(below), eq(cleared, below * (bound - self.term))))

        def at(context: Context, x: Term) -> Theorem:
            parts = [product(positive.at(context, x), holds(context, x)), same.at(context, x)]
            return combine(ge(self.at(x, cleared)), [(1, part) for part in parts])

        return cleared, at

    def _at_a_logarithm(self, bound: Term, holds: Pointwise) -> tuple[Term, Pointwise]:
        """`exp(-f) - exp(-bound)`."""
        faded = _with_powers(self.cell.algebra.expanded(exp(-self.term)).after)
        same = self.cell.throughout(eq(faded, exp(-self.term)))

        def at(context: Context, x: Term) -> Theorem:
            ordered = apply(lemmas.exp_monotone(-bound, -self.at(x)), holds(context, x))
            return combine(ge(self.at(x, faded), exp(-bound)), [(1, ordered), (1, same.at(context, x))])

        return faded - exp(-bound), at


def constants(context: Context) -> Elementary:
    """The algebra of terms that no cell restricts."""
    return Cell.of(_NOWHERE, None, None, context).algebra


def _with_powers(term: Term) -> Term:
    """With `x^p` for `exp(p*log(x))`, which is continuous where `x` is 0."""

    def power(atom: Atom) -> Term:
        if isinstance(atom, Call) and atom.function == "exp" and len(logs := calls(atom.arguments[0], "log")) == 1:
            exponents = by_power(atom.arguments[0], logs[0])
            if list(exponents) == [1]:
                return call("pow", _with_powers(logs[0].arguments[0]), exponents[1])
        return atom.term

    return add(multiply(power(atom) ** k for atom, k in monomial) * c for monomial, c in term.monomials)
