"""What the properties of a given function say at the points where a claim has its values or its gradient.

With `f` convex and `f((x + y)/2)`, `f(x)` and `f(y)` in the claim, one such fact is `f_convex(x, y, 1/2)`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import permutations, product

from proofs.kernel import Family, Term, Theorem, Value, add, fresh, from_monomial
from proofs.language.errors import InputError, Span
from proofs.language.functions import gradient_name
from proofs.language.syntax import Abstract, Expr, Name, Property, Statement
from proofs.language.trees import free_names, walk
from proofs.meaning.unfolding import unfold
from proofs.prover.state import State, StepError
from proofs.tactics import use
from proofs.tactics.monomials import quotient

MAX_POINTS = 5

_BOUNDS = {"convex": ("tangent", ()), "strongly_convex": ("strong_tangent", ("mu",)), "smooth": ("parabola", ("L",))}
"""For each property, the result in `descent` that bounds a function by its tangent, and its name for the constant."""


def property_facts(statement: Statement, state: State, span: Span) -> Iterator[Theorem]:
    uses = [each for each in walk(unfold(statement, state.definitions)) if isinstance(each, Abstract)]
    for fact in state.facts if uses else ():
        said = unfold(fact.statement, state.definitions)
        if not isinstance(said, Property) or said.name not in _BOUNDS:
            continue
        points, sloped = (_points(uses, name, state) for name in (said.function, gradient_name(said.function)))
        if said.name == "smooth":
            yield from (use(fact.theorem, *pair, context=state.everything) for pair in permutations(sloped, 2))
        else:
            chords = ((a, b, _share(z, a, b)) for z, a, b in permutations(points, 3))
            yield from (use(fact.theorem, a, b, t, context=state.everything) for a, b, t in chords if t is not None)
        result, constants = _BOUNDS[said.name]
        givens = {"f": Name(said.function), **dict(zip(constants, said.constants, strict=True))}
        with suppress(StepError, InputError):  # The function lacks a hypothesis of that result, or is not of a vector.
            if sloped:
                bound = state.from_library(f"descent.{result}", span, **givens)
                pairs = product(sloped, (*points, *sloped))
                yield from [use(bound, x, y, context=state.everything) for x, y in pairs if x is not y]


def _points(uses: Sequence[Abstract], function: str, state: State) -> list[Value]:
    own = (each.arguments[0] for each in uses if each.function.name == function and len(each.arguments) == 1)
    arguments: list[Expr] = [each for each in dict.fromkeys(own) if state.names.issuperset(free_names(each))]
    return list(map(state.value, arguments[:MAX_POINTS]))


def _share(point: Value, start: Value, end: Value) -> Term | None:
    """The `t` with `point = start + t*(end - start)`, if there is one."""
    rank = 0 if isinstance(point, Term) else len(point.parameters) if isinstance(point, Family) else point.arity
    indices = [fresh()() for _ in range(rank)]
    z, a, b = (each if isinstance(each, Term) else each(*indices) for each in (point, start, end))
    for unit, scale in (b - a).monomials:
        parts = ((quotient(monomial, unit), c) for monomial, c in (z - a).monomials)
        t = add(from_monomial(rest, c / scale) for rest, c in parts if rest is not None)
        if t * (b - a) == z - a and all(t.free.isdisjoint(each.free) for each in indices):
            return t
    return None
