"""Instances of the library's inequalities that speak of the sums, products and powers in a goal.

For a goal with `sum(r[i]*exp(-s*z[i]))` and `sum(r[i]*z[i])`, one is Hoeffding's lemma at `w = r`, `x = z`, `h = -s`.
"""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product
from typing import TypeGuard

from proofs.kernel import (
    Atom,
    Call,
    Entry,
    Fold,
    Formula,
    KernelError,
    Quantifier,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    disjuncts,
    family,
    fresh,
    from_monomial,
    instantiate,
    specialise,
    substitute,
    sum_termwise,
)
from proofs.kernel.terms import check_value
from proofs.tactics import Context, Unproved, apply, prove
from proofs.tactics.budget import BudgetSpentError, budget, spend
from proofs.tactics.clauses import matches, occurrences, opened
from proofs.tactics.evidence import ground_facts
from proofs.tactics.logic import at_values
from proofs.tactics.monomials import common_factor, divide, leading

READING = 600
"""What it costs to read the chapter, in steps."""
MAX_INSTANCES = 4

_INDEX = fresh()
"""The index of every sum that is looked into."""


@dataclass(frozen=True)
class Inequality:
    statement: Formula
    hypotheses: tuple[Formula, ...]
    theorem: Callable[[], Theorem]
    """It is proved only once an instance meets the hypotheses."""


Chapter = Callable[[], Sequence[Inequality]]


def _sides(goal: Formula) -> list[Term]:
    return [each.term for each in disjuncts(goal) if isinstance(each, Relation) and each.sign in (">", ">=")]


def is_curved(goal: Formula) -> bool:
    """Whether it is an inequality with a power, a product over a range, or a sum of the values of a function."""
    return any(map(_is_curved, _atoms(_sides(goal))))


def inequality_facts(goal: Formula, context: Context, chapter: Chapter) -> list[Theorem]:
    spend(READING)
    terms = [*_sides(goal), *(known.term for known in ground_facts(context))]
    return [fact for each in chapter() for fact in _facts(each, terms, context)]


def _parts(atom: Atom) -> tuple[Term, ...]:
    """The arguments of a function, whether it is built in or given."""
    return atom.arguments if isinstance(atom, Call) else atom.indices if _is_given_function(atom) else ()


def _is_given_function(atom: Atom) -> TypeGuard[Entry]:
    return isinstance(atom, Entry) and atom.symbol.function


def _atoms(terms: Iterable[Term]) -> Iterator[Atom]:
    """With those in arguments, but not those under a sum."""
    for atom in (atom for term in terms for atom in term.atoms):
        yield atom
        yield from _atoms(_parts(atom))


def _body(fold: Fold) -> Term:
    indices, body = opened(fold)
    return substitute(body, {indices[0]: _INDEX})


def _is_curved(atom: Atom) -> bool:
    if isinstance(atom, Fold):
        return atom.kind == "prod" or (atom.kind == "sum" and any(map(_parts, _body(atom).atoms)))
    return isinstance(atom, Call) and atom.function == "pow"


def _folds(terms: Iterable[Term]) -> list[Fold]:
    found = (atom for atom in _atoms(terms) if isinstance(atom, Fold) and atom.kind in ("sum", "prod"))
    return list(dict.fromkeys(atom for atom in found if len(atom.counts) == 1))


def _landmarks(terms: Sequence[Term], with_folds: bool) -> list[Atom]:
    """What an instance has to share with the goal: its sums and products, or else its powers."""
    powers = (atom for atom in _atoms(terms) if isinstance(atom, Call) and atom.function in ("pow", "exp"))
    return [*_folds(terms)] if with_folds else list(dict.fromkeys(powers))


def _facts(inequality: Inequality, terms: Sequence[Term], context: Context) -> Iterator[Theorem]:
    """One about numbers is also used on the terms of each sum."""
    bound, formula = [], inequality.statement
    while isinstance(last := disjuncts(formula)[-1], Quantifier) and last.universal:
        variable, formula = last.open()
        bound.append(variable)
    if not isinstance(last, Relation) or last.sign == "=":
        return

    def instances(seen: Sequence[Term], local: Context) -> Iterator[Theorem]:
        for values in islice(_fitting(last.term, seen), MAX_INSTANCES):
            found = None
            with suppress(Unproved, BudgetSpentError), budget(0.3):
                found = _instance(inequality, bound, values, local)
            yield from filter(None, [found])

    yield from instances(terms, context)
    sums = [] if _folds([last.term]) else [atom for atom in _folds(terms) if atom.kind == "sum"]
    for (count,) in dict.fromkeys(atom.counts for atom in sums):
        bodies = [_body(atom) for atom in sums if atom.counts == (count,)]
        for each in instances(bodies, context.within(_INDEX, 1, count)):
            yield sum_termwise(_INDEX, 1, count, each)


def _instance(
    inequality: Inequality, bound: Sequence[Symbol], values: Mapping[Symbol, Value], context: Context
) -> Theorem:
    def shown(formula: Formula) -> Theorem:
        return context.lookup(formula) or prove(formula, context, effort=1)

    givens = {symbol: value for symbol, value in values.items() if symbol not in bound}
    needed = (instantiate(each, givens) for each in inequality.hypotheses if each.free <= givens.keys())
    context = context.knowing(*map(shown, needed))
    # The library's proof has a budget of its own, so that its verdict does not depend on this search.
    theorem = contextvars.Context().run(inequality.theorem)
    theorem = at_values(theorem, givens, lambda hypothesis: shown(instantiate(hypothesis, givens)))
    for variable in bound:
        theorem = specialise(theorem, values[variable])
        theorem = apply(theorem, *(shown(part.negation) for part in disjuncts(theorem.conclusion)[:-1]))
    return theorem


def _fitting(pattern: Term, terms: Sequence[Term]) -> Iterator[dict[Symbol, Value]]:
    """Values for all the pattern's names, at which each of its landmarks is in the terms."""
    with_folds = bool(_folds([pattern]))
    present = set(_landmarks(terms, with_folds))
    landmarks = sorted(_landmarks([pattern], with_folds), key=lambda atom: len(atom.free))
    candidates = {name: _candidates(name, pattern, terms) for name in sorted(pattern.free, key=lambda name: name.key)}

    def extended(values: dict[Symbol, Value], rest: Sequence[Atom]) -> Iterator[dict[Symbol, Value]]:
        if not rest:
            yield from [values] * (len(values) == len(candidates))
            return
        names = [name for name in candidates if name in rest[0].free and name not in values]
        for chosen in product(*(candidates[name] for name in names)):
            spend()
            more = values | dict(zip(names, chosen, strict=True))
            if (found := _landmarks([substitute(rest[0].term, more)], with_folds)) and present.issuperset(found):
                yield from extended(more, rest[1:])

    return extended({}, landmarks)


def _candidates(name: Symbol, pattern: Term, terms: Sequence[Term]) -> list[Value]:
    folds = _folds(terms)
    inner = [atom for atom in _atoms(map(_body, folds)) if _INDEX in atom.free]
    arguments = [part for atom in inner for part in _parts(atom) if _INDEX in part.free]
    values: list[Value]
    if name.function:
        values = list(dict.fromkeys(atom.symbol for atom in inner if _is_given_function(atom)))
    elif name.sort == "size":
        values = list(dict.fromkeys(atom.counts[0] for atom in folds))
    elif name.arity:
        members = [atom.term for atom in inner if isinstance(atom, Entry) and not atom.symbol.function]
        members += [*arguments, *map(_unscaled, arguments)]
        members += [_body(atom) for atom in folds] + [1 / atom.counts[0] for atom in folds]
        values = [family([_INDEX], member) for member in dict.fromkeys(members)]
    else:
        seen = [place for term in terms for place in occurrences(term)]
        numbers = [value for (value,) in matches([name], occurrences(pattern), seen)]
        exponents = (1 / term for place, term in seen if place == ("pow", 1))
        values = list(dict.fromkeys([*numbers, *exponents, *map(_scale, arguments)]))
    return [value for value in values if _suits(name, value)]


def _scale(term: Term) -> Term:
    """`-s` for `-s*z[i]`."""
    return from_monomial((each for each in common_factor(term) if _INDEX not in each[0].free), leading(term)[1])


def _unscaled(term: Term) -> Term:
    ((factor, number),) = _scale(term).monomials
    return divide(term, factor) / number


def _suits(name: Symbol, value: Value) -> bool:
    try:
        check_value(name, value)
    except KernelError:
        return False
    return True
