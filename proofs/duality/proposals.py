"""The algebra at one general index, done by SymPy. Nothing here is trusted: the kernel checks what is made of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

from proofs.kernel import ONE, Call, Term, add, as_term, multiply
from proofs.language import build
from proofs.language.syntax import Expr


@dataclass(frozen=True)
class Ratio:
    """A quotient of two products of irreducible factors, in which the first factor holds every monomial."""

    above: tuple[Term, ...]
    below: tuple[Term, ...]

    def tree(self, read: Callable[[Term], Expr]) -> Expr:
        return build.divide(*(build.multiply(*map(read, factors)) for factors in (self.above, self.below)))


@lru_cache(maxsize=256)
def vertex(curvature: Term, scale: Term) -> tuple[Ratio, Ratio]:
    """`k` and `m` such that `curvature*v^2 + scale*s*v` is stationary at `v = -k*s`, with the value `-m*s^2`."""
    if len(curvature.monomials) == 1:
        # There is nothing to factor, and importing SymPy takes longer than a whole derivation.
        return Ratio((scale / (2 * curvature),), ()), Ratio((scale**2 / (4 * curvature),), ())
    import sympy

    unknowns: dict[Any, Term] = {}

    def converted(term: Term) -> Any:
        return sum(sympy.Rational(c) * sympy.prod(factor(a) ** p for a, p in m) for m, c in term.monomials)

    def factor(atom: Any) -> Any:
        if isinstance(atom, Call) and atom.function == "inv":
            return 1 / converted(atom.arguments[0])
        known = next((name for name, term in unknowns.items() if term == atom.term), None)
        name = sympy.Symbol(f"a{len(unknowns)}") if known is None else known
        unknowns[name] = atom.term
        return name

    def restored(polynomial: Any) -> Term:
        if polynomial.is_Rational:
            return as_term(Fraction(int(polynomial.p), int(polynomial.q)))
        if polynomial.is_Symbol:
            return unknowns[polynomial]
        if polynomial.is_Pow:
            return restored(polynomial.base) ** int(polynomial.exp)
        return (add if polynomial.is_Add else multiply)(map(restored, polynomial.args))

    def factors(polynomial: Any) -> tuple[Term, ...]:
        number, powers = sympy.factor_list(polynomial)
        terms = [restored(number), *(restored(base) for base, power in powers for _ in range(power))]
        sums = [term for term in terms if len(term.monomials) > 1]
        return (multiply([ONE, *(term for term in terms if term not in sums)]), *sums)

    def ratio(coefficient: Any) -> Ratio:
        return Ratio(*map(factors, sympy.fraction(sympy.together(coefficient))))

    v, s = sympy.symbols("v s")
    block = converted(curvature) * v**2 + converted(scale) * s * v
    _, point = sympy.solve_linear(block.diff(v), symbols=[v])
    return ratio(-point / s), ratio(-block.xreplace({v: point}) / s**2)
