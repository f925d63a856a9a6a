"""A function of one number with its constants, and what its values at a few points suggest."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property

from proofs.functions.record import Monotonicity
from proofs.kernel import Formula, Term, all_of, symbol
from proofs.language.build import add, compare, divide, number
from proofs.language.syntax import (
    Comparison,
    Connective,
    Declaration,
    Definition,
    Expr,
    Name,
    Restricted,
    Setting,
    Statement,
)
from proofs.language.trees import free_names, substitute
from proofs.meaning.domain import domain_of
from proofs.meaning.lowering import Environment, lower, lower_statement
from proofs.reading.evaluation import judge
from proofs.reading.operations import UndefinedError

U, S, W = (symbol(name) for name in "usw")
"""The argument, the slope and the weight."""

_TYPICAL = [Fraction(each) for each in (2, 3, "1/2", 5, "1/3", 1, -2, -3, "-1/2", 0, -1, 7, "1/4", "3/2")]
_SPANS = [Fraction(each) for each in (1, 4, "1/4", "1/32", 16)]
_POINTS = sorted(range(-12, 13), key=abs)


@dataclass(frozen=True)
class Scalar:
    """A function of its definition's first parameter, for constants that meet the conditions.

    The constants are the other parameters, and then the givens that the definition uses. They are called p1, p2, ...
    """

    definition: Definition
    conditions: tuple[Comparison, ...]
    draw: int = 0
    """Which of the typical values its constants try first."""

    def resampled(self) -> list[Scalar]:
        """Itself, and then with other values for its constants."""
        return [self, *(replace(self, draw=k) for k in (2, 4, 6, 8, 11) if self.constants)]

    @cached_property
    def renaming(self) -> dict[str, Name]:
        first, *others = (each.name for each in self.definition.parameters)
        constants = enumerate((*others, *free_names(self.definition)), 1)
        return {first: Name("u"), **{name: Name(f"p{k}") for k, name in constants}}

    @property
    def constants(self) -> tuple[str, ...]:
        return tuple(name.text for name in self.renaming.values())[1:]

    @cached_property
    def body(self) -> Expr:
        return substitute(self.definition.body, self.renaming)  # type: ignore[return-value]

    @cached_property
    def domain(self) -> tuple[Statement, ...]:
        return tuple(substitute(each, self.renaming) for each in domain_of(self.definition))

    def applied(self, argument: Expr, constants: Mapping[str, Expr]) -> Expr:
        """The function at these trees; by name if it has a stated domain, which its formula would lose."""
        if not self.definition.domain:
            return substitute(self.body, {"u": argument, **constants})
        others = list(constants.values())[: len(self.definition.parameters) - 1]
        return Restricted(self.definition, (argument, *others))

    @cached_property
    def environment(self) -> Environment:
        return Environment.of(Setting((), tuple(map(Declaration, (*"uvsw", *self.constants)))))

    def term(self, expr: Expr) -> Term:
        return lower(expr, self.environment)

    def formula(self, *statements: Statement) -> Formula:
        return all_of(*(lower_statement(each, self.environment) for each in statements))

    @cached_property
    def sample(self) -> dict[str, Fraction]:
        """Values of the constants that meet the conditions, and differ if they may."""
        values: dict[str, Fraction] = {}
        typical = _TYPICAL[self.draw :] + _TYPICAL[: self.draw]
        for name in self.constants:
            tests = [each for each in self.conditions if {*values, name}.issuperset(free_names(each))]
            fitting = [x for x in typical if all(self._holds(each, {**values, name: x}) for each in tests)]
            values[name] = min(fitting or _TYPICAL, key=lambda x: x in values.values())
        return values

    def _holds(self, statement: Statement, values: dict[str, Fraction]) -> bool:
        return judge(statement, self.environment.scope)(values) is True

    def _at(self, point: Expr) -> tuple[Expr, list[Statement]]:
        return substitute(self.body, {"u": point}), [substitute(each, {"u": point}) for each in self.domain]

    def _pairs(self, *statements: Statement) -> Iterator[tuple[Fraction, Fraction]]:
        """Neighbouring points `u < v` at which the statements surely hold, round ones first."""
        test = judge(Connective("and", statements), self.environment.scope)
        for u, v in ((k * span, (k + 2) * span) for span in _SPANS for k in _POINTS):
            try:
                if test({**self.sample, "u": u, "v": v}):
                    yield u, v
            except (UndefinedError, ArithmeticError):
                continue

    @cache  # noqa: B019
    def off_chord(self, sign: int) -> tuple[Fraction, Fraction] | None:
        """Two points between which `sign` times the function lies above its chord, or is not defined."""
        (first, at_u), (last, at_v) = self._at(Name("u")), self._at(Name("v"))
        middle, between = self._at(divide(add(Name("u"), Name("v")), number(2)))
        above = compare(middle, ">" if sign > 0 else "<", divide(add(first, last), number(2)))
        fails = Connective("implies", (Connective("and", tuple(between)), above)) if between else above
        return next(self._pairs(*at_u, *at_v, fails), None)

    @cached_property
    def sign(self) -> int:
        """-1 if it looks concave and not convex; else 1."""
        return -1 if self.off_chord(1) and not self.off_chord(-1) else 1

    @property
    def is_plausible(self) -> bool:
        return self.off_chord(self.sign) is None

    @cached_property
    def monotonicity(self) -> Monotonicity | None:
        """How it seems to move, if it is defined for every argument that makes it better."""
        (first, at_u), (last, at_v) = self._at(Name("u")), self._at(Name("v"))
        rises, falls = ([*self._pairs(*at_u, *at_v, compare(first, order, last))] for order in ("<", ">"))
        for kind, against, side in (("increasing", falls, -self.sign), ("decreasing", rises, self.sign)):
            if not against and self.reaches(Fraction(side * 1000)):
                return kind  # type: ignore[return-value]
        from_zero = self.sign > 0 and self.reaches(Fraction(0)) and all(u < 0 for u, _ in falls)
        return "with magnitude" if from_zero else None

    def reaches(self, u: Fraction) -> bool:
        try:
            return all(self._holds(each, {**self.sample, "u": u}) for each in self.domain)
        except (UndefinedError, ArithmeticError):
            return False
