"""Constraints and whole problems from a formula's tokens."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from proofs.language import build
from proofs.language.build import ONE, ZERO, constant_of
from proofs.language.errors import Source, Span
from proofs.language.syntax import (
    Comparison,
    Expr,
    MatrixProperty,
    Name,
    Negate,
    Node,
    Range,
    Relation,
    Sense,
    Statement,
)
from proofs.language.trees import free_names, substitute
from proofs.latex.macros import Token
from proofs.latex.range_phrases import RangePhrases
from proofs.latex.symbols import OPEN, Applied, Letters, Symbol, as_symbol, is_letter, is_word, stems
from proofs.latex.tokens import RELATIONS, ROW, nesting

Bound = tuple[Expr, Relation]
_SEPARATORS = (",", ";", ".", ":", "and", "subject to", "where", "with", "over", ROW)
_OPERATORS = ("+", "-", "\\cdot", "\\times", *RELATIONS)
_DIRECTIONS = ({"<=", "<", "<<", "\\prec"}, {">=", ">", ">>", "\\succ"}, {"="}, {"!="}, {":="})
_NOT_A_REMARK = r"\b(integ\w*|binary|bool\w*|if|only|except|unless|when\w*|some|not|or|symmetric|\w*definite)\b|forall"


class Membership(Statement):
    r"""`x \in \mathbb{R}^n`. What a set says by inequalities is a `Comparison` beside it."""

    subject: Expr
    shape: tuple[Expr, ...] | None = None
    matrix: MatrixProperty | None = None
    values: tuple[Expr, ...] = ()
    whole: bool = False


class Clause(Node):
    statement: Statement
    ranges: tuple[Range, ...] = ()
    condition: Statement | None = None
    multiplier: Expr | None = None
    aside: bool = False
    """It stands after "where", under the sense or in the text, and not among the constraints."""
    implied: bool = False
    """It comes from a set or from a word."""
    written: bool = False
    """Its ranges stand in the text."""


@dataclass
class Display:
    sense: Sense
    objective: Expr
    clauses: list[Clause]
    unknowns: list[Symbol]
    ranges: list[Range] = field(default_factory=list)
    """Those that are stated beside the problem."""
    unused: list[Span] = field(default_factory=list)
    transpose: str = ""


class Clauses(RangePhrases):
    def __init__(self, source: Source, tokens: Sequence[Token]) -> None:
        super().__init__(source, _joined_rows(tokens))
        self.unknowns: list[Symbol] = []
        self.stated: list[Range] = []
        self.remarks: list[Span] = []
        self.stops = self.starts_anew
        self.related = False
        """Whether the clause that is being read has its relation."""

    # Problems

    def problem(self) -> Display:
        sense: Sense = "minimize" if "min" in self.peek() else "maximize"
        self.at, self.related = 1, True
        clauses = self.braced(self.under_sense) if self.accept("_") else []
        self.subscripts -= {each.stem for each in self.unknowns}
        while self.accept(":", ROW):
            continue
        self.open_set()
        self.related = False
        objective = self.expression()
        if self.peek() in ("=", ":=") and (as_symbol(objective) or isinstance(objective, Applied)):
            if isinstance(objective, Applied) and not self.unknowns:
                self.unknowns += filter(None, map(as_symbol, objective.arguments))
            self.at += 1
            objective = self.expression()
        if not self.done and self.peek() not in _SEPARATORS and not self.token().gap:
            self.unexpected()
        clauses += self.clauses()
        return Display(sense, objective, clauses, self.unknowns, self.stated, self.remarks, self.transpose)

    def open_set(self) -> None:
        r"""`\min \{ f : g \le 0 \}` is read as `\min f` subject to `g \le 0`."""
        inside = self.group() if self.peek() == "\\{" else []
        marks = [at for at, (token, depth) in enumerate(nesting(inside)) if not depth]
        colons = [at for at in marks if inside[at].text in (":", "\\mid", "subject to")]
        bars = [at for at in marks if inside[at].text == "|"]
        if split := colons or (bars if len(bars) == 1 else []):
            inside[split[0]] = inside[split[0]]._replace(text="subject to")
            self.tokens[self.at : self.at + len(inside) + 2] = inside

    def under_sense(self) -> list[Clause]:
        """The unknowns, and what is said of them there."""
        if self.accept("\\substack"):
            return self.braced(self.under_sense)
        return self.clauses(naming=True, aside=True)

    # Constraints

    def clauses(self, naming: bool = False, aside: bool = False) -> list[Clause]:
        """Up to the end or a closing brace. While `naming`, each subject is an unknown and can stand alone."""
        found: list[Clause] = []
        line, leading, multiplier = 0, list[Range](), None
        while not self.done and self.peek() != "}":
            if separator := self.accept(*_SEPARATORS):
                if separator in ("where", "with", "over", "subject to"):
                    naming, aside = separator == "over", separator != "subject to"
                if separator in (ROW, "subject to"):
                    line, leading = len(found), []
            elif self.remark():
                continue
            elif self.at_range():
                opened = self.accept("(")
                ranges, condition = self.ranges()
                if opened:
                    self.expect(")")
                self.stated += [each for each in ranges if each.high != OPEN]
                covers = cover(found, line, ranges, condition)
                if not covers and (line == len(found) or self.peek() == ":"):
                    leading = ranges
                    covers = self.peek() in (ROW, ".", "the end") and cover(found, 0, ranges, condition)
                if condition is not None and not covers:
                    self.refuse("this condition is not understood here", "Put it after its constraint.")
            elif not naming and (label := self.multiplier(follows=line < len(found))):
                if self.peek() == ":":
                    multiplier = label
                else:
                    found[-1] = replace(found[-1], multiplier=label)
            else:
                start = len(found)
                found += (replace(each, aside=aside, multiplier=multiplier) for each in self.statements(naming))
                multiplier = None
                cover(found, start, leading, None)
        return found

    def remark(self) -> bool:
        """Pass over words in brackets, such as "(budget)", unless they could restrict the problem."""
        inside = self.group() if self.peek() == "(" else []
        words = " ".join(token.text for token in inside)
        is_tag = (
            re.fullmatch(r"[\d. ]+", words)
            and self.token().gap == 3
            and self.clause_end(self.at + len(inside) + 2) == self.at + len(inside) + 2
        )
        if not (is_tag or any(map(is_word, inside))) or any(
            token.font != "text" and is_letter(token) for token in inside
        ):
            return False
        if re.search(_NOT_A_REMARK, words, re.IGNORECASE) or any(token.text in RELATIONS for token in inside):
            return False
        start, self.at = self.at, self.at + len(inside) + 2
        self.remarks.append(self.since(start))
        return True

    def multiplier(self, follows: bool) -> Expr | None:
        r"""`(\lambda)`, `[\alpha_i]` or `: \nu` after a constraint, or the same with a colon before one."""
        start, after_colon = self.at, follows and self.tokens[self.at - 1].text == ":"
        closing = {"(": ")", "[": "]"}.get(self.peek())
        end = start + len(self.group()) + 2 if closing else self.clause_end(start)
        following = self.tokens[end].text if end < len(self.tokens) else ROW
        stands = following == ":" or (follows and (closing or after_colon) and following in (ROW, ",", "."))
        if not stands or any(token.text in RELATIONS for token in self.tokens[start:end]):
            return None
        self.at += bool(closing)
        label = self.inside(self.expression, closing) if closing else self.expression()
        if not as_symbol(label):
            self.refuse("this is neither a constraint nor the name of a multiplier", None, start)
        return label

    def statements(self, naming: bool) -> list[Clause]:
        r"""One comparison or membership for each subject, as `x, y \ge 0` has two."""
        start, self.related = self.at, False
        subjects, ranges = self.subjects()
        statements: list[Statement] = []
        if implied := bool(self.accept("\\in")):
            statements = self.members(subjects)
        elif self.peek() in RELATIONS:
            statements = self.chains(subjects, start)
        elif not naming or not all(map(as_symbol, subjects)):
            if self.done or self.peek() in _SEPARATORS:
                self.refuse("this is no constraint", "A constraint compares two sides.", start)
            self.unexpected()
        if naming:
            sides = [side for each in statements if isinstance(each, Comparison) for side in each.operands[1:-1]]
            self.unknowns += filter(None, map(as_symbol, sides or subjects))
            statements += [Membership(each) for each in subjects if ranges]
        if not self.done and self.peek() not in (*_SEPARATORS, "}", "\\forall") and not self.token().gap:
            self.unexpected()
        span = self.since(start)
        return [
            Clause(
                replace(each, span=span),
                tuple(r for r in ranges if r.index in free_names(each)),
                implied=implied,
                span=span,
            )
            for each in statements
        ]

    def subjects(self) -> tuple[list[Expr], list[Range]]:
        r"""`a`, `a, b`, `(a, b)`, `x_1, \dots, x_n`, `x_{1:n}` or `\{x_i\}_{i=1}^n`."""
        if self.peek() == "\\{" or (
            self.peek() == "(" and (self.token(len(self.group()) + 2).text in ("}", "the end"))
        ):
            found = self.inside(self.subjects, ")" if self.accept("(", "\\{") == "(" else "\\}")
            return found[0], found[1] + self.limits()[0]
        start, subjects, ranges = self.at, [self.expression()], list[Range]()
        while as_symbol(subjects[-1]) and self.peek() == "," and not self.at_range(1):
            self.at += 1
            if self.accept("\\dots"):
                self.accept(",")
                run = [each for each in subjects if as_symbol(each) and stems(each) == stems(subjects[-1])]
                subjects = [each for each in subjects if each not in run]
                general, range_ = self.series(run, self.expression(), start)
                ranges.append(replace(range_, index="ijkl"[len(ranges) % 4]))
                subjects.append(substitute(general, {range_.index: Name(ranges[-1].index)}))
            elif self.peek() not in (ROW, "the end"):
                subjects.append(self.expression())
        for at, each in enumerate(subjects):
            match each:
                case Symbol(scripts=[Letters([low, Name(":"), high])]):
                    ranges.append(Range("ijkl"[len(ranges) % 4], low, high))
                    subjects[at] = replace(each, scripts=(Name(ranges[-1].index),))
        if len(subjects) > 1 and not all(map(as_symbol, subjects)) and self.peek() in RELATIONS:
            self.refuse("it is not clear what this comma separates", "Write each constraint in full.", start)
        return subjects, ranges

    def chains(self, subjects: list[Expr], start: int) -> list[Statement]:
        sides, relations = [subjects], []
        while relation := self.accept(*(each for each in RELATIONS if each != "\\in")):
            self.related, begun = True, self.at
            relations.append(relation)
            sides.append([self.expression()])
            if self.peek() in RELATIONS and _is_spaced_apart(self.tokens[begun : self.at]):
                self.refuse("this could be one constraint or two", "Put a comma between two constraints.", start)
            sides[-1] += self.others_between(sides)
        if not any(direction.issuperset(relations) for direction in _DIRECTIONS):
            self.refuse("this chain runs both ways", "Put a comma between two constraints.", start)
        greater, less = (sides[0], sides[1]) if relations == ["\\succ"] else (sides[1], sides[0])
        if relations in (["\\succ"], ["\\prec"]) and less == [ZERO] and all(map(as_symbol, greater)):
            return [Membership(each, matrix="positive definite") for each in greater]
        if "\\succ" in relations or "\\prec" in relations:
            self.refuse("a constraint cannot be strict", r"Use \succeq or \preceq.", start)
        signs = tuple(cast(Relation, each.lstrip(":")) for each in relations)
        count = max(map(len, sides))
        return [Comparison(tuple(side[k % len(side)] for side in sides), signs) for k in range(count)]

    def others_between(self, sides: list[list[Expr]]) -> list[Expr]:
        r"""The second subject of `0 \le \alpha, \alpha^* \le C`."""
        first, start = as_symbol(sides[-1][0]), self.at
        if len(sides) != 2 or constant_of(sides[0][0]) is None or not first or self.peek() != ",":
            return []
        if self.token(1).gap < 2 and is_letter(self.token(1)) and not self.at_range(1):
            self.at += 1
            other = as_symbol(self.expression())
            if other and self.peek() == "<=" and other.stem != first.stem:
                if not other.stem.startswith(first.stem):
                    mend = r"Write each constraint in full, with \quad after the comma."
                    self.refuse("the bounds could hold for both names, or one for each", mend, start)
                return [other]
        self.at = start
        return []

    def members(self, subjects: list[Expr]) -> list[Statement]:
        start, self.related = self.at, True
        if not all(map(as_symbol, subjects)):
            self.refuse("only a name can be declared in a set", "Write this constraint with inequalities.", start - 1)
        space, low, high = self.space(Membership(ZERO))
        found: list[Statement] = []
        for subject in subjects:
            found.append(replace(space, subject=subject))
            if low and high:
                found.append(Comparison((low[0], subject, high[0]), (low[1], high[1])))
            elif low or high:
                end, relation = cast(Bound, low or high)
                found.append(
                    build.compare(subject, cast(Relation, relation.replace("<", ">") if low else relation), end)
                )
        return found

    def space(self, empty: Membership) -> tuple[Membership, Bound | None, Bound | None]:
        """A set, with the bounds that it puts on each entry."""
        start, token = self.at, self.token()
        low: Bound | None = None
        high: Bound | None = None
        if self.accept("[", "("):
            first = None if self.accept_infinity() else self.expression()
            self.expect(",")
            last = None if self.accept_infinity() else self.expression()
            closing = self.accept("]", ")") or self.unexpected()
            low = (first, "<=" if token.text == "[" else "<") if first else None
            high = (last, "<=" if closing == "]" else "<") if last else None
        elif self.accept("\\{"):
            if self.accept("\\pm"):
                size = self.inside(self.expression, "\\}")
                empty = replace(empty, values=(Negate(size), size))
            elif any(each.text == "\\dots" for each in self.group(-1)):
                first, last = self.inside(self.enumeration, "\\}")
                empty, low, high = replace(empty, whole=True), (first, "<="), (last, "<=")
            else:
                empty = replace(empty, values=self.inside(lambda: self.listed(self.expression), "\\}"))
        elif not self.accept("R", "\\Re", "S", "Z", "N") or (
            token.text != "R" and token.font in ("", "mathcal") and self.peek() != "^"
        ):
            self.at = start + 1
            self.refuse("this set is not known", "Write the constraints that describe it.", start)
        shape: tuple[Expr, ...] = ()
        sign = ""
        while mark := self.accept("_", "^"):
            texts = "".join(each.text for each in self.group())
            if texts in ("+", ">=0", "++", ">0"):
                sign, self.at = ">=" if texts in ("+", ">=0") else ">", self.at + len(self.group()) + 2
            elif mark == "^":
                shape = self.braced(self.sizes)
            else:
                self.refuse("this set is not known", "Write the constraints that describe it.", start)
        if token.text == "S":
            kinds: dict[str, MatrixProperty] = {">=": "positive semidefinite", ">": "positive definite"}
            if len(shape) == 1 and shape[0].span and "-" in shape[0].span.text:
                self.refuse(
                    "this could be a sphere", r"Write \|x\| = 1, or declare a symmetric matrix in words.", start
                )
            return replace(empty, shape=(shape * 2)[:2] or None, matrix=kinds.get(sign, "symmetric")), None, None
        if sign or token.text == "N":
            low = (ZERO, "<" if sign == ">" else "<=")
        return replace(empty, shape=shape, whole=empty.whole or token.text in "ZN"), low, high

    def accept_infinity(self) -> bool:
        ahead = self.peek() in ("+", "-")
        self.at += ahead + 1 if self.peek(ahead) == "\\infty" else 0
        return self.tokens[self.at - 1].text == "\\infty"

    def sizes(self) -> tuple[Expr, ...]:
        r"""`n`, `m \times n` or `n \times 1`."""
        for at in range(self.at, self.at + len(self.group(-1))):
            if self.tokens[at].text in ("\\times", "*"):
                self.tokens[at] = self.tokens[at]._replace(text=",")
        found = self.listed(self.expression)
        if len(found) > 2:
            self.refuse("a shape has at most two sizes", "Declare a family of matrices.")
        return found[:1] if found[1:] == (ONE,) else found

    # Where a clause ends

    def clause_end(self, start: int) -> int:
        ahead = nesting(self.tokens[start : start + 400])
        ends = (
            at
            for at, (token, depth) in enumerate(ahead, start)
            if depth < 0 or (not depth and token.text in (*_SEPARATORS, "\\forall"))
        )
        return next(ends, min(start + 400, len(self.tokens)))

    def starts_anew(self) -> bool:
        """Whether a range, a remark, a multiplier or another constraint starts here with no comma before it."""
        gap, ahead = self.token().gap, self.tokens[self.at : self.clause_end(self.at)]
        if gap and self.related and self.at_range():
            return True
        if gap > 1 and self.peek() in ("(", "[") and len(self.group()) + 2 == len(ahead):
            is_sum = any(token.text in ("+", "-") for token in self.group())
            return (self.related and not is_sum) or any(map(is_word, self.group()))
        return (
            gap == 3 and self.related and any(token.text in RELATIONS for token, depth in nesting(ahead) if not depth)
        )


def cover(clauses: list[Clause], first: int, ranges: Sequence[Range], condition: Statement | None) -> bool:
    """Give the ranges to each clause from `first` on that has one of their indices free, and say if any does."""
    covered = False
    for at, clause in enumerate(clauses[first:], first):
        free = set(free_names(clause.statement)) - {each.index for each in clause.ranges}
        if free.isdisjoint(each.index for each in ranges):
            continue
        for each in ranges[::-1]:
            free.update(free_names(each) if each.index in free else ())
        own = tuple(
            each for each in ranges if each.index in free or (condition and each.index in free_names(condition))
        )
        clauses[at], covered = (
            replace(clause, ranges=clause.ranges + own, condition=condition or clause.condition),
            True,
        )
    return covered


def _is_spaced_apart(tokens: Sequence[Token]) -> bool:
    r"""Whether the middle of a chain could be the end of one constraint and the start of another, as `b \; Cx`."""
    pairs = zip(tokens, list(nesting(tokens))[1:], strict=False)
    return any(b.gap > 1 and not depth and not {a.text, b.text} & set(_OPERATORS) for a, (b, depth) in pairs)


def _joined_rows(tokens: Sequence[Token]) -> list[Token]:
    """Without the line breaks that fall inside an expression or a constraint."""
    rows: list[list[Token]] = [[]]
    environments = 0
    for token in tokens:
        environments += token.text.startswith("\\begin") - token.text.startswith("\\end{")
        if token.text == ROW and not environments and not _in_stack(rows[-1]):
            rows.append([])
        rows[-1].append(token)
    found, related = rows[0], _has_relation(rows[0])
    for row in (row for row in rows[1:] if row[1:]):
        first, own = row[1].text, _has_relation(row)
        goes_on = first in _OPERATORS and (first != "-" or not (own and (related or found[-1].text in _SEPARATORS)))
        if goes_on or (found and found[-1].text in _OPERATORS):
            found += [row[1]._replace(gap=1), *row[2:]]
            related |= own
        else:
            found, related = found + row, own
    return found


def _in_stack(row: Sequence[Token]) -> bool:
    return sum((token.text == "{") - (token.text == "}") for token in row) > 0


def _has_relation(row: Sequence[Token]) -> bool:
    return any(token.text in RELATIONS for token, depth in nesting(row) if depth <= 0)
