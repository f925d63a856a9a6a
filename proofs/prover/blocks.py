"""Read the steps between `proof` and `end`."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from proofs.language.errors import InputError
from proofs.language.parser import parse_binders, parse_definition, parse_expression
from proofs.language.syntax import Comparison, Range, Relation
from proofs.language.tokens import Token, Words, span_of
from proofs.prover.lines import (
    RELATIONS,
    Lines,
    find,
    is_text,
    opens,
    outside_brackets,
    required,
    split_at,
)
from proofs.prover.phrases import cut_reasons, read_facts, read_labelled
from proofs.prover.steps import (
    Block,
    Case,
    Cases,
    Chain,
    Conclude,
    Fix,
    Gap,
    Have,
    Induction,
    Let,
    Link,
    Obtain,
    Reason,
    Remark,
    Step,
    Suppose,
    Take,
)

ENDS = ("end", "qed")
_INSTEAD = {"assume": "suppose", "define": "let", "by": "conclude by", "sorry": "todo", "admit": "todo"}


def read_proof(lines: Lines, opener: Token) -> Block:
    """The steps up to the `end` that matches `opener`, which is taken too."""
    block = _block(lines, opener)
    _close(lines)
    return block


def _close(lines: Lines) -> None:
    if not lines.next_is(*ENDS):
        word = lines.peek()[0]
        raise InputError(f"this `{word.text}` is out of place", word.span, "Is an `end` missing before it?")
    lines.take()


def _block(lines: Lines, opener: Token) -> Block:
    steps: list[Step] = []
    while not (lines.next_is(*ENDS) or opens(lines.peek(), "case", "otherwise", "step")):
        if not lines:
            raise InputError(f"this `{opener.text}` is never closed", opener.span, "Add `end` on a line of its own.")
        step = _step(lines)
        if not isinstance(step, Remark) and any(isinstance(s, Cases | Induction | Conclude) for s in steps):
            raise InputError("the goal is already proved before this step", step.span, "Add `end` before it.")
        steps.append(step)
    return Block(tuple(steps), span_of(lines.peek()))


def _step(lines: Lines) -> Step:
    if is_text(lines.peek()):
        prose, span = lines.take_paragraph()
        return Remark(prose, span=span)
    line = lines.take()
    routine = opens(line, "routine") and len(line) > 1
    words = line[routine:]
    if not opens(words, *_READERS):
        raise InputError(f"a step cannot start with `{words[0].span.text}`", words[0].span, _mend(words[0]))
    return replace(_READERS[words[0].text](words, lines), routine=routine)


def _mend(word: Token) -> str:
    if word.text in ("claim", "theorem", "lemma", "corollary", "given", "example", "section"):
        return "Is an `end` missing before it?"
    near = [_INSTEAD[word.text]] if word.text in _INSTEAD else difflib.get_close_matches(word.text, _READERS, 1)
    return f"Did you mean `{near[0]}`?" if near else f"A step is a text, or starts with {', '.join(_READERS)}."


def _have(line: Words, lines: Lines) -> Step:
    words, reasons = cut_reasons(required(line[1:], line[0], "have label: statement by reasons"))
    if _continues_chain(lines):
        return _chain(line, words, reasons, lines)
    fact = read_labelled(words)
    if not lines.next_is("proof"):
        return Have(fact, reasons, span=span_of(line))
    if reasons:
        raise InputError("a step has reasons or a proof, not both", reasons[0].span, "Use them inside the proof.")
    return Have(fact, proof=read_proof(lines, lines.take()[0]), span=span_of(line))


def _continues_chain(lines: Lines) -> bool:
    line = lines.peek()
    return any(word.is_mark(*RELATIONS) for word in line[opens(line, "routine") :][:1])


def _chain(line: Words, words: Words, reasons: tuple[Reason, ...], lines: Lines) -> Chain:
    links: list[Link] = []
    if any(word.is_mark(*RELATIONS) for _, word in outside_brackets(words)):
        first = read_labelled(words)
        if not isinstance(first.statement, Comparison):
            raise InputError("a chain starts with one comparison", span_of(words), "Use `fix` for its indices.")
        label, start = first.label, first.statement.operands[0]
        for relation, operand in zip(first.statement.relations, first.statement.operands[1:], strict=True):
            links.append(Link(relation, operand, reasons, span=span_of(line)))
    else:
        label = words[0].text if len(words) > 2 and words[1].is_mark(":") else None
        start = parse_expression(words[2:] if label else words)
    while _continues_chain(lines):
        following = lines.take()
        routine = opens(following, "routine")
        sign, *rest = following[routine:]
        operand_words, own = cut_reasons(required(rest, sign, f"{sign.text} expression by reasons"))
        operand = parse_expression(operand_words)
        links.append(Link(cast(Relation, sign.text), operand, own, span=span_of(following), routine=routine))
    chain_relation(links)
    return Chain(label, start, tuple(links), span=span_of(line))


def chain_relation(links: Sequence[Link]) -> Relation:
    """How the two ends of a chain compare."""
    overall: Relation = "="
    for link in links:
        if link.relation in ("!=", ">>", "<<") or {overall[0], link.relation[0]} == {"<", ">"}:
            raise InputError(f"`{link.relation}` cannot continue this chain", link.span, "A chain runs one way.")
        if link.relation != "=" and overall not in ("<", ">"):
            overall = link.relation
    return overall


def _let(line: Words, _: Lines) -> Step:
    return Let(parse_definition(required(line[1:], line[0], "let name := expression")), span=span_of(line))


def _fix(line: Words, _: Lines) -> Step:
    words = required(line[1:], line[0], "fix i in 1..n")
    for part in split_at(words, ","):
        if len(part) == 1:
            raise InputError(f"`{part[0].text}` needs its range or its set", part[0].span, "Write `fix i in 1..n`.")
    return Fix(parse_binders(words), span=span_of(line))


def _suppose(line: Words, _: Lines) -> Step:
    absurd = [word.text for word in line[1:3]] == ["for", "contradiction"]
    words = required(line[3 if absurd else 1 :], line[-1], "suppose label: statement")
    return Suppose(read_facts(words), absurd, span=span_of(line))


def _take(line: Words, _: Lines) -> Step:
    parts = split_at(required(line[1:], line[0], "take first, second"), ",")
    return Take(tuple(parse_expression(part) for part in parts), span=span_of(line))


def _obtain(line: Words, _: Lines) -> Step:
    words, reasons = cut_reasons(line[1:])
    cut = find(words, "such", "that")
    if cut is None or not words[cut + 2 :]:
        mend = "Write `obtain k in 1..n such that label: statement by reasons`."
        raise InputError("`obtain` needs names and what holds of them", span_of(line), mend)
    return Obtain(parse_binders(words[:cut]), read_facts(words[cut + 2 :]), reasons, span=span_of(line))


def _only_reasons(line: Words) -> tuple[Reason, ...]:
    words, reasons = cut_reasons(line)
    if len(words) > 1:
        mend = f"Write `{line[0].text}` or `{line[0].text} by reasons`."
        raise InputError(f"unexpected `{words[1].span.text}`", words[1].span, mend)
    return reasons


def _cases(line: Words, lines: Lines) -> Step:
    reasons, cases = _only_reasons(line), []
    while opens(lines.peek(), "case"):
        head = lines.take()
        condition = read_labelled(required(head[1:], head[0], "case label: statement"))
        cases.append(Case(condition, _block(lines, line[0])))
    if not cases:
        raise InputError("`cases` needs a `case` on the next line", line[0].span, "Write `case label: statement`.")
    if lines.next_is("otherwise"):
        lines.take()
        cases.append(Case(None, _block(lines, line[0])))
    _close(lines)
    return Cases(tuple(cases), reasons, span=span_of(line))


def _induction(line: Words, lines: Lines) -> Step:
    mend = "Write `induction on k in 1..n`; then `base` and its steps, `step label` and its steps, and `end`."
    binders = parse_binders(line[2:]) if opens(line[1:], "on") and len(line) > 3 else ()
    if len(binders) != 1 or not isinstance(binders[0], Range):
        raise InputError("an induction runs over a new index and its range", span_of(line), mend)
    if not lines.next_is("base"):
        raise InputError("this induction has no `base`", span_of(line), mend)
    lines.take()
    base, head = _block(lines, line[0]), lines.take()
    if not opens(head, "step") or len(head) > 2 or head[-1].kind != "name":
        raise InputError("expected `step`, with a label for the induction hypothesis", span_of(head), mend)
    label = head[1].text if len(head) == 2 else None
    return Induction(binders[0], base, label, read_proof(lines, line[0]), span=span_of(line))


def _conclude(line: Words, _: Lines) -> Step:
    return Conclude(_only_reasons(line), absurd=line[0].text == "contradiction", span=span_of(line))


_READERS: dict[str, Callable[[Words, Lines], Step]] = {
    "have": _have,
    "let": _let,
    "fix": _fix,
    "suppose": _suppose,
    "take": _take,
    "obtain": _obtain,
    "cases": _cases,
    "induction": _induction,
    "conclude": _conclude,
    "contradiction": _conclude,
    "todo": lambda line, _: Gap(span=span_of(line)),
}
