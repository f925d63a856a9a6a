"""The kernel's terms as SymPy expressions, and back. Both ways use constructors, never text.

SymPy captures bound indices and drops side conditions, so it sees neither: an entry of a family, or a sum over a range,
is one opaque symbol.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from fractions import Fraction
from typing import Any, TypeAlias

import sympy

from proofs.algebra import AlgebraError
from proofs.kernel import Atom, Call, Symbol, Term, add, as_term, call, multiply

Expression: TypeAlias = Any
"""A SymPy expression. SymPy has no type annotations."""

MAX_SIZE = 20_000

_FUNCTIONS: dict[str, Callable[..., Expression]] = {
    "inv": lambda x: 1 / x,
    "sqrt": sympy.sqrt,
    "pow": sympy.Pow,
    "exp": sympy.exp,
    "log": sympy.log,
    "abs": sympy.Abs,
    "max": sympy.Max,
    "floor": sympy.floor,
    "binomial": sympy.binomial,
}
_NAMES = {function: name for name, function in _FUNCTIONS.items()}

RATIONAL = frozenset({"inv"})
SMOOTH = RATIONAL | {"sqrt", "pow", "exp", "log"}
EVERY_FUNCTION = frozenset(_FUNCTIONS)


class Bridge:
    """One conversation with SymPy, which remembers what each symbol stands for.

    SymPy sees the calls of `functions`, and any other call is opaque. With `about`, so is each call that has none of
    those symbols. It is given no term of a `size` above `limit`.

    >>> from proofs.kernel import symbol
    >>> x, bridge = symbol("x")(), Bridge()
    >>> bridge.to_term(bridge.to_sympy(x * call("log", x)).diff(bridge.to_sympy(x)))
    1 + log(x)
    """

    def __init__(
        self, functions: Collection[str] = SMOOTH, limit: int = MAX_SIZE, about: Collection[Symbol] = ()
    ) -> None:
        self.functions, self.limit, self.about = functions, limit, about
        self.symbols: dict[Atom, Expression] = {}
        self._terms: dict[Expression, Term] = {}

    def unknown(self, term: Term, **assumptions: bool) -> Expression:
        """A new real symbol that stands for the term, with SymPy's assumptions such as `positive=True`.

        Where the term is one atom, `to_sympy` writes it as this symbol from now on, even if it is a call.
        """
        # SymPy orders by name, so with these its answers depend only on the order in which it met the atoms.
        name = sympy.Symbol(f"a{len(self._terms):05}", real=True, **assumptions)
        self._terms[name] = term
        if len(term.atoms) == 1 and term == term.atoms[0].term:
            self.symbols[term.atoms[0]] = name
        return name

    def size(self, term: Term) -> int:
        """How many numbers, symbols and calls SymPy would see. A power counts as that many factors."""
        return sum(1 + sum(self._atom_size(atom) * power for atom, power in factors) for factors, _ in term.monomials)

    def to_sympy(self, term: Term) -> Expression:
        if self.size(term) > self.limit:
            raise AlgebraError(f"an expression has more than {self.limit:,} parts, which is the limit for SymPy")
        return self._expression(term)

    def to_term(self, expression: Expression) -> Term:
        if expression.is_Rational:
            return as_term(Fraction(int(expression.p), int(expression.q)))
        if expression in self._terms:
            return self._terms[expression]
        if expression is sympy.E:
            return call("exp", 1)
        if expression.is_Pow and expression.exp.is_Rational and expression.exp.is_negative:
            base, power = self.to_term(expression.base), -expression.exp
            # Inverting first keeps 1/(a + b)^2 as a square, where the kernel would expand it.
            return base ** -int(power) if power.is_Integer else 1 / call("pow", base, self.to_term(power))
        if not (expression.func in _NAMES or expression.func in (sympy.Add, sympy.Mul, sympy.Min)):
            raise AlgebraError(f"SymPy's answer uses {expression.func.__name__}, which the language does not have")
        parts = [self.to_term(part) for part in expression.args]
        match expression.func:
            case sympy.Add:
                return add(parts)
            case sympy.Mul:
                return multiply(parts)
            case sympy.Max:
                return _greatest(parts)
            case sympy.Min:
                return -_greatest([-part for part in parts])
        return call(_NAMES[expression.func], *parts)

    def _seen_into(self, atom: Atom) -> bool:
        wanted = not self.about or not atom.free.isdisjoint(self.about)
        return wanted and isinstance(atom, Call) and atom.function in self.functions and atom not in self.symbols

    def _atom_size(self, atom: Atom) -> int:
        return 1 + sum(map(self.size, atom.arguments)) if isinstance(atom, Call) and self._seen_into(atom) else 1

    def _expression(self, term: Term) -> Expression:
        products = (
            sympy.Mul(sympy.Rational(c.numerator, c.denominator), *(self._atom(a) ** p for a, p in factors))
            for factors, c in term.monomials
        )
        return sympy.Add(*products)

    def _atom(self, atom: Atom) -> Expression:
        if isinstance(atom, Call) and self._seen_into(atom):
            return _FUNCTIONS[atom.function](*map(self._expression, atom.arguments))
        if atom not in self.symbols:
            self.unknown(atom.term, **{"integer": True} if atom.whole else {})
        return self.symbols[atom]


def _greatest(terms: list[Term]) -> Term:
    return terms[0] if len(terms) == 1 else call("max", terms[0], _greatest(terms[1:]))
