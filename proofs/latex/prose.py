"""What the sentences around a problem say of its names: declarations, definitions, unknowns and multipliers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from proofs.language import build
from proofs.language.build import ONE, ZERO, constant_of
from proofs.language.errors import InputError, Span
from proofs.language.syntax import Comparison, Expr, MatrixProperty, Name, Node, Range, Statement
from proofs.language.trees import free_names, map_children, substitute, walk
from proofs.latex.clauses import Clause, Clauses, Display, Membership
from proofs.latex.document import Passage, Piece
from proofs.latex.expressions import HOLE, LETTERS, ONES, Applied, Letters, Symbol, as_symbol, stems
from proofs.latex.tokens import RELATIONS

_FULL_STOP = r"(?<!\bi\.e)(?<!\be\.g)(?<!\bs\.t)(?<!\bw\.r\.t)(?<!\beq)[.!?](?: |$)|。"
_SUPPOSING = r"\b(if|when|whenever|unless|case|typically|usually|often|e\.g|for example|larger?|small(er)?)\b"
_BINDING = r"\b(requir|constrain|must|restrict|satisf|impos|subject|s\.t\.|such that)"
_UNKNOWNS_FOLLOW = (
    r"(^|\b(the|with|in|our|and|decision|optimi[sz]ation|slack|design|real|primal) )(variables?|unknowns?)"
    r"( (is|are))?:?$|\b(over|with respect to|w\.r\.t\.)( all)?( the)?$"
)
_UNKNOWNS_PRECEDE = r"(is|are) (the|our|a|an)( (decision|optimi[sz]ation|slack|design))? (variables?|unknowns?)\b"
_DATA_FOLLOW = r"\b(given|data( are| is)?)( \w+){0,2}:?$"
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
    clauses: list[Clause] = field(default_factory=list)
    subjects: list[Symbol] = field(default_factory=list)
    ranges: list[Range] = field(default_factory=list)
    unread: list[tuple[Piece, InputError]] = field(default_factory=list)


@dataclass
class Context:
    """The problem with what its paragraph adds."""

    display: Display
    data: set[str] = field(default_factory=set)
    """The stems that the text calls given."""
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
    mentions, context = list(_mentions(passage)), Context(display)
    _unfold_definitions(display, mentions, unknowns)
    used = stems(display.objective, *display.clauses)
    for mention in mentions:
        display.ranges += mention.ranges
        if re.search(_DATA_FOLLOW, mention.before) or re.match(_DATA_PRECEDE, mention.after):
            context.data |= {each.stem for each in mention.subjects}
        if re.search(r"(multipliers?|dual variables?)( (is|are))?$", mention.before):
            context.multipliers += [each for each in mention.subjects if each.stem not in used]
        for clause in (*mention.clauses, *_said_in_words(mention)):
            _take(clause, mention, display, used, unknowns)
        for piece, error in mention.unread:
            _pass_over(piece, error, mention, display, used, unknowns)
    for piece in passage.after[:1]:
        if piece.kind == "text" and re.match(r"\W*(subject(ed)? to|s\.t\.|such that)", piece.words):
            raise InputError("words stand where a constraint should", piece.span, "Write each constraint as a formula.")
    return context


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
        between = ""
        for part in sentence:
            if isinstance(part, str):
                between = f"{between} {part}".strip()
                if mentions:
                    mentions[-1].after = between
            elif mentions and re.fullmatch(r",?\s*(and|for( all| each| every)?|\()?", between):
                mentions[-1].pieces.append(part)
                between = mentions[-1].after = ""
            else:
                mentions.append(_Mention([part], between, "", words, is_near))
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
        mention.clauses = [_ranged(each, reader.stated) for each in mention.clauses] + found
        mention.subjects += reader.unknowns
        mention.ranges += reader.stated
    return mention


def _ranged(clause: Clause, ranges: Sequence[Range]) -> Clause:
    return replace(clause, ranges=clause.ranges + tuple(each for each in ranges if each.index in free_names(clause)))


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
                yield Clause(replace(statement, span=subject.span), aside=True, span=subject.span)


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
    supposed = re.search(_SUPPOSING, mention.before) and not re.search(r"\b(assum|suppos)", mention.before)
    if isinstance(statement, Membership):
        if _head(statement.subject) & used and (statement.shape or not supposed):
            display.clauses.append(clause)
        return
    sides = [side for side in getattr(statement, "operands", ()) if constant_of(side) is None]
    heads = {stem for side in sides for stem in _head(side) or stems(side)}
    if heads.isdisjoint(used):
        return
    is_bound = len(sides) == 1 and as_symbol(sides[0]) and "=" not in getattr(statement, "relations", ())
    in_set = clause.span is not None and any(c.span == clause.span and c is not clause for c in mention.clauses)
    binding = re.search(_BINDING, mention.sentence)
    if supposed or not heads <= used | {n for each in display.clauses for n in stems(each)}:
        kept = False
    elif heads.isdisjoint(unknowns):
        stated = mention.is_near or re.search(r"\b(assum|suppos)", mention.sentence)
        kept = bool(is_bound or (stated and (len(sides) > 1 or not as_symbol(sides[0]))))
    elif mention.is_near or (
        is_bound and (in_set or not mention.clauses or re.search(_UNKNOWNS_FOLLOW, mention.before))
    ):
        kept = True
    elif binding and all(each.statement != statement for each in display.clauses):
        mend = "If it is one, move it into the problem. If not, start a new paragraph before it."
        raise InputError("this could be a constraint of the problem", clause.span, mend)
    else:
        kept = False
    if all(each.statement != statement for each in display.clauses):
        display.clauses += [clause] * kept
        display.unused += [clause.span] * (not kept) if clause.span else []


def _pass_over(
    piece: Piece, error: InputError, mention: _Mention, display: Display, used: set[str], unknowns: set[str]
) -> None:
    """A formula that could not be read is an error where it could restrict an unknown or define a name by one."""
    with suppress(InputError):
        piece.tokens  # noqa: B018
    texts = [LETTERS.get(token.text, token.text) for token in vars(piece).get("tokens", ())]
    relation = next((at for at, text in enumerate(texts) if text in RELATIONS), None)
    subject = next((text for text in texts if text.isalpha()), None)
    if relation is None or subject not in used:
        return
    lists_entries = texts[relation] in ("=", ":=") and texts[relation + 1 : relation + 2] in (["("], ["["], ["\\{"])
    if subject in unknowns:
        matters = mention.is_near and not lists_entries
    else:
        matters = texts[relation] in ("=", ":=") and not unknowns.isdisjoint(texts[relation:])
    if matters:
        raise error
    display.unused.append(piece.span)


def _head(expr: Expr) -> set[str]:
    symbol = as_symbol(expr.head if isinstance(expr, Applied) else expr)
    return {symbol.stem} if symbol else set()


# Definitions


def _unfold_definitions(display: Display, mentions: Sequence[_Mention], unknowns: set[str]) -> None:
    """Put in what "where r = Ax - b" defines, and the ones that "e is the vector of all ones" names."""
    for mention in mentions:
        if re.match(r"(is|denotes|be) (\w+ ){0,4}(ones|1's|all-?ones?)\b", mention.after) and mention.subjects:
            _replace(display, mention.subjects[-1], ONES)
    offers = [(display.clauses, each, True) for each in display.clauses if each.aside]
    offers += [
        (m.clauses, each, m.is_near) for m in mentions for each in m.clauses if not re.search(_SUPPOSING, m.before)
    ]
    for _ in range(len(offers)):
        for offer in offers:
            home, clause, is_near = offer
            match clause.statement:
                case Comparison([left, body], ["="]) if _head(left) - unknowns - stems(body):
                    others = [each for each in display.clauses if each != clause]
                    matters = (is_near and constant_of(body) is None) or not unknowns.isdisjoint(stems(body))
                    if matters and _head(left) & stems(display.objective, *others):
                        offers.remove(offer)
                        home[:] = [each for each in home if each.span != clause.span]
                        _replace(display, left, body)
                        break
        else:
            return


def _replace(display: Display, left: Expr, body: Expr) -> None:
    head, formal = _signature(left)

    def visit(node: Node) -> Node:
        if not isinstance(node, Expr) or _head(node) != {head.stem}:
            return map_children(node, visit)
        applied = isinstance(node, Applied) and isinstance(left, Applied)
        if isinstance(node, Applied) and not applied:
            return map_children(node, visit)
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
    from proofs.language.syntax import Add, Fold
    from proofs.latex.expressions import OPEN

    letters = [each.text for each in formal if isinstance(each, Name)]
    if not actual and 0 < len(letters) == len(formal) <= 2:
        return Fold("vector", body, tuple(Range(letter, ONE, OPEN) for letter in letters), span=use)
    changed = {each: value for each, value in zip(formal, actual, strict=False) if each != value}
    scripted = {part.stem for part in walk(body) if isinstance(part, Symbol)}
    if len(formal) != len(actual) or any(not isinstance(each, Name) or each.text in scripted for each in changed):
        line = f" on line {place.line}" if place else ""
        raise InputError(f"this does not match its definition{line}", use, "Write it out in the problem.")
    return Add((substitute(body, {each.text: value for each, value in changed.items()}),), span=body.span)  # type: ignore[attr-defined]
