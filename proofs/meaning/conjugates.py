"""What `conjugate(f)(s)` means: the least upper bound of `s*t - f(t)` over the domain of `f`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import cast

from proofs.kernel import (
    Formula,
    Symbol,
    Term,
    Theorem,
    all_of,
    description,
    exists,
    forall,
    fresh,
    gt,
    implies,
    instantiate,
    le,
    substitute,
)
from proofs.language.errors import UndecidedError
from proofs.language.scope import Scope
from proofs.language.shapes import is_whole
from proofs.language.syntax import Conjugate, Declaration, Definition, Expr, Name, Power
from proofs.language.trees import free_names, walk
from proofs.meaning.domain import domain_of
from proofs.meaning.lowering import Environment, lower, lower_statement


@dataclass(frozen=True)
class Gains:
    """The values of `gain` for each `point` in the `domain`."""

    point: Symbol
    domain: Formula
    gain: Term

    def below(self, c: Term) -> Formula:
        return forall(self.point, implies(self.domain, le(self.gain, c)))

    def no_bound_below(self, value: Term) -> Formula:
        c = fresh("c", "real")
        return forall(c, implies(self.below(c()), le(value, c())))

    @property
    def bounded(self) -> Formula:
        c = fresh("c", "real")
        return exists(c, self.below(c()))

    @property
    def have_supremum(self) -> Formula:
        return all_of(exists(self.point, self.domain), self.bounded)

    def says_finite(self, flag: Term) -> Formula:
        return all_of(implies(gt(flag), self.have_supremum), implies(self.have_supremum, gt(flag)))


@dataclass(frozen=True)
class Supremum:
    """The kernel defines two functions: the supremum, and a flag that is positive exactly where there is one."""

    gains: Gains
    term: Term
    flag: Term
    descriptions: tuple[Theorem, ...]
    """Of each, for all its arguments."""
    arguments: tuple[Term, ...]

    @property
    def finite(self) -> Formula:
        return gt(self.flag)


def supremum(use: Conjugate, environment: Environment) -> Supremum:
    """Its arguments are the slope, the other parameters, and the givens that the function uses."""
    givens = [Name(name) for name in free_names(use.function)]
    _require_reals(use, givens, environment.scope)
    parameters, gains, [(value, of_value), (flag, of_flag)] = _described(use.function)
    arguments = tuple(lower(each, environment) for each in (*use.arguments, *givens))
    at = dict(zip(parameters, arguments, strict=True))
    here = Gains(gains.point, instantiate(gains.domain, at), substitute(gains.gain, at))
    return Supremum(here, value(*arguments), flag(*arguments), (of_value, of_flag), arguments)


@lru_cache(maxsize=256)
def _described(function: Definition) -> tuple[list[Symbol], Gains, list[tuple[Symbol, Theorem]]]:
    names = [*(each.name for each in function.parameters), *free_names(function)]
    point, slope, value, *others = (fresh("t", "real") for _ in range(len(names) + 2))
    own = Environment(Scope().declare(*map(Declaration, names)), dict(zip(names, (point, *others), strict=True)))
    domain = all_of(*(lower_statement(each, own) for each in domain_of(function)))
    gains = Gains(point, domain, slope() * point() - lower(cast(Expr, function.body), own))
    says = {
        "conjugate": all_of(gains.below(value()), gains.no_bound_below(value())),
        "finite": gains.says_finite(value()),
    }
    parameters = [slope, *others]
    return parameters, gains, [description(name, parameters, value, formula) for name, formula in says.items()]


def _require_reals(use: Conjugate, givens: list[Name], scope: Scope) -> None:
    """A whole exponent has another domain than a real one, and the definition is read for reals."""
    exponents: list[Expr] = [part.exponent for part in walk(use.function) if isinstance(part, Power)]
    for given in givens:
        declared = scope.declarations.get(given.text)
        whole = any(given.text in free_names(each) for each in exponents) and is_whole(given, scope)
        if whole or (declared and (declared.ranges or declared.shape)):
            cause = f"`{use.function.name}` uses `{given.text}`, which is not a real number"
            raise UndecidedError(cause, use.span, "Pass each number that it needs as a further parameter.")
