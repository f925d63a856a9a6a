"""What the kernel's symbols are called, and which of their indices pick an entry of a vector or a matrix."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from proofs import kernel
from proofs.kernel import Atom, Call, Entry, Fold, Symbol, Term
from proofs.language import build
from proofs.language.syntax import Comparison, Expr, Name
from proofs.language.trees import fresh_index, fresh_name
from proofs.meaning.lowering import INVERSE, INVERSE_OF, Environment, lower
from proofs.readback.layout import Rank


@dataclass(frozen=True)
class Meaning:
    """How a symbol is written. Its first indices pick a member of a family, and the rest an entry of that."""

    root: Expr
    family: tuple[str, ...] = ()
    """The names of the family's indices, as declared."""
    sizes: tuple[kernel.Family, ...] = ()
    """Of a member, by its indices."""
    rank: Rank = Rank.SCALAR_GIVEN
    position: int = 0
    variable: bool = False
    inverted: bool = False
    typical: Fraction | None = None
    """A value within its declared bounds."""

    def member(self, indices: Sequence[Expr]) -> Expr:
        member = build.subscript(self.root, *indices)
        return build.call("inv", member) if self.inverted else member


@dataclass(frozen=True)
class Names:
    meanings: Mapping[Symbol, Meaning]
    taken: frozenset[str]

    @staticmethod
    def of(environment: Environment, used: Iterable[Symbol]) -> Names:
        """A symbol in `used` that the environment lacks keeps its own name, with all its indices in one bracket."""
        meanings, taken = dict(environment.once(_declared, Meaning)), environment.scope.names
        inverses = {INVERSE + symbol.name: meaning for symbol, meaning in meanings.items()}
        for symbol in sorted(set(used) - set(meanings), key=lambda each: each.key):
            if symbol.name in inverses:
                meanings[symbol] = replace(inverses[symbol.name], inverted=True)
            else:
                taken.add(name := fresh_name(symbol.name.partition("~")[0], taken))
                meanings[symbol] = Meaning(Name(name), ("i",) * symbol.arity, position=len(meanings))
        return Names(meanings, frozenset(taken))

    def meaning(self, symbol: Symbol) -> Meaning:
        """An index that has no name yet counts as a given."""
        return self.meanings.get(symbol) or Meaning(Name("i"))

    def typical_value(self, term: Term) -> Fraction | None:
        """A polynomial's value at a point within its names' bounds, which tells `1 - beta` from `beta - 1`."""
        values = {atom: self.meaning(atom.symbol).typical if isinstance(atom, Entry) else None for atom in term.atoms}
        known = {atom: value for atom, value in values.items() if value is not None}
        if len(known) < len(values):
            return None
        return sum((c * math.prod(known[a] ** p for a, p in factors) for factors, c in term.monomials), Fraction(0))

    def adding(self, symbol: Symbol, body: Term | None = None) -> tuple[Names, str]:
        """With a name for a bound symbol. An index is named after its use in `body`."""
        taken = self.taken
        if symbol.sort == "real" or symbol.arity:
            name = fresh_name("v" if symbol.arity else "t", taken)
        else:
            name = fresh_index(taken, sorted(self.index_names(symbol, body), key="k".__eq__) if body else ())
        meaning = Meaning(Name(name), ("i",) * symbol.arity, position=len(self.meanings))
        return Names({**self.meanings, symbol: meaning}, self.taken | {name}), name

    def index_names(self, index: Symbol, body: Term) -> Iterator[str]:
        for entry in entries_in(body):
            meaning = self.meaning(entry.symbol)
            usual = (*meaning.family, *(("k",) if len(meaning.sizes) == 1 else ("i", "j")))
            yield from (name for name, at in zip(usual, entry.indices, strict=False) if index in at.free)

    def sizes(self, entry: Entry) -> tuple[Term, ...]:
        """Of the vector or the matrix that the entry is in."""
        if entry.symbol is INVERSE_OF:
            return entry.indices[1:2] * 2
        return tuple(size(*entry.indices[: len(size.parameters)]) for size in self.meaning(entry.symbol).sizes)

    def coordinates(self, atom: Atom) -> tuple[Term, ...]:
        """The indices that pick the atom out of a vector or a matrix."""
        return atom.indices[len(self.meaning(atom.symbol).family) :] if isinstance(atom, Entry) else ()


def _declared(_: object, environment: Environment) -> dict[Symbol, Meaning]:
    scope, meanings = environment.scope, {}
    for position, (name, value) in enumerate(environment.values.items()):
        if isinstance(value, Term) and len(value.atoms) == 1 and value == value.atoms[0].term:
            value = next(iter(value.free)) if isinstance(value.atoms[0], Entry) and len(value.free) == 1 else value
        declaration = scope.declaration(Name(name))
        if not isinstance(value, Symbol) or value.arity != len(declaration.ranges) + len(declaration.shape):
            continue
        variable = name in scope.declarations and name not in scope.givens
        ranks = (
            (Rank.INDEXED_GIVEN, Rank.INDEXED_VARIABLE) if value.arity else (Rank.SCALAR_GIVEN, Rank.SCALAR_VARIABLE)
        )
        rank = Rank.SIZE if name in scope.sizes else Rank.LABEL if declaration.values else ranks[variable]
        inner, members = environment.open(declaration.ranges)
        sizes = tuple(kernel.family([each[0] for each in members], lower(size, inner)) for size in declaration.shape)
        typical = Fraction(10) if name in scope.sizes else _within(declaration.bounds)
        family = tuple(range_.index for range_ in declaration.ranges)
        meanings[value] = Meaning(Name(name), family, sizes, rank, position, variable, typical=typical)
    meanings[INVERSE_OF] = Meaning(Name("inv"), ("matrix", "order"), rank=Rank.INDEXED_GIVEN, inverted=True)
    return meanings


def _within(bounds: Comparison | None) -> Fraction | None:
    """The middle of `0 < beta < 1`, or a number just beyond the bound in `p > 1`."""
    ends = [build.constant_of(each) for each in bounds.operands] if bounds else []
    match ends:
        case [Fraction() as low, None, Fraction() as high]:
            return (low + high) / 2
        case [None, Fraction() as end] | [Fraction() as end, None] if bounds:
            return end + (1 if (">" in bounds.relations[0]) == (ends[0] is None) else -1) * Fraction(1, 7)
    return None


def entries_in(term: Term) -> Iterator[Entry]:
    """Every entry, at any depth."""
    for atom in term.atoms:
        if isinstance(atom, Entry):
            yield atom
        parts = atom.indices if isinstance(atom, Entry) else atom.arguments if isinstance(atom, Call) else ()
        for part in (*atom.counts, atom.open((), "look")[1]) if isinstance(atom, Fold) else parts:
            yield from entries_in(part)
