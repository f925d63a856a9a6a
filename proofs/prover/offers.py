"""Which results of the library to offer a search, by the parts of its goal. Each is a reason that a user could write.

For `lambda_max(A + B)`, one is `eigen.greatest(M := A + B)`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product

from proofs.kernel import (
    Family,
    LimitError,
    Symbol,
    Term,
    Theorem,
    Value,
    add,
    as_term,
    definition,
    fresh,
    from_monomial,
    multiply,
)
from proofs.language.dimensions import is_matrix
from proofs.language.errors import InputError, Source, Span
from proofs.language.functions import gradient_name
from proofs.language.shapes import shape_of
from proofs.language.syntax import (
    FROBENIUS_NORM,
    NUCLEAR_NORM,
    OF_SYMMETRIC,
    Abstract,
    Add,
    Call,
    Expr,
    Fold,
    Multiply,
    Name,
    Node,
    Norm,
    Property,
    Statement,
    Subscript,
    Transpose,
)
from proofs.language.trees import free_names, scoped_children, walk
from proofs.meaning.lowering import lower
from proofs.meaning.unfolding import unfold
from proofs.prover.state import State, StepError
from proofs.tactics import use
from proofs.tactics.monomials import calls, quotient, sums
from proofs.tactics.ranges import slope

MAX_WRITTEN_OUT = 6
MAX_POINTS = 5

_NOWHERE = Span(Source("the library", ""), 0, 0)
"""The place of a reason that nobody wrote, and whose failure nobody sees."""
_DECLARED = {"positive definite": "definite.declared", "positive semidefinite": "definite.natural"}
_BOUNDS = {"convex": ("tangent", ()), "strongly_convex": ("strong_tangent", ("mu",)), "smooth": ("parabola", ("L",))}
"""For each property, the result in `descent` that bounds a function by its tangent, and its name for the constant."""


@dataclass(frozen=True)
class Offers:
    state: State
    goal: Statement
    """Unfolded, and with any hypotheses whose parts count too."""

    @cached_property
    def parts(self) -> list[Node]:
        return list(walk(self.goal))

    @cached_property
    def functions(self) -> set[str]:
        return {part.function for part in self.parts if isinstance(part, Call)}

    @cached_property
    def outer(self) -> list[Node]:
        """The parts that use no name which the goal binds."""
        return list(dict.fromkeys(_outer_parts(self.goal, frozenset())))

    def result(self, name: str, *places: Sequence[Value], **givens: Expr) -> list[Theorem]:
        """At each of the places, or as it stands. Nothing if it does not fit, as a result about a vector a scalar."""
        with suppress(StepError, InputError, LimitError):
            theorem = self.state.from_library(name, _NOWHERE, **givens)
            return [use(theorem, *at, context=self.state.everything) for at in places] or [theorem]
        return []

    def declared(self) -> Iterator[Theorem]:
        """What `A in R^(n,n), positive definite` says of the eigenvalues."""
        for given in (each for each in self.state.setting.givens if each.matrix in _DECLARED):
            if any(Call(function, (Name(given.name),)) in self.parts for function in OF_SYMMETRIC):
                yield from self.result(_DECLARED[given.matrix or ""], M=Name(given.name))

    def binomials(self) -> Iterator[Theorem]:
        """Each one's bounds and its ratio to the last; for a sum of `binomial(n, i)*x^i`, the binomial theorem."""
        coefficients = {part for part in self.parts if isinstance(part, Call) and part.function == "binomial"}
        for part in self.outer if coefficients else ():
            if isinstance(part, Call) and part in coefficients:
                n, k = (lower(each, self.state.environment) for each in part.arguments)
                places = [k] if k.constant is None else map(as_term, range(min(int(k.constant), MAX_WRITTEN_OUT) + 1))
                yield from self.result("binomials.bounds", (n, k))
                yield use(definition("binomial", n, 0), context=self.state.everything)
                yield from self.result("binomials.next", *((n, at) for at in places))
            elif isinstance(part, Fold) and len(part.ranges) == 1 and not coefficients.isdisjoint(walk(part)):
                for (index, *others), body in (atom.open() for atom in sums(self.state.entries(part)[1])):
                    for n, k in (each.arguments for each in calls(body, "binomial") if not others):
                        if index not in n.free and slope(index, k) == 1:
                            yield from self.result("binomial_theorem", (n, *(_base(body, index, s) for s in (1, -1))))

    def properties(self) -> Iterator[Theorem]:
        """A given function's properties at the goal's points: `f_convex(x, y, 1/2)` for `f((x + y)/2)`."""
        state, has_function = self.state, any(isinstance(part, Abstract) for part in self.parts)
        for fact in state.facts if has_function else ():
            said = unfold(fact.statement, state.definitions)
            if not isinstance(said, Property) or said.name not in _BOUNDS:
                continue
            points, sloped = self.arguments(said.function), self.arguments(gradient_name(said.function))
            chords = ((a, b, t) for z, a, b in permutations(points, 3) if (t := _share(z, a, b)) is not None)
            for at in permutations(sloped, 2) if said.name == "smooth" else chords:
                yield use(fact.theorem, *at, context=state.everything)
            name, constants = _BOUNDS[said.name]
            givens = {"f": Name(said.function), **dict(zip(constants, said.constants, strict=True))}
            if pairs := [(x, y) for x, y in product(sloped, (*points, *sloped)) if x is not y]:
                yield from self.result(f"descent.{name}", *pairs, **givens)

    def arguments(self, function: str) -> list[Value]:
        uses = (part for part in self.outer if isinstance(part, Abstract) and part.function.name == function)
        return [self.state.value(each.arguments[0]) for each in uses if len(each.arguments) == 1][:MAX_POINTS]

    def vectors(self) -> list[Value]:
        """The goal's named ones."""
        scope = self.state.environment.scope
        declared = (scope.declarations.get(part.text) for part in self.outer if isinstance(part, Name))
        return [
            self.state.value(Name(each.name)) for each in declared if each and len(each.shape) == 1 > len(each.ranges)
        ]

    def matrices(self, has_vectors: bool) -> Iterator[tuple[str, dict[str, Expr]]]:
        """Results about traces, eigenvalues and norms, each with its givens."""
        functions, scope = self.functions, self.state.environment.scope
        has_extreme = not functions.isdisjoint(("lambda_max", "lambda_min"))

        def are_matrices(*parts: Expr) -> bool:
            return all(is_matrix(shape_of(each, scope)) for each in parts)

        for part in self.outer:
            match part:
                case Call("lambda_max" | "lambda_min" as function, [matrix]):
                    names = ["eigen.greatest" if function == "lambda_max" else "eigen.least", "matrices.unit"]
                    names += ["eigen.between"] * has_vectors
                    names += ["matrices.mean", "matrices.below_trace"] * ("trace" in functions)
                    is_indexed = any(isinstance(each, Subscript) and each.base == matrix for each in self.parts)
                    yield from ((name, {"M": matrix}) for name in names + ["matrices.diagonal"] * is_indexed)
                case Call("eigenvalues" | "logdet", [matrix]) if "trace" in functions:
                    yield from ((name, {"M": matrix}) for name in ("matrices.total", "matrices.squares"))
                case Call("trace", [Multiply(Transpose(left), right)]) if NUCLEAR_NORM in functions:
                    yield from (("singular.pairing", {"S": a, "M": b}) for a, b in permutations((left, right)))
                case Call("trace", [Multiply(Transpose(left), right)]) if FROBENIUS_NORM in functions:
                    yield "frobenius_norm.cauchy", {"s": left, "u": right}
                case Call("trace", [Multiply(left, right)]) if are_matrices(left, right):
                    yield "matrices.acute", {"M": left, "B": right}
                    for a, b in permutations((left, right)) if has_extreme else ():
                        yield "matrices.weighted", {"M": a, "B": b}
                case Call(function, [matrix]) if function == FROBENIUS_NORM:
                    if has_vectors or any(isinstance(each, Norm) for each in self.parts):
                        yield "matrices.rows", {"M": matrix}
                case Norm(Add([left, right]), "2", True) if are_matrices(left, right):
                    yield "matrices.triangle", {"M": left, "S": right}
                case Norm(Multiply(left, right), "2", True) if are_matrices(left, right):
                    yield "matrices.product", {"M": left, "S": right}
                case Norm(matrix, "2", True) if are_matrices(matrix):
                    names = ["singular.widest", "matrices.unit_stretch"] + ["singular.stretch"] * has_vectors
                    yield from ((name, {"M": matrix}) for name in names)


def _outer_parts(node: Node, bound: frozenset[str]) -> Iterator[Node]:
    if bound.isdisjoint(free_names(node)):
        yield node
    for child, own in scoped_children(node):
        yield from _outer_parts(child, bound | own)


def _base(body: Term, index: Symbol, direction: int) -> Term:
    """What is raised to a power that rises (1) or falls (-1) with the index."""
    powers = (each.arguments for each in calls(body, "pow"))
    return multiply(base for base, exponent in powers if index not in base.free and slope(index, exponent) == direction)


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
