"""Formulas of classical first-order logic over terms, with negation pushed down to the relations.

`not` and `implies` are functions that build such formulas: `implies(a, b)` is `not a or b`. Nested `and`s and `or`s
are flattened, and the order of their parts does not matter.
"""

from __future__ import annotations

import operator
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
_HOLDS = {">=": operator.ge, ">": operator.gt, "=": operator.eq, "!=": operator.ne}


class Formula(Sealed):
    free: frozenset[Symbol]
    height: int
    _truth: bool | None = None

    @computed
    def key(self) -> str:
        """Spells it out in full, and so gives formulas an order."""
        return _spelled(self)

    @computed
    def negation(self) -> Formula:
        negated = _negate(self)
        vars(negated).setdefault("negation", self)
        return negated


class Relation(Formula):
    """`term >= 0`, `term > 0`, `term = 0` or `term != 0`. There is one object for each."""

    sign: Sign
    term: Term

    def __repr__(self) -> str:
        return f"{self.term!r} {self.sign} 0"


class _Compound(Formula):
    _content: tuple[object, ...]
    """What it is made of, with the parts of a junction as a set."""
    _hash: int

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, _Compound) and self._content == other._content)

    def __hash__(self) -> int:
        return self._hash


class Junction(_Compound):
    """All of the parts hold (`conjunctive`), or one of them does."""

    conjunctive: bool
    parts: tuple[Formula, ...]

    def __repr__(self) -> str:
        word = " and " if self.conjunctive else " or "
        return f"({word.join(map(repr, self.parts))})" if self.parts else str(self.conjunctive).lower()


class Quantifier(_Compound):
    """For all (`universal`) or for some value of a number or a family."""

    universal: bool
    _bound: Symbol
    _body: Formula

    def at(self, value: Value) -> Formula:
        """The body at this value."""
        return instantiate(self._body, {self._bound: value})

    def variable(self) -> Symbol:
        """A fresh symbol of the bound one's type."""
        return fresh(self._bound)

    def open(self, taken: Iterable[Symbol] | None = None, series: str = "a") -> tuple[Symbol, Formula]:
        """A variable, and the body in terms of it. It is fresh, or else neither taken nor free in the formula."""
        variable = self.variable() if taken is None else terms.unused(self.free.union(taken), self._bound, series)
        return variable, self.at(variable)

    def __repr__(self) -> str:
        return f"({'forall' if self.universal else 'exists'} {self._bound!r}: {self._body!r})"


def _spelled(formula: Formula) -> str:
    if isinstance(formula, Relation):
        return f"({formula.term.key}{formula.sign})"
    if isinstance(formula, Junction):
        return f"{'and' if formula.conjunctive else 'or'}<{';'.join(sorted(part.key for part in formula.parts))}>"
    if isinstance(formula, Quantifier):
        return f"{'forall' if formula.universal else 'exists'}<{formula._bound.key};{formula._body.key}>"
    raise KernelError("a formula is needed")


def relation(sign: Sign, term: Operand) -> Relation:
    term = as_term(term)
    known: dict[Sign, Relation] = term.__dict__.setdefault("_relations", {})
    if sign not in known:
        require(sign in _HOLDS, "there is no such relation")
        truth = None if term.constant is None else _HOLDS[sign](term.constant, 0)
        known[sign] = _new(Relation, free=term.free, height=term.height, sign=sign, term=term, _truth=truth)
    return known[sign]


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
    return formula._truth


def _parts(conjunctive: bool, formula: Formula) -> tuple[Formula, ...]:
    if type(formula) is Junction:
        if formula.conjunctive == conjunctive:
            return formula.parts
    elif type(formula) is not Relation and type(formula) is not Quantifier:
        raise KernelError("a formula is needed")
    return () if formula._truth is conjunctive else (formula,)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return _parts(True, formula)


def disjuncts(formula: Formula) -> tuple[Formula, ...]:
    return _parts(False, formula)


def _junction(conjunctive: bool, formulas: Iterable[Formula]) -> Formula:
    parts = {part: None for formula in formulas for part in _parts(conjunctive, formula)}
    if len(parts) == 1:
        return next(iter(parts))
    free: frozenset[Symbol] = frozenset()
    height = 0
    for part in parts:
        if part._truth is not None:
            return FALSE if conjunctive else TRUE
        free, height = terms.joined(free, part.free), max(height, part.height)
    content = (conjunctive, frozenset(parts))
    own = {"conjunctive": conjunctive, "parts": tuple(parts), "_truth": None if parts else conjunctive}
    return _new(Junction, _content=content, _hash=hash(content), free=free, height=height, **own)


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
        return _junction(not formula.conjunctive, [part.negation for part in formula.parts])
    if isinstance(formula, Quantifier):
        return _quantifier(not formula.universal, formula._bound, formula._body.negation, formula.height)
    raise KernelError("a formula is needed")


def _quantifier(universal: bool, bound: Symbol, body: Formula, height: int) -> Quantifier:
    content, own = (universal, bound, body), {"universal": universal, "_bound": bound, "_body": body}
    return _new(Quantifier, _content=content, _hash=hash(content), free=body.free - {bound}, height=height, **own)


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


def _bind_each(universal: bool, variables: Symbol | Iterable[Symbol], body: Formula) -> Formula:
    for variable in reversed([variables] if isinstance(variables, Symbol) else list(variables)):
        body = _bind(universal, variable, body)
    return body


def forall(variables: Symbol | Iterable[Symbol], body: Formula) -> Formula:
    """Quantify over each variable, the first outermost."""
    return _bind_each(True, variables, body)


def exists(variables: Symbol | Iterable[Symbol], body: Formula) -> Formula:
    return _bind_each(False, variables, body)


def within(index: Operand, low: Operand, high: Operand) -> Formula:
    return all_of(ge(index, low), le(index, high))


def for_each(index: Symbol, low: Operand, high: Operand, body: Formula) -> Formula:
    return forall(index, implies(within(index(), low, high), body))


def for_some(index: Symbol, low: Operand, high: Operand, body: Formula) -> Formula:
    return exists(index, all_of(within(index(), low, high), body))


def instantiate(formula: Formula, values: Mapping[Symbol, Value]) -> Formula:
    """Replace symbols by values in a formula, all at once."""
    return _instantiate(formula, terms._checked(values))


def _instantiate(formula: Formula, pairs: terms.Pairs) -> Formula:
    if not (pairs := terms._among(formula.free, pairs)):
        return formula
    if isinstance(formula, Relation):
        return relation(formula.sign, terms._image(formula.term, pairs))
    if isinstance(formula, Junction):
        return _junction(formula.conjunctive, [_instantiate(part, pairs) for part in formula.parts])
    if not isinstance(formula, Quantifier):
        raise KernelError("a formula is needed")
    bound, body = formula._bound, formula._body
    if terms._fits_under(bound, pairs):
        # Renaming at every level would take time exponential in the depth.
        body = _instantiate(body, pairs)
        if body.height + 1 == formula.height:
            return _quantifier(formula.universal, bound, body, formula.height)
        pairs = frozenset()
    variable = terms.unused(body.free | terms.symbols_in(value for _, value in pairs), bound)
    return _bind(formula.universal, variable, _instantiate(body, pairs | {(bound, variable)}))
