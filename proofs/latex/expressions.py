"""The grammar of expressions, on a formula's tokens."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import cast

from proofs.language import build
from proofs.language.build import ONE, ZERO, constant_of
from proofs.language.errors import Source
from proofs.language.limits import MAX_DIGITS, MAX_NESTING
from proofs.language.syntax import (
    FROBENIUS_NORM,
    NUCLEAR_NORM,
    Add,
    Block,
    Call,
    Comparison,
    Conditional,
    Connective,
    Divide,
    Entrywise,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Norm,
    Number,
    Power,
    Range,
    Relation,
    Statement,
    Subscript,
    Transpose,
)
from proofs.language.trees import free_names, walk
from proofs.latex.cursor import Cursor
from proofs.latex.macros import Token
from proofs.latex.symbols import (
    DOT,
    HOLE,
    INNER,
    LETTERS,
    ONES,
    OPEN,
    PRIME,
    RAISED_T,
    WEIGHTED,
    WHOLE_AXIS,
    Applied,
    Letters,
    Symbol,
    Word,
    as_symbol,
    generalised,
    is_letter,
    is_word,
)
from proofs.latex.tokens import ACCENTS, BOLD, MATRICES, RELATIONS, ROW, WORDS

_BRACKETS = {"(": ")", "[": "]", "\\{": "\\}"}
_FUNCTIONS = "log exp det logdet trace diag abs cosh sinh tanh huber softplus sigmoid"
FUNCTIONS = {f"\\{name}": name for name in _FUNCTIONS.split()}
_OPENERS = (*_BRACKETS, *FUNCTIONS, *MATRICES, *ACCENTS, "\\begin{cases}", "\\frac", "\\sqrt", "\\langle", "|", "‖")
_TYPED = {
    "trace": r"\operatorname{tr}",
    "logdet": r"\log\det",
    "lambda_max": r"\lambda_{\max}",
    "lambda_min": r"\lambda_{\min}",
}
_FOLDS = ("\\sum", "\\prod", "\\max", "\\min")
_RAISED = {"*": "star", "\\star": "star", "+": "plus", "-": "minus"}


class Expressions(Cursor):
    known = (*_OPENERS, *_FOLDS, *RELATIONS, *LETTERS, "\\dots", "\\forall", "\\top", "\\cdot", "\\times", "\\infty")

    def __init__(self, source: Source, tokens: Sequence[Token]) -> None:
        super().__init__(source, tokens)
        self.stops: Callable[[], bool] = lambda: False
        """Whether a product outside all brackets ends here, although a factor could follow."""
        self.transpose = ""
        """The last mark of a transpose that was read."""

    # Sums and products

    def expression(self) -> Expr:
        start, terms = self.at, [self.signed()]
        while self.peek() in ("+", "-"):
            if self.peek(1) == "\\dots":
                terms.append(self.dotted(terms))
            else:
                terms.append(self.signed())
        return Add(tuple(terms), span=self.since(start)) if len(terms) > 1 else terms[0]

    def dotted(self, terms: list[Expr]) -> Expr:
        r"""The sum `x_1 + x_2 + \dots + x_n`, whose first terms are taken out of `terms`."""
        start, self.at = self.at, self.at + 2
        general, range_ = self.series(terms, self.signed(), start)
        return replace(build.total(general, [range_]), span=self.since(start))

    def series(self, earlier: list[Expr], last: Expr, start: int) -> tuple[Expr, Range]:
        found = generalised(earlier.pop(), last)
        if found is None:
            self.refuse("the pattern of these dots is not clear", r"Write it with \sum, or with a range.", start)
        while earlier and (longer := generalised(earlier[-1], last)):
            if constant_of(build.subtract(found[1].low, longer[1].low)) != 1:
                self.refuse("these dots do not go in steps of 1", r"Write it with \sum, or with a range.", start)
            found = longer
            earlier.pop()
        return found

    def signed(self) -> Expr:
        start = self.at
        negative = False
        while sign := self.accept("+", "-"):
            negative ^= sign == "-"
        return Negate(self.term(), span=self.since(start)) if negative else self.term()

    def term(self) -> Expr:
        start, left = self.at, self.product()
        while sign := self.accept("\\cdot", "\\times", "*", "\\bullet", "\\odot", "\\oslash"):
            right = Negate(self.product()) if self.accept("-") else self.product()
            if sign in ("\\odot", "\\oslash"):
                left = Entrywise("*" if sign == "\\odot" else "/", left, right, span=self.since(start))
            elif sign in ("\\cdot", "\\bullet"):
                left = Call(DOT if sign == "\\cdot" else INNER, (left, right), span=self.since(start))
            elif sign == "*" and self.could_convolve(left, right):
                self.refuse("this could be a convolution, or a product", r"Write it as a sum, or with \cdot.", start)
            else:
                left = Multiply(left, right, span=self.since(start))
        return left

    def could_convolve(self, left: Expr, right: Expr) -> bool:
        """As `h * x` and `K * X` could, and `A * x` and `t * x_i` do not."""
        stems = [each.stem for each in map(as_symbol, (left, right)) if each and not each.scripts]
        return len(stems) == 2 and len(stems[0]) == 1 and (stems[0].islower() or stems[1][0].isupper())

    def product(self) -> Expr:
        start, left = self.at, self.factor()
        for _ in range(MAX_NESTING):
            if self.accept("/"):
                below = self.factor()
                if isinstance(below, Applied) or (self.continues and self.is_plain_letter):
                    self.refuse("it is not clear how far this divisor reaches", r"Write \frac{a}{b}.", start)
                left = Divide(left, below, span=self.since(start))
            elif not self.continues:
                return left
            elif left == ZERO or (
                self.peek().isdigit() and self.token().font not in (*BOLD, "mathbb") and self.peek(1) != "^"
            ):
                self.refuse("an operator or a comma is missing here", r"Write a product with \cdot.")
            else:
                left = Multiply(left, self.factor(), span=self.since(start))
        return self.refuse(f"this product has more factors than the limit of {MAX_NESTING}", None, start)

    @property
    def is_plain_letter(self) -> bool:
        """Whether a letter follows that is not transposed, as in `1/2n` and not in `1/2 x^T x`."""
        ahead = 1
        while self.peek(ahead) == "_":
            ahead += len(self.group(ahead + 1)) + 3
        transposed = self.peek(ahead) == "'" or (self.peek(ahead) == "^" and self.peek(ahead + 2) in ("T", "\\top"))
        return is_letter(self.token()) and not transposed

    @property
    def continues(self) -> bool:
        token = self.token()
        if token.text in ("|", "‖") and (token.font == "close" or (token.text == self.bar and token.font != "open")):
            return False
        named = is_word(token) and (token.font != "text" or self.peek(1) in ("_", "("))
        opens = is_letter(token) or named or token.text.isdigit() or token.text in (*_OPENERS, *_FOLDS)
        return opens and not (self.depth == 0 and self.stops())

    # Factors

    def factor(self) -> Expr:
        start = self.at
        if self.peek() in _FOLDS:
            return self.fold()
        if self.peek() in FUNCTIONS:
            base = self.function()
        elif is_letter(self.token()) or is_word(self.token()) or self.peek() in ACCENTS:
            base = self.symbol()
        else:
            base = self.atom()
        base = self.scripted(replace(base, span=self.since(start)), start)
        if as_symbol(base) and self.continues and (opening := self.accept("(", "[")):
            arguments = self.inside(lambda: self.listed(self.expression), _BRACKETS[opening])
            base = Applied(base, arguments, self.scripted(Add((HOLE,)), start), span=self.since(start))
        return base

    def atom(self) -> Expr:
        token = self.token()
        if token.text.isdigit() or (token.text == "." and self.peek(1).isdigit()):
            return self.number()
        if self.accept(*_BRACKETS):
            if self.accept("\\begin{array}", *MATRICES):
                return self.inside(self.matrix, _BRACKETS[token.text])
            inner = self.inside(self.expression, _BRACKETS[token.text])
            return Add((inner,)) if as_symbol(inner) and self.peek() in ("_", "^") else inner
        if self.accept("\\frac"):
            return Divide(self.braced(self.expression), self.braced(self.expression))
        if self.accept("\\sqrt"):
            return Call("sqrt", (self.braced(self.expression),))
        if self.accept("\\langle"):
            pair = self.inside(lambda: self.listed(self.expression), "\\rangle")
            self.at += 4 * (self.peek() == "_" and [each.text for each in self.group(1)] == ["F"])
            return Call(INNER, pair) if len(pair) == 2 else self.refuse("an inner product has two parts", None)
        if self.accept(*MATRICES):
            return self.matrix()
        if self.accept("\\begin{cases}"):
            return self.inside(self.cases, "\\end{cases}")
        if self.accept("|", "‖"):
            return self.norm(self.inside(self.expression, token.text, token.text), token.text)
        return self.unexpected()

    def number(self) -> Expr:
        start, font = self.at, self.token().font
        while self.at == start or (
            (self.peek().isdigit() or (self.peek() == "." and self.peek(1).isdigit())) and not self.token().gap
        ):
            self.at += 1
        text = "".join(token.text for token in self.tokens[start : self.at])
        if (
            len(text) > MAX_DIGITS
            or text.count(".") > 1
            or not text.isascii()
            or (text[0] == "0" and text[1:2].isdigit())
        ):
            self.refuse("this is not a number", "A decimal has a point, and thousands have no comma.", start)
        transposed = self.peek() == "'" or (self.peek() == "^" and self.peek(2) in ("T", "\\top"))
        if text not in ("0", "1") or not (font in (*BOLD, "mathbb") or transposed or self.peek() == "_"):
            return Number(Fraction(text))
        if text == "1" and self.peek() in ("[", "\\{"):
            return Conditional(self.inside(self.condition, _BRACKETS[str(self.accept(*_BRACKETS))]), ONE, ZERO)
        size = (self.braced(self.expression),) if self.accept("_") else ()
        return Call("ones", size) if text == "1" else ZERO

    def matrix(self) -> Expr:
        def row() -> tuple[Expr, ...]:
            return self.listed(self.expression, "&")

        start, rows = self.at, []
        self.depth += 1
        while not self.peek().startswith("\\end{"):
            rows.append(row())
            self.accept(ROW)
        self.at, self.depth = self.at + 1, self.depth - 1
        if len(set(map(len, rows))) != 1:
            self.refuse("the rows of this matrix differ in length", None, start)
        return Block(tuple(entry for each in rows for entry in each), len(rows[0]))

    def cases(self) -> Expr:
        value = self.expression()
        while self.accept(",", "&", "if", "\\forall"):
            continue
        condition = None if self.accept("otherwise") else self.condition()
        while self.accept(",", ".", ";", ROW):
            continue
        return value if condition is None else Conditional(condition, value, self.cases())

    def condition(self) -> Statement:
        parts = self.listed(self.comparison, "and")
        return Connective("and", parts) if len(parts) > 1 else parts[0]

    def comparison(self) -> Comparison:
        start, operands, relations = self.at, [self.expression()], []
        while relation := self.accept("<=", ">=", "=", "<", ">", "!="):
            relations.append(cast(Relation, relation))
            operands.append(self.expression())
        if not relations:
            self.unexpected("A comparison was expected here.")
        return Comparison(tuple(operands), tuple(relations), span=self.since(start))

    def norm(self, operand: Expr, bar: str) -> Expr:
        start, exponent = self.at, None
        if self.peek() == "^" and self.peek(len(self.group(1)) + 3) == "_":
            self.at += 1
            exponent = self.braced(self.expression)
        if not self.accept("_"):
            return Norm(operand) if bar == "‖" else Call("abs", (operand,))
        below = self.group()
        order = "".join(token.text for token in below if token.text not in ("\\ell", "_", "{", "}"))
        space = re.fullmatch(r"[A-Za-z]{2,}|\\max|\(.*\)|[LS]\^?(\d|p|\\infty)", order)
        order = re.sub(r"^l\^?(?=\d|\\infty)", "", order).lower()
        named = {
            "1": Norm(operand, "1"),
            "2": Norm(operand, "2", True),
            "op": Norm(operand, "2", True),
            "\\infty": Norm(operand, "inf"),
            **dict.fromkeys(("f", "fro", "hs"), Call(FROBENIUS_NORM, (operand,))),
            **dict.fromkeys(("*", "\\star", "nuc", "\\trace"), Call(NUCLEAR_NORM, (operand,))),
        }
        found: Expr
        if order in named:
            found, self.at = named[order], self.at + len(below) + 2
        elif space:
            mend = r"Write it out. A weighted norm is \sqrt{x^\top Q x}, and the nuclear norm \|X\|_*."
            self.at += len(below) + 2
            self.refuse("this could be the name of a norm, or a matrix of weights", mend, start)
        elif below and is_letter(below[0]) and below[0].text.lstrip("\\")[0].isupper() and below[0].font != "mathcal":
            found = Call(WEIGHTED, (operand, self.braced(self.expression)))
        elif any(token.text == "," or token.font in ("mathcal", *WORDS) for token in below):
            self.refuse("this norm is not known", r"Write it out, as in \sum_j \|X_{:,j}\|_2.", start)
        else:
            found = Call("norm", (operand, self.braced(self.expression)))
        return found if exponent is None else Power(replace(found, span=self.since(start)), exponent)

    def function(self) -> Expr:
        start, name = self.at, FUNCTIONS[str(self.accept(*FUNCTIONS))]
        base = self.braced(self.expression) if name == "log" and self.accept("_") else None
        opened = self.at
        if opening := self.accept(*_BRACKETS):
            arguments = self.inside(lambda: self.listed(self.expression), _BRACKETS[opening])
            if len(arguments) == 1 and self.argument_goes_on(name, arguments[0], start):
                self.at, opening = opened, None
        if not opening:
            arguments = (self.product() if name == "trace" else self.factor(),)
            goes_on = self.peek() == "/" or (self.continues and self.peek() not in (*FUNCTIONS, *_FOLDS))
            if goes_on or isinstance(arguments[0], Applied):
                self.refuse(f"it is not clear how far `{name}` reaches", "Put its argument in brackets.", start)
        call = Call(name, arguments, span=self.since(start))
        return call if base is None or base == Name("e") else Divide(call, Call("log", (base,)))

    def argument_goes_on(self, name: str, inner: Expr, start: int) -> bool:
        r"""Whether the brackets after a function only group, as they do in `\log\det(A + B)^{-1}`."""
        raised = "".join(token.text for token in self.group(1)) if self.peek() == "^" else ""
        transposed = self.peek() == "'" or raised in ("T", "\\top", "'")
        if name == "trace" and isinstance(inner, Add | Fold) and self.continues and self.could_be_matrix:
            self.refuse("it is not clear how far the trace reaches", "Put all of its argument in brackets.", start)
        if transposed or not raised:
            return transposed and name == "trace"
        end = self.at + len(self.group(1)) + 3
        if raised == "-1" and name in ("logdet", "trace"):
            here, self.at = self.at, end
            alone = not (self.continues and self.could_be_matrix)
            self.at = here
            if name == "logdet" or (alone and not as_symbol(inner)):
                return True
        if name in ("log", "exp", "logdet", "trace") or (name.startswith("lambda") and raised[0] == "-"):
            self.at, call = end, _TYPED.get(name, f"\\{name}")
            base, power = "u" if name in ("log", "exp") else "M", "-1" if raised == "-1" else "p"
            mend = f"Write {call}({base}^{{{power}}}) for the first, and ({call}({base}))^{{{power}}} for the second."
            self.refuse("this could be a power of the argument, or of the function's value", mend, start)
        return False

    @property
    def could_be_matrix(self) -> bool:
        """Whether a bracket or a capital follows."""
        return self.peek() in _BRACKETS or (is_letter(self.token()) and self.peek().lstrip("\\")[0].isupper())

    def fold(self) -> Expr:
        start, operator = self.at, str(self.accept(*_FOLDS))[1:]
        if operator in ("max", "min") and self.peek() != "_":
            opening = self.accept(*_BRACKETS) or self.unexpected(f"Write \\{operator}(a, b) or \\{operator}_i a_i.")
            arguments = self.inside(lambda: self.listed(self.expression), _BRACKETS[opening])
            return self.scripted(Call(operator, arguments, span=self.since(start)), start)
        ranges, condition = self.limits()
        body = self.signed()
        if not ranges:
            scripts = (each for part in walk(body) if isinstance(part, Symbol) for each in part.scripts)
            letters = {name for each in scripts for name in free_names(each)} & set(free_names(body))
            if len(letters) != 1:
                self.refuse("it is not clear what this sum runs over", r"Give its index, as in \sum_{i=1}^n.", start)
            ranges = [Range(letters.pop(), ONE, OPEN, span=self.since(start))]
        if condition is not None:
            if operator != "sum":
                self.refuse("only a sum can have a condition on its index", None, start)
            body = Conditional(condition, body, ZERO)
        if operator == "sum" and isinstance(body, Fold) and body.operator == "sum":
            ranges, body = [*ranges, *body.ranges], body.body
        return Fold(operator, body, tuple(ranges), span=self.since(start))  # type: ignore[arg-type]

    def limits(self) -> tuple[list[Range], Statement | None]:
        """What stands below and above a sum."""
        raise NotImplementedError

    # Letters and their scripts

    def symbol(self) -> Expr:
        token = self.token()
        if is_word(token) and token.font == "text" and self.peek(1) not in ("_", "("):
            self.unexpected()
        self.at += 1
        if token.text in ACCENTS:
            return self.accented(token)
        stem, font = LETTERS.get(token.text, token.text), token.font.replace("textbf", "mathbf")
        is_extreme = stem == "lambda" and self.peek() == "_" and self.peek(2) in ("\\max", "\\min")
        if is_extreme and (eigenvalue := self.eigenvalue()):
            return eigenvalue
        if stem == "Delta" and is_letter(self.token()) and self.token().gap < 2 and not font:
            self.refuse(
                "this could be a difference, or a product", r"Write x_{t+1} - x_t, or \Delta \cdot x.", self.at - 1
            )
        if font == "mathbb" and stem != "I":
            self.refuse("a set, an expectation or a probability cannot be read here", "Write it as a sum.", self.at - 1)
        if font == "mathcal":
            return Symbol(f"{stem}_cal", look=f"\\mathcal{{{token.text}}}")
        if font in BOLD:
            return Symbol(stem, bold=True, look=f"\\{font}{{{token.text.replace('varrho', 'rho')}}}")
        return Symbol(stem, look=token.text) if token.text in ("\\varepsilon", "\\vartheta", "\\varphi") else Name(stem)

    def eigenvalue(self) -> Expr | None:
        r"""From the subscript of `\lambda_{\max}`, which is a name if no argument follows."""
        start, function = self.at - 1, f"lambda_{self.peek(2)[1:]}"
        self.at += 4
        if opening := self.accept(*_BRACKETS):
            matrix = self.inside(self.expression, _BRACKETS[opening])
            self.argument_goes_on(function, matrix, start)
            return Call(function, (matrix,))
        self.at += len(self.group(1)) + 3 if self.peek() == "^" else 0
        if self.continues and self.could_be_matrix:
            mend = rf"Write {_TYPED[function]}(M), with any power outside brackets. A product takes \cdot."
            self.refuse("this could be an eigenvalue, or a factor", mend, start)
        self.at = start + 1
        return None

    def accented(self, accent: Token) -> Expr:
        start, inner = self.at - 1, self.braced(self.factor)
        if accent.text == "\\vec" and inner in (ZERO, ONE):
            return ONES if inner == ONE else ZERO
        symbol = as_symbol(inner) or self.refuse("an accent goes on a letter", None, start)
        ending = ACCENTS[accent.text]
        if ending == "vec":
            return replace(symbol, bold=True, look=f"\\vec{{{_look(symbol)}}}")
        look = f"{accent.text}{{{symbol.look}}}" if symbol.look and ending != "_under" else ""
        return replace(symbol, stem=symbol.stem + ending, look=look)

    def scripted(self, base: Expr, start: int) -> Expr:
        """`x^2_i` is read as `x_i^2`."""
        raised: list[Callable[[Expr], Expr]] = []
        while mark := self.accept("_", "^", "'"):
            symbol = as_symbol(base)
            if mark == "'":
                raised.append(self.transposed(PRIME, "\\prime"))
            elif mark == "^" and symbol and (named := self.named_above(symbol)):
                base = named
            elif mark == "^":
                raised.append(self.above())
            elif symbol:
                base = replace(symbol, scripts=(*symbol.scripts, *self.braced(lambda: self.listed(self.script))))
            elif self.peek(2) == "=":
                self.at -= 1
                base = Fold("vector", base, tuple(self.limits()[0]))
            elif self.peek(1) == "+":
                base = self.above()(base)
            else:
                base = Subscript(base, self.braced(lambda: self.listed(self.script)))
            base = replace(base, span=self.since(start))
        for operation in raised:
            base = replace(operation(base), span=self.since(start))
        return base

    def named_above(self, symbol: Symbol) -> Symbol | None:
        """The symbol with a superscript that is part of its name, or that picks a member."""
        tokens = self.group()
        texts, word = [token.text for token in tokens], "".join(token.text.lstrip("\\") for token in tokens)
        if texts[:1] == ["("] and len(self.group(1)) + 2 in (len(texts), len(texts) - 1) and symbol.stem != "e":
            self.at += 2
            index = self.inside(self.expression, ")")
            if self.peek() != "}":
                self.tokens[self.at : self.at] = [self.token()._replace(text=text) for text in "}^{"]
            self.expect("}")
            look = f"{_look(symbol)}^{{(#)}}"
            return replace(symbol, scripts=(index, *symbol.scripts), look=look)
        if len(texts) == 1 and texts[0] in _RAISED:
            look = f"{_look(symbol)}^{{{texts[0]}}}" if symbol.look or texts[0] == "\\star" else ""
            named = replace(symbol, stem=symbol.stem + _RAISED[texts[0]], look=look)
        elif word in ("0", "min", "max", "lb", "ub", "ref") or (len(tokens) == 1 and is_word(tokens[0])):
            look = f"{_look(symbol)}^{{\\mathrm{{{word}}}}}"
            named = replace(symbol, stem=symbol.stem + ("0" if word == "0" else f"_{word}"), look=look)
        else:
            return None
        self.at += len(tokens) + 2
        return named

    def above(self) -> Callable[[Expr], Expr]:
        tokens = self.group()
        texts = [token.text for token in tokens]
        if texts in (["T"], ["\\top"], ["'"], ["+"]):
            self.at += 3
            if texts == ["+"]:
                return lambda base: Call("max", (ZERO, base))
            letter = f"\\{tokens[0].font}{{T}}".replace("text", "mathrm") if tokens[0].font in WORDS else "T"
            return self.transposed(*{"T": (RAISED_T, letter), "'": (PRIME, "\\prime")}.get(texts[0], ("", "")))
        if texts[:1] == ["\\odot"]:
            self.at += 2
            each = self.inside(self.expression, "}")
            return lambda base: Entrywise("^", base, each)
        exponent = self.braced(self.expression)
        return lambda base: Power(base, exponent)

    def transposed(self, function: str, mark: str) -> Callable[[Expr], Expr]:
        self.transpose = mark
        return lambda base: Call(function, (base,)) if function else Transpose(base)

    def script(self) -> Expr:
        """One part of a subscript, up to a comma."""
        start, end = self.at, self.at
        while end < len(self.tokens) and self.tokens[end].text not in (",", "}"):
            end += 1
        tokens = self.tokens[start:end]
        texts = [token.text for token in tokens]
        if texts in ([":"], ["\\cdot"], ["*"], ["\\bullet"]):
            self.at = end
            return WHOLE_AXIS
        if tokens and all(is_word(token) or token.text in ("\\max", "\\min", "\\trace") for token in tokens):
            self.at = end
            return Word("".join(texts).replace("\\", "").replace("trace", "tr"))
        if len(tokens) == 1 and tokens[0].font in WORDS and is_letter(tokens[0]):
            self.at = end
            return Word(texts[0].lstrip("\\"))
        if self.peek() in ("(", "[") and len(self.group()) + 2 == len(texts):
            self.refuse("this could be an entry, or an entry after sorting", "For an entry, leave out the brackets.")
        if ":" in texts[1:-1]:
            low = self.expression()
            self.expect(":")
            return Letters((low, WHOLE_AXIS, self.expression()), span=self.since(start))
        if (
            len(tokens) > 1
            and any(map(is_letter, tokens))
            and all(is_letter(t) or t.text in "0123456789:" for t in tokens)
        ):
            self.at = end
            parts = (Number(Fraction(text)) if text.isdigit() else Name(LETTERS.get(text, text)) for text in texts)
            return Letters(tuple(replace(part, span=self.since(start)) for part in parts), span=self.since(start))
        return self.expression()


def _look(symbol: Symbol) -> str:
    return symbol.look or symbol.stem
