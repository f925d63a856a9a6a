"""How a name prints: by its spelling, or as the user's `notation` says."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal, NoReturn

from proofs.language.errors import InputError
from proofs.language.functions import PROPERTIES
from proofs.language.syntax import MATRIX_FUNCTIONS, Definition
from proofs.writeup.mathematics.marks import (
    COMMA,
    Accented,
    Glyph,
    Line,
    Mark,
    Role,
    Scripted,
    spelled,
    with_above,
    with_below,
)

GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho sigma "  # noqa: SIM905
        "tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell".split(),
        "αβγδϵεζηθϑικλμνξπρστυϕφχψωΓΔΘΛΞΠΣΥΦΨΩℓ",
        strict=True,
    )
)
ACCENTS: dict[str, Literal["hat", "bar", "tilde", "dot", "vec"]] = {
    "hat": "hat",
    "widehat": "hat",
    "bar": "bar",
    "overline": "bar",
    "tilde": "tilde",
    "widetilde": "tilde",
    "dot": "dot",
    "vec": "vec",
}
FONTS: dict[str, Role] = {
    "mathit": "italic",
    "mathrm": "upright",
    "mathsf": "upright",
    "text": "upright",
    "operatorname": "upright",
    "mathbf": "bold",
    "boldsymbol": "bold",
    "bm": "bold",
    "mathbb": "blackboard",
    "mathcal": "calligraphic",
}
SIGNS = {"star": "⋆", "ast": "∗", "prime": "′", "dagger": "†", "circ": "∘", "infty": "∞", "top": "⊤", "pm": "±"}
RAISED = {"star": "∗", "prime": "′", "plus": "+", "minus": "−"}
PLACE = Glyph("#")
"""Where a notation puts the first index or argument."""

LONGEST_NOTATION = 200
_WITH_SIGNS = {*PROPERTIES, *MATRIX_FUNCTIONS, "size", "finite"}
_ENDING = "star|prime|plus|minus|hat|bar|tilde"
_NAME = re.compile(rf"(?P<stem>{'|'.join(GREEK)}|[^\W\d_])(?P<rest>(?:[0-9]+(?![0-9])|{_ENDING})*(?:_[^\W_]+)*)")
_TOKEN = re.compile(r"\\[A-Za-z]+|(?:[^\W\d_]|\\_)(?:[^\W_]|\\_)*|\S")


@cache
def symbol(name: str) -> Line:
    """`beta0` is β₀, `xistar` is ξ*, `w_hat` is ŵ and `x_max` has a subscript. A word stays a word."""
    if name == "∞":
        return (Glyph(name),)
    found = _NAME.fullmatch(name)
    if not found or len(name) > 20:
        word = re.fullmatch(r"([^\W\d_]{2,20})([0-9]{1,3})", name)
        return with_below(spelled(word[1], "italic"), (Glyph(word[2]),)) if word else spelled(name, "italic")
    attached, *separate = found["rest"].split("_")
    endings = [*re.findall(rf"[0-9]+|{_ENDING}", attached), *separate]
    line: Line = (Glyph(GREEK.get(found["stem"], found["stem"]), "italic"),)
    for ending in endings:
        if ending in ACCENTS:
            line = (Accented(line, ACCENTS[ending]),)
    for ending in endings:
        if ending not in ACCENTS and ending not in RAISED:
            letter = GREEK.get(ending, ending)
            role: Role = "sign" if ending.isdigit() else "italic" if len(letter) == 1 else "upright"
            line = with_below(line, (Glyph(letter, role),))
    raised = tuple(Glyph(RAISED[ending]) for ending in endings if ending in RAISED)
    return with_above(line, raised) if raised else line


def literal_notation(name: str) -> str:
    """The notation that prints a name letter for letter."""
    return "\\mathit{" + name.replace("_", "\\_") + "}"


def own_looks(definitions: Iterable[Definition]) -> tuple[tuple[str, str], ...]:
    """A file's own `size` or `smooth` prints by its name, and not in the signs or words of the built-in one."""
    names = dict.fromkeys(each.name for each in definitions if each.parameters and each.name in _WITH_SIGNS)
    return tuple((name, literal_notation(name).replace("mathit", "mathrm")) for name in names)


@cache
def notation_symbol(name: str, notation: str) -> Line:
    """Read a notation: another name, or LaTeX made of letters, accents, fonts and scripts. None of it reaches TeX."""
    notation = notation.strip().strip("$")
    if re.fullmatch(r"[^\W_]+(_[^\W_]+)*", notation):
        return symbol(notation)
    reader = _NotationReader(name, _TOKEN.findall(notation))
    if len(notation) > LONGEST_NOTATION:
        reader.refuse(f"is longer than {LONGEST_NOTATION} characters")
    line = reader.line(None)
    if reader.tokens:
        reader.refuse("has a `}` with no `{`")
    return line


def filled(line: Line, index: Line) -> Line:
    """A notation with an index in each place that it leaves for one. With no index, such a script is left out."""
    if not index and line[-3:] == (Glyph("("), PLACE, Glyph(")")):
        return line[:-3]
    marks: list[Mark] = []
    for mark in line:
        if isinstance(mark, Scripted):
            below, above = (
                filled(each, index) if index or PLACE not in each else () for each in (mark.below, mark.above)
            )
            mark = Scripted(mark.base, below, above) if below or above else mark.base
        marks += index if mark == PLACE else (mark,)
    return tuple(marks)


class _NotationReader:
    def __init__(self, name: str, tokens: list[str]) -> None:
        self.name, self.tokens = name, tokens

    def refuse(self, cause: str) -> NoReturn:
        mend = r"Write a name such as theta_hat, or letters, accents, fonts and scripts such as \hat{\theta}_{0}."
        raise InputError(f"the notation for `{self.name}` {cause}", mend=mend)

    def line(self, role: Role | None) -> Line:
        line: Line = ()
        while self.tokens and self.tokens[0] != "}":
            if line and self.tokens[0] in "_^'":
                token = self.tokens.pop(0)
                script = (Glyph("′"),) if token == "'" else self.item(role)
                line = with_below(line, script) if token == "_" else with_above(line, script)
            else:
                line += self.item(role)
        if not line:
            self.refuse("is empty, or has empty braces")
        return line

    def item(self, role: Role | None) -> Line:
        if not self.tokens:
            self.refuse("ends too early")
        token = self.tokens.pop(0)
        command = token[1:] if re.match(r"\\[A-Za-z]", token) else None
        if token == "{":
            line = self.line(role)
            if not self.tokens:
                self.refuse("has a `{` with no `}`")
            self.tokens.pop(0)
            return line
        if command in ACCENTS:
            return (Accented(self.item(role), ACCENTS[command]),)
        if command in FONTS:
            return self.item(FONTS[command])
        if command in GREEK:
            return (Glyph(GREEK[command], role or "italic"),)
        if command in ("max", "min"):
            return (Glyph(command, "upright"),)
        if command in SIGNS:
            return (Glyph(SIGNS[command]),)
        if token[0].isalpha() or token.startswith("\\_") or (role and token.isdigit()):
            word = token.replace("\\_", "_")
            return spelled(word, role) if role else symbol(word) if _NAME.fullmatch(word) else spelled(word, "upright")
        if token == ",":
            return (COMMA,)
        if not token.isdigit() and token not in "#*+-()[]/.":
            self.refuse(f"uses `{token}`, which a notation cannot hold")
        return (Glyph({"*": "∗", "-": "−"}.get(token, token)),)
