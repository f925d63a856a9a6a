"""Built-in lemmas that a reason can name. The kernel proves each at the values that it is given."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from proofs import kernel
from proofs.kernel import (
    Call,
    Theorem,
    conjoin,
    conjunct,
    conjuncts,
    definition,
    fresh,
    ge,
    square,
    substitute,
)
from proofs.kernel.definitions import DEFINITIONS
from proofs.language.build import ZERO, compare, forall
from proofs.language.errors import InputError
from proofs.language.syntax import (
    Conditional,
    Declaration,
    Expr,
    Fold,
    Membership,
    Name,
    Predicate,
    Quantified,
    SetOf,
)
from proofs.language.trees import fresh_name, walk
from proofs.meaning.counting import digit
from proofs.meaning.lowering import lower
from proofs.prover.draws import moments_in
from proofs.prover.indicators import comprehension, decided, meaning_of
from proofs.prover.state import State, StepError
from proofs.prover.steps import Use
from proofs.tactics import Unproved, each, lemmas, prove, term_at_most_sum, use
from proofs.tactics.binders import sum_over
from proofs.tactics.logic import apply, specialise_all, trivial, witness

Hint = Callable[[Use, State], Theorem]


def _arguments(reason: Use, form: str, *counts: int) -> tuple[Expr, ...]:
    if len(reason.arguments) not in counts:
        raise InputError("this has the wrong number of arguments", reason.span, f"Write {reason.name}({form}).")
    return reason.arguments


def _square(reason: Use, state: State) -> Theorem:
    intervals, entry = state.entries(_arguments(reason, "expression", 1)[0])
    return sum_over(intervals, square(entry))


def _cauchy_schwarz(reason: Use, state: State) -> Theorem:
    vectors = [state.entries(argument) for argument in _arguments(reason, "u, v", 2, 3)]
    ends = {tuple(interval[1:] for interval in intervals) for intervals, _ in vectors}
    if len(ends) != 1 or len(vectors[0][0]) != 1:
        raise InputError("this takes vectors, or families of scalars, of one length", reason.span)
    index, (_, low, high) = fresh(), vectors[0][0][0]
    first, second, *weight = (substitute(entry, {intervals[0][0]: index}) for intervals, entry in vectors)
    return lemmas.cauchy_schwarz(index, low, high, first, second, state.everything, *weight)


def _one_term(reason: Use, state: State) -> Theorem:
    written, place = _arguments(reason, "sum(a[i] for i in 1..n), j", 2)
    total = state.expression(written)
    if not isinstance(total, Fold) or total.operator != "sum" or len(total.ranges) != 1:
        raise InputError("this must be a sum over one index", written.span)
    inner, [(index, low, high)] = state.environment.open(total.ranges)
    body, at = lower(total.body, inner), lower(state.expression(place), state.environment)
    try:
        signs = each([(index, low, high)], ge(body), lambda context: prove(ge(body), context), state.everything)
    except Unproved:
        goal = forall(total.ranges, compare(total.body, ">=", ZERO))
        cause = "the terms of this sum are not shown to be at least 0"
        raise StepError(cause, reason.span, state, goal, state.counterexample(goal)) from None
    return term_at_most_sum(index, low, high, body, at, state.everything.knowing(signs))


def _split(reason: Use, state: State) -> Theorem:
    written, place = _arguments(reason, "prod(a[i] for i in 1..n), m", 2)
    whole = state.expression(written)
    if not isinstance(whole, Fold) or whole.operator not in ("sum", "prod") or len(whole.ranges) != 1:
        raise InputError("this must be a sum or a product over one index", written.span)
    inner, [(index, low, high)] = state.environment.open(whole.ranges)
    middle = lower(state.expression(place), state.environment)
    if not middle.whole:
        raise InputError("this must be a whole number", place.span)
    parts = kernel.split(whole.operator, index, low, middle, high, lower(whole.body, inner))
    return use(parts, context=state.everything)


def _meaning(reason: Use, state: State) -> Theorem:
    (written,) = _arguments(reason, "floor(t)", 1)
    plain = state.expression(written)
    if isinstance(plain, Conditional) and any(
        isinstance(part, Quantified | Membership) for part in walk(plain.condition)
    ):
        return meaning_of(decided(plain.condition, state.environment, state.background))
    atoms = lower(plain, state.environment).atoms
    meanings = [
        definition(a.function, *a.arguments) for a in atoms if isinstance(a, Call) and a.function in DEFINITIONS
    ]
    meanings += [_digit(a) for a in atoms if isinstance(a, kernel.Entry) and a.symbol is digit()[0]]
    meanings += [_maximum(a) for a in atoms if isinstance(a, kernel.Fold) and a.kind == "max"]
    if not meanings:
        mend = "It takes abs, max, min, sqrt, floor, binomial, `if`, a quotient or a power with a symbolic exponent."
        raise InputError("there is no definition to spell out here", written.span, mend)
    cases = (conjunct(meaning, case) for meaning in meanings for case in conjuncts(meaning.conclusion))
    return conjoin(*(use(case, context=state.everything) for case in cases))


def _digit(atom: kernel.Entry) -> Theorem:
    described = specialise_all(digit()[1], atom.indices)
    denial, says = kernel.disjuncts(described.conclusion)
    value = atom.term - cast(kernel.Relation, says).term
    return apply(described, witness(denial.negation, [value], trivial))


def _members(reason: Use, state: State) -> Theorem:
    (written,) = _arguments(reason, "{i in 1..n: x[i] > 0}", 1)
    if not isinstance(members := state.expression(written), SetOf):
        raise InputError("this must be a set in braces, or its name", written.span)
    return comprehension(members, state.environment, state.background)


def _independence(reason: Use, state: State) -> Theorem:
    (written,) = _arguments(reason, "E(x[S[1]]*x[S[2]] for S ~ p^n)", 1)
    if not (found := moments_in(state.expression(written), state, reason.span)):
        raise InputError("this has no expectation over a sequence of draws", written.span)
    return conjoin(*(each.theorem for each in found))


def _supremum(reason: Use, state: State) -> Theorem:
    """If some real has a property, and those that do are bounded above, then they have a least upper bound."""
    (written,) = _arguments(reason, "property", 1)
    if not isinstance(written, Name):
        raise InputError("this must be the name of a property of one real", written.span)
    t = fresh_name("t", state.names)
    inner, variable, _ = state.open(Declaration(t))
    domain = inner.lower(Predicate(written.text, (Name(t),), span=written.span))
    return kernel.completeness([variable], domain, variable())


def _maximum(atom: kernel.Fold) -> Theorem:
    (index,), body = atom.open()
    return kernel.maximum(index, 1, atom.counts[0], body)


def _of_scalars(lemma: Callable[..., Theorem], form: str) -> Hint:
    def hint(reason: Use, state: State) -> Theorem:
        arguments = _arguments(reason, form, form.count(",") + 1)
        terms = [lower(state.expression(argument), state.environment) for argument in arguments]
        return use(lemma(*terms), context=state.everything)

    return hint


HINTS: dict[str, Hint] = {
    "square": _square,
    "cauchy_schwarz": _cauchy_schwarz,
    "one_term": _one_term,
    "split": _split,
    "meaning": _meaning,
    "members": _members,
    "independence": _independence,
    "supremum": _supremum,
    "exp_monotone": _of_scalars(lemmas.exp_monotone, "a, b"),
    "exp_strictly_monotone": _of_scalars(lemmas.exp_strictly_monotone, "a, b"),
    "log_of_exp": _of_scalars(lemmas.log_of_exp, "t"),
    "log_of_product": _of_scalars(lemmas.log_of_product, "a, b"),
    "log_tangent": _of_scalars(lemmas.log_tangent, "t"),
    "log_monotone": _of_scalars(lemmas.log_monotone, "a, b"),
}
