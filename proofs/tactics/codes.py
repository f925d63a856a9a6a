"""A function takes a vector as one real, its code. These rules read an entry of it again."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from proofs.kernel import Call, Formula, Monomial, Theorem
from proofs.tactics.context import Context
from proofs.tactics.reductions import Reduction, entry_of_code
from proofs.tactics.replacement import by_replacing, replaced
from proofs.tactics.simplification import Simplifier


@dataclass(frozen=True)
class _Decoder(Simplifier):
    """Rewrites `entry(vector(a[k] for k in 1..n), n, i)` to `a[i]`, and leaves all else as it is."""

    def _reductions(self, monomial: Monomial, context: Context) -> Iterator[Reduction | None]:
        for atom in (atom for atom, _ in monomial if "entry(" in atom.key):
            found = self._inside(atom, context)
            found = found or (entry_of_code(atom, context) if isinstance(atom, Call) else None)
            yield found and (((atom, 1),), found)


def decoded(theorem: Theorem, context: Context) -> Theorem:
    if "entry(" not in theorem.conclusion.key:
        return theorem
    return replaced(theorem, lambda term: _Decoder().run(term, context).theorem)


def by_decoding(goal: Formula, context: Context, prove: Callable[[Formula], Theorem]) -> Theorem:
    """The goal, where `prove` shows its decoded form."""
    if "entry(" not in goal.key:
        return prove(goal)
    return by_replacing(goal, lambda term: _Decoder().run(term, context).theorem, prove)
