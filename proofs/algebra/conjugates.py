"""SymPy's work on a function of one number: its joins, its slope, the slope's limits and inverse, and the conjugate."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce

import sympy

from proofs.algebra import AlgebraError
from proofs.algebra.bridge import Bridge, Expression
from proofs.algebra.effort import bounded
from proofs.kernel import Term
from proofs.language import build
from proofs.language.syntax import Expr, Name

MAX_SIZE = 400
MAX_CALLS = 600_000

Ends = Mapping[int, Term | None]
"""An interval's lower end at -1 and its upper end at 1. `None` is infinite."""


@contextmanager
def _asking() -> Iterator[None]:
    try:
        with bounded(MAX_CALLS):
            yield
    except (NotImplementedError, ValueError, TypeError, RecursionError, sympy.PolynomialError) as error:
        raise AlgebraError(f"SymPy gave up: {error}") from None


class OneVariable:
    """Answers come as trees. Where several forms or roots are on offer, numbers choose.

    `names` has the name, a typical value and the known sign (1, -1, or 0 for neither) of each constant.
    """

    def __init__(self, names: Mapping[Term, tuple[str, Fraction, int]]) -> None:
        self._bridge = Bridge(limit=MAX_SIZE)
        self._names: dict[Expression, str] = {}
        self._sample: dict[Expression, Expression] = {}
        for term, (name, value, sign) in names.items():
            own = self._bridge.unknown(term, **{1: {"positive": True}, -1: {"negative": True}, 0: {}}[sign])
            self._names[own], self._sample[own] = name, sympy.Rational(value.numerator, value.denominator)

    def zeros(self, term: Term, t: Term) -> list[Expr]:
        """The real points at which the term is 0."""
        expression, x = map(self._bridge.to_sympy, (term, t))
        with _asking():
            roots = _roots(sympy.numer(sympy.together(expression)), x)
            found = (root for root in roots if _is_zero(expression.xreplace({x: root}), self._sample))
            return [self._tree(root, self._sample) for root in found if _number(root, self._sample) is not None]

    def slope(self, term: Term, t: Term, ends: Ends) -> Expr:
        """The derivative, in a form that stays defined at an end where it can."""
        x, distance, point, back = self._from_an_end(t, ends)
        with _asking():
            slope = self._bridge.to_sympy(term).xreplace({x: point}).diff(distance) * point.diff(distance)
            forms = (sympy.powsimp(form) for form in (sympy.factor(slope), sympy.expand(slope), slope))
            best = min((form.xreplace({distance: back}) for form in forms), key=sympy.count_ops)
            return self._tree(best, self._inside(t, ends))

    def value(self, term: Term, t: Term | None = None, ends: Ends | None = None) -> Expr:
        """The shortest way to write a term, for `t` between the ends if it has `t`."""
        sample = self._sample if t is None or ends is None else self._inside(t, ends)
        with _asking():
            plain = self._bridge.to_sympy(term)
            expanded = sympy.expand(plain, power_exp=False, power_base=False, log=False)
            logarithms = sorted(expanded.atoms(sympy.log), key=sympy.default_sort_key)
            forms = [sympy.collect(expanded, logarithms, sympy.factor), sympy.factor(plain), plain]
            return self._tree(min(map(sympy.powsimp, forms), key=sympy.count_ops), sample)

    def limit(self, term: Term, t: Term, ends: Ends, side: int) -> Expr | None:
        """The limit at one end, or `None` if it is infinite."""
        x, end, distance = self._bridge.to_sympy(t), ends[side], sympy.Dummy("z", positive=True)
        point = side * distance if end is None else self._bridge.to_sympy(end) - side * distance
        with _asking():
            moved = self._bridge.to_sympy(term).xreplace({x: point})
            # Infinite for some constants is infinite for all that matter, and numbers are quicker.
            towards = sympy.oo if end is None else 0
            if sympy.limit(moved.xreplace(self._sample), distance, towards).is_infinite:
                return None
            found = sympy.limit(moved, distance, towards)
            if not found.is_finite and moved.has(sympy.Pow):
                found = sympy.limit(moved.xreplace(self._sample), distance, towards)
            return self._tree(sympy.factor(found), self._sample)

    def inverse(self, term: Term, t: Term, ends: Ends, s: Term) -> Expr:
        """The `t` between the ends at which the term, which rises there, has the value `s`."""
        x, distance, point, _ = self._from_an_end(t, ends)
        expression, y, sample = self._bridge.to_sympy(term), self._bridge.to_sympy(s), self._inside(t, ends)
        sample[y] = expression.xreplace(sample)
        with _asking():
            for root in _roots(expression.xreplace({x: point}) - y, distance):
                if _is_zero((found := point.xreplace({distance: root})) - x, sample):
                    return self._tree(found, sample)
        raise AlgebraError("SymPy finds no formula for the point that has a given slope")

    def _from_an_end(self, t: Term, ends: Ends) -> tuple[Expression, Expression, Expression, Expression]:
        """`t`, its distance from a finite end, which SymPy knows to be positive, and each in terms of the other."""
        x, distance = self._bridge.to_sympy(t), sympy.Dummy("z", positive=True)
        for side, end in ends.items():
            if end is not None:
                start = self._bridge.to_sympy(end)
                return x, distance, start - side * distance, (start - x) * side
        anywhere = sympy.Dummy("z", real=True)
        return x, anywhere, anywhere, x

    def _inside(self, t: Term, ends: Ends) -> dict[Expression, Expression]:
        low, high = (end and self._bridge.to_sympy(end).xreplace(self._sample) for end in (ends[-1], ends[1]))
        step = sympy.Rational(5, 7)
        value = (
            (step if high is None else high - step) if low is None else low + step * (1 if high is None else high - low)
        )
        return {**self._sample, self._bridge.to_sympy(t): value}

    def _tree(self, expression: Expression, sample: Mapping[Expression, Expression]) -> Expr:
        return _Writer(self._names, sample).tree(expression)


def _roots(expression: Expression, x: Expression) -> list[Expression]:
    if not expression.has(x):
        return []
    if expression.is_polynomial(x) and sympy.degree(expression, x) == 1:
        return [sympy.solve_linear(expression, symbols=[x])[1]]
    return list(sympy.solve(expression, x, check=False, simplify=False, cubics=False, quartics=False))


def _number(expression: Expression, sample: Mapping[Expression, Expression]) -> float | None:
    value = expression.xreplace(sample).evalf(30, chop=1e-20)
    return float(value) if value.is_Number and value.is_finite else None


def _is_zero(expression: Expression, sample: Mapping[Expression, Expression]) -> bool:
    return _number(expression, sample) == 0


class _Writer:
    """SymPy's expression as a person writes it: `(a - t)^2` where `t < a`, and `sqrt(a*s)` for `sqrt(a)*sqrt(s)`."""

    def __init__(self, names: Mapping[Expression, str], sample: Mapping[Expression, Expression]) -> None:
        self.names, self.sample = names, sample

    def tree(self, expression: Expression) -> Expr:
        if expression in self.names:
            return Name(self.names[expression])
        if expression.is_Rational:
            return build.number(Fraction(int(expression.p), int(expression.q)))
        if expression.is_Add:
            terms = sorted(expression.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())
            return build.add(*map(self.tree, terms))
        if expression.is_Mul or expression.is_Pow:
            return self._product(expression)
        if expression is sympy.E:
            return build.call("exp", build.ONE)
        if expression.func in (sympy.exp, sympy.log):
            return build.call(expression.func.__name__, self.tree(expression.args[0]))
        if expression.func is sympy.Abs:
            return self.tree(expression.args[0] * self._sign(expression.args[0]))
        raise AlgebraError(f"SymPy's answer uses {expression.func.__name__}, which the language does not have")

    def _sign(self, expression: Expression) -> int:
        return -1 if (_number(expression, self.sample) or 0) < 0 else 1

    def _product(self, expression: Expression) -> Expr:
        scale, rest = expression.as_coeff_Mul(rational=True)
        factors: dict[int, list[Expr]] = {1: [], -1: []}
        roots: dict[int, list[Expression]] = {1: [], -1: []}
        for factor in rest.as_ordered_factors():
            base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
            side = -1 if exponent.is_Rational and exponent < 0 else 1
            if exponent.is_Integer and (base.is_Add or side < 0):
                content, base = base.as_content_primitive(clear=True) if base.is_Add else (1, base)
                scale *= (content * self._sign(base)) ** exponent
                base *= self._sign(base)
            if exponent * side == sympy.S.Half:
                roots[side].append(base)
            else:
                factors[side].append(build.power(self.tree(base), self.tree(exponent * side)))
        for side, bases in roots.items():
            if bases:
                joined = reduce(sympy.Mul, bases)
                factors[side].append(build.call("sqrt", self.tree(min(joined, joined.expand(), key=sympy.count_ops))))
        above, below = (
            build.multiply(build.number(int(k)), *factors[side]) for side, k in ((1, scale.p), (-1, scale.q))
        )
        return build.divide(above, below)
