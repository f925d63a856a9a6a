"""Linear arithmetic, with each monomial as an unknown of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from proofs.kernel import (
    FALSE,
    ONE,
    Monomial,
    Relation,
    Sign,
    Term,
    Theorem,
    combine,
    computed,
    discrete,
    eq,
    ge,
    gt,
    le,
    trichotomy,
    truth_value,
    weaken,
)
from proofs.tactics.logic import apply, clash, contradiction, term_of, trivial
from proofs.tactics.simplex import Column, find_ray

MAX_DISEQUATIONS = 2


@dataclass(frozen=True, eq=False)
class Fact:
    """A comparison of a term with 0. Its theorem is built only if a certificate uses it."""

    sign: Sign
    term: Term
    build: Callable[[], Theorem]

    @computed
    def theorem(self) -> Theorem:
        return self.build()


@lru_cache(maxsize=1024)
def _column(sign: Sign, term: Term) -> Column:
    return Column(term.monomials, free=sign == "=", gains=sign == ">")


@lru_cache(maxsize=4096)
def monomials_of(term: Term) -> frozenset[Monomial]:
    """All but the constant one."""
    return frozenset(monomial for monomial, _ in term.monomials if monomial)


def fact(theorem: Theorem) -> Fact:
    """The theorem as a fact; between whole numbers, `t > 0` becomes `t >= 1`."""
    term = term_of(theorem)
    sign = theorem.conclusion.sign if isinstance(theorem.conclusion, Relation) else "="
    if sign == ">" and term.whole and term.constant is None:
        return Fact(">=", term - 1, lambda: apply(discrete(term), theorem))
    return Fact(sign, term, lambda: theorem)


def refute(facts: Sequence[Fact], exactly: bool = False) -> Theorem | None:
    """False, from a combination of the facts that says `0 > 0`. A tiny margin is found only if one looks `exactly`."""
    plain = [known for known in facts if known.sign != "!="]
    weights = find_ray([*(_column(known.sign, known.term) for known in plain), _column(">", ONE)], exactly)
    if weights is None:
        return None
    return weaken(combine(gt(0), [(w, plain[k].theorem) for k, w in weights.items() if k < len(plain)]), FALSE)


def refute_with_disequations(facts: Sequence[Fact], depth: int = MAX_DISEQUATIONS) -> Theorem | None:
    """As `refute`, also trying each side of a `t != 0` whose other side is impossible."""
    if (absurd := refute(facts)) is not None or not depth:
        return absurd
    for known in (known for known in facts if known.sign == "!="):
        others = [other for other in facts if other is not known]
        for side in (ge(known.term), le(known.term)):
            if (bound := _inequality(side, others, 0)) is not None:
                other = apply(sides(known.theorem), bound)
                return (
                    other if other.conclusion == FALSE else refute_with_disequations([*others, fact(other)], depth - 1)
                )
    return None


class _NoCertificateError(Exception):
    pass


def _inequality(goal: Relation, facts: Sequence[Fact], depth: int) -> Theorem | None:
    def absurd(denial: Theorem) -> Theorem:
        if (found := refute_with_disequations([*facts, fact(denial)], depth)) is None:
            raise _NoCertificateError
        return found

    try:
        return contradiction(goal, absurd)
    except _NoCertificateError:
        return None


def antisymmetry(above: Theorem, below: Theorem) -> Theorem:
    """From `t >= 0` and `-t >= 0`, `t = 0`."""
    return weaken(apply(trichotomy(term_of(above)), above, below), eq(term_of(above)))


def nonzero_from_sign(goal: Relation, strict: Theorem) -> Theorem:
    """`t != 0`, from `t > 0` or `-t > 0`."""
    direction = 1 if term_of(strict) == goal.term else -1
    return contradiction(goal, lambda zero: combine(gt(0), [(1, strict), (-direction, zero)]))


def _from_one(goal: Relation, known: Fact) -> Theorem | None:
    """The goal as a multiple of one fact plus a constant."""
    monomial, coefficient = goal.term.monomials[-1]
    if known.term.atoms != goal.term.atoms or not (own := known.term.coefficient(monomial)):
        return None
    scale = coefficient / own
    if (slack := (goal.term - known.term * scale).constant) is None:
        return None
    if "!=" in (goal.sign, known.sign):
        if slack or goal.sign != known.sign:
            return None
        return contradiction(goal, lambda zero: clash(combine(eq(known.term), [(1 / scale, zero)]), known.theorem))
    if known.sign != "=" and (scale < 0 or goal.sign == "="):
        return None
    enough = {"=": slack == 0, ">=": slack >= 0, ">": slack > 0 or (slack == 0 and known.sign == ">")}[goal.sign]
    return combine(goal, [(scale, known.theorem)]) if enough else None


def derive(goal: Relation, facts: Sequence[Fact]) -> Theorem | None:
    """The goal, by linear arithmetic from facts that between them mention each of its monomials."""
    if (value := truth_value(goal)) is not None:
        return trivial(goal) if value else None
    if not monomials_of(goal.term) <= frozenset().union(*[monomials_of(known.term) for known in facts]):
        return None
    for known in reversed(facts):
        if (direct := _from_one(goal, known)) is not None:
            return direct
    if goal.sign != "=":
        return _inequality(goal, facts, MAX_DISEQUATIONS)
    above = _inequality(ge(goal.term), facts, 0)
    below = above and _inequality(le(goal.term), facts, 0)
    return antisymmetry(above, below) if above and below else None


def sides(disequation: Theorem) -> Theorem:
    """From `t != 0`, `t > 0 or t < 0`."""
    return apply(trichotomy(term_of(disequation)), disequation)
