"""Equations that remove a call from a monomial where the context allows it.

Each function returns the factor that it removes and an equation in which that factor occurs.
"""

from __future__ import annotations

from proofs.kernel import (
    ONE,
    Call,
    Fold,
    FoldKind,
    Monomial,
    Operand,
    Relation,
    Symbol,
    Term,
    Theorem,
    add,
    call,
    combine,
    congruence,
    entries,
    eq,
    fresh,
    from_monomial,
    ge,
    gt,
    ne,
    specialise,
    substitute,
    truth_value,
)
from proofs.tactics import lemmas
from proofs.tactics.bounds import deciding_condition, value_under
from proofs.tactics.context import Context
from proofs.tactics.evidence import cancellation, defined_value, discharge_evident, evident, root_squared
from proofs.tactics.lemmas import exp, log
from proofs.tactics.logic import Unproved, apply, by_cases, term_of
from proofs.tactics.monomials import by_power, calls, common_factor, divide, leading, quotient, times
from proofs.tactics.products import exponential_of_logarithms, logarithm_of_product
from proofs.tactics.ranges import solve_for

MAX_MULTIPLE = 12

Reduction = tuple[Monomial, Theorem]


def reduce_call(atom: Call, power: int, monomial: Monomial, context: Context) -> Reduction | None:
    own: Monomial = ((atom, 1),)
    first = atom.arguments[0]
    inner = first.atoms[0] if len(first.atoms) == 1 and first == first.atoms[0].term else None
    nested = inner.function if isinstance(inner, Call) else None
    by_cases_only = atom.function in ("abs", "max", "step", "delta")
    if (by_cases_only or len(atom.arguments) == 2) and (value := defined_value(atom, context, plain=not by_cases_only)):
        return own, value
    match atom.function:
        case "entry" if found := entry_of_code(atom, context):
            return own, found
        case "inv" if quotient(monomial, left := times(own, leading(first)[0])) is not None and evident(
            ne(first), context
        ):
            return left, cancellation(first, context)
        case "inv" if (
            power > 1 and isinstance(inner, Call) and nested == "sqrt" and evident(gt(inner.arguments[0]), context)
        ):
            return ((atom, 2),), _inverse_root_squared(inner.arguments[0], context)
        case "sqrt" if power > 1 and evident(ge(first), context):
            return ((atom, 2),), root_squared(first, context)
        case "abs" | "step" | "delta" if power > 1:
            return ((atom, 2),), _squared(atom)
        case "exp" if isinstance(inner, Call) and nested == "log" and evident(gt(inner.arguments[0]), context):
            return own, discharge_evident(lemmas.cited("exp_of_log", inner.arguments[0]), context)
        case "log" if isinstance(inner, Call) and nested == "exp":
            return own, lemmas.log_of_exp(inner.arguments[0])
    return None


def entry_of_code(atom: Call, context: Context) -> Theorem | None:
    """`entry(vector(a[k] for k in 1..n), n, i) = a[i]`, where `i` is evidently in range."""
    if atom.function != "entry":
        return None
    code, count, at = atom.arguments
    vector = _sole_fold(code, "vector")
    if not at.whole or (count != ONE and (vector is None or vector.counts != (count,))):
        return None
    (index,), body = vector.open() if vector and count != ONE else ((fresh(),), code)
    found = discharge_evident(specialise(entries(index, count, body), at), context)
    return found if isinstance(found.conclusion, Relation) else None


def on_diagonal(index: Symbol, entry: Term) -> Theorem | None:
    """`delta(i - k)*(x[k] - x[i]) = 0` for the index `k`, which gives a diagonal matrix one form."""
    jumps = ((jump, solve_for(index, jump.arguments[0])) for jump in calls(entry, "delta"))
    factors = ((jump, at, by_power(entry, jump).get(1, ONE)) for jump, at in jumps if at is not None)
    if (found := next((each for each in factors if index in each[2].free), None)) is None:
        return None
    jump, at, factor = found
    change, equal = factor - substitute(factor, {index: at}), eq(index(), at)

    def branch(case: Theorem) -> Theorem:
        if case.conclusion == equal:
            return combine(eq(jump.term * change), [(jump.term, apply(congruence(index, factor, index(), at), case))])
        if (zero := defined_value(jump, Context().knowing(case))) is None:
            raise Unproved(equal)
        return combine(eq(jump.term * change), [(change, zero)])

    return by_cases(equal, eq(jump.term * change), branch)


def without_denominator(term: Term, atom: Call, context: Context) -> tuple[Term, Theorem]:
    """For an atom `1/d` with `d` evidently not 0: the power `D` of `d` that clears it, and `term * D = cleared`."""
    denominator, parts = atom.arguments[0], by_power(term, atom)
    unit, highest = denominator * atom.term, max(parts)
    cleared = add(part * denominator ** (highest - k) for k, part in parts.items())
    multiplier = add(part * denominator ** (highest - k) * unit**j for k, part in parts.items() for j in range(k))
    scale = denominator**highest
    return scale, combine(eq(term * scale, cleared), [(multiplier, cancellation(denominator, context))])


def _squared(atom: Call) -> Theorem:
    goal = eq(atom.term**2, atom.arguments[0] ** 2 if atom.function == "abs" else atom.term)

    def branch(case: Theorem) -> Theorem:
        if (value := value_under(atom, case)) is None:
            raise Unproved(goal)
        other = atom.term - term_of(value)
        return combine(goal, [(atom.term + other - (0 if atom.function == "abs" else 1), value)])

    return by_cases(deciding_condition(atom) or goal, goal, branch)


def _inverse_root_squared(x: Term, context: Context) -> Theorem:
    root = call("sqrt", x)
    i, j = 1 / root, 1 / x
    parts = [(-i * i, cancellation(x, context)), (-j * i * i, root_squared(x, context))]
    return combine(eq(i * i, j), [*parts, (j * (root * i + 1), cancellation(root, context))])


def expand_call(atom: Call, power: int, context: Context, roots_as_exp: bool) -> Reduction | None:
    """Take `exp` of a sum and `log` of a product apart, and write a power of a positive base with them."""
    first, own = atom.arguments[0], ((atom, 1),)
    if atom.function == "pow":
        exponent = atom.arguments[1]
        expands = evident(gt(first), context) or (exponent.whole and exponent.coefficient(()) > 0)
        found = defined_value(atom, context) if expands else None
        return (own, found) if found else None
    if atom.function == "sqrt" and roots_as_exp and evident(gt(first), context):
        return own, _root_as_exp(first, context)
    if atom.function == "log":
        found = _expand_log(first, context)
        return (own, found) if found else None
    if atom.function != "exp":
        return None
    monomial, c = first.monomials[0]
    if len(first.monomials) > 1:
        return own, lemmas.cited("exp_of_sum", from_monomial(monomial, c), first - from_monomial(monomial, c))
    if c < 0:
        inverse = 1 / exp(-first)
        parts = [
            (-inverse, lemmas.cited("exp_of_sum", first, -first)),
            (-atom.term, cancellation(exp(-first), context)),
        ]
        return own, combine(eq(atom.term, inverse), parts)
    if (total := _sole_fold(first, "sum")) and (found := exponential_of_logarithms(total, context)):
        return own, found
    if 1 < c.numerator <= MAX_MULTIPLE:
        return own, lemmas.exp_of_multiple(first / c.numerator, c.numerator)
    if c.numerator == 1 < c.denominator <= power:
        return ((atom, c.denominator),), lemmas.exp_of_multiple(first, c.denominator)
    return None


def _sole_fold(term: Term, kind: FoldKind) -> Fold | None:
    return next(
        (atom for atom in term.atoms if isinstance(atom, Fold) and (atom.kind, atom.term) == (kind, term)), None
    )


def _root_as_exp(x: Term, context: Context) -> Theorem:
    """`sqrt(x) = exp(log(x)/2)`: both are positive, and their squares are equal."""
    root, half = call("sqrt", x), exp(log(x) / 2)
    back = discharge_evident(lemmas.cited("exp_of_log", x), context)
    squares = [root_squared(x, context), lemmas.exp_of_multiple(log(x) / 2, 2), back]
    inverse = 1 / (root + half)
    parts = [
        *zip((inverse, inverse, -inverse), squares, strict=True),
        (half - root, cancellation(root + half, context)),
    ]
    return combine(eq(root, half), parts)


def _log_product(a: Operand, b: Operand, context: Context) -> Theorem | None:
    met = [evident(gt(a), context), evident(gt(b), context)]
    return apply(lemmas.log_of_product(a, b), *filter(None, met)) if all(met) else None


def _expand_log(x: Term, context: Context) -> Theorem | None:
    if whole := _sole_fold(x, "prod"):
        return logarithm_of_product(whole, context)
    scale = abs(leading(x)[1])
    if x.constant is not None:
        return _log_product(x, scale.denominator, context) if scale.denominator > 1 else None
    if scale != 1:
        return _log_product(scale, x / scale, context)
    for atom, _ in common_factor(x):
        if x != atom.term and (found := _log_product(atom.term, divide(x, ((atom, 1),)), context)):
            return found
    for atom in calls(x, "inv", "sqrt"):
        inner = atom.arguments[0]
        if x != atom.term and atom.function == "sqrt":
            continue
        other = inner if atom.function == "inv" else x
        if evident(gt(inner), context) and (parts := _log_product(x, other, context)):
            # The product's own logarithm simplifies on the next pass, once the cancellation inside it is made.
            cancelled = cancellation(inner, context) if atom.function == "inv" else root_squared(inner, context)
            multiplier = divide(x, ((atom, 1),)) if atom.function == "inv" else ONE
            reduced = x * other - multiplier * term_of(cancelled)
            same = combine(eq(x * other, reduced), [(multiplier, cancelled)])
            logs = lemmas.equal_images(log, x * other, reduced, same)
            if not truth_value(logs.conclusion):
                return combine(eq(term_of(logs) - term_of(parts)), [(1, logs), (-1, parts)])
    return None
