"""Facts taken apart into clauses, and the values at which a for-all clause bears on a term."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from proofs.kernel import (
    Atom,
    Call,
    Entry,
    Fold,
    Formula,
    Junction,
    Quantifier,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    any_of,
    assume,
    combine,
    computed,
    conjunct,
    disjuncts,
    eq,
    family,
    ge,
    le,
    multiply,
    specialise,
    truth_value,
)
from proofs.tactics.logic import apply, cases, generalise_all, specialise_all, term_of, unless
from proofs.tactics.monomials import about_indices, divide

MAX_INSTANCES = 40

Place = tuple[Symbol | str, int]
"""A family or a function, and a position among its indices or arguments."""
Occurrence = tuple[Place, Term]


@dataclass(frozen=True, eq=False)
class Clause:
    """For all values of the variables, one of the literals holds. The theorem is built only if it is used."""

    variables: tuple[Symbol, ...]
    literals: tuple[Formula, ...]
    build: Callable[[], Theorem]

    @computed
    def theorem(self) -> Theorem:
        return self.build()

    @computed
    def body(self) -> tuple[Formula, ...]:
        """The literals that are not guards of a range."""
        return tuple(literal for literal in self.literals if not about_indices(literal))

    @computed
    def triggers(self) -> tuple[Occurrence, ...]:
        found = dict.fromkeys(occurrence for literal in self.literals for occurrence in occurrences_in(literal))
        return tuple(occurrence for occurrence in found if not occurrence[1].free.isdisjoint(self.variables))

    @computed
    def places(self) -> frozenset[Place]:
        return frozenset(place for place, _ in self.triggers)

    def at(self, values: Sequence[Value]) -> Theorem:
        return _specialised(self.theorem, tuple(values))


# Nested contexts ask for the same instances again and again.
_specialised = lru_cache(maxsize=1024)(specialise_all)


@lru_cache(maxsize=1024)
def clauses_of(theorem: Theorem) -> tuple[Clause, ...]:
    """Clauses that together say what the theorem says, and what follows at once from a finite set of values."""
    taken = theorem.conclusion.free.union(*(each.free for each in theorem.hypotheses))
    plain = list(_clauses(theorem.conclusion, (), (), lambda: theorem, taken))
    return (*plain, *(derived for clause in plain for derived in _from_finite_set(clause)))


def _splits(formula: Formula) -> bool:
    return (
        formula.conjunctive if isinstance(formula, Junction) else isinstance(formula, Quantifier) and formula.universal
    )


def _clauses(
    formula: Formula,
    variables: tuple[Symbol, ...],
    sides: tuple[Formula, ...],
    proof: Callable[[], Theorem],
    taken: frozenset[Symbol],
) -> Iterator[Clause]:
    """`proof` gives the formula under the negation of each of the sides."""
    parts = disjuncts(formula)
    inner = [part for part in parts if _splits(part)]
    if truth_value(formula):
        return
    if isinstance(formula, Junction) and formula.conjunctive:
        for part in formula.parts:
            yield from _clauses(part, variables, sides, lambda part=part: conjunct(proof(), part), taken)  # type: ignore[misc]
    elif isinstance(formula, Quantifier) and formula.universal:
        variable, body = formula.open(taken.union(variables), "clause")
        yield from _clauses(body, (*variables, variable), sides, lambda: specialise(proof(), variable), taken)
    elif len(inner) == 1:
        others = tuple(part for part in parts if part is not inner[0])
        denials = [assume(other.negation) for other in others]
        yield from _clauses(inner[0], variables, sides + others, lambda: apply(proof(), *denials), taken)
    else:
        yield Clause(
            variables, disjuncts(any_of(*sides, formula)), lambda: generalise_all(variables, unless(sides, proof()))
        )


def _from_finite_set(clause: Clause) -> Iterator[Clause]:
    """From `y = a or y = b ...`: the product of the differences is 0, and y is between the least and the greatest."""
    equations = [part for part in clause.body if isinstance(part, Relation) and part.sign == "="]
    if not 2 <= len(equations) == len(clause.body) <= 6 or len({a for e in equations for a in e.term.atoms}) != 1:
        return
    atom = equations[0].term.atoms[0]
    if any(monomial not in ((), ((atom, 1),)) for equation in equations for monomial, _ in equation.term.monomials):
        return
    slopes = {equation.term: equation.term.coefficient(((atom, 1),)) for equation in equations}
    values = [-term.coefficient(()) / slope for term, slope in slopes.items()]
    guards = [literal for literal in clause.literals if literal not in clause.body]

    def derived(goal: Relation, multiplier: Callable[[Term], Term]) -> Clause:
        def build() -> Theorem:
            options = apply(clause.at(clause.variables), *(assume(guard.negation) for guard in guards))
            proof = cases(options, goal, lambda case: combine(goal, [(multiplier(term_of(case)), case)]))
            return generalise_all(clause.variables, unless(guards, proof))

        return Clause(clause.variables, (*guards, goal), build)

    yield derived(eq(multiply(slopes)), lambda own: multiply(term for term in slopes if term != own))
    for bound in (ge(atom.term, min(values)), le(atom.term, max(values))):
        yield derived(bound, lambda own, bound=bound: divide(bound.term, ((atom, 1),)) / slopes[own])  # type: ignore[misc]


@lru_cache(maxsize=4096)
def opened(atom: Fold) -> tuple[tuple[Symbol, ...], Term]:
    """The fold's body at indices that are the same on each call. For looking only: they may be in use."""
    return atom.open((), "look")


@lru_cache(maxsize=4096)
def _occurrences(atom: Atom) -> tuple[Occurrence, ...]:
    if isinstance(atom, Fold):
        indices, body = opened(atom)
        inside = (occurrence for occurrence in occurrences(body) if occurrence[1].free.isdisjoint(indices))
        return (*inside, *(found for count in atom.counts for found in occurrences(count)))
    if isinstance(atom, Entry):
        # The last two positions of a symmetric family are one place.
        last = atom.symbol.arity - (2 if atom.symbol.symmetric else 1)
        own: list[Occurrence] = [((atom.symbol, min(k, last)), index) for k, index in enumerate(atom.indices)]
    elif isinstance(atom, Call):
        own = [((atom.function, k), argument) for k, argument in enumerate(atom.arguments)]
    return (*own, *(found for _, part in own for found in occurrences(part)))


def occurrences(term: Term) -> Iterator[Occurrence]:
    """Each index and argument in the term that has no bound index in it, with its place."""
    return (occurrence for atom in term.atoms for occurrence in _occurrences(atom))


def occurrences_in(formula: Formula) -> Iterator[Occurrence]:
    if isinstance(formula, Relation):
        yield from occurrences(formula.term)
    elif isinstance(formula, Junction):
        for part in formula.parts:
            yield from occurrences_in(part)
    elif isinstance(formula, Quantifier):
        variable, body = formula.open((), "look")
        yield from (occurrence for occurrence in occurrences_in(body) if variable not in occurrence[1].free)


def matches(
    variables: Sequence[Symbol],
    triggers: Iterable[Occurrence],
    seen: Iterable[Occurrence],
    default: Sequence[Term] = (),
) -> Iterator[tuple[Value, ...]]:
    """Values for the variables that turn some trigger of each into something seen; `default` where none does."""
    at: dict[Place, dict[Term, None]] = {}
    for place, term in seen:
        at.setdefault(place, {})[term] = None
    options: dict[Symbol, dict[Value, None]] = {variable: {} for variable in variables}
    for place, pattern in triggers:
        own = pattern.free.intersection(variables)
        if place not in at or len(own) != 1:
            continue
        if (variable := next(iter(own))).arity:
            options[variable].update(dict.fromkeys(_vectors(variable, pattern, at[place])))
            continue
        values = at[place] if pattern == variable() else _solutions(variable, pattern, at[place])
        options[variable].update((value, None) for value in values if value.whole or variable.sort == "real")
    choices = [list(found) or (default if variable.arity == 0 else ()) for variable, found in options.items()]
    return itertools.islice(itertools.product(*choices), MAX_INSTANCES)


def as_vector(code: Term) -> Fold | None:
    """The list of entries, if the term is a vector as a function takes it."""
    atom = code.atoms[0] if len(code.atoms) == 1 else None
    return atom if isinstance(atom, Fold) and atom.kind == "vector" and atom.term == code else None


def _vectors(variable: Symbol, pattern: Term, targets: Iterable[Term]) -> Iterator[Value]:
    """`x + y` for `u`, where a fact about `f(u)` meets `f(x + y)`."""
    if variable.arity != 1 or variable.function or variable.sort != "real" or not (own := as_vector(pattern)):
        return
    (index,), entry = opened(own)
    for vector in map(as_vector, targets) if entry == variable(index()) else ():
        if vector and vector.counts == own.counts:
            yield family(*opened(vector))


def _solutions(variable: Symbol, pattern: Term, targets: Iterable[Term]) -> Iterable[Term]:
    """The value at which the pattern is each target, if it is linear in the variable."""
    slope = pattern.coefficient(variable().monomials[0][0])
    if not slope or variable in (rest := pattern - variable() * slope).free:
        return ()
    return ((target - rest) / slope for target in targets)
