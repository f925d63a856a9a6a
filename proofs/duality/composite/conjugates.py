"""One term of a block of the Lagrangian, with its conjugate: as trees to print, and as the kernel's lemmas see it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from proofs import kernel
from proofs.duality.composite.advice import refusal
from proofs.duality.composite.domains import domain_in
from proofs.duality.composite.ownership import root_and_indices
from proofs.duality.composite.places import Place
from proofs.duality.composite.results import Piece
from proofs.duality.composite.templates import Arguments, axis_of, fill, fill_expression
from proofs.duality.composite.tidying import cancelled, entry_of, minus, tidy_comparison
from proofs.duality.proof_steps import gathered
from proofs.duality.terms import family_for, of_degree, unscaled
from proofs.functions.facts import SIZE, WEIGHT, Fact, Facts, facts_of
from proofs.functions.record import SLOPES, Conjugate, Function
from proofs.functions.theorems import specialised_to, theorem
from proofs.kernel import (
    ONE,
    ZERO,
    Formula,
    Symbol,
    Term,
    Theorem,
    Value,
    assume,
    conjoin,
    conjuncts,
    eq,
    family,
    fresh,
    gt,
    instantiate,
    substitute,
    trichotomy,
)
from proofs.language import build
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Call, Comparison, Constraint, Declaration, Expr, Quantified, Statement
from proofs.language.trees import substitute as substitute_names
from proofs.language.trees import unshadowed, walk
from proofs.meaning.domain import Side, requirements
from proofs.meaning.lowering import lower_tensor
from proofs.readback import read_term
from proofs.tactics import Context, Unproved, attempt, cases, evident, prove
from proofs.tactics.identities import vanishes
from proofs.tactics.monomials import compared_terms


@dataclass(frozen=True)
class Summand:
    """`w*g(u, v) - s*u - r*v` at the general index of a piece. The place's variables are the multipliers."""

    function: Function
    arguments: Arguments
    """With the weight and the slopes among its other names."""
    place: Place

    @staticmethod
    def of(piece: Piece, slopes: Mapping[str, Expr], outside: Place) -> Summand:
        """The slopes are the coefficients of the piece's variables in the Lagrangian."""
        weight, place = piece.weight, outside.inside(piece.ranges)
        if piece.constraint:
            count = len(outside.environment.scope.declarations[piece.constraint].ranges)
            multiplier = build.subscript(piece.constraint, *(axis.index for axis in piece.ranges[:count]))
            weight = build.multiply(weight, multiplier)
        pairs = zip(SLOPES, piece.variables, piece.arguments.trees, strict=False)
        inner = place.inside(piece.arguments.ranges)
        taken = inner.environment.scope.names
        named = {
            name: unshadowed(minus(_without_ones(_slope_at(variable, slopes[variable.name], tree), inner)), taken)
            for name, variable, tree in pairs
        }
        others = {**named, **piece.arguments.others, "w": weight}
        summand = Summand(piece.function, replace(piece.arguments, others=others), place)
        if piece.function.for_positive_weight and summand.lemmas.positive:
            return replace(summand, function=piece.function.for_positive_weight)
        if (smooth := piece.function.smooth) is None:
            return summand
        summand = summand._without_own_slope()
        with suppress(UndecidedError, Unproved):
            return replace(summand, function=smooth.record(summand.lemmas.positive))._printable()
        return replace(summand, function=smooth.record(summand.lemmas.positive, formula=False))

    def _without_own_slope(self) -> Summand:
        """Multiplied out, `u*(1 + u^4)` has a linear part, which the Lagrangian's coefficient of `u` includes."""
        (u,) = self.lemmas.arguments
        own = of_degree(self.lemmas.convex, [u], 1)
        if own == ZERO:
            return self
        slope = self.place.term(self.arguments.named["s"]) + self.term(WEIGHT() * own, [ONE])
        others = {**self.arguments.others, "s": read_term(slope, self.place.environment)}
        return replace(self, arguments=replace(self.arguments, others=others))

    def _printable(self) -> Summand:
        """Itself, if the printed conjugate is read as defined exactly where it is finite."""
        self.finite_from(self.place.context.assuming(*self.conditions))
        self.conditions_from(assume(self.finite))
        return self

    @property
    def known(self) -> Conjugate:
        return self.function.conjugate or Conjugate("0")

    def expression(self, text: str | Expr) -> Expr:
        return fill_expression(text, self.arguments, self.place)

    def statement(self, text: str | Statement) -> Statement:
        return fill(text, self.arguments, self.place)

    @cached_property
    def _written(self) -> tuple[Expr, Theorem]:
        """The conjugate in its tidy form, unless that cannot be shown to be the same."""
        known, context = self.term(self.lemmas.conjugate), self.place.context.knowing(self.premise)
        tree = cancelled(self.expression(self.known.value), self.place)
        if same := vanishes(difference := self.place.term(tree) - known, context) or attempt(eq(difference), context):
            return tree, same
        tree = fill_expression(self.known.value, self.arguments, self.place, plain=True)
        return tree, vanishes(difference := self.place.term(tree) - known, context) or prove(eq(difference), context)

    @property
    def conjugate(self) -> Expr:
        return self._written[0]

    @cached_property
    def constraints(self) -> tuple[Constraint, ...]:
        """Where the conjugate is finite, as far as that has to be said; without the place's own ranges."""
        found = []
        needs = requirements(self.conjugate, self.place.environment.scope, self.place.variables)
        # A problem has to say on which side of an even pole it lies.
        poles = (need for need in needs if isinstance(need, Side) and need.even and not need.guards)
        sides = [build.compare(need.positive, ">=", build.ZERO) for need in poles]
        for statement in (*map(self.statement, self.known.constraints), *sides):
            ranges = statement.binders if isinstance(statement, Quantified) else ()
            comparison = statement.body if isinstance(statement, Quantified) else statement
            if isinstance(comparison, Comparison) and not evident(self.place.formula(statement), self.place.context):
                axes = tuple(axis for axis in ranges if not isinstance(axis, Declaration))
                found.append(Constraint(tidy_comparison(comparison, self.place.inside(axes)), axes))
        return tuple(found)

    @cached_property
    def conditions(self) -> list[Formula]:
        """The constraints, and the domain of the functions in them and in the conjugate."""
        parts: list[Expr | Constraint] = [self.conjugate, *self.constraints]
        implied = [each for part in parts for each in domain_in(part, self.place)]
        return [self.place.formula(each) for each in (*map(build.statement_of, self.constraints), *implied)]

    @cached_property
    def domain(self) -> list[Formula]:
        return [self.place.formula(self.statement(text)) for text in self.function.domain]

    @cached_property
    def lemmas(self) -> Facts:
        weight = self.place.term(self.arguments.named["w"])
        return facts_of(self.function, evident(gt(weight), self.place.context) is not None)

    @cached_property
    def values(self) -> dict[Symbol, Value]:
        """What each symbol of the function's lemmas stands for."""
        f, named = self.lemmas, self.arguments.named
        values = lemma_values(self.function, self.arguments, self.place)
        values[WEIGHT] = self.place.term(named["w"])
        for symbol, name in zip(f.slopes, SLOPES, strict=False):
            values[symbol] = value_of(named[name], symbol, self.arguments, self.place)
        return values

    def term(self, general: Term, point: Sequence[Value] = ()) -> Term:
        """A term of the lemmas, here; at the piece's own variables, unless a point is given."""
        return substitute(general, self._at(point))

    def formula(self, general: Formula, point: Sequence[Value] = ()) -> Formula:
        return instantiate(general, self._at(point))

    def _at(self, point: Sequence[Value]) -> dict[Symbol, Value]:
        return {**self.values, **dict(zip(self.lemmas.arguments, point, strict=False))}

    def instance(self, fact: Fact, *last: Value) -> Theorem:
        """A lemma about the constants, the weight and the slopes, here, with these values for its other symbols."""
        symbols = [*self.lemmas.constants, WEIGHT, *self.lemmas.slopes]
        values = [*(self.values[symbol] for symbol in symbols), *last]
        return specialised_to(theorem(self.lemmas, fact), values, self.place.context)

    @property
    def own_point(self) -> list[Value]:
        return [self.values[symbol] for symbol in self.lemmas.arguments]

    def is_vector(self, argument: Expr) -> bool:
        return self.function.vector and argument is self.arguments.trees[0]

    @cached_property
    def parameter(self) -> Theorem:
        """The constants are as they should be. This rests on no multiplier's sign."""
        known = self.place.with_members(*self.arguments.others.values()).context
        return gathered(self.formula(self.lemmas.parameter), known)

    @cached_property
    def premise(self) -> Theorem:
        """That, and the weight is not negative."""
        return gathered(self.formula(self.lemmas.premise), self.place.context.knowing(self.parameter))

    @cached_property
    def finite(self) -> Formula:
        return self.formula(self.lemmas.finite)

    @cached_property
    def printed(self) -> Term:
        return self.place.term(self.conjugate)

    @property
    def as_printed(self) -> Theorem:
        """The printed conjugate equals that of the lemmas."""
        return self._written[1]

    def knowing(self, *groups: Sequence[Formula]) -> Context:
        """The place's context with these formulas, each assumed for all indices."""
        formulas = [formula for group in groups for formula in group]
        wholes = (conjoin(*map(assume, conjuncts(self.place.everywhere(formula)))) for formula in formulas)
        return self.place.context.knowing(*map(self.place.instance, wholes, formulas))

    def finite_from(self, conditions: Context) -> Theorem:
        return self._follows(self.finite, conditions)

    def conditions_from(self, finite: Theorem) -> list[Theorem]:
        return [self._follows(each, self.place.context.knowing(self.premise, finite)) for each in self.conditions]

    def _follows(self, goal: Formula, known: Context) -> Theorem:
        """Where a constant has cancelled, `a*nu > 0` gives `b*nu > 0` by cases on the sign of `nu`."""
        with suppress(Unproved):
            return gathered(goal, known)
        for term in compared_terms(goal)[:1]:
            with suppress(Unproved):
                return cases(trichotomy(unscaled(term, known)), goal, lambda case: prove(goal, known.knowing(case)))
        raise self._degenerate()

    def _degenerate(self) -> UndecidedError:
        """The language has no constraint for a strict inequality, or for a choice of cases."""
        needs = " and ".join(f"({to_source(self.statement(text))})" for text in self.known.implied)
        cause = f"has a conjugate that is finite only where {needs}, which no constraint can say"
        mend = "Declare the givens in that condition with strict signs."
        return refusal(self.expression(self.function.value), cause, mend)


def _without_ones(slope: Expr, place: Place) -> Expr:
    """`nu` for `(nu*ones(n))[i]`."""
    has_ones = any(isinstance(part, Call) and part.function == "ones" for part in walk(slope))
    return read_term(place.term(slope), place.environment) if has_ones and not place.shape(slope) else slope


def _slope_at(variable: Declaration, slope: Expr, argument: Expr) -> Expr:
    """The slope of a variable's general member, at the member or the entry that is the argument."""
    _, indices = root_and_indices(argument)
    own = {axis.index: index for axis, index in zip(variable.ranges, indices, strict=False)}
    member, within = substitute_names(slope, own), indices[len(own) :]
    return entry_of(member, *within) if within else member


def value_of(tree: Expr, symbol: Symbol, arguments: Arguments, place: Place) -> Value:
    """An argument or a slope as the value of a lemma's symbol. A vector's entries are counted from 1 there."""
    if not symbol.arity:
        return place.term(tree)
    if symbol.arity == 2:
        axes, entry = lower_tensor(tree, place.environment).open()
        return family_for(symbol, [index for index, _, _ in axes], entry)
    k = fresh("k")
    if not arguments.ranges:
        return family([k], lower_tensor(tree, place.environment).at(k()))
    (axis,) = arguments.ranges
    shifted = place.environment.bind(axis, k() + place.term(axis.low) - 1)
    return family([k], replace(place, environment=shifted).term(tree))


def lemma_values(function: Function, arguments: Arguments, place: Place) -> dict[Symbol, Value]:
    """The size, the parameters and the arguments."""
    facts = facts_of(function)
    constants = {facts.symbol(name): arguments.named[name] for name in function.constants}
    values = {symbol: value_of(tree, symbol, arguments, place) for symbol, tree in constants.items()}
    if function.vector:
        axis = axis_of(arguments, place)
        values[SIZE] = place.term(axis.high) - place.term(axis.low) + 1
    elif function.matrix:
        shapes = (size for tree in arguments.trees for size in place.shape(tree))
        sizes = zip(function.sizes + function.second, shapes, strict=True)
        values |= {kernel.symbol(name, "size"): place.term(size) for name, size in sizes}
    for symbol, tree in zip(facts.arguments, arguments.trees, strict=True):
        values[symbol] = value_of(tree, symbol, arguments, place)
    return values
