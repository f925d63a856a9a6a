"""Everything that is known about one function.

A record is written in the language of problems, with fixed names:

- `u` and `v` are the arguments and `p` a constant parameter. A function of a vector has `u in R^n`.
- `g` is the function if it is convex, and its negative if it is concave.
- The conjugate is the supremum of `s*u + r*v - w*g(u, v)` over the domain, for a weight `w >= 0`.
- A cone form says `f(u, v) <= t` of a convex function and `f(u, v) >= t` of a concave one.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Literal

from proofs.language.parser import parse_expression, parse_statement
from proofs.language.syntax import Expr, Statement
from proofs.language.trees import N, map_children

if TYPE_CHECKING:
    from proofs.functions.facts import Fact, Facts
    from proofs.functions.smooth.record import Smooth
    from proofs.functions.spelling import Product, Reading
    from proofs.kernel import Theorem
    from proofs.tactics import Context

ConeKind = Literal["nonnegative", "second-order", "exponential", "power"]
Monotonicity = Literal["increasing", "decreasing", "with magnitude"]
"""A function grows `with magnitude` if it is increasing where its argument is not negative."""

ARGUMENTS, SLOPES = ("u", "v"), ("s", "r")


def _placeless(node: N) -> N:
    inner: N = map_children(node, _placeless)
    return replace(inner, span=None)


@cache
def expression(text: str | Expr) -> Expr:
    """The tree of one of a record's expressions."""
    return _placeless(parse_expression(text)) if isinstance(text, str) else text


@cache
def statement(text: str | Statement) -> Statement:
    """The tree of one of a record's statements."""
    return _placeless(parse_statement(text)) if isinstance(text, str) else text


@dataclass(frozen=True)
class Cone:
    """Affine rows that lie in a cone.

    Second-order: `norm(rest) <= first`, where a row that is the vector `u` times a number gives all its entries.
    Exponential `(x, y, z)`: `y*exp(x/y) <= z`. Power `(x, y, z)`: `x^exponent * y^(1 - exponent) >= abs(z)`.
    """

    kind: ConeKind
    rows: tuple[str, ...]
    each: bool = False
    """There is one such cone for each entry of the vector, and `u` and the form's `entries` stand for that entry."""
    exponent: str | None = None


@dataclass(frozen=True)
class ConeForm:
    """Cones over `t`, the arguments, and auxiliary variables. `v` is 1 in a function of one argument."""

    cones: tuple[Cone, ...]
    scalars: tuple[str, ...] = ()
    entries: tuple[str, ...] = ()
    """Auxiliary vectors as long as `u`."""


@dataclass(frozen=True)
class Conjugate:
    """The conjugate's value, and where it is finite."""

    value: str | Expr
    constraints: tuple[str, ...] = ()
    implied: tuple[str | Statement, ...] = ()
    """Further conditions, which are not written in a dual because they are the domain of the functions in it."""


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    value: str | Expr
    """How it is written, and so how every printer shows it."""
    read: Callable[[Product], Reading | None] = field(default=lambda _: None, repr=False)
    """Recognises the ways in which people type it."""
    cone: ConeForm | None = None
    conjugate: Conjugate | None = None
    """A function without one is replaced by its cone form, which is then linear, or is a quadratic."""
    proofs: str | Callable[[Facts, Fact, Context], Theorem] = field(default="", repr=False)
    """The proof file that has a result for each `Fact`; or what proves a fact's claim from its premise."""
    subgradient: tuple[tuple[str, str | Statement], ...] = ()
    """Cases of the arguments, each with what it says of slopes that are subgradients of `w*g` there.

    Without any, a subgradient is stated as equality in the Fenchel-Young inequality.
    """
    curvature: Literal["convex", "concave"] = "convex"
    monotonicity: tuple[Monotonicity | None, ...] = (None,)
    """One for each argument."""
    vector: bool = False
    """The first argument is a vector."""
    matrix: Literal["any", "symmetric"] | None = None
    """The argument is a matrix in R^(m,n), or a symmetric one in R^(n,n). So is its slope."""
    second: Literal["", "n", "nm"] = ""
    """The names of the sizes of the second argument, and of its slope."""
    domain: tuple[str, ...] = ()
    constants: tuple[str, ...] = ("p",)
    parameter: tuple[str | Statement, ...] = ()
    """What the constants have to satisfy."""
    nonnegative: bool = False
    metric: str | None = None
    """A matrix among the constants, in whose inner product `s'Q*u` the slopes are taken. Only `Q*u` need be known."""
    companion: str = "0"
    """A term that is minimised together with `w*g`, and has no weight."""
    perspective_of: Function | None = field(default=None, repr=False)
    for_positive_weight: Function | None = field(default=None, repr=False)
    """A record with a simpler conjugate, for where the weight cannot be 0."""
    smooth: Smooth | None = field(default=None, repr=False)
    """What made the record, if it is not built in. That also finds the conjugate, which depends on the weight."""

    @property
    def sign(self) -> int:
        """The factor that makes it convex."""
        return 1 if self.curvature == "convex" else -1

    def direction(self, position: int) -> int:
        """1 if a greater argument makes `g` greater, and -1 if it makes it less."""
        return self.sign * (-1 if self.monotonicity[position] == "decreasing" else 1)

    @property
    def sizes(self) -> str:
        """The names of the sizes of the first argument."""
        return "n" if self.vector else {"any": "mn", "symmetric": "nn", None: ""}[self.matrix]

    @property
    def pairing(self) -> str:
        """The slopes times the arguments."""
        first = "sum(s[k]*u[k] for k in 1..n)" if self.vector else "trace(s'u)" if self.matrix else "s*u"
        first = first.replace("'", "*") if self.matrix == "symmetric" else first
        first = f"s'{self.metric}*u" if self.metric else first
        second = {"": "r*v", "n": "r'v", "nm": "trace(r'v)"}[self.second]
        return f"({first} + {second})" if len(self.monotonicity) > 1 else first

    @property
    def cases(self) -> tuple[tuple[str, str | Statement], ...]:
        if self.subgradient or self.conjugate is None:
            return self.subgradient
        tight = f"{self.pairing} = {self.sign}*w*({self.value}) + {self.conjugate.value}"
        return tuple(("", text) for text in (*self.conjugate.constraints, *map(str, self.conjugate.implied), tight))


def perspective(
    base: Function,
    name: str,
    value: str,
    read: Callable[[Product], Reading | None],
    *,
    proofs: str,
    edge: str,
    in_scale: Monotonicity | None = None,
) -> Function:
    """The record of `v*f(u/v)`, spelled `value`. It is also defined, as 0, where `v = 0` and `edge` holds."""
    if base.conjugate is None:
        raise ValueError(f"{base.name} has no conjugate")
    known = base.conjugate
    inside = " and ".join(("v > 0", *base.domain))
    return replace(
        base,
        name=name,
        value=value,
        read=read,
        proofs=proofs,
        conjugate=Conjugate("0", (*known.constraints, f"{known.value} + r <= 0"), known.implied),
        subgradient=(),
        monotonicity=(*base.monotonicity, in_scale),
        domain=(f"({inside}) or (v = 0 and {edge})",),
        perspective_of=base,
    )
