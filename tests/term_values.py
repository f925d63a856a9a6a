"""Exact values of kernel terms, by their definition and with no use of the normal form."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping
from fractions import Fraction

from proofs.kernel import Atom, Call, Entry, Fold, Formula, Junction, Quantifier, Relation, Symbol, Term
from proofs.tactics.clauses import opened

Values = Mapping[Symbol, Fraction | int | Callable[..., Fraction | int]]


class IrrationalError(ArithmeticError):
    """The value is not known to be rational."""


def evaluate(term: Term, values: Values) -> Fraction:
    """The term's value, where a scalar maps to a number and a family to a function of its indices."""
    atoms = {atom: Fraction(_atom(atom, values)) for atom in term.atoms}
    return sum((c * math.prod(atoms[a] ** p for a, p in monomial) for monomial, c in term.monomials), Fraction(0))


def _atom(atom: Atom, values: Values) -> Fraction | int:
    if isinstance(atom, Entry):
        value = values[atom.symbol]
        return value(*(int(evaluate(index, values)) for index in atom.indices)) if callable(value) else value
    if isinstance(atom, Call):
        return _call(atom.function, evaluate(atom.arguments[0], values), evaluate(atom.arguments[-1], values))
    if not isinstance(atom, Fold):
        raise TypeError(atom)
    indices, body = opened(atom)
    points = itertools.product(*(range(1, int(evaluate(count, values)) + 1) for count in atom.counts))
    terms = [evaluate(body, {**values, **dict(zip(indices, point, strict=True))}) for point in points]
    return sum(terms) if atom.kind == "sum" else math.prod(terms) if atom.kind == "prod" else max(terms, default=0)


def _call(function: str, x: Fraction, y: Fraction) -> Fraction | int:
    root = Fraction(math.isqrt(abs(x.numerator)), math.isqrt(x.denominator))
    match function:
        case "inv":
            return 1 / x if x else 0
        case "abs":
            return abs(x)
        case "max":
            return max(x, y)
        case "floor":
            return math.floor(x)
        case "step" | "delta":
            return int(x >= 0 if function == "step" else x == 0)
        case "binomial":
            return math.comb(int(x), int(y)) if min(x, y) >= 0 else 0
        case "pow" if y.denominator == 1 or x <= 0:
            return 1 if y == 0 else x**y.numerator if x and y.denominator == 1 else 0
        case "sqrt" if x < 0 or root * root == x:
            return root if x > 0 else 0
        case "exp" if x == 0:
            return 1
        case "log" if x <= 0 or x == 1:
            return 0
    raise IrrationalError(f"{function} at {x}")


def holds(formula: Formula, values: Values, integers: range = range(-3, 12)) -> bool:
    """Whether the formula holds, with each quantifier over an integer tried on `integers` only."""
    if isinstance(formula, Relation):
        value = evaluate(formula.term, values)
        return {">=": value >= 0, ">": value > 0, "=": value == 0, "!=": value != 0}[formula.sign]
    if isinstance(formula, Junction):
        return (all if formula.conjunctive else any)(holds(part, values, integers) for part in formula.parts)
    if not isinstance(formula, Quantifier):
        raise TypeError(formula)
    variable, body = formula.open()
    if variable.sort != "integer" or variable.arity:
        raise ValueError("only quantifiers over an integer can be evaluated")
    return (all if formula.universal else any)(holds(body, {**values, variable: k}, integers) for k in integers)
