"""The products, squares and sums of facts that could cancel a given monomial.

Linear arithmetic then picks a certificate among them. Under a sum the same work is done for a generic index, and each
fact found there is summed.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, partial

from proofs.kernel import (
    Atom,
    Fold,
    Formula,
    Monomial,
    Relation,
    Symbol,
    Term,
    Theorem,
    add,
    disjuncts,
    fresh,
    from_monomial,
    square,
    sum_termwise,
    summation,
)
from proofs.tactics.binders import summands_of
from proofs.tactics.budget import spend
from proofs.tactics.clauses import Occurrence, occurrences
from proofs.tactics.consequences import (
    about_atom,
    about_pairs,
    between_norms,
    simplified,
    terms_below_sums,
    times_fact,
    times_signed,
    transformed,
)
from proofs.tactics.context import Context
from proofs.tactics.evidence import discharge_evident, evident, instances
from proofs.tactics.linear import Fact, derive, fact
from proofs.tactics.monomials import about_indices, factorisations, sums, times
from proofs.tactics.signs import either_sign
from proofs.tactics.simplification import Simplifier, simplify

MAX_DEPTH = 2
MAX_TERMS = 60


class Saturation:
    """The facts of one context, indexed by their monomials."""

    def __init__(self, context: Context, parent: Saturation | None = None) -> None:
        self.context, self.parent = context, parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.facts: dict[tuple[str, Term], Fact] = {}
        self.conditional: dict[object, Theorem] = {}
        """Instances of for-all facts that are not a single comparison."""
        self.monomials: dict[Monomial, None] = {}
        self.atoms: dict[Atom, None] = {}
        self._holding: dict[Monomial, list[Fact]] = {}
        self.seen: dict[Occurrence, None] = {}
        self._instantiated, self._related = 0, False
        self._levels: dict[Term, tuple[Symbol, Saturation]] = {}
        self._lifted: set[tuple[Term, Monomial]] = set()

    def learn(self, known: Fact, generation: int = 0) -> None:
        """Add a fact that others may be multiplied with."""
        known = simplified(known, self.context)
        if (known.sign, known.term) in self.facts or len(known.term.monomials) > MAX_TERMS * 4:
            return
        spend()
        self.facts[known.sign, known.term] = known
        for monomial, _ in known.term.monomials if known.sign != "!=" else ():
            self._holding.setdefault(monomial, []).append(known)
        self.notice(known.term)
        for other in transformed(known, self.context) if generation < 2 else ():
            self.learn(other, generation + 1)

    def notice(self, term: Term) -> None:
        self.monomials.update((monomial, None) for monomial, _ in term.monomials if monomial)
        for atom in term.atoms:
            if atom not in self.atoms and not any(atom in level.atoms for level in self._ancestors()):
                self.atoms[atom] = None
                self.seen.update(dict.fromkeys(occurrences(atom.term)))
                if isinstance(atom, Fold) and not self.parent:
                    step = Simplifier(canonical=True).run(atom.term, self.context)
                    if step.after != atom.term:
                        self.learn(fact(step.theorem), 2)
                for theorem in about_atom(atom, self.context):
                    self.learn(fact(theorem), 1)

    def instantiate(self) -> None:
        """Learn the for-all facts at the indices seen so far."""
        if self._instantiated == len(self.seen):
            return
        self._instantiated = len(self.seen)
        for found in instances(list(self.seen), self.context):
            spend()
            parts = disjuncts(found.conclusion)
            # An instance that may be out of range is kept for a split on the index, and calls for no further ones.
            self.admit(found if any(map(about_indices, parts)) else discharge_evident(found, self.context))

    def admit(self, theorem: Theorem) -> None:
        if isinstance(theorem.conclusion, Relation):
            self.learn(fact(theorem))
        else:
            self.conditional[theorem.conclusion] = theorem

    def relate(self) -> None:
        """Learn what holds between pairs of the atoms here and above."""
        if self._related:
            return
        self._related = True

        def atoms() -> list[Atom]:
            return [atom for level in (self, *self._ancestors()) for atom in level.atoms]

        def by_linear(goal: Formula) -> Theorem | None:
            found = evident(goal, self.context)
            return found or (derive(goal, list(self.facts.values())) if isinstance(goal, Relation) else None)

        for theorem in terms_below_sums(atoms(), self.context) if self.depth < MAX_DEPTH else ():
            self.learn(fact(theorem), 2)
        for theorem in about_pairs(atoms(), self.context, by_linear):
            self.learn(fact(theorem), 1)
        for known in between_norms(atoms(), self.context):
            self.learn(known, 2)

    def _ancestors(self) -> Iterator[Saturation]:
        level = self.parent
        while level:
            yield level
            level = level.parent

    def holding(self, monomial: Monomial) -> list[Fact]:
        return self._holding.get(monomial, []) + (self.parent.holding(monomial) if self.parent else [])

    def candidates(self, monomial: Monomial, nonlinear: bool) -> Iterator[Fact]:
        """Facts that mention the monomial, beyond those learnt."""
        offered = set()
        for known in self._candidates(monomial, nonlinear):
            if known is not None and len(known.term.monomials) <= MAX_TERMS:
                key = (known.sign, known.term)
                if key not in offered:
                    offered.add(key)
                    spend(1 + len(known.term.monomials) // 3)
                    yield simplified(known, self.context)

    def _candidates(self, monomial: Monomial, nonlinear: bool) -> Iterator[Fact | None]:
        term = from_monomial(monomial)
        if signed := either_sign(term, self.context):
            yield fact(signed[1])
        if nonlinear:
            yield from self._products(monomial)
            yield from self._squares(monomial)
        for count in (
            dict.fromkeys(count for atom in sums(term) for count in atom.counts) if self.depth < MAX_DEPTH else ()
        ):
            index, level = self._level(count)
            for body in summands_of(monomial, count, index):
                for own, _ in body.monomials:
                    for known in (*level.holding(own), *level.candidates(own, nonlinear)):
                        if index in known.term.free:
                            spend(len(known.term.monomials) * len(own) // 4)
                            total = summation(index, 1, count, known.term)
                            yield Fact("=" if known.sign == "=" else ">=", total, partial(_summed, index, count, known))

    def _level(self, count: Term) -> tuple[Symbol, Saturation]:
        if count not in self._levels:
            index = fresh()
            self._levels[count] = index, Saturation(self.context.within(index, 1, count), self)
        index, level = self._levels[count]
        for monomial in [monomial for monomial in self.monomials if (count, monomial) not in self._lifted]:
            self._lifted.add((count, monomial))
            for body in summands_of(monomial, count, index):
                level.notice(body)
        level.instantiate()
        level.relate()
        return index, level

    def _products(self, monomial: Monomial) -> Iterator[Fact | None]:
        for part, rest in factorisations(monomial):
            for known in self.holding(part) if part and rest else ():
                yield times_signed(known, from_monomial(rest), self.context)
                if _is_news(known) and _key(part) <= _key(rest):
                    yield from (times_fact(known, other) for other in self.holding(rest) if _is_news(other))
        # A lone multiplier, such as alpha[i], meets a constraint only through the constraint's constant.
        for known in self._holding.get((), []) if len(monomial) == 1 == monomial[0][1] else ():
            if len(known.term.monomials) > 2 and not known.term.whole:
                yield times_signed(known, from_monomial(monomial), self.context)

    def _squares(self, monomial: Monomial) -> Iterator[Fact | None]:
        """`w (p + c q)^2` for a monomial `w p q`, where `w p^2` and `w q^2` are in play."""

        def in_play(own: Monomial) -> bool:
            return not own or any(own in level.monomials for level in (self, *self._ancestors()))

        for weight, p, q in _as_cross_term(monomial):
            ends = wpp, wqq = _weighted_square(weight, p), _weighted_square(weight, q)
            if any(map(in_play, ends)) and all(in_play(m) or self._is_constant(m) for m in ends):
                for ratio in self._ratios(monomial, wpp, wqq):
                    base = from_monomial(p) + from_monomial(q, ratio)
                    known = Fact(">=", base * base, partial(square, base))
                    yield times_signed(known, from_monomial(weight), self.context)

    def _is_constant(self, monomial: Monomial) -> bool:
        return len(monomial) <= 2 and simplify(from_monomial(monomial), self.context).after.constant is not None

    def _ratios(self, cross: Monomial, first: Monomial, second: Monomial) -> Iterable[Fraction]:
        """1, -1, and the ratios that complete the square in a fact."""
        found = [Fraction(1), Fraction(-1)]
        for term in self._shapes(cross):
            b = term.coefficient(cross)
            found += [b / (2 * a) for a in [term.coefficient(first)] if a]
            found += [2 * c / b for c in [term.coefficient(second)] if c]
        return list(dict.fromkeys(found))[:6]

    def _shapes(self, monomial: Monomial) -> list[Term]:
        """The facts' terms in which the monomial occurs, as seen from this level."""
        own = [known.term for known in self._holding.get(monomial, [])]
        if not self.parent:
            return own
        (count, index), *_ = ((c, i) for c, (i, level) in self.parent._levels.items() if level is self)
        for outer, _ in summation(index, 1, count, from_monomial(monomial)).monomials:
            for term in self.parent._shapes(outer):
                own.append(add(body * c for m, c in term.monomials for body in summands_of(m, count, index)[:1]))
        return [term for term in own if term.coefficient(monomial)]


def _as_cross_term(monomial: Monomial) -> Iterator[tuple[Monomial, Monomial, Monomial]]:
    """Each `w`, `p` and `q` with this product, where `p` comes after `q`."""
    for rest, weight in factorisations(monomial, 32):
        yield from ((weight, p, q) for p, q in _unordered_factorisations(rest))


@lru_cache(maxsize=1024)
def _unordered_factorisations(monomial: Monomial) -> tuple[tuple[Monomial, Monomial], ...]:
    return tuple((p, q) for p, q in factorisations(monomial, 32) if _key(p) > _key(q))


@lru_cache(maxsize=4096)
def _weighted_square(weight: Monomial, base: Monomial) -> Monomial:
    return times(weight, times(base, base))


def _is_news(known: Fact) -> bool:
    """Whether it is an inequality that says more than the weak sign of one monomial."""
    return known.sign == ">" or (known.sign == ">=" and len(known.term.monomials) > 1)


def _key(monomial: Monomial) -> list[tuple[str, int]]:
    return [(atom.key, power) for atom, power in monomial]


def _summed(index: Symbol, count: Term, known: Fact) -> Theorem:
    return sum_termwise(index, 1, count, known.theorem)
