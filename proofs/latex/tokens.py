r"""A formula as it looks on the page, with one spelling for each sign.

`\mathbf{x}^T \leq \frac12` gives the bold `x`, then `^ { T } <= \frac { 1 } { 2 }`. Every argument has braces, and
no other braces are left. Spacing and sizes leave only the `gap` before a token, and tags leave nothing.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence

from proofs.language.errors import InputError, Source
from proofs.language.limits import MAX_NESTING, MAX_TOKENS
from proofs.language.tokens import plain_name
from proofs.latex.macros import PARAGRAPH, Token, span_of

ROW = "\\\\"
SENSES = ("minimize", "maximize", "\\min", "\\max")
RELATIONS = ("<=", ">=", "=", "<", ">", "!=", ">>", "<<", "\\succ", "\\prec", "\\in", ":=")
ACCENTS = {f"\\{name}": name for name in ("hat", "bar", "tilde", "dot", "vec")} | {
    "\\widehat": "hat",
    "\\overline": "bar",
    "\\widetilde": "tilde",
    "\\underline": "_under",
}
MATRICES = tuple(f"\\begin{{{kind}matrix}}" for kind in ("b", "p", "", "small"))
BOLD = ("mathbf", "boldsymbol", "textbf")
WORDS = ("text", "mathrm", "mathit", "mathsf")
"""The fonts in which letters side by side make a word."""


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {spelling: plain for plain, spellings in rows.items() for spelling in spellings.split()}


_SPELLINGS = _table(
    {
        "<=": r"\le \leq \leqslant \leqq ≤ ⩽",
        ">=": r"\ge \geq \geqslant \geqq ≥ ⩾",
        "<": r"\lt",
        ">": r"\gt",
        "!=": r"\ne \neq ≠",
        ">>": r"\succeq \succcurlyeq ⪰ ≽",
        "<<": r"\preceq \preccurlyeq ⪯ ≼",
        ":=": r"\coloneqq \triangleq \equiv \doteq ≔",
        ":": r"\colon",
        ",": "，",
        "-": "− –",
        "*": r"\ast ∗",
        "'": r"\prime ′ ’",
        "|": r"\vert",
        "‖": r"\| \Vert \parallel ∥",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "\\{": r"\lbrace",
        "\\}": r"\rbrace",
        "\\dots": r"\ldots \cdots \dotsc \dotsb \dotso \hdots … ⋯",
        "\\frac": r"\tfrac \dfrac \cfrac \nicefrac \sfrac",
        "\\cdot": r"· ⋅ \cdotp",
        "\\times": "×",
        "\\top": r"⊤ \intercal",
        "\\in": "∈",
        "\\infty": "∞",
        "\\sum": "∑",
        "\\forall": "∀",
        "\\odot": r"\circ ⊙",
        ROW: r"\cr \newline",
    }
)
_KEYWORDS = _table(
    {
        "minimize": "minimize minimise argmin minimum",
        "maximize": "maximize maximise argmax maximum",
        "\\min": "min inf",
        "\\max": "max sup",
        "\\log": "log ln",
        "\\trace": "tr trace",
        **{f"\\{name}": name for name in ("exp", "det", "logdet", "diag", "arg", "abs", "cosh", "sinh", "tanh")},
        **{f"\\{name}": name for name in ("huber", "softplus", "sigmoid")},
        **{word: word for word in ("and", "where", "with", "over", "if", "otherwise", "subject", "such", "that")},
        "\\forall": "for forall",
        "otherwise": "otherwise else",
        "over": "over variable variables wrt",
    }
)
_PHRASES = {
    "subject to": r"s \. t \.|s \. t|subject to|subject t o|subjectto|such that|subj (\. )?to|s \. to",
    "minimize": r"\\arg \\min",
    "maximize": r"\\arg \\max",
    "\\forall": r"\\forall (all|each|every|any|a l l)",
    "over": r"w \. r \. t \.|with respect to|with over",
    "\\logdet": r"\\log \\det",
    "\\dots": r"\. \.( \.)*",
    ":=": ": =",
    "<=": "< =",
    ">=": "> =",
    "=": "= =",
}
_PHRASE = re.compile("|".join(f"(?P<p{k}>{each})(?= |$)" for k, each in enumerate(_PHRASES.values())), re.IGNORECASE)
_FONTS = _table(
    {
        "mathbf": r"\mathbf \bf \bold",
        "boldsymbol": r"\boldsymbol \bm \pmb \mathbfit \symbf",
        "textbf": r"\textbf",
        "mathbb": r"\mathbb \Bbb \mathds \mathbbm",
        "mathcal": r"\mathcal \cal \mathscr",
        "text": r"\text \mbox \hbox \textrm \textup \textnormal \textit \textsf \textsc \texttt \emph \intertext "
        r"\shortintertext",
        "mathrm": r"\mathrm \rm \operatorname \operatornamewithlimits",
        "mathsf": r"\mathsf \sf",
        "mathit": r"\mathit \it",
    }
)
_SWITCHES = ("\\bf", "\\rm", "\\cal", "\\sf", "\\it")
_GAPS = {"\\quad": 3, "\\qquad": 3, "\\hfill": 3, "\n": 2, "~": 2, "\\ ": 2, "\\;": 2, "\\:": 2, "\\\n": 2}
_GAPS |= {"\\enspace": 2, "\\space": 2, "\\,": 1, "\\!": 1, "\\thinspace": 1}
_IDLE = re.compile(
    r"\\((display|text|script|scriptscript)style|(no)?limits|nonumber|notag|math(op|rel|bin|ord|[clr]lap)|boxed|smash"
    r"|ensuremath|displaybreak|allowbreak|hline|small|[lL]arge|middle|[bB]igg?m?|nobreak|xspace|relax|protect)"
)
_DROPPED = ("\\label", "\\tag", "\\hspace", "\\vspace", "\\phantom", "\\hphantom", "\\vphantom", "\\color")
_ARGUMENTS = {"_": 1, "^": 1, "\\frac": 2, "\\sqrt": 1, "\\substack": 1} | dict.fromkeys(ACCENTS, 1)
_BARS = {"\\lvert": ("|", "open"), "\\rvert": ("|", "close"), "\\lVert": ("‖", "open"), "\\rVert": ("‖", "close")}
_WITH_COLUMNS = ("\\begin{array}", "\\begin{alignat}", "\\begin{alignedat}", "\\begin{IEEEeqnarray}")
OPTIDEF = {f"\\begin{{{arg}{sense}i}}": f"{sense}imize" for arg in ("", "arg") for sense in ("min", "max")}


def formula_tokens(source: Source, tokens: Sequence[Token]) -> list[Token]:
    characters = list(_characters(tokens))
    if len(characters) > 10 * MAX_TOKENS:
        cause = f"this formula is longer than the limit of {10 * MAX_TOKENS:,} characters"
        raise InputError(cause, span_of(source, tokens))
    return _without_layout(_phrases(list(_words(_Flattener(source, characters).rest("", 0)))))


def _characters(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.text[0] == "\\":
            yield token._replace(text=token.text if token.text[1:].isspace() else token.text.rstrip())
        elif token.text != PARAGRAPH:
            token = token._replace(text=re.sub("[⁻⁰¹²³⁴-⁹ᵀ]+|[₀-₉ᵢⱼₖ]+", _as_script, token.text))
            exact = token.end - token.start == len(token.text)
            for at, character in enumerate(token.text, token.start):
                yield Token(character, at, at + 1) if exact else token._replace(text=character)


def _as_script(found: re.Match[str]) -> str:
    mark = "_" if "sub" in unicodedata.decomposition(found[0][0]) else "^"
    return f"{mark}{{{unicodedata.normalize('NFKC', found[0])}}}"


class _Flattener:
    def __init__(self, source: Source, tokens: list[Token]) -> None:
        self.source, self.waiting, self.gap = source, tokens[::-1], 0

    def rest(self, font: str, depth: int) -> list[Token]:
        """Up to the brace that closes the group."""
        found: list[Token] = []
        outer = font
        while self.waiting and ((token := self.waiting.pop()).text != "}" or not depth):
            if token.text in _SWITCHES:
                font = _FONTS[token.text]
            elif token.text == "$":
                font, self.gap = "" if font else outer, max(self.gap, 1)
            else:
                found += self.item(token, font, depth)
        over = next((at for at, each in enumerate(found) if each.text == "\\over"), None)
        if over is None:
            return found
        bar = found[over]
        return [bar._replace(text="\\frac"), *_braced(found[:over], bar), *_braced(found[over + 1 :], bar)]

    def item(self, token: Token, font: str, depth: int) -> list[Token]:
        text = _SPELLINGS.get(token.text, token.text)
        if depth > MAX_NESTING:
            raise InputError(f"braces are nested deeper than the limit of {MAX_NESTING}", span_of(self.source, [token]))
        if text in _GAPS or text.isspace():
            added = _GAPS.get(text, 1)
            self.gap = 3 if added == self.gap == 2 and text != "\n" else max(self.gap, added)
            return []
        if _IDLE.fullmatch(text):
            return []
        if text == "{":
            return self.rest(font, depth + 1)
        if text in _FONTS:
            self.skip("*")
            self.gap = max(self.gap, 1)
            inner = self.argument(font if font in BOLD and _FONTS[text] in WORDS else _FONTS[text], depth)
            self.gap = max(self.gap, 1)
            return inner
        if text in (*_DROPPED, "\\textcolor"):
            gap = 3 if text == "\\hspace" else self.gap
            self.skip("*")
            self.argument(font, depth)
            self.gap = gap
            return []
        if re.fullmatch(r"\\(left|right|[bB]igg?[lr])", text):
            side = "open" if text[-1] == "l" or text == "\\left" else "close"
            fence = [each for each in self.argument("", depth) if each.text != "."]
            return [each._replace(font=side) if each.text in "|‖" else _angle(each) for each in fence]
        if text in ("\\underset", "\\overset", "\\stackrel", "\\underbrace", "\\overbrace"):
            return self.stacked(token, font, depth)
        if text in OPTIDEF or text == "\\addConstraint":
            return self.optidef(token, depth)
        return self.sign(token._replace(text=text), font, depth)

    def sign(self, token: Token, font: str, depth: int) -> list[Token]:
        text, font = _BARS.get(token.text) or _styled(token.text, font)
        found, self.gap = [Token(text, token.start, token.end, self.gap, font)], 0
        if text == ROW or text.startswith("\\begin"):
            self.option(r"-?[\d.]+ *[a-z]{2}|[tbc]")
        if text in _WITH_COLUMNS:
            self.argument("", depth)
        braces = text in ("\\log", "\\ln", "\\exp") and self.waiting and self.waiting[-1].text == "{"
        if braces:
            inner = self.argument(font, depth)
            return [*found, token._replace(text="("), *inner, token._replace(text=")")]
        for _ in range(_ARGUMENTS.get(text, 0)):
            found += _braced(self.argument("" if text in "_^" else font, depth), token)
            self.gap = 0
        return found

    def stacked(self, token: Token, font: str, depth: int) -> list[Token]:
        if token.text.endswith("brace"):
            body = self.argument(font, depth)
            if self.skip("_") or self.skip("^"):
                self.argument(font, depth)
            return body
        first, second = self.argument(font, depth), self.argument(font, depth)
        if second and second[0].text == "=":
            return second
        return [*second, token._replace(text="_" if token.text == "\\underset" else "^"), *_braced(first, token)]

    def optidef(self, token: Token, depth: int) -> list[Token]:
        r"""`\begin{mini}{x}{f}{label}{result}`, and `\addConstraint{left}{right}{range}`."""
        if token.text in OPTIDEF:
            for opening, closing in ("||", "<>", "[]"):
                if self.skip(opening):
                    while self.waiting and self.waiting.pop().text != closing:
                        continue
            unknowns, objective, _, _ = (self.argument("", depth) for _ in range(4))
            head = [token._replace(text=OPTIDEF[token.text]), token._replace(text="_")]
            return [*head, *_braced(unknowns, token), *objective]
        found = [token._replace(text="subject to"), *self.argument("", depth), *self.argument("", depth)]
        if self.skip("{"):
            self.gap = 3
            found += self.rest("", depth + 1)
        return found

    def argument(self, font: str, depth: int) -> list[Token]:
        self.skip("")
        return self.item(self.waiting.pop(), font, depth + 1) if self.waiting else []

    def skip(self, text: str) -> bool:
        while self.waiting and self.waiting[-1].text.isspace():
            self.waiting.pop()
        return bool(self.waiting and self.waiting[-1].text == text and self.waiting.pop())

    def option(self, pattern: str) -> None:
        if found := re.match(rf"\[({pattern})\]", "".join(token.text for token in self.waiting[:-12:-1])):
            del self.waiting[-len(found[0]) :]


def _braced(tokens: list[Token], near: Token) -> list[Token]:
    last = tokens[-1] if tokens else near
    return [Token("{", near.start, near.end), *tokens, Token("}", last.start, last.end)]


def _angle(token: Token) -> Token:
    return token._replace(text={"<": "\\langle", ">": "\\rangle"}.get(token.text, token.text))


def _styled(text: str, font: str) -> tuple[str, str]:
    r"""λ is `\lambda`, and ℝ is R in its font."""
    if text.isascii() or len(text) > 1 or not text.isalpha():
        return text, font
    name, plain = unicodedata.name(text, ""), plain_name(text)
    font = "mathbb" if "DOUBLE-STRUCK" in name else "mathbf" if "BOLD" in name else font
    return "\\" + plain if len(plain) > 1 else plain, font


def _words(tokens: list[Token]) -> Iterator[Token]:
    """Letters side by side become a word if their font says so, or if they spell one such as `log`."""
    at = 0
    while at < len(tokens):
        first, end = tokens[at], at + 1
        while end < len(tokens) and _continues(first, tokens[end]):
            end += 1
        run, at = tokens[at:end], end
        word, following = "".join(token.text for token in run), tokens[at].text if at < len(tokens) else ""
        whole, key = first._replace(text=word.replace("\\_", "_"), end=run[-1].end), word.lower().removeprefix("\\")
        is_word = len(run) > 1 and first.font in (*WORDS, "textbf")
        applied = key in ("tr", "ln") and (following in ("(", "[", "\\{") or following.lstrip("\\").isalpha())
        surely = is_word or word[0] == "\\" or len(word) > 2 or applied
        if key in _KEYWORDS and surely and word != "\\over" and first.font != "mathit":
            yield whole._replace(text=_KEYWORDS[key], font="")
        elif key == "st" and is_word:
            yield whole._replace(text="subject to", font="")
        elif word in ("lb", "ub"):
            yield whole._replace(font="mathrm")
        elif is_word or (len(run) > 3 and word[1:].islower()):
            yield whole._replace(font=first.font if first.font in WORDS else "text")
        elif word == "|" and following == "|" and _is_double_bar(first, tokens[at]):
            yield whole._replace(text="‖", end=tokens[at].end)
            at += 1
        else:
            yield from run


def _is_double_bar(first: Token, second: Token) -> bool:
    """The space that ends a command, as in `\\vert \\vert`, is no gap."""
    return first.font == second.font and second.gap <= (first.end - first.start > 1)


def _continues(first: Token, token: Token) -> bool:
    letters = token.text.isalpha() or (first.font == "mathit" and (token.text.isdigit() or token.text == "\\_"))
    return len(first.text) == 1 and first.text.isalpha() and letters and not token.gap and token.font == first.font


def _phrases(tokens: list[Token]) -> list[Token]:
    found, at = [], 0
    while at < len(tokens):
        phrase = _PHRASE.match(" ".join(token.text.replace(" ", "~") for token in tokens[at : at + 6]))
        count = phrase[0].count(" ") + 1 if phrase else 1
        if phrase:
            text = next(text for k, text in enumerate(_PHRASES) if phrase[f"p{k}"])
            found.append(tokens[at]._replace(text=text, end=tokens[min(at + count, len(tokens)) - 1].end, font=""))
        else:
            found.append(tokens[at])
        at += count
    return found


def _without_layout(tokens: list[Token]) -> list[Token]:
    """Only a matrix and a definition by cases keep their environment and their `&`."""
    found: list[Token] = []
    kept, gap = [False], 0
    for token in tokens:
        before = found[-1].text if found else ROW
        if token.text.startswith("\\begin"):
            is_value = token.text == "\\begin{cases}" and before not in (ROW, "subject to", ":")
            kept.append(is_value or token.text in MATRICES or (token.text == "\\begin{array}" and before in "(["))
            if not kept[-1] and before == "\\{":
                found.pop()
        if kept[-1] or not token.text.startswith(("&", "\\begin", "\\end{")):
            found.append(token._replace(gap=max(gap, token.gap)))
            gap = 0
        else:
            gap = 3
        if token.text.startswith("\\end{") and len(kept) > 1:
            kept.pop()
    return found


def nesting(tokens: Sequence[Token]) -> Iterator[tuple[Token, int]]:
    """Each token with the number of brackets around it."""
    depth = 0
    for token in tokens:
        depth -= token.text in (")", "]", "}", "\\}", "\\rangle") or token.text.startswith("\\end{")
        yield token, depth
        depth += token.text in ("(", "[", "{", "\\{", "\\langle") or token.text.startswith("\\begin")
