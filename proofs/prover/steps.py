"""A proof as it was written: a sequence of steps, some of which hold further proofs.

Trees keep the user's defined names. `Fix`, `Suppose`, `Let`, `Obtain` and `Take` hold to the end of their block.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from proofs.language.errors import Span
from proofs.language.syntax import Declaration, Definition, Expr, Name, Prose, Range, Relation, Statement


@dataclass(frozen=True)
class Labelled:
    """A statement, and the label by which later steps can use it."""

    label: str | None
    statement: Statement


@dataclass(frozen=True)
class Use:
    """A reason that names a fact, an earlier result, a cited theorem or a built-in lemma."""

    name: str
    arguments: tuple[Expr, ...]
    """Values for its leading for-alls."""
    givens: tuple[tuple[str, Expr], ...]
    """Values for the givens of an earlier result."""
    cited: bool
    span: Span = field(compare=False, repr=False)


class NamedUse(Name):
    """A reason that no expression can spell, such as `tools.young(u := x[i])`, as a factor in a combination."""

    use: Use


@dataclass(frozen=True)
class Combination:
    """A reason that multiplies facts by each other or by terms, or sums them: `sum(a[i]*low[i] for i in 1..n)`."""

    expression: Expr
    span: Span = field(compare=False, repr=False)


Reason = Use | Combination


@dataclass(frozen=True)
class Step:
    span: Span = field(compare=False, repr=False, kw_only=True)
    routine: bool = field(default=False, kw_only=True)
    """Left out of a write-up unless the full detail is asked for."""


@dataclass(frozen=True)
class Block:
    steps: tuple[Step, ...]
    end: Span = field(compare=False, repr=False)
    """The line that closes it, where a goal that is still open has to follow from the steps."""


@dataclass(frozen=True)
class Remark(Step):
    prose: Prose


@dataclass(frozen=True)
class Have(Step):
    fact: Labelled
    reasons: tuple[Reason, ...] = ()
    proof: Block | None = None


@dataclass(frozen=True)
class Link(Step):
    """One line of a chain."""

    relation: Relation
    expression: Expr
    reasons: tuple[Reason, ...] = ()


@dataclass(frozen=True)
class Chain(Step):
    """A calculation, which shows how its start compares with its last expression."""

    label: str | None
    start: Expr
    links: tuple[Link, ...]


@dataclass(frozen=True)
class Let(Step):
    definition: Definition


@dataclass(frozen=True)
class Fix(Step):
    """Opens a for-all goal."""

    binders: tuple[Range | Declaration, ...]


@dataclass(frozen=True)
class Suppose(Step):
    """Opens an implication. With `absurd`, it denies the goal, and what remains is to find a contradiction."""

    facts: tuple[Labelled, ...]
    absurd: bool = False


@dataclass(frozen=True)
class Take(Step):
    """Gives witnesses for a goal that says that something exists."""

    witnesses: tuple[Expr, ...]


@dataclass(frozen=True)
class Obtain(Step):
    binders: tuple[Range | Declaration, ...]
    facts: tuple[Labelled, ...]
    reasons: tuple[Reason, ...] = ()


@dataclass(frozen=True)
class Case:
    condition: Labelled | None
    """`None` for `otherwise`."""
    proof: Block


@dataclass(frozen=True)
class Cases(Step):
    """Proves the goal in each case. The reasons show that there is no other."""

    cases: tuple[Case, ...]
    reasons: tuple[Reason, ...] = ()


@dataclass(frozen=True)
class Induction(Step):
    """Proves the goal at the low end of the range, and then at `index + 1` from `hypothesis`, the goal at `index`."""

    range: Range
    base: Block
    hypothesis: str | None
    step: Block


@dataclass(frozen=True)
class Conclude(Step):
    """Proves the goal from the reasons. With `absurd`, they contradict each other."""

    reasons: tuple[Reason, ...] = ()
    absurd: bool = False


@dataclass(frozen=True)
class Gap(Step):
    """`todo`: the rest is not written yet, so the claim is undecided."""
