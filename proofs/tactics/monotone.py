"""That a term rises or falls with one of its symbols, from how it is put together."""

from __future__ import annotations

from functools import cache

from proofs.kernel import (
    Atom,
    Call,
    Fold,
    Formula,
    Symbol,
    Term,
    Theorem,
    all_of,
    call,
    combine,
    discharge,
    from_monomial,
    ge,
    gt,
    le,
    lt,
    multiply,
    product,
    substitute,
    symbol,
)
from proofs.tactics import lemmas
from proofs.tactics.binders import inside, sum_over
from proofs.tactics.context import Context
from proofs.tactics.evidence import detach, show
from proofs.tactics.lemmas import log
from proofs.tactics.logic import Unproved, apply, generalise_all, specialise_all
from proofs.tactics.search import prove
from proofs.tactics.signs import either_sign

_A, _B, _P = symbol("a"), symbol("b"), symbol("p")

_DIRECTIONS: dict[str, list[tuple[int, Formula]]] = {
    "exp": [(1, all_of())],
    "log": [(1, gt(_A()))],
    "sqrt": [(1, ge(_A()))],
    "inv": [(-1, gt(_A())), (-1, lt(_B()))],
    "pow": [(1, all_of(gt(_A()), ge(_P()))), (-1, all_of(gt(_A()), le(_P())))],
}
"""Where a function rises (1) or falls (-1) from `a` to `b`. `p` is a power's exponent."""


def monotone(term: Term, variable: Symbol, low: Term, high: Term, context: Context) -> tuple[int, Theorem]:
    """1 or -1, and that this times `term(high) - term(low)` is not negative, where evidently `low <= high`."""

    def at(part: Term, value: Term) -> Term:
        return substitute(part, {variable: value})

    def of_atom(atom: Atom) -> tuple[int, Theorem]:
        if atom.term == variable():
            return 1, show(le(low, high), context)
        if isinstance(atom, Fold) and atom.kind == "sum" and not any(variable in each.free for each in atom.counts):
            indices, body = atom.open()
            ranges = [(index, 1, count) for index, count in zip(indices, atom.counts, strict=True)]
            direction, termwise = monotone(body, variable, low, high, inside(ranges, context))
            return direction, sum_over(ranges, termwise)
        if isinstance(atom, Call) and not any(variable in each.free for each in atom.arguments[1:]):
            inner, ordered = monotone(atom.arguments[0], variable, low, high, context)
            a, b = (at(atom.arguments[0], value) for value in (low, high)[::inner])
            for direction, premise in _DIRECTIONS.get(atom.function, ()):
                lemma = specialise_all(_lemma(atom.function, direction, premise), [a, b, *atom.arguments[1:]])
                goal = ge(direction * inner * (at(atom.term, high) - at(atom.term, low)))
                try:
                    return direction * inner, detach(lemma, goal, context.knowing(ordered))
                except Unproved:
                    continue
        raise Unproved(ge(at(atom.term, high), at(atom.term, low)))

    rise, directions, steps = at(term, high) - at(term, low), set(), []
    for monomial, coefficient in term.monomials:
        # A product changes by the sum of the changes of its factors, taken one at a time.
        factors = [atom for atom, power in monomial if variable in atom.free for _ in range(power)]
        constant = from_monomial(((atom, power) for atom, power in monomial if variable not in atom.free), coefficient)
        for k, atom in enumerate(factors):
            others = multiply(at(each.term, low if j < k else high) for j, each in enumerate(factors) if j != k)
            if (signed := either_sign(constant * others, context)) is None:
                raise Unproved(ge(rise))
            direction, change = of_atom(atom)
            directions.add(direction * signed[0])
            steps.append((1, product(signed[1], change)))
    if len(directions) != 1:
        raise Unproved(ge(rise))
    (direction,) = directions
    return direction, combine(ge(direction * rise), steps)


@cache
def _lemma(function: str, direction: int, premise: Formula) -> Theorem:
    a, b, rest = _A(), _B(), [_P] * (function == "pow")
    given = all_of(le(a, b), premise)
    context = Context().assuming(given)
    if rest:
        logs = detach(lemmas.log_monotone(a, b), le(log(a), log(b)), context)
        scaled = product(logs, show(ge(direction * _P()), context))
        context = context.knowing(apply(lemmas.exp_monotone(*(_P() * log(x) for x in (a, b)[::direction])), scaled))
    first, second = (call(function, x, *(p() for p in rest)) for x in (a, b))
    return generalise_all([_A, _B, *rest], discharge(given, prove(ge(direction * (second - first)), context)))
