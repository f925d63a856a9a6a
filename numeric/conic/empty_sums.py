"""`log(S)` has no value where `S` is a sum of no terms, but its cones take it as minus infinity there."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofs.functions.exponential import LOG_ADD_EXP, LOG_SUM_EXP, LOGISTIC
from proofs.functions.recognition import Match
from proofs.functions.spelling import Context, product_of, summands
from proofs.language.build import ONE, ZERO, add, compare, conjuncts_of, multiply
from proofs.language.syntax import Add, Call, Comparison, Connective, Constraint, Expr, Fold, Problem, Range
from proofs.language.trees import all_names, free_names, fresh_name, walk
from proofs.meaning.domain import Edge, problem_conditions
from proofs.reading.conditions import guarded_constraint


def with_empty_sums(match: Match, context: Context) -> Iterator[tuple[Comparison, Expr]]:
    """`log(exp(u) + S)` is read through `log(S)`. For each such `S`: that it has terms, and the whole without them."""
    reading = match.reading
    for position, argument in enumerate(reading.arguments if match.function in (LOGISTIC, LOG_ADD_EXP) else ()):
        other = reading.arguments[1 - position] if match.function is LOG_ADD_EXP else ZERO
        for term in filter(context.varies, summands(argument)):
            if isinstance(term, Call) and term.function == "log":
                has_terms = compare(_count(term.arguments[0], context), ">", ZERO)
                yield has_terms, add(multiply(reading.factor, other), reading.rest)


def entries_with_terms(match: Match, context: Context) -> Iterator[Comparison]:
    """`log(sum(S[i] ...))` is read through each `log(S[i])`. Only the entries that meet this add anything."""
    entry = match.reading.arguments[0]
    if match.function is LOG_SUM_EXP and isinstance(entry, Call) and entry.function == "log":
        yield compare(_count(entry.arguments[0], context), ">", ZERO)


def needed_terms(problem: Problem, context: Context) -> Iterator[Constraint]:
    """For each sum that the domain needs to be positive: that it has a term."""
    variables = {each.name for each in problem.variables}
    for need in (need for need in problem_conditions(problem) if need.kind == "domain"):
        guards, requirement = need.guards, need.requirement
        if isinstance(need, Edge):
            guards, requirement = (*guards, Connective("not", (need.vanishing,))), need.interior
        if any(not variables.isdisjoint(free_names(guard)) for guard in guards):
            continue
        for part in conjuncts_of(requirement):
            if isinstance(part, Comparison) and part.relations == (">",) and part.operands[1] == ZERO:
                count = _count(part.operands[0], context)
                if any(isinstance(each, Fold) for each in walk(count)):
                    yield guarded_constraint(compare(count, ">=", ONE), guards)


def _count(total: Expr, context: Context) -> Expr:
    match product_of(total, context).sole:
        case Fold("sum", body) as fold:
            return replace(fold, body=_count(body, context))
        case Call("sum", [vector]) if len(shape := context.shape(vector)) == 1:
            return Fold("sum", ONE, (Range(fresh_name("k", all_names(vector)), ONE, shape[0]),))
        case Add(terms):
            return add(*(_count(term, context) for term in terms))
    return ONE
