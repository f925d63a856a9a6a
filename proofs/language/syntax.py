"""The tree of a problem or a claim, in the user's names and vector notation.

The parser builds it, derivations return it, and every printer and solver reads it. Trees compare and hash by
content; a node's place in its file takes no part in that.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import lru_cache, wraps
from operator import attrgetter
from typing import Any, ClassVar, Literal, TypeVar, cast, dataclass_transform

from proofs.language.errors import Span

T = TypeVar("T")

Relation = Literal["<=", ">=", "=", "<", ">", "!=", ">>", "<<"]
Sense = Literal["minimize", "maximize"]
MatrixProperty = Literal["symmetric", "positive semidefinite", "positive definite"]

OF_SYMMETRIC = ("logdet", "det", "lambda_max", "lambda_min", "eigenvalues")
MATRIX_FUNCTIONS = ("trace", "diag", *OF_SYMMETRIC)
"""A file's own definition of one of these names hides it."""

COUNTING_FUNCTIONS = ("size", "digit")
"""Likewise. `digit(w, m, i)` is the digit of `w` in the base `m` that counts `m^(i - 1)`."""

MEMBERS, LENGTH = "members of", "length of"
"""`i in S` is the `Range` from 1 to a `Call` of the first. It unfolds to a filter on `1..n`, where n is the second."""

FROBENIUS_NORM, SPECTRAL_NORM, NUCLEAR_NORM = "Frobenius norm", "spectral norm", "nuclear norm"
MATRIX_NORMS = {FROBENIUS_NORM: "fro", SPECTRAL_NORM: "2", NUCLEAR_NORM: "nuc"}
"""The functions of a `Call` that is written `norm(M, fro)`, `norm(M, 2)` or `norm(M, nuc)`."""


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class _Record:
    """Each subclass is a frozen dataclass. They share these methods, since to compile their own slows each command."""

    field_names: ClassVar[tuple[str, ...]]
    _content: ClassVar[attrgetter[object]]
    _hash: int | None = None

    def __init_subclass__(cls) -> None:
        if cls.__annotations__:
            dataclass(cls, frozen=True, eq=False, repr=False)
            own = fields(cast(Any, cls))
            cls.field_names = tuple(each.name for each in own)
            cls._content = attrgetter(*[each.name for each in own if each.compare] or ["__class__.__name__"])

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and self._content(self) == self._content(other))

    def __hash__(self) -> int:
        if (known := self._hash) is None:
            object.__setattr__(self, "_hash", known := hash((type(self).__name__, self._content(self))))
        return known

    def __repr__(self) -> str:
        shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(cast(Any, self)) if each.repr)
        return f"{type(self).__name__}({', '.join(shown)})"

    def __getstate__(self) -> dict[str, Any]:
        """Its fields, without what has been worked out from them."""
        return {name: getattr(self, name) for name in self.field_names}


class Node(_Record):
    span: Span | None = field(default=None, compare=False, repr=False, kw_only=True)


def remembered(compute: Callable[[Node], T]) -> Callable[[Node], T]:
    """Keep a function's value with its argument."""
    setattr(Node, key := f"_{compute.__name__}", None)

    @wraps(compute)
    def look_up(node: Node) -> T:
        value: T | None = getattr(node, key)
        if value is None:
            object.__setattr__(node, key, value := compute(node))
        return value

    return look_up


def cached_by_place(compute: Callable[..., T]) -> Callable[..., T]:
    """A cache for what holds trees. Equal trees can lie in different texts, so the first argument's place counts."""
    placed = lru_cache(maxsize=16)(lambda _, *arguments: compute(*arguments))
    cached = wraps(compute)(lambda first, *others: placed(first.span, first, *others))
    vars(cached)["cache_clear"] = placed.cache_clear
    return cached


class Expr(Node):
    """A scalar, a vector or a matrix."""


class Range(Node):
    """`index in low..high`. Of several ranges, a later one may use an earlier index."""

    index: str
    low: Expr
    high: Expr


class Number(Expr):
    value: Fraction


class Name(Expr):
    """A given, a variable, a size or an index. Greek letters are spelled out: λ is `lambda`."""

    text: str


class Subscript(Expr):
    """A member of a family or an entry of a vector or matrix. `x[i][k]` is one inside another."""

    base: Expr
    indices: tuple[Expr, ...]


class Add(Expr):
    """Two or more terms; `a - b` is `a` plus the negation of `b`."""

    terms: tuple[Expr, ...]


class Negate(Expr):
    operand: Expr


class Multiply(Expr):
    """A scalar or matrix product; `a'b` is the transpose of `a` times `b`."""

    left: Expr
    right: Expr


class Divide(Expr):
    numerator: Expr
    denominator: Expr


class Power(Expr):
    base: Expr
    exponent: Expr


class Transpose(Expr):
    operand: Expr


class Entrywise(Expr):
    """`A .* B`, `A ./ B` or `A .^ p`."""

    operator: Literal["*", "/", "^"]
    left: Expr
    right: Expr


class Slice(Expr):
    """The row `A[i,:]` or the column `A[:,j]`."""

    matrix: Expr
    index: Expr
    axis: Literal["row", "column"]


class Block(Expr):
    """`[A, b; b', t]` has four entries, row by row, and the width 2."""

    entries: tuple[Expr, ...]
    width: int

    @property
    def rows(self) -> list[tuple[Expr, ...]]:
        return [self.entries[start : start + self.width] for start in range(0, len(self.entries), self.width)]


class Norm(Expr):
    """For any other order, `norm(v, p)` is a `Call`."""

    operand: Expr
    order: Literal["1", "2", "inf"] = "2"
    explicit: bool = False
    """The order 2 is written out, as it has to be for the spectral norm of a matrix."""


class Call(Expr):
    """A function by name: `abs(t)`, `max(a, b)`, `sum(v)`, `inv(Q)`, or one that the file defines."""

    function: str
    arguments: tuple[Expr, ...]
    conjugate: bool = field(default=False, kw_only=True)
    """Written `conjugate(f)(s)`. It unfolds to a `Conjugate`."""


class Application(Expr):
    """The use of a defined function that its body cannot replace. It holds the definition, with the body unfolded."""

    function: Definition
    arguments: tuple[Expr, ...]


class Restricted(Application):
    """`f(x)` after `define f(t >= 0) := ...`: the body's value, which exists only in the stated domain."""


class OfEntries(Application):
    """`huber(v, 1)`: a defined function of scalars, applied to each entry of vectors or matrices."""


class Conjugate(Application):
    """`conjugate(f)(s, a)`: the supremum of `s*t - f(t, a)` over the `t` in the domain, where that is finite."""


class Space(Node):
    """`R`, `R^n` or `R^(m,n)`."""

    sizes: tuple[Expr, ...]


class Signature(Node):
    """`f: R^n -> R, convex`: a given function, with a space for each argument and one for its values."""

    name: str
    spaces: tuple[Space, ...]
    convex: bool = False
    values: Space = Space(())


class Abstract(Expr):
    """`f(x)` for a given function. `conjugate(f)(s)` is its conjugate, and `conjugate(f)(s, w)` that of `w*f`."""

    function: Signature
    arguments: tuple[Expr, ...]
    conjugate: bool = field(default=False, kw_only=True)


class Fold(Expr):
    """`sum(body for i in 1..n, ...)`, and likewise `max`, `min` and `prod`. A `vector` lists its entries."""

    operator: Literal["sum", "max", "min", "prod", "vector"]
    body: Expr
    ranges: tuple[Range, ...]


class SetOf(Fold):
    """`{i in 1..n: P}`. A subset of `1..n` is its vector of zeros and ones, here `vector(if(P, 1, 0) for ...)`."""


class SetOperation(Expr):
    operator: Literal["union", "intersect", "minus"]
    left: Expr
    right: Expr


class Listed(Expr):
    """`{a, b}`, as a subset of `1..length`. It takes that from the set that it is combined or compared with."""

    members: tuple[Expr, ...]
    length: Expr


class Expectation(Expr):
    """`E(body for k ~ p, S ~ q^n)`, or `Var(...)`. `P(event for ...)` is the expectation of `if(event, 1, 0)`."""

    body: Expr
    draws: tuple[Range | Declaration, ...]
    """Each is an index, or a vector of them, from 1 to the `LENGTH` of its distribution."""
    variance: bool = False


class Conditional(Expr):
    """`if(condition, then, otherwise)`."""

    condition: Statement
    then: Expr
    otherwise: Expr


class Declaration(Node):
    """A name, with the `ranges` of its family, the `shape` of a member (no, one or two sizes) and its limits."""

    name: str
    ranges: tuple[Range, ...] = ()
    shape: tuple[Expr, ...] = ()
    whole: bool = False
    """Declared `in Z`."""
    values: tuple[Expr, ...] = ()
    """The members of a finite set such as `{-1, 1}`."""
    bounds: Comparison | None = None
    """The comparison that declared the name, such as `0 < tau < 1`. It holds entry by entry."""
    matrix: MatrixProperty | None = None


class Index(Declaration):
    """A `Range` as a declaration, whose ends are therefore whole."""


class Subset(Declaration):
    """`S subset 1..n`, with whole entries from 0 to 1; or `S subset A`, with entries from 0 to those of `A`."""


class Distribution(Declaration):
    """`p in R^m, distribution`: its entries have the bound `p >= 0`, and add up to 1."""


class FunctionParameter(Declaration):
    """`k: R^d, R^d -> R` among the parameters of a definition. Its `shape` is that of the values."""

    spaces: tuple[Space, ...] = ()


class Statement(Node):
    """Something true or false."""


class Comparison(Statement):
    """A chain with one relation between each two operands."""

    operands: tuple[Expr, ...]
    relations: tuple[Relation, ...]

    @property
    def is_semidefinite(self) -> bool:
        """Whether it orders whole matrices, and not their entries."""
        return ">>" in self.relations or "<<" in self.relations


class Membership(Comparison):
    """`i in S`, which is `S[i] = 1`."""


class Inclusion(Comparison):
    """`A subset B`, which is `A <= B`."""


class Defining(Comparison):
    """`x[t+1] := x[t]/2`, an equation of a definition by recursion. It is a hypothesis, from which x is computed."""


class Connective(Statement):
    """`and` and `or` take any number of parts, `implies` and `iff` two, and `not` one."""

    operator: Literal["and", "or", "implies", "iff", "not"]
    parts: tuple[Statement, ...]


class Property(Connective):
    """`smooth(f, L)` once it is unfolded. Its one part is what that means."""

    name: str
    function: str
    constants: tuple[Expr, ...]


class Quantified(Statement):
    """`forall binders: body` or `exists binders: body`. `body for i in 1..n` is a `forall`."""

    quantifier: Literal["forall", "exists"]
    binders: tuple[Range | Declaration, ...]
    body: Statement


class Predicate(Statement):
    """A property that a proof file defines, such as `shattered(x, m)`.

    Two are left after unfolding: `finite`, of a conjugate; and `subgradient`, of `s`, `w` and `f(u)`, which is typed
    `s in w*subdifferential(f)(u)`.
    """

    name: str
    arguments: tuple[Expr, ...]


class Constraint(Node):
    """`label[indices]: comparison for ranges`, a line of `subject to` or `assume`."""

    comparison: Comparison
    ranges: tuple[Range, ...] = ()
    label: str | None = None
    kept: bool = False
    """The dual is to have no multiplier for it."""


class Definition(Node):
    """`name(parameters) := body`, or `name[i] := body for ranges`. A statement as the body defines a property."""

    name: str
    body: Expr | Statement
    parameters: tuple[Declaration, ...] = ()
    ranges: tuple[Range, ...] = ()
    domain: tuple[Comparison, ...] = ()
    """The bounds among the parameters, as in `f(0 <= t < a, a)`. Each can use all the parameters."""


class Setting(Node):
    """What a problem or a claim takes as known."""

    sizes: tuple[str, ...] = ()
    """The undeclared names that are whole numbers of at least 1, in order of first use."""
    givens: tuple[Declaration, ...] = ()
    assumptions: tuple[Constraint, ...] = ()
    definitions: tuple[Definition, ...] = ()
    """Those that a problem used. Its trees are unfolded, so only the printers need them."""
    functions: tuple[Signature, ...] = ()


@dataclass(frozen=True)
class Reading:
    """What a problem that was read from LaTeX holds beyond its text."""

    place: str
    shapes: tuple[Declaration, ...]
    ranges: tuple[Range, ...]
    assumed: tuple[Declaration | Constraint, ...]
    unused: tuple[str, ...]
    """What the text says of the problem's names, and the problem does not hold."""


TRANSPOSE = "transpose"
"""The name under which a `notation` gives the mark of a transpose."""


class Problem(Node):
    setting: Setting
    variables: tuple[Declaration, ...]
    sense: Sense
    objective: Expr
    constraints: tuple[Constraint, ...] = ()
    title: str | None = None
    notation: tuple[tuple[str, str], ...] = ()
    """Pairs of a name and how the user wants it printed."""
    reading: Reading | None = field(default=None, compare=False, repr=False, kw_only=True)


Prose = tuple[str | Expr | Statement | Constraint, ...]
"""A sentence: plain text with mathematics between."""
