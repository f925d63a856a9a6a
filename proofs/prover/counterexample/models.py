"""Functions with unknown coefficients, which stand for the given ones in a search. Their properties are then bounds.

The model of `f(u)` is `a + sum(b[k]*u[k] + p[k]*min(u[k], 0)^2/2 + q[k]*max(u[k], 0)^2/2) + e*abs(r) + c*r^2/2`,
with `r = h + g'u`. It has no `e` where `f` is differentiable, and no `c` where it is smooth.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import Any, TypeVar

from proofs.language import build
from proofs.language.build import ONE, ZERO, add, call, compare, forall, multiply, power, subscript, total
from proofs.language.functions import differentiated, gradient_name
from proofs.language.scope import Scope
from proofs.language.source import to_source
from proofs.language.syntax import (
    Abstract,
    Add,
    Call,
    Conditional,
    Connective,
    Declaration,
    Expr,
    Fold,
    Multiply,
    Name,
    Node,
    Power,
    Property,
    Range,
    Signature,
    Statement,
)
from proofs.language.trees import free_names, fresh_name, map_children, substitute, walk
from proofs.reading.evaluation import Values, evaluate

N = TypeVar("N", bound=Node)
HALF = build.number(Fraction(1, 2))


@dataclass(frozen=True)
class Model:
    function: Signature
    properties: tuple[Property, ...]
    differentiable: bool

    @property
    def arguments(self) -> list[Name]:
        return [Name(f"#u{position}") for position in range(len(self.function.spaces))]

    def axes(self, position: int | None) -> tuple[Range, ...]:
        """The ranges over the entries of an argument, or of the value."""
        space = self.function.values if position is None else self.function.spaces[position]
        return tuple(Range(f"#k{position}.{axis}", ONE, size) for axis, size in enumerate(space.sizes))

    def coefficient(self, letter: str, position: int | None = None) -> Declaration:
        ranges = self.axes(None) + (() if position is None else self.axes(position))
        return Declaration(f"#{self.function.name}.{letter}{position}", ranges)

    def at(self, letter: str, position: int | None = None) -> Expr:
        return build.member(self.coefficient(letter, position))

    @property
    def ridges(self) -> str:
        smooth = any(each.name == "smooth" for each in self.properties)
        return "e" * (not self.differentiable) + "c" * (not smooth)

    @property
    def unknowns(self) -> list[Declaration]:
        letters = "bpq" + "g" * bool(self.ridges)
        own = [self.coefficient(letter) for letter in "a" + self.ridges + "h" * bool(self.ridges)]
        return own + [self.coefficient(letter, k) for k in range(len(self.arguments)) for letter in letters]

    def entry(self, position: int) -> Expr:
        return subscript(self.arguments[position], *(axis.index for axis in self.axes(position)))

    @property
    def ridge(self) -> Expr:
        products = (total(multiply(self.at("g", k), self.entry(k)), self.axes(k)) for k in range(len(self.arguments)))
        return add(self.at("h"), *products)

    def value(self) -> Expr:
        terms = [self.at("a")]
        for k in range(len(self.arguments)):
            sides = (multiply(self.at(c, k), HALF, power(call(side, self.entry(k), ZERO), 2)) for c, side in _SIDES)
            terms.append(total(add(multiply(self.at("b", k), self.entry(k)), *sides), self.axes(k)))
        ridges = {"e": call("abs", self.ridge), "c": multiply(HALF, power(self.ridge, 2))}
        return _listed(add(*terms, *(multiply(self.at(c), ridges[c]) for c in self.ridges)), self.axes(None))

    def gradient(self) -> Expr:
        sides = (multiply(self.at(c, 0), call(side, self.entry(0), ZERO)) for c, side in _SIDES)
        ridge = [multiply(self.at("c"), self.at("g", 0), self.ridge)] if self.ridges else []
        return _listed(add(self.at("b", 0), *sides, *ridge), self.axes(0))

    def bounds(self) -> Iterator[Statement]:
        """Conditions on the coefficients that give the model each of its properties."""
        for each in (each for each in self.properties if each.name != "differentiable"):
            least = each.constants[0] if each.constants else ZERO
            for k in range(len(self.arguments)):
                for curvature in (self.at(c, k) for c, _ in _SIDES):
                    within = compare(build.negate(least), "<=", curvature, "<=", least)
                    bound = within if each.name == "smooth" else compare(curvature, ">=", least)
                    yield forall(self.axes(None) + self.axes(k), bound)
            yield from (
                forall(self.axes(None), compare(self.at(c), ">=", ZERO)) for c in self.ridges if each.name != "smooth"
            )

    def texts(self, values: Values, scope: Scope) -> dict[str, str]:
        """The function at these coefficients, such as `u -> 2*u[1] + max(u[2], 0)^2`, and any gradient."""
        names: list[str] = []
        for stem in ("uvw" * len(self.arguments))[: len(self.arguments)]:
            names.append(fresh_name(stem, {*scope.names, *names}))
        bodies = {self.function.name: self.value()}
        bodies |= {gradient_name(self.function.name): self.gradient()} if self.differentiable else {}
        shown = {old.text: Name(new) for old, new in zip(self.arguments, names, strict=True)}
        return {
            name: f"{', '.join(names)} -> {to_source(substitute(_written_out(body, values, scope), shown))}"
            for name, body in bodies.items()
        }


_SIDES = (("p", "min"), ("q", "max"))


def _listed(entry: Expr, axes: tuple[Range, ...]) -> Expr:
    return Fold("vector", entry, axes) if axes else entry


def models_for(trees: Sequence[Node], facts: Sequence[Statement]) -> list[Model]:
    """A model of each given function in the trees, with those of the facts that are its properties."""
    used = {part.function.name: part.function for tree in trees for part in walk(tree) if isinstance(part, Abstract)}
    models = []
    for name, function in used.items():
        if differentiated(name) is None:
            own = tuple(fact for fact in facts if isinstance(fact, Property) and fact.function == name)
            models.append(Model(function, own, gradient_name(name) in used))
    return models


def modelled(node: N, models: Collection[Model]) -> N:
    """The tree with each model in the place of its function. A conjugate stays."""
    inner: Any = map_children(node, lambda child: modelled(child, models))
    for model in models if isinstance(inner, Abstract) and not inner.conjugate else ():
        if inner.function.name in (model.function.name, gradient_name(model.function.name)):
            body: Any = model.value() if inner.function.name == model.function.name else model.gradient()
            return substitute(body, {name.text: at for name, at in zip(model.arguments, inner.arguments, strict=True)})  # type: ignore[no-any-return]
    return inner  # type: ignore[no-any-return]


def _written_out(expr: Expr, values: Values, scope: Scope) -> Expr:
    """With numbers for all but the arguments, sums term by term, and no term that is 0."""
    if set(free_names(expr)) <= values.keys() and not (isinstance(expr, Fold) and expr.operator == "vector"):
        return build.number(evaluate(expr, values, scope))
    if isinstance(expr, Fold):
        places = list(product(*(range(1, int(evaluate(each.high, values, scope)) + 1) for each in expr.ranges)))
        indices = ({each.index: build.number(k) for each, k in zip(expr.ranges, at, strict=True)} for at in places)
        terms = [_written_out(substitute(expr.body, each), values, scope) for each in indices]
        return add(*terms) if expr.operator == "sum" else _by_cases(expr, places, terms, scope)
    inner = map_children(expr, lambda child: _written_out(child, values, scope))
    match inner:
        case Add():
            return add(*inner.terms)
        case Multiply(left, right):
            return ZERO if ZERO in (left, right) else build.scale(left, right)
        case Power() | Call() if not free_names(inner):
            return build.number(evaluate(inner, values, scope))
    return inner


def _by_cases(vector: Fold, places: Sequence[tuple[int, ...]], entries: Sequence[Expr], scope: Scope) -> Fold:
    """`vector(if(k = 1, a, b) for k in 1..d)`. Data need that symbolic size, which a list would lack."""
    axes = tuple(replace(each, index=fresh_name(k, scope.names)) for each, k in zip(vector.ranges, "kl", strict=False))
    body = entries[-1] if entries else ZERO
    for at, entry in reversed(list(zip(places[:-1], entries, strict=False))):
        here = tuple(compare(Name(each.index), "=", build.number(k)) for each, k in zip(axes, at, strict=True))
        body = Conditional(Connective("and", here) if here[1:] else here[0], entry, body)
    return Fold("vector", body, axes)
