"""Where a claimed dual differs from the derived one, in sentences about its own terms and constraints."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from proofs.duality.comparison.matching import Match
from proofs.duality.comparison.origins import origin
from proofs.duality.comparison.wording import Translation
from proofs.duality.dual import Derivation
from proofs.duality.elimination.constraints import AXES, IndexedRelation, Source
from proofs.duality.elimination.scaling import by_shape, pivot
from proofs.duality.results import Dual
from proofs.duality.terms import holding
from proofs.kernel import ONE, ZERO, Monomial, Term, add, degree, gt, substitute
from proofs.language import build
from proofs.language.syntax import MATRIX_NORMS, Call, Constraint, Expr, Name, Norm, Prose
from proofs.language.trees import walk
from proofs.tactics import Context, evident

_NORMS = {"1": "the 1-norm", "2": "the Euclidean norm", "inf": "the maximum norm"}
_KINDS = {1.0: "linear term", 2.0: "quadratic term"}
_NOT_THEIRS = " is not the derived dual's, which is "


def differences(match: Match, dual: Dual, derived: Derivation | None) -> tuple[Prose, ...]:
    words = Translation(match)
    constraints = (*_Constraints(words, dual, derived).sentences(), *_in_cones(match, derived))
    return (*_in_variables(match, dual), *_in_objective(words), *constraints)


def suspects(match: Match) -> frozenset[str]:
    """The names in the terms that differ."""
    terms = [match.excess, *(row.term for row in (*match.missing, *match.extra))]
    return frozenset(each.name for term in terms for each in term.free)


def _in_variables(match: Match, dual: Dual) -> Iterator[Prose]:
    multipliers = {f"2_{each.declaration.name}": each for each in dual.multipliers}
    for variable in match.lacking:
        if multiplier := multipliers.get(variable.symbol.name):
            yield ("The multiplier of ", replace(multiplier.constraint, label=None), " is missing.")
        else:
            yield ("The variable ", Name(variable.symbol.name.removeprefix("2_")), " of the derived dual is missing.")
    for variable in match.surplus:
        yield ("The derived dual has no variable like ", Name(variable.symbol.name), ".")


def _ratio(words: Translation, ours: Term, theirs: Term, context: Context) -> Term | None:
    """The product of data that `ours` is times `theirs`, both in normal form."""
    scaler, symbols = words.match.consequences.scaler, words.match.claimed.symbols
    a, b = (
        add(by_shape(each, symbols, context).values())
        if each.free.isdisjoint(symbols)
        else pivot(each, symbols, context)
        for each in (ours, theirs)
    )
    if ZERO in (ours, theirs, a, b):
        return None
    ratio = scaler.over(a, b, context)
    return ratio if len(ratio.monomials) == 1 and scaler.run(ours - ratio * theirs, context).after == ZERO else None


def _off_by(words: Translation, ratio: Term) -> Prose:
    """What is wrong with something that is `ratio` times what it should be."""
    size = -ratio if (negative := ratio.monomials[0][1] < 0) else ratio
    if size == ONE:
        return (" has the wrong sign",)
    inverse = words.plain(1 / size)
    smaller = size.constant < 1 if size.constant else inverse.key.count("inv(") < size.key.count("inv(")
    times = (words.expression(inverse), " times too small") if smaller else (words.expression(size), " times too large")
    return (" has the wrong sign and is " if negative else " is ", *times)


# The objective


@dataclass(frozen=True, eq=False)
class _Summand:
    claimed: bool
    tree: Expr
    term: Term
    normal: Term
    shapes: frozenset[Monomial]


def _in_objective(words: Translation) -> Iterator[Prose]:
    match, left_over = words.match, words.match.excess
    context, symbols = match.consequences.context, match.claimed.symbols
    groups = list(_linked(match)) if left_over != ZERO else []
    for group in groups:
        ours, theirs = ([each for each in group if each.claimed == side] for side in (True, False))
        mine, right = (add(each.normal for each in side) for side in (ours, theirs))
        if holding(mine - right, symbols) == ZERO:
            continue
        left_over -= mine - right
        typed, wanted = build.add(*(each.tree for each in ours)), words.expression(add(each.term for each in theirs))
        kind = _KINDS.get(degree(mine if ours else right, symbols), "term")
        if not ours:
            yield (f"The {kind} ", wanted, " is missing from the objective.")
        elif not theirs:
            yield (f"The {kind} ", typed, " does not belong in the objective.")
        elif ratio := _ratio(words, mine, right, context):
            yield (f"The {kind} ", typed, *_off_by(words, ratio), "; it should be ", wanted, ".")
        else:
            yield ("In the objective, ", typed, " should be ", wanted, ".")
    if left_over != ZERO and left_over.free.isdisjoint(symbols):
        constants = [(tree, term) for tree, term in match.claimed.terms if term.free.isdisjoint(symbols)]
        typed, right = build.add(*(tree for tree, _ in constants)), add(term for _, term in constants) - left_over
        if not constants:
            yield ("The constant ", words.expression(-left_over), " is missing from the objective.")
        elif words.plain(right) == ZERO:
            yield ("The constant ", typed, " does not belong in the objective.")
        else:
            yield ("The constant ", typed, " in the objective should be ", words.expression(right), ".")


def _linked(match: Match) -> Iterator[list[_Summand]]:
    """The terms of the two objectives, in groups that share a part or else are the only ones left of their degree."""
    symbols, context, summands = match.claimed.symbols, match.consequences.context, []
    for claimed, form in ((True, match.claimed), (False, match.carried)):
        for tree, term in form.terms:
            normal = match.consequences.normal(term).after
            shapes = frozenset(by_shape(holding(normal, symbols), symbols, context))
            summands += [_Summand(claimed, tree, term, normal, shapes)] if shapes else []
    for a, b in itertools.combinations(list(summands), 2):
        if a.claimed != b.claimed and a.normal == b.normal and a in summands and b in summands:
            summands = [each for each in summands if each not in (a, b)]
    groups: list[list[_Summand]] = []
    for summand in summands:
        touched = [group for group in groups if any(summand.shapes & each.shapes for each in group)]
        groups = [*(group for group in groups if group not in touched), [*itertools.chain(*touched), summand]]
    alone: dict[object, list[_Summand]] = {}
    for group in groups:
        if len({each.claimed for each in group}) == 2:
            yield group
        else:
            whole = add(each.normal for each in group)
            alone.setdefault((degree(whole, symbols), whole.free & symbols), []).extend(group)
    yield from alone.values()


# The constraints


def _in_cones(match: Match, derived: Derivation | None) -> Iterator[Prose]:
    extra, missing = match.cones
    for ours, theirs in itertools.zip_longest(extra, map(derived.notation.written, missing) if derived else missing):
        if ours and theirs:
            yield ("The constraint ", ours, _NOT_THEIRS, theirs, ".")
        elif ours:
            yield ("The constraint ", ours, " does not belong: the derived dual has none like it.")
        else:
            yield ("The derived dual's constraint ", theirs, " is missing.")


@dataclass(frozen=True, eq=False)
class _Bound:
    """A link of a constraint, in the variables of the claimed form."""

    source: Source
    row: IndexedRelation
    counts: tuple[Term, ...]
    moving: Term
    bound: Term
    """It says that `moving` is at least this, at most this, or equal to it, as `direction` is 1, -1 or 0."""
    direction: int


class _Constraints:
    def __init__(self, words: Translation, dual: Dual, derived: Derivation | None) -> None:
        self.words, self.dual, self.derived, self.match = words, dual, derived, words.match
        claimed, carried = self.match.claimed, self.match.carried
        theirs = [self._link(each, words.derived_row(each.row)) for each in _sources(carried.rows)]
        ours = [
            self._link(each, replace(each.row, term=claimed.from_typed(each.row.term)))
            for each in _sources(claimed.rows)
        ]
        self.missing = [each for each in theirs if each.source in _sources(self.match.missing)]
        self.extra = [each for each in ours if each.source in _sources(self.match.extra)]
        # One that is only too weak follows from its partner, and so is not itself among the differences.
        weaker = [(a, b) for a in ours for b in theirs if a.moving == b.moving and a.direction * b.direction >= 0]
        same = {each for a, b in weaker if (a.bound, a.direction) == (b.bound, b.direction) for each in (a, b)}
        for a, b in (pair for pair in weaker if same.isdisjoint(pair)):
            if (a in self.extra) != (b in self.missing):
                self.extra, self.missing = [*dict.fromkeys([*self.extra, a])], [*dict.fromkeys([*self.missing, b])]

    def _link(self, source: Source, row: IndexedRelation) -> _Bound:
        consequences = self.match.consequences
        reading = next(consequences.normal_rows(replace(row, sign="=")))
        local, term = consequences.local(reading.view, self.match.claimed.setting), reading.plain.term
        direction = 0 if row.sign == "=" else 1 if evident(gt(reading.factor), local) else -1
        moving = holding(term, self.match.claimed.symbols)
        return _Bound(source, row, reading.view.counts, moving, moving - term, direction)

    def sentences(self) -> Iterator[Prose]:
        yield from self._mirrored()
        pairs = sorted(itertools.product(self.extra, self.missing), key=lambda pair: -_likeness(*pair))
        for ours, theirs in pairs:
            if _likeness(ours, theirs) and ours in self.extra and theirs in self.missing:
                self.extra.remove(ours)
                self.missing.remove(theirs)
                if _has_matrix_norm(theirs.source):
                    yield ("The constraint ", ours.source.link, _NOT_THEIRS, self._as_derived(theirs.source), ".")
                else:
                    yield (*self._fault(ours, theirs), self.words.constraint(theirs.row), ".")
        for link in self.missing:
            clause = origin(link.source.row, self.derived, self.match.derived.lineage[0]) if self.derived else ()
            yield (
                *(
                    ("The derived dual's constraint ", self._as_derived(link.source))
                    if _has_matrix_norm(link.source)
                    else ("The constraint ", self.words.constraint(link.row))
                ),
                " is missing",
                *(["; "] if clause else []),
                *clause,
                ".",
            )
        for link in self.extra:
            yield ("The constraint ", link.source.link, " does not belong", *self._why_not(link), ".")

    def _as_derived(self, source: Source) -> Constraint:
        return self.derived.notation.written(source.link) if self.derived else source.link

    def _mirrored(self) -> Iterator[Prose]:
        """Two bounds on a variable that are right for its negative."""
        for a, b in itertools.combinations(list(self.extra), 2):
            wanted = [next((each for each in self.missing if _is_mirror(own, each)), None) for own in (a, b)]
            if a.moving == b.moving and a.direction == -b.direction and wanted[0] and wanted[1]:
                self.extra = [each for each in self.extra if each not in (a, b)]
                self.missing = [each for each in self.missing if each not in wanted]
                typed = dict.fromkeys([a.source.whole, b.source.whole])
                first, second = (self.words.constraint(each.row) for each in (wanted[1], wanted[0]))
                named = [piece for each in typed for piece in (" and ", each)][1:]
                yield (
                    "The bounds ",
                    *named,
                    " are mirrored, as if the variable had the other sign; they should be ",
                    first,
                    " and ",
                    second,
                    ".",
                )

    def _fault(self, ours: _Bound, theirs: _Bound) -> Prose:
        typed = ours.source.link
        if ours.moving == theirs.moving and ours.bound == theirs.bound:
            if not theirs.direction:
                return ("The inequality ", typed, " should be the equation ")
            if not ours.direction:
                return ("The equation ", typed, " should be the inequality ")
            if ours.direction != theirs.direction:
                return ("The inequality ", typed, " points the wrong way; it should be ")
        if ours.moving == theirs.moving and ours.direction == theirs.direction:
            local = self.match.consequences.local(ours.row.views[0], self.match.claimed.setting)
            if (ratio := _ratio(self.words, ours.bound, theirs.bound, local)) and ratio.free.isdisjoint(AXES):
                return ("The bound in ", typed, *_off_by(self.words, ratio), "; it should be ")
        mine, right = (_norms(each.source.link) for each in (ours, theirs))
        if len(mine) == len(right) == 1 and mine != right:
            return ("The constraint ", typed, f" has {mine[0]} where the dual norm, {right[0]}, belongs; it should be ")
        return ("The constraint ", typed, " should be ")

    def _why_not(self, link: _Bound) -> Prose:
        """A sign on the multiplier of an equation is the usual cause."""
        symbols = {each.symbol.name: each for each in self.match.derived.lineage[0].variables}
        for multiplier in self.dual.multipliers:
            if multiplier.equality and (variable := symbols.get(f"2_{multiplier.declaration.name}")):
                term = substitute(self.match.derived.from_typed(variable.entry), self.match.forth)
                own = self._link(link.source, IndexedRelation(variable.box, term, "="))
                if (own.moving, own.bound) == (link.moving, link.bound):
                    equation = replace(multiplier.constraint, label=None)
                    return (": the multiplier of the equation ", equation, " is free, and can have either sign")
        return (": the derived dual has none like it",)


def _sources(rows: Sequence[IndexedRelation]) -> list[Source]:
    return list(dict.fromkeys(row.source for row in rows if row.source))


def _has_matrix_norm(source: Source) -> bool:
    """Such a norm cannot be read back from its term."""
    return any(isinstance(node, Call) and node.function in MATRIX_NORMS for node in walk(source.link))


def _norms(constraint: Constraint) -> list[str]:
    return [_NORMS[node.order] for node in walk(constraint) if isinstance(node, Norm)]


def _is_mirror(ours: _Bound, theirs: _Bound) -> bool:
    return (ours.moving, ours.bound, ours.direction) == (theirs.moving, -theirs.bound, -theirs.direction)


def _likeness(ours: _Bound, theirs: _Bound) -> int:
    if ours.moving == theirs.moving:
        return 3 + (ours.bound == theirs.bound) + 2 * (ours.direction == theirs.direction)
    real = [{each for each in link.moving.free if each.sort == "real"} for link in (ours, theirs)]
    bounds = [
        link.moving.height == 0 and len(link.moving.monomials) == 1 and degree(link.moving, link.moving.free) == 1
        for link in (ours, theirs)
    ]
    if real[0].isdisjoint(real[1]) or bounds[0] != bounds[1]:
        return 0
    return (real[0] == real[1]) + (ours.counts == theirs.counts)
