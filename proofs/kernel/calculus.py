"""The cited scheme from calculus, and the derivative of which it speaks.

The kernel's functions are total, so `-1/t` has a value at 0 and would seem to rise across it. The scheme therefore asks
for proof that each call stays where it is continuous, and smooth. It refuses any function that jumps.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from proofs.kernel.formulas import (
    TRUE,
    Formula,
    all_of,
    any_of,
    eq,
    exists,
    for_each,
    forall,
    ge,
    gt,
    implies,
    le,
    lt,
    ne,
    within,
)
from proofs.kernel.rules import Theorem, _theorem
from proofs.kernel.terms import (
    ONE,
    ZERO,
    Atom,
    Call,
    Entry,
    Fold,
    KernelError,
    Symbol,
    Term,
    add,
    as_term,
    call,
    from_monomial,
    is_number,
    require,
    substitute,
    summation,
)


@dataclass(frozen=True)
class Derivative:
    slope: Term
    smooth: Formula
    """Where this holds, the term is differentiable and has that slope."""
    continuous: Formula
    """On any interval throughout which this holds, the term is continuous."""


def derivative(term: Term, t: Symbol) -> Derivative:
    require(is_number(t) and t.sort == "real", "a derivative is in a real variable")
    inner = {atom: _of_atom(atom, t) for atom in as_term(term).atoms if t in atom.free}
    slope = add(
        from_monomial(((other, p - (other is atom)) for other, p in monomial), c * power) * inner[atom].slope
        for monomial, c in term.monomials
        for atom, power in monomial
        if atom in inner
    )
    return _where(slope, TRUE, TRUE, *inner.values())


def _where(slope: Term, smooth: Formula, continuous: Formula, *parts: Derivative) -> Derivative:
    return Derivative(
        slope, all_of(*(part.smooth for part in parts), smooth), all_of(*(p.continuous for p in parts), continuous)
    )


def _of_atom(atom: Atom, t: Symbol) -> Derivative:
    if isinstance(atom, Entry) and atom.symbol is t:
        return Derivative(ONE, TRUE, TRUE)
    if isinstance(atom, Fold) and atom.kind == "sum" and not any(t in count.free for count in atom.counts):
        indices, body = atom.open()
        each = derivative(body, t)
        for i, n in zip(indices, atom.counts, strict=True):
            conditions = (TRUE if part == TRUE else for_each(i, 1, n, part) for part in (each.smooth, each.continuous))
            each = Derivative(summation(i, 1, n, each.slope), *conditions)
        return each
    if isinstance(atom, Call):
        value, u = atom.term, atom.arguments[0]
        du = derivative(u, t)
        match atom.function:
            case "exp":
                return _where(value * du.slope, TRUE, TRUE, du)
            case "inv":
                return _where(-(value**2) * du.slope, ne(u), ne(u), du)
            case "log":
                return _where(du.slope / u, gt(u), gt(u), du)
            case "sqrt":
                return _where(du.slope / value / 2, gt(u), TRUE, du)
            case "pow":
                p = atom.arguments[1]
                dp = derivative(p, t)
                slope = value * (p * du.slope / u + dp.slope * call("log", u))
                return _where(slope, gt(u), any_of(gt(u), all_of(ge(u), gt(p))), du, dp)
    raise KernelError(f"{atom!r} has no derivative in {t!r}")


Entropies = Sequence[tuple[Term, Term]]
"""Pairs `(q, u)` for the parts `q*u*log(u)` of a term, which are continuous also where `u` is 0."""


def continuity(f: Term, t: Symbol, entropies: Entropies = ()) -> Formula:
    """On any interval throughout which this holds, `f` is continuous."""
    entropies = [(as_term(q), as_term(u)) for q, u in entropies]
    rest = f - add(q * u * call("log", u) for q, u in entropies)
    return all_of(*(derivative(part, t).continuous for part in (rest, *(x for pair in entropies for x in pair))))


def _continuous(t: Symbol, f: Term, a: Term, b: Term, entropies: Entropies) -> Formula:
    require(t not in as_term(a).free | as_term(b).free, "an interval's ends must be fixed")
    each = continuity(f, t, entropies)
    return TRUE if each == TRUE else forall(t, implies(within(t(), a, b), each))


def intermediate_value(t: Symbol, f: Term, a: Term, b: Term, entropies: Entropies = ()) -> Theorem:
    """If `a <= b`, `f` is continuous on `[a, b]` and `f(a)*f(b) <= 0`, then `f` is 0 somewhere on it."""
    crosses = le(substitute(f, {t: a}) * substitute(f, {t: b}), ZERO)
    premise = all_of(le(a, b), _continuous(t, f, a, b, entropies), crosses)
    return _theorem(implies(premise, exists(t, all_of(within(t(), a, b), eq(f)))), cited=["mean_value"])


def mean_value(t: Symbol, f: Term, a: Term, b: Term, entropies: Entropies = ()) -> Theorem:
    """If `a < b`, `f` is continuous on `[a, b]` and smooth inside, then `f(b) - f(a) = f'(t)*(b - a)` for some t."""
    inside, known = all_of(lt(a, t()), lt(t(), b)), derivative(f, t)
    smooth = TRUE if known.smooth == TRUE else forall(t, implies(inside, known.smooth))
    chord = eq(substitute(f, {t: b}) - substitute(f, {t: a}), known.slope * (b - a))
    premise = all_of(lt(a, b), _continuous(t, f, a, b, entropies), smooth)
    return _theorem(implies(premise, exists(t, all_of(inside, chord))), cited=["mean_value"])
