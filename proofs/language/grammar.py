"""Run the grammar on one logical line, and explain what it rejects."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

import lark

from proofs.language.errors import InputError, Span
from proofs.language.limits import MAX_NESTING, MAX_TOKENS
from proofs.language.parse_trees import Tree, Trees
from proofs.language.tokens import SET_WORDS, Token, Words, span_of, tokens

_MENDS = (
    (r"\*\*", "Write a power with `^`, as in x^2."),
    (r"\^\s*\{?\\?(T|top|intercal)\b\s*|\.T\b", "Write a transpose with `'`, as in x'y."),
    (r"\|\||‖|∥", "Write a norm as norm(w), norm(w, 1) or norm(w, inf)."),
    (r"\bP\([^|]*\|(?=[^|]*$)", "Write P(A | B) as P(A and B for k ~ p)/P(B for k ~ p)."),
    (r"\bCov\(.*", "Write a covariance as E(x[k]*y[k] for k ~ p) - E(x[k] for k ~ p)*E(y[k] for k ~ p)."),
    (r"\.\.\s*\w+\s*\)?\s*(minus|∖|\\)", "Write a complement as {i in 1..n: i not in A}."),
    (r"\|", "Write an absolute value as abs(t), a norm as norm(w), and the size of a set as size(S)."),
    (r"@", "The matrix product is `*`, and an inner product is a'b."),
    (r"=\s*<|<\s+=", "Write `<=`."),
    (r"=\s*>|>\s+=", "Write `>=`, or `implies` between two statements."),
    (r"<>|~=", "Write `!=`."),
    (r"⟨|<[^<>=]*,[^<>=]*>", "Write an inner product as a'b."),
    (r"[∑]", "Write a sum as sum(a[i] for i in 1..n)."),
    (r"√", "Write a root as sqrt(t)."),
    (r"[¼½¾]", "Write a fraction with `/`, as in 1/2."),
    (
        r"[≻≺]|(symmetric|positive)\b.*",
        "Declare a matrix as `Q in R^(n,n), positive definite`; or `positive semidefinite`, or `symmetric`.",
    ),
    (
        r"[^\[,\s]\s*:[^\[\]]*\]|:\s*\w[^\[\]]*\]",
        "A row is A[i,:] and a column A[:,j]. For a part, write vector(v[k] for k in 1..d).",
    ),
    (r"subject\s+to|s\.t\.", "Start a new line with `subject to`."),
    (r"\)_", "The norms are norm(v), norm(v, 1) and norm(v, inf), and an index goes in square brackets."),
    (r",\s*(for\b|\w+\s*(in\b|∈|=\s*1\s*[.,]))", "A range follows with no comma before it: `for i in 1..n`."),
    (r"%|//", "A comment starts with `#`."),
    (r";", "Put each statement on a line of its own, with no `;`."),
    (r"\\|\$", "This is not LaTeX: write lambda or λ, `<=` or ≤, and sum(a[i] for i in 1..n)."),
    (r"_\s*\{", "Write an index in square brackets, as in x[i]."),
    (r"[Rℝ]\s*\^\s*(\{|\([^,()]*\sx\s)", "Write a vector as `v in R^d` and a matrix as `A in R^(m,n)`."),
    (r"(in|∈)\s*[Rℝ]\s*\^?_?\++\s*", "Declare a sign as `t >= 0`. For a vector, write `v in R^d, v >= 0`."),
    (r"\^\s*\{", "Put an exponent in round brackets, as in x^(p - 1)."),
    (r"\bin\s*[\[(][^\])]*,", "Write an interval as bounds, such as `0 <= t <= 1`, and a range as `i in 1..n`."),
    (r"(\bfor\b|∀).*", "Write a range as `for i in 1..n`, and two as `for i in 1..m, j in 1..n`."),
    (r"[\"“”]", 'Only a title or a notation takes a text, between two `"` on one line.'),
)
_AFTER_OPERANDS = ("if", *SET_WORDS)


@cache
def _parser() -> lark.Lark:
    # Building the tables takes far longer than any parse, so Lark keeps them beside Python's own compiled files.
    here = Path(__file__).parent
    tables = here / "__pycache__" / "grammar.tables"
    with suppress(OSError):
        tables.parent.mkdir(exist_ok=True)
    return lark.Lark(
        (here / "grammar.lark").read_text(encoding="utf-8"),
        start=["line", "declaration", "binders", "definition", "signature", "mapping"],
        parser="lalr",
        lexer="basic",
        keep_all_tokens=True,
        transformer=Trees(),
        cache=str(tables),
    )


@cache
def _terminals() -> dict[str, str]:
    return {terminal.pattern.value: terminal.name for terminal in _parser().terminals}


def parse_tree(text: Span | Words, start: str) -> Tree:
    """The parse tree of a line under the grammar's rule `start`."""
    line, span = tokens(text), text if isinstance(text, Span) else span_of(text)
    if not line:
        raise InputError("something is missing here", span)
    if len(line) > MAX_TOKENS:
        raise InputError(f"this statement is longer than the limit of {MAX_TOKENS:,} names, numbers and signs", span)
    parser = _parser().parse_interactive("", start=start)
    _refuse_dot_that_could_join(line)
    before: Token | None = None
    for token in line:
        try:
            if token.text in _AFTER_OPERANDS and before and before.ends_operand and not before.is_mark("'"):
                token = token._replace(kind="keyword")
            if before is not None and before.is_mark("'") and token.starts_operand:
                parser.feed_token(_for_lark(before._replace(text="*")))
            parser.feed_token(_for_lark(token))
        except lark.UnexpectedToken:
            raise _unexpected(token, before, span) from None
        before = token
    try:
        tree: Tree = parser.feed_token(lark.Token("$END", ""))
    except lark.UnexpectedToken:
        last = line[-1].span
        mend = _likely_mend(last, span) or "Complete it. A line goes on after an open bracket, an operator or a comma."
        raise InputError(f"the statement ends too early, after `{last.text}`", last, mend) from None
    _check_nesting(tree, span)
    return tree


def _refuse_dot_that_could_join(line: list[Token]) -> None:
    """The second dot of `A.^2.*B` belongs to the number, which is hardly what was meant."""
    for first, number, last in zip(line, line[1:], line[2:], strict=False):
        dotted = number.kind == "number" and number.text.endswith(".") and number.end == last.start
        if dotted and first.is_mark(".*", "./", ".^") and last.is_mark("*", "/", "^"):
            mend = f"For an entrywise operation, write `{number.text[:-1]} .{last.text}`, with a space."
            raise InputError("this dot is part of the number", number.span, mend)


def _for_lark(token: Token) -> lark.Token:
    kind = _terminals()[token.text] if token.kind in ("sign", "keyword") else token.kind.upper()
    return lark.Token(kind, token.text, token.start, 1, token.start, 1, token.end, token.end)


def _check_nesting(tree: Tree, span: Span) -> None:
    level = [tree]
    for _ in range(MAX_NESTING + 1):
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
        if not level:
            return
    place = Span(span.source, level[0].start_pos, level[0].end_pos)
    raise InputError(f"brackets and operations are nested deeper than the limit of {MAX_NESTING}", place)


def _likely_mend(place: Span, line: Span) -> str | None:
    """The advice for a well-known slip that touches `place`."""
    for pattern, mend in _MENDS:
        for slip in re.compile(pattern).finditer(line.source.text, line.start, line.end):
            if slip.start() <= place.start <= slip.end():
                return mend
    return None


def _unexpected(token: Token, before: Token | None, line: Span) -> InputError:
    shown = token.span.text[:40]
    mend = _likely_mend(token.span, line)
    if before is not None and before.span.line < token.span.line and not before.is_mark("(", "[", "{"):
        mend = mend or f"This continues line {before.span.line}, which is not finished. Was that meant?"
    if before is not None and before.ends_operand and token.starts_operand:
        cause = f"an operator is missing before `{shown}`"
        if before.text in ("sum", "norm", "abs", "sqrt", "exp", "log", "max", "min", "inv"):
            return InputError(cause, token.span, f"A function takes brackets, as in {before.text}({shown}).")
        if token.text in ("forall", "where", "with"):
            return InputError(f"unexpected `{shown}`", token.span, "Write a range as `for i in 1..n`.")
        plain = before.kind != "sign" and token.kind == "name"
        example = f"{before.span.text}*{shown}" if plain else "2*(a + b)*c"
        return InputError(cause, token.span, mend or f"Write a product with `*`, as in {example}.")
    if token.is_mark(","):
        mend = mend or "Put each statement on a line of its own. A decimal has a point, as in 0.5."
    return InputError(f"unexpected `{shown}`", token.span, mend)
