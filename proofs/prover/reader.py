"""Read a `.proof` file: its imports, its settings, and each claim with its proof and its example."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import PurePath
from typing import Any, cast

from proofs.language.errors import InputError, Source
from proofs.language.functions import PROPERTIES
from proofs.language.parser import (
    declares_function,
    parse_declaration,
    parse_definition,
    parse_equation,
    parse_function,
    parse_statement,
)
from proofs.language.predefined import predefined
from proofs.language.shapes import check_shapes
from proofs.language.syntax import (
    COUNTING_FUNCTIONS,
    MATRIX_FUNCTIONS,
    Prose,
    Setting,
)
from proofs.language.tokens import SET_WORDS, Token, Words, opens_operand, span_of
from proofs.meaning.unfolding import check_whole_arguments, unfold
from proofs.prover.blocks import ENDS, read_proof
from proofs.prover.imported import Imported, Offer
from proofs.prover.in_force import InForce
from proofs.prover.lines import RELATIONS, Lines, is_text, opens, required
from proofs.prover.phrases import assignment, read_labelled, read_value
from proofs.prover.results import Claim, Example, Import, ProofFile
from proofs.reading.checking import check_limits
from proofs.reading.definitions import check_one_meaning
from proofs.reading.reader import parse_notation

Load = Callable[[Import], tuple[Sequence[Offer], Mapping[str, str]]]
"""Reads an import, and gives its definitions and its notation."""

_KINDS = ("claim", "theorem", "lemma", "corollary")
_OTHER_KINDS = ("proposition", "conjecture", "prove", "show", "Claim", "Theorem", "Lemma", "Corollary", "Proposition")
"""Under `assume`, one of these as a label would turn what was meant as a claim into a hypothesis."""
_ALONE = ("given", "assume", "notation", "section", "example", "proof", *ENDS)
_WITH_MORE = ("given", "assume", "title", "import", "define", "routine", *_KINDS)


@dataclass
class _Reader:
    """A file as far as it has been read."""

    name: str
    lines: Lines
    load: Load
    deferring: bool
    in_force: InForce = field(default_factory=InForce)
    imported: Imported = field(default_factory=Imported)
    offers: list[Offer] = field(default_factory=list)
    sections: list[tuple[Token, InForce]] = field(default_factory=list)
    """Each open section, with what was in force before it."""
    unused: Token | None = None
    """A heading that no claim has followed yet."""
    title: str | None = None
    imports: list[Import] = field(default_factory=list)
    notation: list[tuple[str, str]] = field(default_factory=list)
    paragraphs: list[Prose] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    deferred: dict[int, Callable[[], Claim]] = field(default_factory=dict)

    def read_part(self) -> None:
        if is_text(self.lines.peek()):
            self.paragraphs.append(self.lines.take_paragraph()[0])
            return
        line = self.lines.take()
        head = line[0]
        if not self.is_heading(line):
            raise _no_heading(line)
        match head.text:
            case "title":
                self.read_title(line)
            case "import":
                self.imports.append(_import(line))
                self.imported.add(*self.load(self.imports[-1]))
            case "notation":
                self.notation += [parse_notation(span_of(each)) for each in self.under(line)]
            case "given":
                self.unused = head
                lines = self.under(line)
                givens = [parse_declaration(each) for each in lines if not declares_function(each)]
                self.in_force = self.ready_for(givens).given(givens)
                for function, properties in map(parse_function, filter(declares_function, lines)):
                    self.in_force = self.ready_for(properties).with_function(function, properties)
            case "assume":
                self.unused = head
                hypotheses = list(map(read_labelled, self.under(line)))
                self.in_force = self.ready_for(hypotheses).assuming(hypotheses, self.lines.range_ends)
            case "define" if _starts_recursion(line):
                self.read_recursion(line)
            case "define":
                definition = parse_definition(line[1:])
                self.in_force = self.ready_for(definition).defining(definition)
                self.offers.append(Offer(self.in_force.definitions[-1], self.in_force.definitions[:-1]))
            case "section":
                self.sections.append((head, self.in_force))
            case "end" | "qed" if self.sections:
                self.require_use()
                self.in_force = self.sections.pop()[1]
            case "end" | "qed":
                raise InputError(f"this `{head.text}` closes nothing", head.span)
            case "proof":
                raise InputError("this proof has no claim", head.span, "Put it on the line after its claim.")
            case "example" if self.deferring:
                self.lines.take_block()
            case "example":
                self.read_example(head)
            case _:
                self.read_claim(line)

    def read_recursion(self, first: Words) -> None:
        """The first members of one or more families, any definitions that use those, and a step for each."""
        lines, between, waiting = [first], [], {first[1].text}
        while waiting and opens(line := self.lines.peek(), "define"):
            if _starts_recursion(line):
                waiting.add(line[1].text)
            elif len(line) > 2 and line[1].text in waiting and line[2].is_mark("["):
                waiting.remove(line[1].text)
            else:
                between.append(parse_definition(self.lines.take()[1:]))
                continue
            lines.append(self.lines.take())
        equations = [parse_equation(each[1:]) for each in lines]
        self.in_force = self.ready_for((equations, between)).recursively(equations, between)

    def ready_for(self, part: object, in_force: InForce | None = None) -> InForce:
        """What is in force, with the imported definitions that this part of the file uses."""
        in_force = in_force or self.in_force
        for definition in self.imported.needed(part, in_force.scope.names, in_force.definitions):
            in_force = in_force.defining(definition)
        return in_force

    def is_heading(self, line: Words) -> bool:
        """A hypothesis beside `assume` can open with a sign or a bracket, unless the file has a name `assume`."""
        if opens(line, "assume") and opens_operand(line[1:]):
            defined = (each.name for each in self.in_force.definitions)
            return "assume" not in (*defined, *self.in_force.scope.names, *self.lines.range_ends)
        return _is_heading(line)

    def under(self, heading: Words) -> list[Words]:
        """The lines of a section, of which the first can stand beside the heading."""
        lines = [heading[1:]] if heading[1:] else []
        while self.lines and not self.is_heading(self.lines.peek()) and not is_text(self.lines.peek()):
            line = self.lines.take()
            is_phrase = line[0].kind == "name" and (len(line) == 1 or line[1].kind in ("name", "string", "number"))
            is_phrase = is_phrase and not opens(line[1:], *SET_WORDS)
            if is_phrase or (opens(line, *_OTHER_KINDS) and line[1].is_mark(":")):
                raise _no_heading(line)
            lines.append(line)
        return lines

    def require_use(self) -> None:
        if self.unused is not None:
            raise InputError(
                f"no claim follows this `{self.unused.text}`", self.unused.span, "Move it above the claim."
            )

    def read_title(self, line: Words) -> None:
        if not is_text(line[1:]) or self.title is not None:
            raise InputError("a file has one title, in quotation marks", span_of(line), 'Write title "Regret".')
        self.title = line[1].text

    def read_claim(self, line: Words) -> None:
        routine = opens(line, "routine")
        head, *words = line[routine:]
        if not opens([head], *_KINDS):
            raise InputError("only a claim or a step can be routine", head.span, "Write `routine lemma name: ...`.")
        name, title, rest = _claim_head(words)
        try:
            statement = parse_statement(required(rest, line[-1], f"{head.text} name: statement"))
        except InputError as error:
            if rest == words and any(error.span == second.span for second in words[1:2]):
                mend = f"If `{words[0].span.text}` names the claim, put a colon after it. {error.mend or ''}"
                raise InputError(error.cause, error.span, mend.strip()) from None
            raise
        later = self.lines.take_block() if self.deferring and self.lines.next_is("proof") else None
        proof = read_proof(self.lines, self.lines.take()[0]) if self.lines.next_is("proof") else None
        self.in_force = self.ready_for((statement, proof))
        unfolded = unfold(statement, self.in_force.definitions)
        in_force = self.in_force.with_sizes_of(unfolded)
        check_limits(unfolded)
        check_shapes(unfolded, in_force.scope)
        check_whole_arguments(statement, in_force.scope, in_force.definitions)
        claim = Claim(
            self.full_name(name, head),
            cast(Any, head.text),
            title,
            Setting(in_force.sizes, in_force.givens),
            in_force.hypotheses,
            in_force.definitions,
            statement,
            proof,
            span_of(line),
            introduction=tuple(self.paragraphs),
            routine=routine,
        )
        if later:
            self.deferred[len(self.claims)] = cache(partial(self.with_proof, claim, later, in_force))
        self.claims.append(claim)
        self.paragraphs, self.unused = [], None

    def with_proof(self, claim: Claim, lines: Lines, in_force: InForce) -> Claim:
        proof = read_proof(lines, lines.take()[0])
        in_force = self.ready_for(proof, in_force)
        setting = Setting(in_force.sizes, in_force.givens)
        return replace(claim, setting=setting, definitions=in_force.definitions, proof=proof)

    def full_name(self, name: str | None, head: Token) -> str:
        taken = {claim.name for claim in self.claims}
        if name is None:
            return f"{self.name}.{len(self.claims) + 1}" if self.name in taken else self.name
        if f"{self.name}.{name}" in taken:
            raise InputError(f"there is already a result `{name}`", head.span, "Choose another name.")
        return f"{self.name}.{name}"

    def read_example(self, head: Token) -> None:
        data: dict[str, Any] = {}
        while given := assignment(self.lines.peek()):
            (name, value), line = given, self.lines.take()
            if name in data:
                raise InputError(f"`{name}` already has a value", line[0].span)
            data[name] = read_value(value)
        if len(line := self.lines.peek()) > 1 and line[1].is_mark("="):
            raise InputError("an example gives a value with `:=`", line[1].span, f"Write `{line[0].text} := ...`.")
        checks = []
        while opens(self.lines.peek(), "check"):
            line = self.lines.take()
            checks.append(read_labelled(required(line[1:], line[0], "check label: statement")))
        proof, in_force = read_proof(self.lines, head), self.in_force
        served = [position for position, claim in enumerate(self.claims) if self.serves(claim)]
        if not served:
            raise InputError("this example has no claim", head.span, "Put it after the claims, inside their section.")
        sizes = tuple(dict.fromkeys(size for at in served for size in self.claims[at].setting.sizes))
        setting = Setting(tuple(dict.fromkeys((*in_force.sizes, *sizes))), in_force.givens)
        example = Example(data, setting, in_force.hypotheses, in_force.definitions, tuple(checks), proof, head.span)
        for position in served:
            self.claims[position] = replace(self.claims[position], example=example)

    def serves(self, claim: Claim) -> bool:
        """Whether the claim has no example yet, and all that it assumes is still in force."""
        now = self.in_force
        parts = (
            (claim.setting.givens, now.givens),
            (claim.hypotheses, now.hypotheses),
            (claim.definitions, now.definitions),
        )
        return claim.example is None and all(own == current[: len(own)] for own, current in parts)


def parse_proofs(
    source: Source, load: Load = lambda _: ((), {}), imported: bool = False, deferring: bool = False
) -> ProofFile:
    """The claims of a file, with their names and shapes checked. One that is `imported` may have only definitions.

    `deferring` is for a built-in file of which a few results are wanted. It skips examples, and puts off proofs.
    """
    reader = _Reader(PurePath(source.name).stem, Lines(source), load, deferring)
    while reader.lines:
        reader.read_part()
    if reader.sections:
        raise InputError("this section is never closed", reader.sections[-1][0].span, "Add `end` after its claims.")
    if not reader.claims and not (imported and reader.offers):
        raise InputError(f"{source.name}: the file has no claim", mend="Add a line such as `claim x^2 >= 0`.")
    if reader.claims:
        reader.require_use()
    imports, claims = tuple(reader.imports), tuple(reader.claims)
    defined = {each.name for claim in claims for each in claim.definitions if each.parameters}
    defined &= (
        {*MATRIX_FUNCTIONS, *COUNTING_FUNCTIONS, *PROPERTIES, *(each.name for each in predefined())}
        if defined
        else set()
    )
    for claim in claims if defined else ():
        stated = (claim.setting, claim.statement, *(each.statement for each in claim.hypotheses))
        check_one_meaning(stated, claim.definitions, defined)
    notation = (*reader.imported.looks, *reader.notation)
    return ProofFile(
        reader.name,
        reader.title,
        imports,
        claims,
        notation,
        tuple(reader.paragraphs),
        tuple(reader.offers),
        reader.deferred,
    )


def _starts_recursion(line: Words) -> bool:
    """Whether a `define` gives one member of a family, as `x[0] := a` does."""
    return len(line) > 3 and line[2].is_mark("[") and (line[3].kind == "number" or line[3].is_mark("-"))


def _is_heading(line: Words) -> bool:
    """No word is reserved: before an operator, `end` or `lemma` is a name."""
    if len(line) == 1:
        return opens(line, *_ALONE, *_KINDS)
    if opens(line, *_KINDS) and (
        opens_operand(line[1:]) or not line[1].is_mark("in", "[", "^", "*", "/", "'", *RELATIONS)
    ):
        return True
    return opens(line, *_WITH_MORE) and (
        line[1].kind in ("name", "string", "number") or line[1].is_mark("not", "forall", "exists")
    )


def _no_heading(line: Words) -> InputError:
    word, headings = line[0], list(dict.fromkeys((*_WITH_MORE, *_ALONE)))
    if word.text in ("variables", "minimize", "maximize", "subject"):
        mend = "This belongs in an optimisation problem, which `zerogap dual` reads."
    elif word.text in _OTHER_KINDS:
        mend = "Start a claim with `claim`, `theorem`, `lemma` or `corollary`."
    elif near := difflib.get_close_matches(word.text.lower(), headings, 1, 0.7):
        mend = f"Write `{near[0]}`{' on a line of its own' if near[0] == word.text else ''}."
    else:
        return InputError("this line is under no heading", span_of(line), f"The headings are {', '.join(headings)}.")
    return InputError(f"`{word.span.text}` is not a heading here", word.span, mend)


def _claim_head(words: Words) -> tuple[str | None, str | None, Words]:
    """The name and the title before the colon, each of which may be absent, and the statement after it."""
    name = words[0].text if words and words[0].kind == "name" else None
    rest = words[name is not None :]
    title = rest[0].text if rest and rest[0].kind == "string" else None
    rest = rest[title is not None :]
    return (name, title, rest[1:]) if rest and rest[0].is_mark(":") else (None, None, words)


def _import(line: Words) -> Import:
    is_problem = opens(line[1:], "problem") and len(line) in (3, 5)
    match line[1 + is_problem :]:
        case [Token("name" | "string" as kind, target)]:
            prefix = PurePath(target).stem
        case [Token("name" | "string" as kind, target), Token("name", "as"), Token("name", prefix)]:
            pass
        case _:
            mend = 'Write `import perceptron`, `import "other.proof" as other` or `import problem svm_soft`.'
            raise InputError("this import cannot be read", span_of(line), mend)
    if not prefix.isidentifier():
        raise InputError(f"`{prefix}` cannot start the name of a result", span_of(line), "Add `as name`.")
    return Import(target, kind == "string", is_problem, prefix, span_of(line))
