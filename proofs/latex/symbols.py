r"""The nodes of a formula as it is first read, before it is known what is an index, a vector or a function.

A plain letter is a `Name`, and any other a `Symbol`. What the shapes will settle is a `Call` of one of `DOT`, `INNER`,
`RAISED_T`, `PRIME` and `WEIGHTED`. An index whose range is not stated runs from 1 to `OPEN`.
"""

from __future__ import annotations

from dataclasses import field
from typing import cast

from proofs.language.build import ONE
from proofs.language.syntax import (
    Call,
    Expr,
    Name,
    Node,
    Number,
    Range,
)
from proofs.language.trees import children, map_children, walk
from proofs.latex.macros import Token
from proofs.latex.tokens import WORDS

DOT, INNER, RAISED_T, PRIME, WEIGHTED = "a·b", "⟨a, b⟩", "a^T", "a'", "‖a‖_B"
OPEN, HOLE, ONES, WHOLE_AXIS = Name("#"), Name("()"), Call("ones", ()), Name(":")
_GREEK = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho varrho sigma "
    "tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"
)
LETTERS = {f"\\{name}": name.removeprefix("var") for name in _GREEK.split()}


class Symbol(Expr):
    r"""`\hat{\mathbf{x}}_{ij}^*` has the stem `xhatstar`, is bold, and has one script, the `Letters` i and j."""

    stem: str
    scripts: tuple[Expr, ...] = ()
    bold: bool = False
    look: str = field(default="", compare=False)
    """How it prints, in the LaTeX of a `notation`, if that is not by its spelling."""


class Letters(Expr):
    """Letters and digits side by side in a subscript: indices, or a word."""

    parts: tuple[Expr, ...]


class Word(Expr):
    text: str


class Applied(Expr):
    """A symbol before a bracket: a product, a function's value, or a member such as `x(t)`."""

    head: Expr
    arguments: tuple[Expr, ...]
    outer: Expr
    """The scripts after the bracket, around `HOLE`."""


def as_symbol(node: Node) -> Symbol | None:
    return Symbol(node.text, span=node.span) if isinstance(node, Name) else node if isinstance(node, Symbol) else None


def stems(*nodes: Node) -> set[str]:
    return {symbol.stem for node in nodes for part in walk(node) if (symbol := as_symbol(part))}


def is_letter(token: Token) -> bool:
    return token.text in LETTERS or (len(token.text) == 1 and token.text.isalpha() and token.text.isascii())


def is_word(token: Token) -> bool:
    return token.font in WORDS and token.text[0].isalpha() and not is_letter(token)


def generalised(first: Expr, last: Expr) -> tuple[Expr, Range] | None:
    """`a_1 x_1` and `a_n x_n` give `a_i x_i` and `i in 1..n`."""
    ends: set[tuple[Expr, Expr]] = set()
    index = next(letter for letter in ("i", "j", "k", "l", "i1") if letter not in stems(first, last))

    def common(a: Node, b: Node, in_script: bool) -> Node:
        if a == b:
            return a
        if in_script and isinstance(a, Number) and isinstance(b, Expr):
            ends.add((a, b))
            return Name(index)
        others = list(children(b))
        if map_children(a, lambda _: ONE) != map_children(b, lambda _: ONE):
            raise LookupError
        return map_children(a, lambda part: common(part, others.pop(0), isinstance(a, Symbol | Letters)))

    try:
        general = cast(Expr, common(first, last, False))
    except LookupError:
        return None
    return (general, Range(index, *ends.pop())) if len(ends) == 1 else None
