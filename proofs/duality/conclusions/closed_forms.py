"""A variable whose conditions concern one entry at a time, as a formula in the multipliers.

The bounds and kinks of an entry cut the line into intervals. On each, stationarity is one equation, and its root is
clipped to the interval: `1/(a[i] + x[i]) = nu` for `x[i] > 0` gives `x[i] = max(0, 1/nu - a[i])`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from proofs.algebra.polynomials import lowest_terms
from proofs.duality.conclusions.at_index import AtIndex, Conclusion, comparison, search, value_in
from proofs.duality.conclusions.inversion import Inverse, inverted, put
from proofs.duality.proof_steps import for_each_of
from proofs.duality.refusals import NO_PROOF
from proofs.duality.terms import entries, holding, unscaled
from proofs.kernel import (
    FALSE,
    ZERO,
    Call,
    Entry,
    Formula,
    Monomial,
    Relation,
    Symbol,
    Term,
    Theorem,
    add,
    call,
    conjunct,
    disjuncts,
    eq,
    from_monomial,
    ge,
    gt,
    le,
    lt,
    multiply,
    substitute,
    trichotomy,
    weaken,
)
from proofs.language import build
from proofs.language.syntax import Expr, Statement
from proofs.meaning.lowering import lower
from proofs.tactics import Context, Rewrite, Unproved, cases, contradiction, evident, simplify, term_of
from proofs.tactics.monomials import calls, mentions

MAX_KINKS = 3

Signs = tuple[int, ...]
"""For each kink, whether the entry is above it (1), at it (0) or below it (-1)."""


@dataclass(frozen=True)
class Branch:
    """An open interval between kinks, on which `function = level`."""

    signs: Signs
    ends: dict[int, Term]
    """The lower end under 1, and the upper under -1, where it has them."""
    function: Term
    level: Term
    inverse: Inverse | None


@dataclass(frozen=True)
class ClosedForm:
    """`entry = tree`, assuming the provisos."""

    known: AtIndex
    tree: Expr
    provisos: tuple[Relation, ...]
    theorem: Theorem

    @property
    def premise(self) -> list[Statement]:
        return [comparison(each, self.known.indexing) for each in self.provisos]


@dataclass(frozen=True)
class Unknown:
    """One entry of a variable, and the conditions at its index with no introduced variable left in them."""

    entry: Entry
    known: AtIndex
    variables: frozenset[Symbol]
    multipliers: frozenset[Symbol]
    kinks: tuple[Term, ...] = ()
    """The values with which the conditions compare the entry: its bounds, and the corners of its function."""

    @staticmethod
    def of(entry: Entry, known: AtIndex, variables: frozenset[Symbol], multipliers: frozenset[Symbol]) -> Unknown:
        unknown = Unknown(entry, known, variables, multipliers)
        options = (each for choice in known.choices for each in disjuncts(choice.conclusion))
        terms = (each.term for each in options if isinstance(each, Relation) and each.free.isdisjoint(multipliers))
        values = (value_in(term, entry, known.setting) for term in terms if unknown.is_own(term))
        return replace(unknown, kinks=tuple(dict.fromkeys(each for each in values if each is not None))[:MAX_KINKS])

    def is_own(self, term: Term) -> bool:
        """Whether the entry is in the term, and no other entry of any variable is."""
        symbol = self.entry.symbol
        return term.free & self.variables == {symbol} and all(each is self.entry for each, _ in entries(term, symbol))

    def _sides(self, kink: Term) -> dict[int, Formula]:
        gap = self.entry.term - kink
        return {1: gt(gap), 0: eq(gap), -1: lt(gap)}

    def region(self, signs: Signs) -> AtIndex:
        return self.known.assuming(*(self._sides(kink)[sign] for kink, sign in zip(self.kinks, signs, strict=False)))

    @cached_property
    def regions(self) -> list[Signs]:
        """Those that are not evidently empty."""
        found: list[Signs] = [()]
        for _ in self.kinks:
            found = [(*each, sign) for each in found for sign in (1, 0, -1) if not self.region((*each, sign)).absurd]
        return found

    def by_regions(self, goal: Formula, branch: Callable[[Signs, AtIndex], Theorem], signs: Signs = ()) -> Theorem:
        if (here := self.region(signs)).absurd:
            return weaken(here.absurd, goal)
        if len(signs) == len(self.kinks):
            return branch(signs, here)
        kink = self.kinks[len(signs)]
        sign_of = {formula: sign for sign, formula in self._sides(kink).items()}
        options = trichotomy(self.entry.term - kink)
        return cases(options, goal, lambda case: self.by_regions(goal, branch, (*signs, sign_of[case.conclusion])))

    def everywhere(self, goal: Formula) -> Theorem:
        return self.by_regions(goal, lambda _, here: here.prove(goal))

    @cached_property
    def pieces(self) -> list[Branch]:
        """One for each open interval on which an equation holds the entry."""
        return [piece for signs in self.regions if 0 not in signs for piece in self._piece(signs)]

    def _piece(self, signs: Signs) -> Iterator[Branch]:
        here = self.region(signs).without(lambda entry, value: value == ZERO and entry.symbol in self.multipliers)
        equation = next((term_of(each) for each in here.equations if self.is_own(term_of(each))), None)
        if equation is None:
            return
        function = holding(equation, [self.entry.symbol])
        if evident(ge(-function), here.context) or all(c < 0 for _, c in function.monomials):
            equation, function = -equation, -function
        ends: dict[int, Term] = {}
        for kink, sign in zip(self.kinks, signs, strict=True):
            if sign not in ends or evident(ge(sign * (kink - ends[sign])), here.context):
                ends[sign] = kink
        facts = (each.conclusion for each in self.known.facts)
        limits = [each for each in facts if isinstance(each, Relation) and each.sign != "="]
        domain = [each for each in limits if self.is_own(each.term) and each.free.isdisjoint(self.multipliers)]
        domain += [each for each in limits if each.free <= function.free - self.variables]
        inverse = None
        for order in (ge, gt) if ends else (ge,):
            interval = [order(sign * (self.entry.term - end)) for sign, end in ends.items()]
            inverse = inverse or inverted(function, self.entry, [*domain, *interval], self.known.setting)
        yield Branch(signs, ends, function, function - equation, inverse)

    def closed_form(self) -> ClosedForm:
        """A kink, plus how far the entry goes into each piece: `w + max(0, a - w - 1) + min(0, a - w + 1)`."""
        inverses = [(piece, piece.inverse) for piece in self.pieces if piece.inverse]
        if not inverses or len(inverses) < sum(0 not in signs for signs in self.regions):
            raise Unproved(FALSE)
        known, provisos = self.known, []
        for piece, inverse in inverses:
            for proviso in (gt(unscaled(each.term, known.setting)) for each in inverse.provisos_at(piece.level)):
                if theorem := replace(self, known=known)._settled(proviso):
                    known = known.knowing(theorem)
                elif piece.ends and (len(inverses) > 1 or known.indexing.varies(proviso.term)):
                    raise Unproved(proviso)
                else:
                    provisos.append(proviso)
        under = replace(self, known=known.assuming(*provisos))
        roots = [_simplest(inverse.at(piece.level), under.known.context) for piece, inverse in inverses]
        joints = [a.ends[1] for a in self.pieces for b in self.pieces if 1 in a.ends and a.ends[1] == b.ends.get(-1)]
        start = ZERO if ZERO in joints or not joints else joints[0]
        if self.pieces[1:] and not joints:
            raise Unproved(FALSE)
        origins = [piece.ends[piece.signs[self.kinks.index(start)]] if joints else ZERO for piece in self.pieces]
        clipped = map(under._clipped, self.pieces, (root.after for root in roots), origins)
        tree = build.add(known.indexing.scalar(start), *clipped)
        goal = eq(self.entry.term, lower(tree, known.indexing.environment))

        def branch(signs: Signs, here: AtIndex) -> Theorem:
            placed = [each for piece, inverse in inverses for each in under._placed(piece, inverse, signs, here)]
            bounds = [each for each in here.facts if each.conclusion.free.isdisjoint(self.multipliers)]
            return search(goal, here.setting.knowing(*bounds, *placed, *(root.theorem for root in roots)))

        return ClosedForm(known, tree, tuple(provisos), under.by_regions(goal, branch))

    def _settled(self, proviso: Relation) -> Theorem | None:
        """The proviso, if it follows at this index, or if without it all entries are at a bound that is infeasible."""
        if found := evident(proviso, self.known.context):
            return found
        with suppress(*NO_PROOF):
            return self.everywhere(proviso)
        intervals = self.known.indexing.intervals
        denied = replace(self, known=self.known.assuming(proviso.negation))
        constraints = [each for each in self.known.facts if each.conclusion.free.isdisjoint(self.multipliers)]
        for kink in self.kinks if proviso.free.isdisjoint(index for index, _, _ in intervals) else ():
            with suppress(*NO_PROOF):
                stuck = for_each_of(intervals, denied.everywhere(eq(self.entry.term, kink)))
                absurd = search(FALSE, self.known.setting.knowing(*constraints, stuck))
                return contradiction(proviso, lambda _: absurd)  # noqa: B023
        return None

    def _can_be(self, kink: Term) -> bool:
        return not self.known.assuming(eq(self.entry.term - kink)).absurd

    def _clipped(self, piece: Branch, root: Term, origin: Term) -> Expr:
        """The root within the piece, measured from the `origin`: its end that faces the starting kink."""
        tree = (read := self.known.indexing.scalar)(root - origin)
        for side, name in ((-1, "min"), (1, "max")):
            if side in piece.ends and self._can_be(piece.ends[side]):
                tree = build.call(name, read(piece.ends[side] - origin), tree)
        return tree

    def _placed(self, piece: Branch, inverse: Inverse, signs: Signs, here: AtIndex) -> Iterator[Theorem]:
        """Where the piece's root lies, when the entry is in a region: at the entry, or beyond the nearer end."""
        if signs == piece.signs:
            yield conjunct(
                inverse.solves(self.entry.term, piece.level, here), eq(self.entry.term, inverse.at(piece.level))
            )
            return
        beyond = [s for s, end in piece.ends.items() if signs[self.kinks.index(end)] != s]
        for side in beyond if len(beyond) == 1 else ():
            end = piece.ends[side]
            point = self.entry.term if signs[self.kinks.index(end)] == 0 else end
            yield inverse.compared(point, side, piece.level, here)

    def thresholds(self) -> Iterator[Conclusion]:
        """Where there is no one formula: which multipliers put the entry in each interval, and which at each kink."""
        weights = list(dict.fromkeys(each for piece in self.pieces if piece.inverse for each in piece.inverse.weights))
        for piece in self.pieces:
            with suppress(*NO_PROOF):
                if piece.inverse:
                    inside = [gt(self._past(piece, side)) for side, end in piece.ends.items() if self._can_be(end)]
                    yield self._under(weights, inside, piece.inverse.at(piece.level), piece)
        for kink in (each for each in self.kinks if self._can_be(each)):
            short = [
                le(self._past(piece, side)) for piece in self.pieces for side in piece.ends if piece.ends[side] == kink
            ]
            with suppress(*NO_PROOF):
                yield self._under(weights, short, kink, None)

    def _past(self, piece: Branch, side: int) -> Term:
        """How far the level is past the function's value at an end, towards the inside of the interval."""
        here = self.region(piece.signs)
        there = simplify(substitute(piece.function, put(self.entry, piece.ends[side])), here.setting).after
        falls = evident(ge(side * (there - piece.function)), here.context)
        return unscaled((-side if falls else side) * (piece.level - there), here.setting)

    def _under(
        self, weights: Sequence[Relation], premises: Sequence[Relation], value: Term, piece: Branch | None
    ) -> Conclusion:
        if len(premises) == 2 and premises[0].term == -premises[1].term:
            premises = [eq(premises[0].term)]
        premises = [*weights, *premises]
        under = replace(self, known=self.known.assuming(*premises))
        goal = eq(self.entry.term, value)

        def branch(signs: Signs, here: AtIndex) -> Theorem:
            if piece and piece.inverse and signs == piece.signs:
                return next(self._placed(piece, piece.inverse, signs, here))
            return evident(goal, here.context) or weaken(here.prove(FALSE), goal)

        theorem, indexing = under.by_regions(goal, branch), self.known.indexing
        claim = build.compare(
            indexing.scalar(self.entry.term), "=", indexing.scalar(simplify(value, under.known.context).after)
        )
        shown = [comparison(each, indexing) for each in premises]
        return self.known.conclude("solution", self.entry.symbol.name, shown, claim, theorem)


def _simplest(term: Term, context: Context) -> Rewrite:
    """With what cancels gone, no fraction below a line, and one root or one square where there were two."""
    step = simplify(term, context)
    with suppress(*NO_PROOF):
        nested = any(mentions(atom.arguments[0], "inv") for atom in calls(step.after, "inv"))
        plain = add(_joined(*each) for each in (lowest_terms(step.after).term if nested else step.after).monomials)
        return step if plain == step.after else Rewrite(term, plain, search(eq(term, plain), context))
    return step


def _joined(monomial: Monomial, coefficient: Fraction) -> Term:
    """`sqrt(a/b)` for `sqrt(a)/sqrt(b)`, and `1/(a + b)^2` for the square of `1/(a + b)`."""
    radicands, others = [], []
    for atom, power in monomial:
        below = atom.arguments[0] if isinstance(atom, Call) and atom.function == "inv" else None
        match calls(atom.term if below is None else below, "sqrt"):
            case [root] if power == 1 and root.term in (atom.term, below):
                radicands.append(root.arguments[0] if below is None else 1 / root.arguments[0])
            case _:
                others.append(1 / below**2 if below is not None and power == 2 else atom.term**power)
    if len(radicands) == 1:
        return from_monomial(monomial, coefficient)
    return coefficient * multiply(others) * call("sqrt", multiply(radicands))
