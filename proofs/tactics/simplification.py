"""Rewriting a term with equations that the context justifies, under binders and inside calls."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from proofs.kernel import (
    ZERO,
    Atom,
    Call,
    Entry,
    Fold,
    Formula,
    Monomial,
    Relation,
    Symbol,
    Term,
    Theorem,
    add,
    call,
    combine,
    computed,
    eq,
    fold,
    fold_termwise,
    from_monomial,
    ge,
    le,
    multiply,
    substitute,
    summation,
)
from proofs.tactics.binders import inside, sum_over, total
from proofs.tactics.clauses import Clause, Occurrence, clauses_of, matches, occurrences
from proofs.tactics.context import Context
from proofs.tactics.evidence import discharge_evident, evident, instance
from proofs.tactics.lemmas import equal_at
from proofs.tactics.logic import Unproved, by_cases, term_of
from proofs.tactics.monomials import about_indices, by_power, calls, leading, quotient, sums
from proofs.tactics.products import simpler_product
from proofs.tactics.ranges import align, solve_for, split_at_jump
from proofs.tactics.reductions import Reduction, expand_call, on_diagonal, reduce_call

MAX_PASSES = 60

_HAS_CALL = re.compile(r"\w\(")


@dataclass(frozen=True)
class Rewrite:
    before: Term
    after: Term
    theorem: Theorem
    """`before = after`."""


@dataclass(frozen=True)
class Equation:
    """An equation, perhaps for all indices in some ranges, and which of its monomials is to be replaced.

    Under a quantifier, `left` only says which family that is: any entry of it will do.
    """

    theorem: Theorem
    left: Term


@dataclass(frozen=True, eq=False)
class Rule:
    clause: Clause
    left: Term

    @computed
    def symbols(self) -> frozenset[Symbol]:
        return self.left.free.difference(self.clause.variables)

    @computed
    def triggers(self) -> tuple[Occurrence, ...]:
        return tuple(occurrences(self.left))

    def reduce(self, monomial: Monomial, context: Context) -> Reduction | None:
        term, variables = from_monomial(monomial), self.clause.variables
        for values in matches(variables, self.triggers, occurrences(term)) if self.symbols <= term.free else ():
            left = substitute(self.left, dict(zip(variables, values, strict=True))).monomials
            if len(left) == 1 and left[0][0] and quotient(monomial, left[0][0]) is not None:
                found = instance(self.clause, values, context)
                found = found and discharge_evident(found, context)
                if found and (equation := _equation([found.conclusion])) and equation.coefficient(left[0][0]):
                    return left[0][0], found
        return None


def _equation(literals: Sequence[Formula]) -> Term | None:
    last = literals[-1] if literals else None
    return last.term if isinstance(last, Relation) and last.sign == "=" else None


def _standing_rule(clause: Clause) -> Rule | None:
    """The rule of a fact that lowers a power of one entry, as `y^2 = 1` does, or that multiplies out to a delta."""
    if len(clause.body) > 1 or (term := _equation(clause.body or clause.literals)) is None:
        return None
    if len(term.atoms) == 1 and isinstance(term.atoms[0], Entry) and max(by_power(term, term.atoms[0])) > 1:
        return Rule(clause, from_monomial(leading(term)[0]))
    contractions = [atom for atom in sums(term) if term.coefficient(((atom, 1),))]
    if contractions and any(atom.free <= set(clause.variables) for atom in calls(term, "delta")):
        return Rule(clause, max(contractions, key=lambda atom: len(atom.counts)).term)
    return None


def solved_rule(clause: Clause) -> Rule | None:
    """The rule that replaces an entry which the equation gives in terms of other symbols."""
    if (term := _equation(clause.body or clause.literals)) is None:
        return None
    entries = [atom for atom in term.atoms if isinstance(atom, Entry) and set(clause.variables) <= atom.free]
    linear = [
        atom for atom in entries if (c := term.coefficient(((atom, 1),))) and atom not in (term - atom.term * c).atoms
    ]

    def rank(atom: Entry) -> tuple[bool, ...]:
        c = term.coefficient(((atom, 1),))
        rest = term - atom.term * c
        later = any(index.coefficient(()) > 0 for index in atom.indices)
        return (
            not atom.whole or (rest / c).whole,
            atom.symbol not in rest.free,
            later,
            c == 1,
            atom.symbol.sort != "size",
        )

    best = max(linear, key=rank, default=None)
    if best is None or not rank(best)[0] or best.symbol in clause.variables:
        return None
    # Replacing an entry by a sum of others of its family, as P = P*P would, never ends.
    return None if any(best.symbol in atom.free for atom in sums(term)) else Rule(clause, best.term)


def _standing_rules(context: Context, canonical: bool) -> tuple[Rule, ...]:
    def work() -> tuple[Rule, ...]:
        own = [_standing_rule(clause) for clause in context.own_clauses]
        if canonical:
            on_indices = (c for c in context.own_clauses if len(c.literals) == 1 and about_indices(c.literals[0]))
            own += [solved_rule(clause) for clause in on_indices if not clause.variables]
        return (_standing_rules(context.parent, canonical) if context.parent else ()) + tuple(filter(None, own))

    return context.remember(("rules", canonical), work) or ()


@dataclass(frozen=True)
class Simplifier:
    rules: tuple[Rule, ...] = ()
    canonical: bool = False
    """Also give ranges, exponentials and logarithms one form. That suits a comparison, not a reader."""
    roots_as_exp: bool = False
    """Write a square root as the other powers are written, so that they can be compared."""

    @computed
    def _free(self) -> frozenset[Symbol]:
        return frozenset(each for rule in self.rules for literal in rule.clause.literals for each in literal.free)

    def run(self, term: Term, context: Context) -> Rewrite:
        current, certificate = term, []
        for _ in range(MAX_PASSES):
            steps = []
            for monomial, c in current.monomials:
                if found := monomial and self._reduction(monomial, context):
                    left, equation = found
                    if own := term_of(equation).coefficient(left):
                        steps.append((from_monomial(quotient(monomial, left) or (), c / own), equation))
            if not steps:
                break
            certificate += steps
            current -= add(multiplier * term_of(equation) for multiplier, equation in steps)
        return Rewrite(term, current, combine(eq(term, current), certificate))

    def _rules(self, context: Context) -> tuple[Rule, ...]:
        return self.rules + _standing_rules(context, self.canonical)

    def _reduction(self, monomial: Monomial, context: Context) -> Reduction | None:
        return context.remember((self, monomial), lambda: next(filter(None, self._reductions(monomial, context)), None))

    def _reductions(self, monomial: Monomial, context: Context) -> Iterator[Reduction | None]:
        rules = self._rules(context)
        yield from (rule.reduce(monomial, context) for rule in rules)
        for atom, power in monomial:
            if _HAS_CALL.search(atom.key) or self.canonical or any(rule.symbols <= atom.free for rule in rules):
                inner = context.remember((self, atom), lambda atom=atom: self._inside(atom, context))  # type: ignore[misc]
                yield inner and (((atom, 1),), inner)
            if isinstance(atom, Call):
                yield reduce_call(atom, power, monomial, context)
                yield self._expansion(atom, monomial, context) if self.canonical else None

    def _expansion(self, atom: Call, monomial: Monomial, context: Context) -> Reduction | None:
        return expand_call(atom, dict(monomial)[atom], context, self.roots_as_exp)

    def _part(
        self, parts: Sequence[Term], build: Callable[..., Term], context: Context, whole: bool = True
    ) -> Theorem | None:
        """The equation for `build(*parts)` that simplifying one of the parts gives."""
        for k, part in enumerate(parts):
            if (step := self.run(part, context)).after != part and (step.after.whole or not whole):
                return equal_at(build, parts, k, step.after, step.theorem)
        return None

    def _inside(self, atom: Atom, context: Context) -> Theorem | None:
        if isinstance(atom, Entry):
            return self._part(atom.indices, atom.symbol, context, not atom.symbol.function)
        if isinstance(atom, Call):
            return self._part(
                atom.arguments, lambda *parts: call(atom.function, *parts), context, atom.function == "binomial"
            )
        if not isinstance(atom, Fold):
            return None
        indices, body = atom.open(context.free | self._free)

        def refold(*counts: Term) -> Term:
            term = body
            for index, count in zip(indices, counts, strict=True):
                term = fold(atom.kind, index, 1, count, term)
            return term

        if (found := self._part(atom.counts, refold, context)) is not None:
            return found
        ranges = [(index, 1, count) for index, count in zip(indices, atom.counts, strict=True)]
        step = self.run(body, inside(ranges, context))
        if step.after != body:
            if atom.kind == "sum":
                return sum_over(ranges, step.theorem)
            return fold_termwise(atom.kind, indices[0], atom.counts[0], body, step.after, step.theorem)
        if atom.kind == "vector" and self.canonical and (found := on_diagonal(indices[0], body)):
            return fold_termwise(atom.kind, indices[0], atom.counts[0], body, body - term_of(found), found)
        if atom.kind == "prod" and self.canonical:
            return simpler_product(atom, context)
        return self._within_sum(ranges, body, context) if atom.kind == "sum" else None

    def _within_sum(self, ranges: list[tuple[Symbol, int, Term]], body: Term, context: Context) -> Theorem | None:
        for index, _, count in ranges:
            others = [own for own in ranges if own[0] is not index]
            for jump in calls(body, "delta"):
                at = solve_for(index, jump.arguments[0])
                if at is not None and (found := self._sift(index, count, at, body, inside(others, context))):
                    return sum_over(others, found)
        for index, _, count in ranges:
            summand = total([own for own in ranges if own[0] is not index], body) if len(ranges) > 1 else body
            found = split_at_jump(index, count, summand, context)
            if found := found or (align(index, count, summand, context) if self.canonical else None):
                return found
        return self._partial_sum(ranges, body, context)

    def _sift(self, index: Symbol, count: Term, at: Term, body: Term, context: Context) -> Theorem | None:
        """A sum whose terms vanish except at one index is that term, if the index is in range."""
        conditions = [ge(at, 1), le(at, count)]
        undecided = [condition for condition in conditions if not evident(condition, context)]
        value = substitute(body, {index: at}) * multiply(call("step", condition.term) for condition in undecided)
        goal = eq(summation(index, 1, count, body), value)
        if not undecided:
            # The parts on either side go at once: under further sums their ranges would depend on other indices.
            if (parts := split_at_jump(index, count, body, context)) is None:
                return None
            sides = self.run(goal.term - term_of(parts), context)
            return combine(goal, [(1, parts), (1, sides.theorem)]) if sides.after == ZERO else parts

        def decide(local: Context, pending: list[Relation]) -> Theorem:
            if pending:
                return by_cases(pending[0], goal, lambda case: decide(local.knowing(case), pending[1:]))
            if (step := Simplifier().run(goal.term, local)).after != ZERO:
                raise Unproved(goal)
            return step.theorem

        try:
            return None if any(evident(c.negation, context) for c in undecided) else decide(context, undecided)
        except Unproved:
            return None

    def _partial_sum(self, ranges: list[tuple[Symbol, int, Term]], body: Term, context: Context) -> Theorem | None:
        """Apply a rule for a sum to the part of a larger sum that runs over some of its indices."""
        free = body.free.union(*(count.free for _, _, count in ranges))
        for rule in (rule for rule in self._rules(context) if sums(rule.left) and rule.symbols <= free):
            for own in itertools.combinations(ranges, len(sums(rule.left)[0].counts)):
                others = [one for one in ranges if one not in own]
                for monomial, c in total(own, body).monomials if others else ():
                    if found := rule.reduce(monomial, inside(others, context)):
                        multiplier = from_monomial(quotient(monomial, found[0]) or (), c)
                        return sum_over(others, combine(eq(multiplier * term_of(found[1])), [(multiplier, found[1])]))
        return None


def simplify(term: Term, context: Context) -> Rewrite:
    """Cancel and decide what the context allows: `t * (1/t)`, `y^2`, `sqrt(t)^2`, steps, deltas, `Q * inv(Q)`."""
    return Simplifier().run(term, context)


def rules_of(equations: Sequence[Theorem | Equation]) -> tuple[Rule, ...]:
    rules: list[Rule | None] = []
    for equation in equations:
        if isinstance(equation, Theorem):
            rules += map(solved_rule, clauses_of(equation))
            continue
        for clause in clauses_of(equation.theorem):
            lefts = [from_monomial(m) for m, _ in (_equation(clause.body or clause.literals) or ZERO).monomials if m]
            like = [left for left in lefts if _outline(left) == _outline(equation.left)]
            if like:
                rules.append(Rule(clause, equation.left if equation.left in like else like[0]))
    return tuple(filter(None, rules))


def _outline(term: Term) -> list[str]:
    """The families and functions of a monomial, without its indices."""
    return sorted(re.findall(r"[\w~]+(?=:r|:i[1-9]|\()|sum", term.key))


def rewrite(term: Term, equations: Sequence[Theorem | Equation], context: Context) -> Rewrite:
    """Simplify, and also use each equation from left to right wherever its guards hold."""
    return Simplifier(rules_of(equations)).run(term, context)
