"""The equations that define a family by recursion."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import cast

from proofs.language.build import constant_of
from proofs.language.syntax import Connective, Constraint, Defining, Name, Quantified, Range, Statement, Subscript


def equations_in(facts: Iterable[Statement]) -> Iterator[Constraint]:
    """The lines of the definitions by recursion among some hypotheses."""
    for fact in facts:
        match fact:
            case Defining():
                yield Constraint(fact)
            case Quantified("forall", ranges, Defining() as equation):
                yield Constraint(equation, cast(tuple[Range, ...], ranges))
            case Connective("and", parts):
                yield from equations_in(parts)


def is_recursive(fact: Statement) -> bool:
    return any(equations_in([fact]))


def defined_name(equation: Constraint) -> str:
    return cast(Name, cast(Subscript, equation.comparison.operands[0]).base).text


def is_step(equation: Constraint) -> bool:
    return constant_of(cast(Subscript, equation.comparison.operands[0]).indices[0]) is None
