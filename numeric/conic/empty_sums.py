"""`log(exp(u) + S)` is read through `log(S)`, which has no value where `S` is a sum of no terms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofs.functions.exponential import LOG_ADD_EXP, LOGISTIC
from proofs.functions.recognition import Match
from proofs.functions.spelling import Context, product_of, summands
from proofs.language.build import ONE, ZERO, add, compare, multiply
from proofs.language.syntax import Add, Call, Comparison, Expr, Fold


def with_empty_sums(match: Match, context: Context) -> Iterator[tuple[Comparison, Expr]]:
    """For each argument that is such a logarithm: that it has terms, and the value of the whole where it has none."""
    reading = match.reading
    for position, argument in enumerate(reading.arguments if match.function in (LOGISTIC, LOG_ADD_EXP) else ()):
        other = reading.arguments[1 - position] if match.function is LOG_ADD_EXP else ZERO
        for term in filter(context.varies, summands(argument)):
            if isinstance(term, Call) and term.function == "log":
                has_terms = compare(_count(term.arguments[0], context), ">", ZERO)
                yield has_terms, add(multiply(reading.factor, other), reading.rest)


def _count(total: Expr, context: Context) -> Expr:
    match product_of(total, context).sole:
        case Fold("sum", body) as fold:
            return replace(fold, body=_count(body, context))
        case Add(terms):
            return add(*(_count(term, context) for term in terms))
    return ONE
