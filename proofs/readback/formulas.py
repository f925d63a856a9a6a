"""Read formulas as statements, with variables on the left and ranges where the guards give them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from proofs import kernel
from proofs.kernel import Entry, Formula, Junction, Quantifier, Relation, Sign, Symbol, Term, from_monomial
from proofs.language import build, syntax
from proofs.language.syntax import Comparison, Connective, Constraint, Declaration, Name, Quantified, Range, Statement
from proofs.language.trees import walk
from proofs.meaning.lowering import Environment, Interval, lower
from proofs.readback.layout import looks_negative
from proofs.readback.terms import Axis, NotTensorError, Reader


def read_formula(formula: Formula, environment: Environment) -> Statement:
    """A statement that lowers to `formula`."""
    return _statement(formula, Reader.of(environment, formula.free))


def read_constraint(sign: Sign, term: Term, intervals: Sequence[Interval], environment: Environment) -> Constraint:
    """`term >= 0`, or another sign, for all indices in the intervals; between vectors where that hides the last ones.

    An equation may come back with its sides exchanged, and so lower to that of `-term`.
    """
    reader = Reader.of(environment, term.free, intervals)
    if sign in ("=", "!=") and _sides(term, sign, reader)[3]:
        term = -term
    ranges, comparison = _entrywise(sign, term, intervals, reader)
    return Constraint(comparison, ranges)


def read_comparison(sign: Sign, term: Term, environment: Environment) -> Comparison:
    """`term >= 0`, or another sign, with its squares kept whole and its longest part in the variables on the left.

    >>> from proofs.reading.reader import parse_problem
    >>> from proofs.language.source import to_source
    >>> from proofs.meaning.lowering import lower
    >>> problem = parse_problem("given\\n a in R\\nvariables\\n x in R\\n t in R\\nminimize t - (x - a)^2")
    >>> environment = Environment.of(problem)
    >>> to_source(read_comparison(">", lower(problem.objective, environment), environment))
    '(x - a)^2 < t'
    """
    reader = Reader.of(environment, term.free)
    summands = {each: lower(each, environment) for each in build.terms_of(reader.read(term))}
    varying = {each: value for each, value in summands.items() if reader.degree(value)} or summands
    main = max(varying, key=lambda each: (reader.degree(varying[each]), len(list(walk(each)))))
    subject = kernel.add(value for each, value in varying.items() if build.is_negated(each) == build.is_negated(main))
    return min(
        build.compare(reader.read(subject), sign, reader.read(subject - term)),
        build.compare(reader.read(-subject), build.MIRRORED[sign], reader.read(term - subject)),
        key=lambda each: [build.is_negated(side) for side in each.operands],
    )


def _part(term: Term, keep: Sequence[bool]) -> Term:
    return kernel.add(from_monomial(*item) for item, kept in zip(term.monomials, keep, strict=True) if kept)


def _is_plain(term: Term) -> bool:
    """Whether it is one name, perhaps with indices."""
    return len(term.atoms) == 1 and isinstance(term.atoms[0], Entry) and term == term.atoms[0].term


def _sides(term: Term, sign: Sign, reader: Reader) -> tuple[Term, Sign, Term, bool]:
    """`term` as a difference of two sides, and whether the second reads better first."""
    varying = [reader.degree(from_monomial(monomial)) > 0 for monomial, _ in term.monomials]
    subject = _part(term, varying if any(varying) else [bool(monomial) for monomial, _ in term.monomials])
    plus = _part(subject, [c > 0 for _, c in subject.monomials])
    minus, rest = plus - subject, term - subject
    if plus.monomials and minus.monomials and not (any(varying) and rest.monomials):
        if sign in (">=", ">") or not any(varying):
            return plus + rest, sign, minus, sign in (">=", ">")
        if _is_plain(plus) != _is_plain(minus):
            return plus, sign, minus, _is_plain(minus)
    flipped = len(minus.monomials) > len(plus.monomials)
    subject, rest = (-subject, -rest) if flipped else (subject, rest)
    if any(varying) and not _is_plain(subject) and rest.atoms and all(c > 0 for _, c in rest.monomials):
        subject, rest = subject + rest, kernel.ZERO
    return (-rest, sign, subject, True) if flipped else (subject, sign, -rest, False)


def _comparison(sign: Sign, term: Term, reader: Reader, axes: Sequence[Axis] = ()) -> Comparison:
    first, _, second, flipped = _sides(term, sign, reader)
    free = {index for index, _ in axes}
    if axes and free.isdisjoint(term.free):
        raise NotTensorError
    scalar = _part(term, [free.isdisjoint(from_monomial(monomial).free) for monomial, _ in term.monomials])
    if axes and scalar.monomials:
        # A scalar on a side of its own stands for each entry, and so needs no `ones`.
        flipped = looks_negative(term - scalar) or (looks_negative(-scalar) and not looks_negative(scalar - term))
        first, second = (scalar, scalar - term) if flipped else (term - scalar, -scalar)
    left, right = (reader.read(side, () if free.isdisjoint(side.free) else axes) for side in (first, second))
    if flipped and sign in (">=", ">"):
        return build.compare(right, build.MIRRORED[sign], left)
    return build.compare(left, sign, right)


def _entrywise(
    sign: Sign, term: Term, intervals: Sequence[Interval], reader: Reader
) -> tuple[tuple[Range, ...], Comparison]:
    for split in range(max(0, len(intervals) - 2), len(intervals)) if sign != "!=" else ():
        hidden = intervals[split:]
        if all(low == kernel.ONE and high.free.isdisjoint(each[0] for each in hidden) for _, low, high in hidden):
            inner, ranges = reader.ranges(intervals[:split], term)
            with suppress(NotTensorError):
                return ranges, _comparison(sign, term, inner, [(index, high) for index, _, high in hidden])
    inner, ranges = reader.ranges(intervals, term)
    return ranges, _comparison(sign, term, inner)


def _statement(formula: Formula, reader: Reader) -> Statement:
    if isinstance(formula, Relation):
        return _comparison(formula.sign, formula.term, reader)
    if isinstance(formula, Junction):
        if not formula.parts:
            truth = build.compare(build.ZERO, "=", build.ZERO)
            return truth if formula.conjunctive else Connective("not", (truth,))
        parts = tuple(_statement(part, reader) for part in formula.parts)
        return Connective("and" if formula.conjunctive else "or", parts)
    if isinstance(formula, Quantifier):
        return _quantified(formula, reader)
    raise TypeError(f"{formula!r} is not a formula")


def _ranged(formula: Formula, universal: bool) -> tuple[Interval, Formula] | None:
    """The range and the body of a quantifier over an index."""
    if not isinstance(formula, Quantifier) or formula.universal != universal:
        return None
    index, body = formula.open()
    if index.sort == "real" or index.arity:
        return None
    parts = list(kernel.disjuncts(body if universal else body.negation))
    ends = []
    for direction in (-1, 1):
        # `i` is outside its range where `low - i > 0` or `i - high > 0`.
        guards = (p for p in parts if isinstance(p, Relation) and p.sign == ">" and p.term.whole)
        guard = next((p for p in guards if index not in (p.term - index() * direction).free), None)
        if guard is None:
            return None
        parts.remove(guard)
        ends.append(index() - guard.term * direction)
    rest = kernel.any_of(*parts)
    return (index, ends[0], ends[1]), rest if universal else rest.negation


def _quantified(formula: Quantifier, reader: Reader) -> Statement:
    intervals: list[Interval] = []
    body: Formula = formula
    while (found := _ranged(body, formula.universal)) is not None:
        intervals.append(found[0])
        body = found[1]
    binders: tuple[Range | Declaration, ...]
    if intervals and formula.universal and isinstance(body, Relation):
        return build.forall(*_entrywise(body.sign, body.term, intervals, reader))
    if intervals:
        inner, binders = reader.ranges(intervals, kernel.ZERO)
        statement = _statement(body, inner)
    else:
        symbol, body = formula.open()
        names, name = reader.names.adding(symbol)
        statement = _statement(body, replace(reader, names=names))
        binders = (_declaration(name, symbol, statement),)
    return Quantified("forall" if formula.universal else "exists", binders, statement)


def _declaration(name: str, symbol: Symbol, statement: Statement) -> Declaration:
    """A formula does not say how long a family is, so its ranges are those over which it is used."""
    nodes = list(walk(statement))
    known = {Name(node.index): node for node in nodes if isinstance(node, Range)}
    uses = [node.indices for node in nodes if isinstance(node, syntax.Subscript) and node.base == Name(name)]
    ranges = []
    for position in range(symbol.arity):
        used = next((known[use[position]] for use in uses if use[position] in known), Range("i", build.ONE, build.ONE))  # type: ignore[index]
        ranges.append(replace(used, index="ijkl"[position] if position < 4 else f"i{position}"))
    return Declaration(name, tuple(ranges), whole=symbol.sort != "real")
