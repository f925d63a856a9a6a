"""Formulas of classical first-order logic over terms, with negation pushed down to the relations.

`not` and `implies` are functions that build such formulas: `implies(a, b)` is `not a or b`. Nested `and`s and `or`s
are flattened, and the order of their parts does not matter.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal

from proofs.kernel import terms
from proofs.kernel.terms import (
    KernelError,
    Operand,
    Sealed,
    Symbol,
    Term,
    Value,
    _new,
    as_term,
    computed,
    fresh,
    require,
)

Sign = Literal[">=", ">", "=", "!="]


class Formula(Sealed):
    key: str
    free: frozenset[Symbol]
    height: int

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Formula) and self.key == other.key)

    def __hash__(self) -> int:
        return hash(self.key)

    @computed
    def negation(self) -> Formula:
        return _negate(self)


class Relation(Formula):
    """`term >= 0`, `term > 0`, `term = 0` or `term != 0`."""

    sign: Sign
    term: Term

    def __repr__(self) -> str:
        return f"{self.term!r} {self.sign} 0"


class Junction(Formula):
    """All of the parts hold (`conjunctive`), or one of them does."""

    conjunctive: bool
    parts: tuple[Formula, ...]

    def __repr__(self) -> str:
        word = " and " if self.conjunctive else " or "
        return f"({word.join(map(repr, self.parts))})" if self.parts else str(self.conjunctive).lower()


class Quantifier(Formula):
    """For all (`universal`) or for some value of a number or a family."""

    universal: bool
    _bound: Symbol
    _body: Formula

    def at(self, value: Value) -> Formula:
        """The body at this value."""
        return instantiate(self._body, {self._bound: value})

    def open(self) -> tuple[Symbol, Formula]:
        """A fresh symbol of the bound one's type, and the body in terms of it."""
        variable = fresh(self._bound)
        return variable, self.at(variable)

    def __repr__(self) -> str:
        return f"({'forall' if self.universal else 'exists'} {self._bound!r}: {self._body!r})"


def relation(sign: Sign, term: Operand) -> Relation:
    require(sign in (">=", ">", "=", "!="), f"{sign!r} is not a relation")
    term = as_term(term)
    return _new(Relation, key=f"({term.key}{sign})", free=term.free, height=term.height, sign=sign, term=term)


def ge(left: Operand, right: Operand = 0) -> Relation:
    return relation(">=", as_term(left) - right)


def gt(left: Operand, right: Operand = 0) -> Relation:
    return relation(">", as_term(left) - right)


def le(left: Operand, right: Operand = 0) -> Relation:
    return ge(right, left)


def lt(left: Operand, right: Operand = 0) -> Relation:
    return gt(right, left)


def eq(left: Operand, right: Operand = 0) -> Relation:
    return relation("=", as_term(left) - right)


def ne(left: Operand, right: Operand = 0) -> Relation:
    return relation("!=", as_term(left) - right)


def truth_value(formula: Formula) -> bool | None:
    """Whether a formula with nothing but numbers in it holds; `None` for any other."""
    if isinstance(formula, Junction) and not formula.parts:
        return formula.conjunctive
    if isinstance(formula, Relation) and (value := formula.term.constant) is not None:
        return {">=": value >= 0, ">": value > 0, "=": value == 0, "!=": value != 0}[formula.sign]
    return None


def _parts(conjunctive: bool, formula: Formula) -> tuple[Formula, ...]:
    require(type(formula) in (Relation, Junction, Quantifier), "a formula is needed")
    if isinstance(formula, Junction) and formula.conjunctive == conjunctive:
        return formula.parts
    return () if truth_value(formula) is conjunctive else (formula,)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return _parts(True, formula)


def disjuncts(formula: Formula) -> tuple[Formula, ...]:
    return _parts(False, formula)


def _junction(conjunctive: bool, formulas: Iterable[Formula]) -> Formula:
    parts = tuple(dict.fromkeys(part for formula in formulas for part in _parts(conjunctive, formula)))
    if len(parts) == 1:
        return parts[0]
    if any(truth_value(part) is not None for part in parts):
        conjunctive, parts = not conjunctive, ()
    key = f"{'and' if conjunctive else 'or'}<{';'.join(sorted(part.key for part in parts))}>"
    free: frozenset[Symbol] = frozenset().union(*(part.free for part in parts))
    height = max((part.height for part in parts), default=0)
    return _new(Junction, key=key, free=free, height=height, conjunctive=conjunctive, parts=parts)


def all_of(*formulas: Formula) -> Formula:
    return _junction(True, formulas)


def any_of(*formulas: Formula) -> Formula:
    return _junction(False, formulas)


TRUE, FALSE = all_of(), any_of()


def implies(premise: Formula, conclusion: Formula) -> Formula:
    return any_of(premise.negation, conclusion)


def _negate(formula: Formula) -> Formula:
    if isinstance(formula, Relation):
        if formula.sign in ("=", "!="):
            return relation("!=" if formula.sign == "=" else "=", formula.term)
        return relation(">" if formula.sign == ">=" else ">=", -formula.term)
    if isinstance(formula, Junction):
        return _junction(not formula.conjunctive, (part.negation for part in formula.parts))
    if isinstance(formula, Quantifier):
        return _quantifier(not formula.universal, formula._bound, formula._body.negation, formula.height)
    raise KernelError("a formula is needed")


def _quantifier(universal: bool, bound: Symbol, body: Formula, height: int) -> Quantifier:
    key = f"{'forall' if universal else 'exists'}<{bound.key};{body.key}>"
    return _new(
        Quantifier, key=key, free=body.free - {bound}, height=height, universal=universal, _bound=bound, _body=body
    )


def _bind(universal: bool, variable: Symbol, body: Formula) -> Formula:
    require(type(variable) is Symbol, "a quantifier binds a symbol")
    if variable.sort == "size":
        # The normal form relies on a size being at least 1, so the integer that takes its place must say so.
        integer = fresh()
        body = instantiate(body, {variable: integer})
        return _bind(
            universal, integer, implies(ge(integer(), 1), body) if universal else all_of(ge(integer(), 1), body)
        )
    bound = terms.bound_symbol(variable, body.height + 1, body.free)
    return _quantifier(universal, bound, instantiate(body, {variable: bound}), body.height + 1)


def forall(variables: Symbol | Iterable[Symbol], body: Formula) -> Formula:
    """Quantify over each variable, the first outermost."""
    for variable in reversed([variables] if isinstance(variables, Symbol) else list(variables)):
        body = _bind(True, variable, body)
    return body


def exists(variables: Symbol | Iterable[Symbol], body: Formula) -> Formula:
    return forall(variables, body.negation).negation


def within(index: Operand, low: Operand, high: Operand) -> Formula:
    return all_of(ge(index, low), le(index, high))


def for_each(index: Symbol, low: Operand, high: Operand, body: Formula) -> Formula:
    return forall(index, implies(within(index(), low, high), body))


def for_some(index: Symbol, low: Operand, high: Operand, body: Formula) -> Formula:
    return exists(index, all_of(within(index(), low, high), body))


def instantiate(formula: Formula, values: Mapping[Symbol, Value]) -> Formula:
    """Replace symbols by values in a formula, all at once."""
    for target, value in values.items():
        terms.check_value(target, value)
    return _instantiate(formula, values)


def _instantiate(formula: Formula, values: Mapping[Symbol, Value]) -> Formula:
    if formula.free.isdisjoint(values):
        return formula
    if isinstance(formula, Relation):
        return relation(formula.sign, terms._substitute(formula.term, values))
    if isinstance(formula, Junction):
        return _junction(formula.conjunctive, (_instantiate(part, values) for part in formula.parts))
    if not isinstance(formula, Quantifier):
        raise KernelError("a formula is needed")
    bound, body = formula._bound, formula._body
    if bound not in values and all(_fits_under(bound, value) for value in values.values()):
        # Renaming at every level would take time exponential in the depth.
        body = _instantiate(body, values)
        if body.height + 1 == formula.height:
            return _quantifier(formula.universal, bound, body, formula.height)
        values = {}
    variable = fresh(bound)
    return _bind(formula.universal, variable, _instantiate(body, {**values, bound: variable}))


def _fits_under(bound: Symbol, value: Value) -> bool:
    """Whether the value neither mentions the bound symbol nor binds any of its own."""
    if isinstance(value, Symbol):
        return value is not bound
    term = value if isinstance(value, Term) else value.body
    return term.height == 0 and bound not in term.free
