r"""Which subscripts are indices and which are parts of a name, and which brackets are products.

`\beta_0` becomes `beta0`, `x_{\text{ref},t}` becomes `x_ref[t]`, and `y_i(a + b)` becomes `y[i]*(a + b)`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import cast

from proofs.language import build
from proofs.language.build import ONE, constant_of
from proofs.language.errors import InputError
from proofs.language.syntax import (
    TRANSPOSE,
    Add,
    Call,
    Conditional,
    Declaration,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Node,
    Number,
    Power,
    Range,
    Slice,
    Subscript,
)
from proofs.language.trees import N, children, free_names, map_children, substitute, walk
from proofs.latex.clauses import Clause, Display, Membership
from proofs.latex.range_phrases import SetSize
from proofs.latex.ranges import Sizes
from proofs.latex.symbols import HOLE, LETTERS, WHOLE_AXIS, Applied, Letters, Symbol, Word, as_symbol, stems

_FUNCTION_LETTERS = (
    "f",
    "g",
    "h",
    "E",
    "ell",
    "phi",
    "psi",
    "sigma",
    "F",
    "J",
    "L",
    "R",
    "U",
    "V",
    "Phi",
    "Psi",
    "Omega",
)


@dataclass(frozen=True)
class _Part:
    """One place in a subscript."""

    value: Expr
    runs: bool
    """It holds an index. If not, it is a word, or a number or letter that may pick one member."""


class Names:
    def __init__(self, display: Display, unknowns: Sequence[Symbol], known: Mapping[str, Declaration]) -> None:
        self.known, self.unknowns = known, {each.stem for each in unknowns}
        stated = [each for each in display.clauses if not each.aside]
        roots = [display.objective, *display.clauses]
        self.ranges = [part for root in (*roots, *display.ranges) for part in walk(root) if isinstance(part, Range)]
        self.ends = {each.high for each in self.ranges}
        self.indices = {
            each.index for root in (display.objective, *stated) for each in walk(root) if isinstance(each, Range)
        }
        in_scripts = {n for root in roots for p in walk(root) if isinstance(p, Symbol) for n in stems(*p.scripts)}
        memberships = [each.statement for each in display.clauses if isinstance(each.statement, Membership)]
        shapes = [size for each in memberships for size in each.shape or ()]
        bare = ({"i", "j", "k"} - {each.text for each in shapes if isinstance(each, Name)}) | {
            each.index for each in self.ranges
        }
        self.indices |= (bare & in_scripts) - set(free_names(display.objective)) - self.unknowns
        filters = (part.condition for root in roots for part in walk(root) if isinstance(part, Conditional))
        self.indices |= bare & in_scripts & stems(*filters)
        extents = [*self.ranges, *shapes]
        self.sizes = {name for each in extents for name in free_names(each)} - self.indices
        self.declared = {s.stem for each in display.clauses if each.aside for s in _symbols(each)} | set(known)
        self.declared_vectors = {
            s.stem for each in memberships if each.shape and (s := as_symbol(each.subject)) and not s.scripts
        } | {name for name, each in known.items() if each.shape or each.ranges}
        self.applications = [part for root in roots for part in walk(root) if isinstance(part, Applied)]
        self.bases = [as_symbol(part.base) for root in roots for part in walk(root) if isinstance(part, Power)]
        self.exponents = [part.exponent for root in roots for part in walk(root) if isinstance(part, Power)]
        self.uses: dict[str, list[Symbol]] = defaultdict(list)
        for root in (display.objective, *stated):
            for symbol in _symbols(self.with_members(root)):
                self.uses[symbol.stem].append(symbol)
        self.asides = [s for each in display.clauses if each.aside for s in _symbols(each)]
        self.listed = list(unknowns)
        bounded = (s for each in display.clauses if not isinstance(each.statement, Membership) for s in _symbols(each))
        self.declared_vectors |= {each.stem for each in bounded if each.stem in self.unknowns and not each.scripts}
        self.looks: dict[str, str] = {}
        self.stem_of: dict[str, str] = {}
        self.used: set[str] = set()
        self.sets: set[str] = set()
        """The sizes that stand for named sets."""

    def with_members(self, node: N) -> N:
        """`x(t + 1)` as `x_{t+1}`, where some use of `x(...)` holds only an index."""

        def visit(part: Node) -> Node:
            if isinstance(part, Applied) and (head := as_symbol(part.head)) and self.is_member(part):
                look = f"{head.look or head.stem}(#)" if not head.scripts and len(part.arguments) == 1 else head.look
                member = replace(head, scripts=(*head.scripts, *part.arguments), look=look, span=part.span)
                return substitute(part.outer, {HOLE.text: member})
            if isinstance(part, Applied) and (head := as_symbol(part.head)) and self.is_of_data(part):
                scripts = tuple(cast(Symbol, each).scripts[0] for each in part.arguments)
                return substitute(part.outer, {HOLE.text: replace(head, scripts=scripts, span=part.span)})
            return map_children(part, visit)

        return cast(N, visit(node))

    def is_of_data(self, use: Applied) -> bool:
        r"""`\phi(x_i)` and `K(x_i, x_j)` are the data `phi[i]` and `K[i,j]`, if they are taken of no other points."""
        stem = cast(Symbol, as_symbol(use.head)).stem
        uses = [each for each in self.applications if as_symbol(each.head) == as_symbol(use.head)]
        points = [each for own in uses for each in own.arguments]
        indexed = all(
            isinstance(each, Symbol) and len(each.scripts) == 1 and stems(*each.scripts) <= self.indices
            for each in points
        )
        of_one = indexed and len({cast(Symbol, each).stem for each in points} - self.unknowns) == 1 == len(
            stems(*points) - self.indices
        )
        return stem in ("phi", "Phi", "psi", "K", "k", "kappa") and stem not in self.unknowns | self.indices and of_one

    def is_member(self, use: Applied) -> bool:
        letters = stems(*use.arguments)
        if len(use.arguments) == 1 and isinstance(use.arguments[0], Add) and stems(use.head) - self.unknowns:
            return False
        is_fixed = stems(use.head) <= self.unknowns and not isinstance(use.arguments[0], Add)
        return letters <= self.indices | self.sizes and (is_fixed or not letters.isdisjoint(self.indices))

    def resolved(self, node: N) -> N:
        return cast(N, self.visit(self.with_members(node)))

    def visit(self, node: Node) -> Node:
        match node:
            case Add([term]):
                return self.visit(term)
            case SetSize(name):
                self.sets.add(size := f"n{name}" if name in self.uses or name == "I" else name)
                return Name(size, span=node.span)
            case Call("abs", [Name(stem) | Symbol(stem, [])]) if SetSize(stem.removesuffix("_cal")) in self.ends:
                return self.visit(SetSize(stem.removesuffix("_cal"), span=node.span))
            case Multiply(left, Applied() as use) if isinstance(product := self.applied(use), Multiply):
                return replace(
                    node, left=Multiply(cast(Expr, self.visit(left)), product.left, span=node.span), right=product.right
                )
            case Applied():
                return self.applied(node)
            case Power(Name("e"), exponent) if self.is_free("e"):
                return Call("exp", (cast(Expr, self.visit(exponent)),), span=node.span)
            case Power(base, Name(index)) if index in self.indices and (symbol := as_symbol(base)):
                return self.raised_index(node, symbol, index)
            case Power(base, Name("H" | "t" as mark)) if self.is_only_raised(mark):
                mend = rf"Write ^\top for a transpose. For a power, declare ${mark}$ in the sentence."
                raise InputError("this could be a transpose, or a power", node.span, mend)
            case Symbol("I", scripts) if self.is_free("I") and all(map(self.could_be_size, scripts)):
                return Call("eye", scripts[:1], span=node.span)
            case Name("I") if self.is_free("I"):
                return Call("eye", (), span=node.span)
            case Name("e") if self.is_free("e") and not any(each.scripts for each in self.uses["e"]):
                mend = r"Write \exp(1) or \mathbf{1}, or declare it, as in $e \in \mathbb{R}^n$."
                raise InputError("`e` could be Euler's number, a vector of ones, or data", node.span, mend)
            case Name(text) if text in self.indices or text[0] in "#:":
                return node
            case Name() | Symbol():
                return self.named(cast(Symbol, as_symbol(node)))
            case Subscript(base, scripts):
                parts = [part for script in scripts for part in self.parts(script)]
                return self.picked(cast(Expr, self.visit(base)), [part.value for part in parts], node)
            case Letters() | Word():
                raise InputError("this subscript is not understood", node.span)
        return map_children(node, self.visit)

    def is_only_raised(self, letter: str) -> bool:
        """Whether nothing but its place in an exponent says what a letter is."""
        return self.is_free(letter) and self.exponents.count(Name(letter)) == len(self.uses[letter])

    def could_be_size(self, script: Expr) -> bool:
        return isinstance(script, Name) and script.text in (self.sizes | set("nmdp")) - self.indices

    def is_free(self, stem: str) -> bool:
        return stem not in self.declared | self.unknowns | self.sizes | self.indices

    def raised_index(self, power: Power, symbol: Symbol, index: str) -> Expr:
        r"""`\gamma^t` is a power, and `x^i` a member, if something else shows which."""
        others = [*self.uses[symbol.stem], *self.asides]
        alone = symbol.stem in self.known or others.count(symbol) > self.bases.count(symbol)
        if symbol.stem in self.indices or (alone and not symbol.bold and symbol.stem not in self.unknowns):
            return map_children(power, self.visit)
        mend = f"For a member, write {symbol.stem}^{{({index})}}. For a power, declare the base, as in $a > 0$."
        raise InputError("this could be a power, or a member of a family", power.span, mend)

    def applied(self, use: Applied) -> Expr:
        head, (argument, *others) = cast(Symbol, as_symbol(use.head)), use.arguments
        always = sum(as_symbol(each.head) == head for each in self.applications) >= self.uses[head.stem].count(head)
        needless = not isinstance(argument, Add | Negate | Fold) and use.outer == Add((HOLE,))
        known = head.stem in self.declared | self.unknowns | self.sizes
        suspect = head.stem in _FUNCTION_LETTERS or (
            head.stem not in self.indices and len(head.stem) > 1 and not head.stem.isascii()
        )
        suspect = suspect or self.is_of_matrix(head, argument)
        lone = needless and (not head.scripts or as_symbol(argument))
        if others or (always and not known and (suspect or lone or "_" in head.stem or _is_spelled_out(head))):
            mend = r"Write the function out, or define it in the sentence: where $f(t) = ...$. A product takes \cdot."
            raise InputError(f"`{head.stem}` could be a function, and nothing defines it", use.span, mend)
        factor = self.visit(substitute(use.outer, {HOLE.text: argument}))
        return Multiply(cast(Expr, self.visit(use.head)), cast(Expr, factor), span=use.span)

    def is_of_matrix(self, head: Symbol, argument: Expr) -> bool:
        r"""As the eigenvalue `\lambda_1(A + B)`, the radius `\rho(A + B)` and the projection `P_\Omega(A - B)` are."""
        below = stems(*head.scripts)
        if head.stem in ("P", "Pi"):
            return any(each[0].isupper() for each in below - self.sizes)
        spectral = re.fullmatch(r"([lL]ambda|sigma|rho|kappa|s)(bar|_under)?", head.stem)
        capitals = (any(each[0].isupper() for each in stems(term) - self.sizes) for term in build.terms_of(argument))
        enough = any if head.scripts or head.stem == "rho" else all
        return bool(spectral) and below.isdisjoint(self.indices) and enough(capitals)

    def label(self, multiplier: Expr) -> str:
        symbol = cast(Symbol, as_symbol(multiplier))
        kept = tuple(part.value for part in self.all_parts(symbol) if not part.runs)
        return free_names(self.named(replace(symbol, scripts=kept)))[0]

    def is_bold(self, name: str) -> bool:
        return "bold" in self.looks.get(name, "") or bool(re.search(r"mathbf|\\vec", self.looks.get(name, "")))

    def notation(self, used: set[str], transpose: str) -> dict[str, str]:
        looks = {name: look for name, look in self.looks.items() if name in used}
        return looks | ({TRANSPOSE: transpose} if transpose and TRANSPOSE not in used else {})

    def refuse_subsets(self, declared: Mapping[str, Declaration], sizes: Sizes) -> None:
        """A named set of indices may be only a part of a vector's."""
        for each in declared.values():
            if subsets := self.sets & {name for size in each.shape for name in free_names(sizes.of(size))}:
                place = next(range_.span for range_ in self.ranges if isinstance(range_.high, SetSize))
                cause = f"`{min(subsets)}` could hold all the indices of a vector, or some of them"
                raise InputError(cause, place, r"Write a range such as i = 1, \dots, n, with weights for a part.")

    # Subscripts

    def parts(self, script: Expr) -> list[_Part]:
        if isinstance(script, Letters):
            running = [stems(each) <= self.indices and bool(stems(each)) for each in script.parts]
            if all(running) or (any(running) and len(running) == 2 and (stems(script) <= self.indices | self.sizes)):
                return [_Part(each, runs) for each, runs in zip(script.parts, running, strict=True)]
            word = "".join(each.text if isinstance(each, Name) else str(constant_of(each)) for each in script.parts)
            if ":" in word or (any(running) and len(word) == 2):
                mend = r"Put commas between indices, and a word in \text{...}."
                raise InputError("this subscript could be indices or a word", script.span, mend)
            return [_Part(Word(word), False)]
        fixed = isinstance(script, Word | Number) or (as_symbol(script) and not stems(script) & self.indices)
        return [_Part(script, script == WHOLE_AXIS or not fixed)]

    def all_parts(self, symbol: Symbol) -> list[_Part]:
        return [part for script in symbol.scripts for part in self.parts(script)]

    def named(self, symbol: Symbol) -> Expr:
        parts = self.all_parts(symbol)
        match parts:
            case [_Part(Number(value))] if 10 < value < 100 and self.has_two_indices(symbol.stem):
                parts = [_Part(build.number(int(digit)), False) for digit in str(value)]
        if symbol.stem == "delta" and self.is_free("delta") and sum(part.runs for part in parts) == 2:
            mend = r"Say that $\delta$ is the Kronecker delta, or declare it."
            raise InputError("this could be the Kronecker delta, or data", symbol.span, mend)
        words = [part for part in parts if isinstance(part.value, Word)]
        places = [part for part in parts if part not in words]
        labels = [part for part in places if not part.runs and not self.picks(symbol, words, places, part)]
        indices = [part.value for part in places if part not in labels]
        suffix = "".join(_spelled(part.value) for part in parts if part in (*words, *labels))
        stem = symbol.stem if suffix else self.of_matrix(symbol, indices)
        name = stem + "_bold" * self.needs_bold(symbol) + suffix
        self.stem_of[name] = stem
        if symbol.look and stem == symbol.stem:
            below = ",".join(_look(part.value) for part in parts if part in (*words, *labels))
            look = symbol.look if indices else symbol.look.replace("#", below)
            self.looks.setdefault(name, f"{look}_{{{below}}}" if below and look == symbol.look else look)
        return self.picked(Name(name, span=symbol.span), indices, symbol)

    def has_two_indices(self, stem: str) -> bool:
        return bool(self.families(stem, 2)) or (stem[0].isupper() and stem in self.declared_vectors)

    def picked(self, base: Expr, scripts: Sequence[Expr], place: Node) -> Expr:
        indices = tuple(cast(Expr, self.visit(each)) for each in scripts)
        if WHOLE_AXIS in indices and len(indices) == 2:
            column = indices[0] == WHOLE_AXIS
            return Slice(base, indices[column], "column" if column else "row", span=place.span)
        return Subscript(base, indices, span=place.span) if indices else base

    @cached_property
    def running(self) -> dict[str, list[list[_Part]]]:
        """For each stem, its subscripts that hold an index."""
        found = defaultdict(list)
        for each in dict.fromkeys(chain(*self.uses.values(), self.asides)):
            if any(part.runs for part in self.all_parts(each)):
                found[each.stem].append(self.all_parts(each))
        return found

    def families(self, stem: str, count: int, words: Iterable[_Part] = ()) -> list[list[_Part]]:
        """The subscripts of the uses of a stem that have so many indices, and these words."""
        found = []
        for parts in self.running[stem]:
            places = [part for part in parts if not isinstance(part.value, Word)]
            same = [part for part in parts if part not in places] == list(words)
            found += [places] if same and len(places) == count and all(part.runs for part in places) else []
        return found

    def picks(self, symbol: Symbol, words: list[_Part], places: list[_Part], part: _Part) -> bool:
        """Whether a number or a size in a subscript picks a member or an entry."""
        stem, value = symbol.stem, constant_of(part.value)
        if value is None and not stems(part.value) <= self.sizes:
            return False
        if stem + _spelled(part.value) in self.known:
            return False
        families = self.families(stem, len(places), words)
        whole = any(not each.scripts for each in self.uses[stem]) or stem in self.declared_vectors
        if value != 0:
            return bool(families or (whole and not words and stem in self.declared_vectors | self.unknowns))
        at = places.index(part)
        lows = {each.index: each.low for each in self.ranges if constant_of(each.low) == 0}
        starts = (constant_of(substitute(each[at].value, dict.fromkeys(self.indices, ONE) | lows)) for each in families)
        if any(start is not None and start <= 0 for start in starts):
            return True
        apart = symbol in self.listed or symbol in self.asides
        return bool(families) and stem in self.unknowns and not whole and not apart

    def of_matrix(self, symbol: Symbol, indices: Sequence[Expr]) -> str:
        """`x_{ij}` is an entry of `X`, where that is an unknown or is used whole."""
        capital = symbol.stem.capitalize()
        if capital == symbol.stem or not indices or symbol.stem in self.unknowns or symbol.stem in self.known:
            return symbol.stem
        whole = any(not each.scripts for each in self.uses[capital]) and capital not in self.sizes
        if len(indices) == 2 and (capital in self.unknowns or (whole and capital in self.declared_vectors)):
            return capital
        if capital in self.unknowns and symbol.stem not in self.declared:
            mend = f"Write {capital}_{{i,:}} for a row and {capital}_{{:,j}} for a column, or declare `{symbol.stem}`."
            raise InputError(f"this could be a row or a column of `{capital}`", symbol.span, mend)
        return symbol.stem

    @cached_property
    def in_both_forms(self) -> set[str]:
        """The stems whose plain letter is something else than the bold one, and not its entry."""
        found = set()
        for stem, uses in list(self.uses.items()):
            bold, plain = ({each.scripts: each for each in uses if each.bold == form} for form in (True, False))
            if bold and plain:
                ours, theirs = (
                    {sum(p.runs for p in self.all_parts(each)) for each in form.values()} for form in (bold, plain)
                )
                if bold.keys() & plain.keys() or min(theirs) < min(ours) or ours & theirs - {0}:
                    found.add(stem)
        return found

    def needs_bold(self, symbol: Symbol) -> bool:
        if symbol.bold and f"{symbol.stem}_bold" in self.known:
            return True
        both = symbol.stem in self.in_both_forms
        if both and symbol.stem in self.unknowns:
            said = {each.bold for each in (*self.asides, *self.listed) if each.stem == symbol.stem}
            if len(said) < 2:
                mend = "If they are the same, write them alike. If not, declare both."
                raise InputError(f"`{symbol.stem}` is written both in bold and plain", symbol.span, mend)
        return both and symbol.bold


def _symbols(node: Node) -> list[Symbol]:
    """Those that are not inside a subscript or a range."""
    if symbol := as_symbol(node):
        return [symbol]
    if isinstance(node, Clause | Membership):
        return _symbols(node.statement if isinstance(node, Clause) else node.subject)
    parts = () if isinstance(node, Range) else children(node)
    return [symbol for part in parts for symbol in _symbols(part)]


def _is_spelled_out(symbol: Symbol) -> bool:
    return (
        len(symbol.stem) > 1
        and not any(symbol.stem.startswith(each) for each in LETTERS.values())
        and not symbol.stem.endswith(("hat", "bar", "tilde", "star"))
    )


def _spelled(value: Expr) -> str:
    if isinstance(value, Number):
        return str(value.value)
    return "_" + (value.text if isinstance(value, Word) else "".join(stems(value)))


def _look(value: Expr) -> str:
    text = _spelled(value).lstrip("_")
    return f"\\mathrm{{{text}}}" if isinstance(value, Word) else text
