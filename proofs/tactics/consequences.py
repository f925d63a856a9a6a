"""Facts about particular atoms that linear arithmetic cannot see for itself."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from proofs.kernel import (
    ONE,
    ZERO,
    Atom,
    Call,
    Entry,
    Fold,
    Formula,
    Symbol,
    Term,
    Theorem,
    add,
    assume,
    call,
    combine,
    discharge,
    eq,
    fold_termwise,
    fresh,
    from_monomial,
    ge,
    gt,
    le,
    lt,
    ne,
    product,
    relation,
    substitute,
    summation,
    truth_value,
    unused,
    weaken,
    within,
)
from proofs.tactics import lemmas
from proofs.tactics.binders import openings, summands
from proofs.tactics.bounds import bounds_of
from proofs.tactics.clauses import as_vector, matches, occurrences
from proofs.tactics.context import Context
from proofs.tactics.evidence import cancellation, evident, root_squared, show, term_at_most_sum
from proofs.tactics.linear import Fact, fact, sides
from proofs.tactics.logic import apply, cases, clash, contradiction, is_strict, term_of, trivial
from proofs.tactics.monomials import by_power, calls, factorisations, sums
from proofs.tactics.reductions import without_denominator
from proofs.tactics.signs import either_sign, sign
from proofs.tactics.simplification import Simplifier, simplify
from proofs.tactics.squares import square_root

MAX_SQUARED = 8
MAX_POINTS = 7

Prover = Callable[[Formula], Theorem | None]


def rewritten(known: Fact, equation: Theorem) -> Fact:
    """The fact with its term replaced by the other side of `term = other`."""
    goal = relation(known.sign, known.term - term_of(equation))
    return Fact(known.sign, goal.term, lambda: combine(goal, [(1, known.theorem), (-1, equation)]))


def simplified(known: Fact, context: Context) -> Fact:
    step = simplify(known.term, context)
    return known if step.after == known.term or known.sign == "!=" else rewritten(known, step.theorem)


def times_signed(known: Fact, factor: Term, context: Context) -> Fact | None:
    """The fact times the factor or its negative, whichever keeps its relation."""
    if known.sign == "=":
        term = known.term * factor
        return Fact("=", term, lambda: combine(eq(term), [(factor, known.theorem)]))
    signed = either_sign(factor, context)
    return signed and times_fact(
        known, Fact(">" if is_strict(signed[1]) else ">=", factor * signed[0], lambda: signed[1])
    )


def times_fact(left: Fact, right: Fact) -> Fact:
    strict = left.sign == right.sign == ">"
    return Fact(">" if strict else ">=", left.term * right.term, lambda: product(left.theorem, right.theorem))


def transformed(known: Fact, context: Context) -> Iterator[Fact]:
    """The fact with its denominators cleared, squared so as to lose a root, and exponentiated to lose a logarithm."""
    if known.sign == "!=":
        if len(known.term.monomials) <= 2:
            yield fact(cases(sides(known.theorem), gt(known.term**2), lambda side: product(side, side)))
        return
    cleared = known
    for atom in sorted(calls(known.term, "inv"), key=lambda atom: -len(atom.key)):
        if atom in cleared.term.atoms and evident(ne(atom.arguments[0]), context):
            scale, equation = without_denominator(cleared.term, atom, context)
            if scaled := times_signed(cleared, scale, context):
                unit = 1 if scaled.term == cleared.term * scale else -1
                cleared = rewritten(scaled, combine(eq(term_of(equation) * unit), [(unit, equation)]))
    if cleared is not known:
        yield cleared
    if len(known.term.monomials) > MAX_SQUARED:
        return
    roots = calls(known.term, "sqrt", "abs")
    rooted = add(from_monomial(m, c) for m, c in known.term.monomials if any(atom in roots for atom, _ in m))
    negative = add(from_monomial(m, -c) for m, c in known.term.monomials if c < 0)
    for smaller in dict.fromkeys((-rooted, rooted - known.term, negative) if roots else ()):
        if (signed := sign(smaller, context)) and (found := _squared(known, signed, context)):
            yield found
    for atom in calls(known.term, "log") if known.sign != "=" else ():
        c = known.term.coefficient(((atom, 1),))
        if (
            c
            and list(by_power(known.term, atom)) in ([0, 1], [1, 0])
            and len(by_power(known.term, atom)[1].monomials) == 1
        ):
            raised = _exponentiated(known, atom.term, c)
            yield rewritten(raised, Simplifier(canonical=True).run(raised.term, context).theorem)
            return


def _squared(known: Fact, smaller: Theorem, context: Context) -> Fact | None:
    """From `a - b >= 0` and `b >= 0`, `a^2 - b^2 >= 0`."""
    conjugate = known.term + term_of(smaller) * 2
    if known.sign == "=":
        return times_signed(known, conjugate, context)
    goal = relation(known.sign, conjugate)
    return times_fact(known, Fact(known.sign, conjugate, lambda: combine(goal, [(1, known.theorem), (2, smaller)])))


def _exponentiated(known: Fact, logarithm: Term, coefficient: Fraction) -> Fact:
    other = logarithm - known.term / coefficient
    low, high = (other, logarithm) if coefficient > 0 else (logarithm, other)
    lemma = lemmas.exp_strictly_monotone if known.sign == ">" else lemmas.exp_monotone

    def build() -> Theorem:
        return apply(
            lemma(low, high), combine(relation(known.sign, high - low), [(1 / abs(coefficient), known.theorem)])
        )

    return Fact(known.sign, lemmas.exp(high) - lemmas.exp(low), build)


def about_atom(atom: Atom, context: Context) -> Iterator[Theorem]:
    yield from bounds_of(atom)
    if not isinstance(atom, Call):
        return
    first = atom.arguments[0]
    if atom.function == "exp":
        yield lemmas.cited("exp_positive", first)
    elif atom.function == "inv" and evident(ne(first), context):
        yield cancellation(first, context)


def about_pairs(atoms: Sequence[Atom], context: Context, prover: Prover) -> Iterator[Theorem]:
    """Equal arguments give equal values, and the increasing functions keep order."""
    groups: dict[object, list[Entry | Call]] = {}
    for atom in atoms:
        if isinstance(atom, Call) or (isinstance(atom, Entry) and atom.indices):
            groups.setdefault(atom.function if isinstance(atom, Call) else atom.symbol, []).append(atom)
    for group in groups.values():
        for left, right in itertools.combinations(group[:6], 2):
            if (equal := _congruent(left, right, context, prover)) is not None:
                yield equal
    points = [_Point(ZERO, ONE, trivial(eq(0))), *(point for atom in atoms for point in _on_exp(atom, context))]
    for a, b in itertools.permutations(points[:MAX_POINTS], 2):
        yield from _between(a, b, prover)


@dataclass(frozen=True)
class _Point:
    """A point on the graph of exp: `exp(argument) = value`."""

    argument: Term
    value: Term
    theorem: Theorem


def _on_exp(atom: Atom, context: Context) -> Iterator[_Point]:
    if not isinstance(atom, Call):
        return
    x = atom.arguments[0]
    if atom.function == "exp":
        yield _Point(x, atom.term, trivial(eq(0)))
    elif atom.function == "log" and (positive := evident(gt(x), context)):
        back = apply(lemmas.cited("exp_of_log", x), positive)
        yield _Point(atom.term, x, back)
        if x.whole and x.constant is None:
            # Against the logarithm of a count, the natural point of comparison is the uniform weight.
            down = lemmas.exp(-atom.term)
            parts = [(-1 / x, lemmas.cited("exp_of_sum", atom.term, -atom.term)), (-down / x, back)]
            yield _Point(-atom.term, 1 / x, combine(eq(down, 1 / x), [*parts, (-down, cancellation(x, context))]))


def _between(a: _Point, b: _Point, prover: Prover) -> Iterator[Theorem]:
    """The graph lies above its tangent at `a`, and its arguments and values are in the same order."""
    slope = 1 + b.argument - a.argument
    tangent = lemmas.exp_above_tangent(a.argument, b.argument)
    yield combine(ge(b.value, a.value * slope), [(1, tangent), (slope, a.theorem), (-1, b.theorem)])
    for order, lemma in ((lt, lemmas.exp_strictly_monotone), (le, lemmas.exp_monotone)):
        arguments, values = order(a.argument, b.argument), order(a.value, b.value)
        forwards = prover(arguments)
        backwards = None if forwards or truth_value(arguments) is False else prover(values.negation)
        if forwards or backwards:
            rising = apply(lemma(a.argument, b.argument), forwards or assume(arguments))
            carried = combine(values, [(1, rising), (1, a.theorem), (-1, b.theorem)])
            yield weaken(discharge(arguments, clash(carried, backwards)), arguments.negation) if backwards else carried
            return


def _congruent(left: Entry | Call, right: Entry | Call, context: Context, prover: Prover) -> Theorem | None:
    def parts(atom: Entry | Call) -> tuple[Term, ...]:
        return atom.indices if isinstance(atom, Entry) else atom.arguments

    def build(*arguments: Term) -> Term:
        return left.symbol(*arguments) if isinstance(left, Entry) else call(left.function, *arguments)

    steps, current = [], list(parts(left))
    for k, (a, b) in enumerate(zip(parts(left), parts(right), strict=True)):
        if a != b:
            is_index = isinstance(left, Entry) and not left.symbol.function
            equal = evident(eq(a, b), context) if is_index else _equal_vectors(a, b, context) or prover(eq(a, b))
            if equal is None:
                return None
            steps.append((1, lemmas.equal_at(build, current, k, b, equal)))
            current[k] = b
    return combine(eq(left.term, right.term), steps)


def _equal_vectors(left: Term, right: Term, context: Context) -> Theorem | None:
    """Two arguments of a function are the same vector, or matrix, if their entries are evidently equal."""
    first, second = as_vector(left), as_vector(right)
    if not first or not second or first.counts != second.counts:
        return None
    ((index,), a), (count,) = first.open(context.free | second.free), first.counts
    b, local = second.at(index()), context.within(index, 1, count)
    each = _equal_vectors(a, b, local) or evident(eq(a, b), local)
    return each and fold_termwise("vector", index, count, a, b, combine(eq(a, b), [(1, each)]))


def terms_below_sums(atoms: Sequence[Atom], context: Context) -> Iterator[Theorem]:
    """A sum of terms that are not negative is at least any one of them whose entries are in play."""
    seen = [found for atom in atoms for found in occurrences(atom.term)]
    taken = context.free.union(*(atom.free for atom in atoms))
    for atom in atoms if seen else ():
        if isinstance(atom, Fold) and atom.kind == "sum":
            for count in dict.fromkeys(atom.counts):
                index = unused(taken)
                for body in summands(atom, count, index):
                    points = [
                        at
                        for (at,) in matches([index], occurrences(body), seen)
                        if isinstance(at, Term) and evident(within(at, 1, count), context)
                    ]
                    if points and (signed := either_sign(body, context.within(index, 1, count))):
                        yield from (term_at_most_sum(index, 1, count, body * signed[0], at, context) for at in points)


def cauchy_schwarz_facts(atoms: Sequence[Atom], context: Context) -> Iterator[Fact]:
    """Cauchy-Schwarz wherever the sums of both squares are in play."""
    present = {atom for atom in atoms if isinstance(atom, Fold)}
    present.update(inner for root in atoms if isinstance(root, Call) for inner in sums(root.arguments[0]))
    for atom in (atom for atom in atoms if isinstance(atom, Fold) and atom.kind == "sum"):
        for count in dict.fromkeys(atom.counts):
            index = fresh()
            local = context.within(index, 1, count)
            for body in summands(atom, count, index):
                for rest, weight in factorisations(body.monomials[0][0], 32):
                    for left, right in factorisations(rest, 32):
                        w, a, b = map(from_monomial, (weight, left, right))
                        if a.key >= b.key:
                            continue
                        norms = [simplify(summation(index, 1, count, w * v * v), context).after for v in (a, b)]
                        if sum(not present.issuperset(sums(norm)) for norm in norms) <= (w != ONE) and sign(w, local):
                            yield fact(lemmas.cauchy_schwarz(index, 1, count, a, b, context, w))


def between_norms(atoms: Iterable[Atom], context: Context) -> Iterator[Fact]:
    """`|a'b| <= norm(a) * norm(b)`."""
    index, vectors = fresh(), []
    for root in (atom for atom in atoms if isinstance(atom, Call) and atom.function == "sqrt"):
        for opening in openings(root.arguments[0]):
            if opening.rest == ZERO and (vector := square_root(opening.body)) is not None:
                vectors.append((root, opening.count, substitute(vector, {opening.index: index})))
                break
    for (r, count, a), (s, other, b) in itertools.combinations(vectors[:5], 2):
        if count == other:
            for unit in (1, -1):
                inner = summation(index, 1, count, a * b * unit)
                yield Fact(
                    ">=",
                    r.term * s.term - inner,
                    partial(_inner_product_bound, r, s, index, count, a, b * unit, context),
                )


def _inner_product_bound(r: Call, s: Call, index: Symbol, count: Term, a: Term, b: Term, context: Context) -> Theorem:
    inner, bound = summation(index, 1, count, a * b), r.term * s.term

    def absurd(denial: Theorem) -> Theorem:
        above = combine(gt(inner + bound), [(1, denial), (2, show(ge(bound), context))])
        squares = [
            (s.term**2, root_squared(r.arguments[0], context)),
            (r.arguments[0], root_squared(s.arguments[0], context)),
        ]
        return combine(
            gt(0), [(1, product(denial, above)), (1, lemmas.cauchy_schwarz(index, 1, count, a, b, context)), *squares]
        )

    return contradiction(le(inner, bound), absurd)
