"""What the sentences around a problem say of its names: declarations, definitions, unknowns and multipliers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import cast

from proofs.language import build
from proofs.language.build import ONE, ZERO, constant_of
from proofs.language.errors import InputError, Span
from proofs.language.syntax import (
    Add,
    Comparison,
    Conditional,
    Expr,
    Fold,
    MatrixProperty,
    Multiply,
    Name,
    Node,
    Norm,
    Range,
    Statement,
)
from proofs.language.trees import map_children, substitute, walk
from proofs.latex.clauses import Clause, Clauses, Display, Membership, cover
from proofs.latex.document import Passage, Piece
from proofs.latex.symbols import HOLE, LETTERS, ONES, OPEN, Applied, Letters, Symbol, as_symbol, stems
from proofs.latex.tokens import RELATIONS

MAX_FORMULAS = 500
_ORDERS = {
    "entrywise": r"(entry|element|component)[- ]?wise",
    "semidefinite": r"semi-?definite (sense|order)|(l.{1,3}wner|psd) (sense|order)|matrix inequalit|\blmis?\b",
}
_FULL_STOP = r"(?<!\bi\.e)(?<!\be\.g)(?<!\bs\.t)(?<!\bw\.r\.t)(?<!\beq)[.!?](?: |$)|。"
_SUPPOSING = r"\b(if|when|whenever|unless|case|typically|usually|often|e\.g|for example|larger?|small(er)?)\b"
_BINDING = r"\b(requir|constrain|must|restrict|satisf|impos|subject|s\.t\.|such that)"
_ASSUMING = r"\b(assum|suppos)"
_DEFINING = r"\b(let|defin|denot|writ|set\b|put\b|introduc)"
_RESTRICTING = r"lie|belong|must|sum|satisf|rang|(is|are) (in\b|on\b|restr|constr|bounded|sparse|an? (prob|unit|perm))"
_UNSIGNED = r"\bnegative|indefinite|(need )?not (necessarily |be )?(positive|symmetric)|possibly|may be"
_NAMED_SET = (
    r"\b(over|on|onto|in|within|among) ([\w-]+ ){0,4}(simplex|ball|cone|sphere|orthant|box|poly(tope|hedron)|set)\b"
    r"|\b(such that|satisf\w+|provided|constrained|restricted|required)( [\w-]+){3}|\bbase[- ](2|10|two|ten)\b"
    r"|\b(over|among) (?!(all |the )*(non-?negative|symmetric|positive|variables?|$))([\w-]+ ){0,3}[\w-]{4,}"
)
_STRUCTURED = (
    r"\b(ortho\w+|unitary|stochastic|diagonal|triangular|toeplitz|banded|(?<!low[- ])rank|monoton\w+|\w*creasing|sorted"
    r"|non-?positive|negative(?<!non-negative)|non-?zero|normali[sz]ed|unit|probability|permutation"
    r"|at (most|least)|even|odd|whole)\b"
)
_SIGNS = ("<=", ">=", "<<", ">>", "\\log", "\\cdot", "\\odot", "|\\cdot|", "\\langle\\cdot,\\cdot\\rangle")
_AS_USUAL = r"wise|semi-?definite|wner|natural|standard|usual|euclidean|frobenius|trace|absolute|hadamard|dot prod"
_NOISE = {"epsilon", "eta", "e", "n", "w", "z", "xi", "E", "N", "Z"}
_MOVE_IT = "If it is one, write it in the problem. If not, start a new paragraph before it."
_UNKNOWNS_FOLLOW = (
    r"(^|\b(the|with|in|our|and|decision|optimi[sz]ation|slack|design|real|primal) )(variables?|unknowns?)"
    r"( (is|are))?:?$|\b(over|with respect to|w\.r\.t\.)( all)?( the)?$"
)
_UNKNOWNS_PRECEDE = r"(is|are) (the|our|a|an)( (decision|optimi[sz]ation|slack|design))? (variables?|unknowns?)\b"
_DATA_FOLLOW = r"\b(givens?|data)( \w+){0,2}:?$"
_DATA_PRECEDE = r"(is|are) (\w+ ){0,2}(given|data|fixed|known|constants?|parameters?)\b"
_FILLER = r"(?:(?:is|are|be|an?|the|both|all|real|given|known|fixed|square|assumed|to|also|and|strictly|\(|,) ?)*"
_PROPERTY = r"symmetric|positive[- ](?:semi[- ]?)?definite|psd|non-?negative|positive|integer|integral|binary|boolean"
_PROPERTIES = rf"(?:(?:{_PROPERTY})\b(?:,? and |,? )?)+"
_NOUN = r"(?:(?:\w+ )?(?:matri(?:x|ces)|vectors?|scalars?|numbers?|constants?|weights?|parameters?|variables?))?"


@dataclass
class _Mention:
    """A formula, or a list of them, with the words of its sentence on either side."""

    pieces: list[Piece]
    before: str
    after: str
    sentence: str
    is_near: bool
    """It is in the problem's own sentence, or in one that goes on with "here" or "where"."""
    follows: bool
    """It is near, and after the problem."""
    is_later: bool
    """It is in a later sentence."""
    clauses: list[Clause] = field(default_factory=list)
    subjects: list[Symbol] = field(default_factory=list)
    ranges: list[Range] = field(default_factory=list)
    unread: list[tuple[Piece, InputError]] = field(default_factory=list)

    @property
    def supposes(self) -> bool:
        return bool(re.search(_SUPPOSING, self.before)) and not re.search(_ASSUMING, self.before)

    @property
    def defines(self) -> bool:
        marked = any(token.text == ":=" for piece in self.pieces for token in piece.tokens)
        return not self.supposes and (self.follows or marked or bool(re.search(_DEFINING, self.sentence)))


@dataclass
class Context:
    """The problem with what its paragraph adds."""

    display: Display
    data: set[str] = field(default_factory=set)
    """The stems that the text calls given."""
    kept: set[str] = field(default_factory=set)
    """Those after "the givens are" or "the variables are", which stay even if the problem does not use them."""
    order: str | None = None
    """What the text says `\\le` means between matrices: "entrywise" or "semidefinite"."""
    unsigned: set[str] = field(default_factory=set)
    """Those that the text calls indefinite or the like, so that nothing may be assumed of them."""
    multipliers: list[Symbol] = field(default_factory=list)


def named_unknowns(passage: Passage) -> list[Symbol]:
    """Those after "variable" or "over"."""
    return [
        subject
        for each in _mentions(passage)
        if re.search(_UNKNOWNS_FOLLOW, each.before) or re.match(_UNKNOWNS_PRECEDE, each.after)
        for subject in each.subjects
    ]


def with_prose(display: Display, passage: Passage, unknowns: set[str]) -> Context:
    pieces = [*passage.before, *passage.after]
    if sum(each.is_formula for each in pieces) > MAX_FORMULAS:
        raise InputError(f"this paragraph has more formulas than the limit of {MAX_FORMULAS:,}", passage.span)
    mentions, context = list(_mentions(passage)), Context(display)
    words = " ".join(each.words for each in pieces if each.kind == "text")
    if len(orders := [order for order, pattern in _ORDERS.items() if re.search(pattern, words)]) == 1:
        context.order = orders[0]
    _unfold_definitions(display, mentions, unknowns)
    used = stems(display.objective, *display.clauses)
    for mention in mentions:
        display.ranges += mention.ranges
        if mention.before in ("the givens are", "the variables are"):
            context.kept |= {each.stem for each in mention.subjects}
            used |= context.kept
            mention.is_near = True
        if re.search(_DATA_FOLLOW, mention.before) or re.match(_DATA_PRECEDE, mention.after):
            context.data |= {each.stem for each in mention.subjects}
        if re.search(r"(multipliers?|dual variables?)( (is|are))?$", mention.before):
            context.multipliers += [each for each in mention.subjects if each.stem not in used]
        if re.match(rf"{_FILLER}({_UNSIGNED})", mention.after) or re.search(rf"({_UNSIGNED})( \w+)?$", mention.before):
            context.unsigned |= {each.stem for each in mention.subjects}
        for clause in (*mention.clauses, *_said_in_words(mention)):
            _take(clause, mention, display, used, unknowns)
        for piece, error in mention.unread:
            display.unused += _pass_over(piece, error, mention, used, unknowns)
        _refuse_unused_words(mention, unknowns)
    _refuse_words_that_bind(display, passage, words)
    return context


def _refuse_unused_words(mention: _Mention, unknowns: set[str]) -> None:
    """Words beside a formula that restrict an unknown, or give a sign another meaning."""
    said = f"{' '.join(mention.before.split()[-4:])} $ {' '.join(mention.after.split()[:7])}"
    if mention.is_near and not unknowns.isdisjoint(each.stem for each in mention.subjects):
        restricts = mention.follows and (re.match(_RESTRICTING, mention.after) or re.search(_STRUCTURED, said))
        if restricts or re.search(rf"({_STRUCTURED})( \w+)? \$|\$ (is|are|be) (\w+ )?({_STRUCTURED})", said):
            raise InputError("the words beside this could be a constraint", mention.pieces[-1].span, _MOVE_IT)
    for piece in mention.pieces:
        is_sign = "".join(token.text for token in piece.tokens) in _SIGNS
        if is_sign and re.match("denote|is|mean|stand", mention.after) and not re.search(_AS_USUAL, mention.after):
            mend = "Write out in the problem what it means, and take this remark away."
            raise InputError("the text gives this sign a meaning of its own", piece.span, mend)


def _refuse_words_that_bind(display: Display, passage: Passage, words: str) -> None:
    """Such as "over the simplex", or a sentence that says which norm is meant."""
    goes_on = [each for each in passage.after[:1] if passage.tokens[-1].text != "." and each.kind == "text"]
    for piece in (each for each in passage.after[:1] if each.kind == "text"):
        if re.match(r"\W*(subject(ed)? to|s\.t\.|such that)", piece.words):
            raise InputError("words stand where a constraint should", piece.span, "Write each constraint as a formula.")
    goes_on += [
        each for each in passage.after[1:] if goes_on and each.kind == "text" and _is_one_sentence(passage.after, each)
    ]
    leads_up = [each for each in passage.before[-1:] if each.kind == "text" and not display.clauses]
    for piece, end in (*((each, 0) for each in goes_on), *((each, -1) for each in leads_up)):
        if re.search(_NAMED_SET, re.split(_FULL_STOP, piece.words)[end]):
            raise InputError("these words could be a constraint", piece.span, _MOVE_IT)
    formulas = [each for each in (*passage.before, *passage.after) if each.is_formula]
    texts = ["".join(token.text for token in each.tokens) for each in formulas]
    named = "‖\\cdot‖" in texts or re.search(r"\b(the norm is|norms are|any norm|(arbitrary|general) norm)", words)
    if named and "euclidean" not in words and "\\ell_{2}" not in texts:
        for part in (part for root in (display.objective, *display.clauses) for part in walk(root)):
            if isinstance(part, Norm) and part.order == "2" and not part.explicit:
                raise InputError("the text says which norm this is", part.span, r"Give it a subscript, as in \|x\|_1.")


def _is_one_sentence(pieces: Sequence[Piece], last: Piece) -> bool:
    earlier = takewhile(lambda each: each is not last, pieces)
    return not any(each.kind == "text" and re.search(_FULL_STOP, each.words) for each in earlier)


def _mentions(passage: Passage) -> Iterator[_Mention]:
    sentences: list[list[Piece | str]] = [[]]
    own = 0
    for piece in (*passage.before, None, *passage.after):
        if piece is None:
            own = len(sentences) - 1
            sentences[-1].append("$")
            sentences += [[]] * (passage.tokens[-1].text == ".")
        elif piece.kind == "section":
            sentences.append([])
        elif piece.is_formula:
            sentences[-1].append(piece)
        else:
            first, *others = re.split(_FULL_STOP, piece.words)
            sentences[-1].append(first)
            sentences += [[each] for each in others]
    for number, sentence in enumerate(sentences):
        words = " ".join(each for each in sentence if isinstance(each, str))
        is_near = number == own or (number == own + 1 and bool(re.match(r"\W*(here|where|with)\b", words)))
        mentions: list[_Mention] = []
        between, follows = "", is_near and number > own
        for part in sentence:
            if part == "$":
                between, follows = "$", True
            elif isinstance(part, str):
                between = f"{between} {part}".strip()
                if mentions:
                    mentions[-1].after = between
            elif mentions and re.fullmatch(r",?\s*(and|for( all| each| every)?|\()?", between):
                mentions[-1].pieces.append(part)
                between = mentions[-1].after = ""
            else:
                mentions.append(_Mention([part], between, "", words, is_near, follows, number > own))
                between = ""
        yield from map(_read, mentions)


def _read(mention: _Mention) -> _Mention:
    """The formulas of a list are read one by one, and a range among them covers those before it."""
    for piece in mention.pieces:
        try:
            if not piece.tokens:
                continue
            reader = Clauses(piece.source, piece.tokens)
            found = reader.clauses(naming=True, aside=True)
            if not reader.done:
                reader.unexpected()
        except InputError as error:
            mention.unread.append((piece, error))
            continue
        cover(mention.clauses, 0, reader.stated, None)
        mention.clauses += found
        mention.subjects += reader.unknowns
        mention.ranges += reader.stated
    return mention


def _said_in_words(mention: _Mention) -> Iterator[Clause]:
    """ "a positive definite matrix Q", "Q and R are symmetric", and "x is nonnegative"."""
    ahead = re.search(rf"(?<!not )(?<!necessarily )\b({_PROPERTIES}) ?{_NOUN}$", mention.before)
    behind = re.match(rf"{_FILLER}({_PROPERTIES})", mention.after)
    if (
        behind
        and re.fullmatch(rf"(,|and| )+{_FILLER}{_PROPERTIES} ?{_NOUN}", mention.after)
        and mention.after[0] in ",a"
    ):
        behind = None if re.search(r"\b(and|an?)\b", mention.after[: behind.start(1)]) else behind
    plural = re.search(
        r"\b(are|both|all|matrices|vectors|scalars|numbers|constants|weights|parameters)\b", mention.after
    )
    for found, subjects in (
        (ahead, mention.subjects if mention.before.endswith("s") else mention.subjects[:1]),
        (behind, mention.subjects if plural else mention.subjects[-1:]),
    ):
        for subject in subjects if found else ():
            for statement in _properties(found[1] if found else "", subject):
                yield Clause(replace(statement, span=subject.span), aside=True, implied=True, span=subject.span)


def _properties(words: str, subject: Symbol) -> Iterator[Statement]:
    kinds: dict[str, MatrixProperty] = {
        "semi|psd": "positive semidefinite",
        "definite": "positive definite",
        "symmetric": "symmetric",
    }
    if kind := next((kind for pattern, kind in kinds.items() if re.search(pattern, words)), None):
        yield Membership(subject, matrix=kind)
    elif re.search("positive|negative", words):
        yield build.compare(subject, ">=" if "negative" in words else ">", ZERO)
    if re.search("integ|binary|boolean", words):
        yield Membership(subject, whole=True)


def _take(clause: Clause, mention: _Mention, display: Display, used: set[str], unknowns: set[str]) -> None:
    """Keep what declares a name or states a constraint. What else is said of the problem's names is noted."""
    statement = clause.statement
    if isinstance(statement, Membership):
        if _head(statement.subject) & used and (statement.shape or not mention.supposes):
            display.clauses.append(clause)
        return
    comparison = cast(Comparison, statement)
    sides = [side for side in comparison.operands if constant_of(side) is None]
    heads = {stem for side in sides for stem in _head(side) or stems(side)}
    if heads.isdisjoint(used) or any(each.statement == statement for each in display.clauses):
        return
    lone = len(sides) == 1 and as_symbol(sides[0]) is not None
    is_bound = lone and "=" not in comparison.relations
    if mention.supposes:
        kept = False
    elif heads.isdisjoint(unknowns):
        stated = mention.is_near or re.search(_ASSUMING, mention.sentence)
        kept = is_bound or bool(stated and not lone and heads <= used | stems(*display.clauses))
    else:
        in_set = sum(each.span == clause.span for each in mention.clauses) > 1 or clause not in mention.clauses
        declares = in_set or mention.is_near or re.search(_UNKNOWNS_FOLLOW, mention.before)
        is_model = "=" in comparison.relations and not _NOISE.isdisjoint(heads - used)
        kept = (mention.follows and not is_model) or bool(is_bound and declares)
        if not kept and (
            re.search(_BINDING, mention.sentence) or (re.fullmatch(r"-|\d*", mention.before) and mention.is_later)
        ):
            raise InputError("this could be a constraint of the problem", clause.span, _MOVE_IT)
    if kept:
        display.clauses.append(clause)
    elif clause.span:
        display.unused.append(clause.span)


def _pass_over(piece: Piece, error: InputError, mention: _Mention, used: set[str], unknowns: set[str]) -> list[Span]:
    """A formula that could not be read is an error where it could restrict an unknown or define a name by one."""
    texts = [LETTERS.get(token.text, token.text) for token in piece.tokens]
    relation = next((at for at, text in enumerate(texts) if text in RELATIONS), None)
    if relation is None:
        return []
    subject, is_equation = next(filter(str.isalpha, texts), None), texts[relation] in ("=", ":=")
    lists_entries = is_equation and texts[relation + 1 : relation + 2] in (["("], ["["], ["\\{"], ["\\begin{bmatrix}"])
    restricts = mention.follows and not lists_entries and not mention.supposes and not unknowns.isdisjoint(texts)
    defines = is_equation and subject in used - unknowns and not unknowns.isdisjoint(texts[relation:])
    is_complex = subject in used and any((token.text, token.font) == ("C", "mathbb") for token in piece.tokens)
    if is_complex or (restricts and (subject in unknowns or not is_equation)) or (defines and mention.defines):
        raise error
    return [piece.span] * (subject in used)


def _head(expr: Expr) -> set[str]:
    symbol = as_symbol(expr.head if isinstance(expr, Applied) else expr)
    return {symbol.stem} if symbol else set()


# Definitions


def _unfold_definitions(display: Display, mentions: Sequence[_Mention], unknowns: set[str]) -> None:
    """Put in what "where r = Ax - b" defines, and the ones that "e is the vector of all ones" names."""
    for mention in mentions:
        if re.match(r"(is|denotes|be) (\w+ ){0,4}(ones|1's|all-?ones?)\b", mention.after) and mention.subjects:
            _replace(display, mention.subjects[-1], ONES)
        if re.match(r"(is|denotes) (the )?kronecker", mention.after) and mention.subjects:
            pair = (Name("i"), Name("j"))
            equal = Conditional(build.compare(pair[0], "=", pair[1]), ONE, ZERO)
            _replace(display, replace(mention.subjects[-1], scripts=pair), equal)
    offers = [(display.clauses, each, True) for each in display.clauses if each.aside]
    offers += [(each.clauses, clause, each.defines) for each in mentions for clause in each.clauses]
    while offer := next((each for each in offers if _is_definition(*each[1:], display, unknowns)), None):
        offers.remove(offer)
        home, clause, _ = offer
        home[:] = [each for each in home if each.span != clause.span]
        _replace(display, *cast(Comparison, clause.statement).operands)


def _is_definition(clause: Clause, is_announced: bool, display: Display, unknowns: set[str]) -> bool:
    r"""`r = y - X\beta` is one. `y = X\beta + \epsilon` is a model, and says nothing about the problem."""
    match clause.statement:
        case Comparison([left, body], ["="]) if _head(left) - unknowns - stems(body) and constant_of(body) is None:
            others = stems(display.objective, *(each for each in display.clauses if not each.aside))
            if not _head(left) & others or not (is_announced or isinstance(left, Applied)):
                return False
            noise = {stem for term in build.terms_of(body) for stem in _head(term)} & _NOISE - others
            shared = {name for name in stems(body) & others - unknowns if name not in ("i", "j", "k", "t", "n", "m")}
            if shared and not noise and not isinstance(left, Applied) and not unknowns.isdisjoint(stems(body)):
                mend = "If it defines the name, write that out in the problem. If not, move it to another paragraph."
                raise InputError("this could be a definition, or a model of the data", clause.span, mend)
            return isinstance(left, Applied) or not noise
    return False


def _replace(display: Display, left: Expr, body: Expr) -> None:
    head, formal = _signature(left)

    def visit(node: Node) -> Node:
        if not isinstance(node, Expr) or _head(node) != {head.stem}:
            return map_children(node, visit)
        applied = isinstance(node, Applied) and isinstance(left, Applied)
        if isinstance(node, Applied) and not applied:
            bracket = substitute(node.outer, {HOLE.text: node.arguments[0]})
            return map_children(Multiply(node.head, bracket, span=node.span) if not node.arguments[1:] else node, visit)
        own, actual = _signature(node)
        if own.bold != head.bold:
            return node
        value = _instance(body, formal, [visit(each) for each in actual], node.span, left.span)  # type: ignore[misc]
        return substitute(node.outer, {HOLE.text: value}) if isinstance(node, Applied) else value

    display.objective = visit(display.objective)  # type: ignore[assignment]
    display.clauses[:] = [map_children(each, visit) for each in display.clauses]
    if sum(1 for _ in walk(display.objective)) + sum(1 for each in display.clauses for _ in walk(each)) > 20_000:
        raise InputError("with this definition put in, the problem is too long", left.span)


def _signature(expr: Expr) -> tuple[Symbol, list[Expr]]:
    symbol = as_symbol(expr.head if isinstance(expr, Applied) else expr) or Symbol("")
    scripts = [part for each in symbol.scripts for part in (each.parts if isinstance(each, Letters) else (each,))]
    return symbol, [*scripts, *(expr.arguments if isinstance(expr, Applied) else ())]


def _instance(body: Expr, formal: Sequence[Expr], actual: Sequence[Expr], use: Span | None, place: Span | None) -> Expr:
    letters = [each.text for each in formal if isinstance(each, Name)]
    if not actual and 0 < len(letters) == len(formal) <= 2:
        return Fold("vector", body, tuple(Range(letter, ONE, OPEN) for letter in letters), span=use)
    changed = {each: value for each, value in zip(formal, actual, strict=False) if each != value}
    scripted = {part.stem for part in walk(body) if isinstance(part, Symbol)}
    if len(formal) != len(actual) or any(not isinstance(each, Name) or each.text in scripted for each in changed):
        line = f" on line {place.line}" if place else ""
        raise InputError(f"this does not match its definition{line}", use, "Write it out in the problem.")
    return Add((substitute(body, {each.text: value for each, value in changed.items()}),), span=body.span)  # type: ignore[attr-defined]
