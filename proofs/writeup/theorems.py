"""Checked proof files as documents: each statement with its hypotheses, and then its proof or what went wrong."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from string import ascii_lowercase
from typing import TYPE_CHECKING, Literal, TypeVar, cast

from proofs.language.build import conjuncts_of
from proofs.language.functions import given_function
from proofs.language.syntax import (
    Declaration,
    Definition,
    Name,
    Predicate,
    Prose,
    Statement,
)
from proofs.prover.steps import Labelled, Use
from proofs.writeup.arguments import LEMMAS, Facts, Narrator, mentioned
from proofs.writeup.citations import LAWS_OF_EXP, citation_marks, citation_phrase, citation_table, cited_blocks
from proofs.writeup.document import (
    Block,
    Code,
    Display,
    Document,
    Heading,
    Items,
    Paragraph,
    Proof,
    Reference,
    Result,
    Scope,
    Table,
    Text,
    Verbatim,
)
from proofs.writeup.goals import Goal
from proofs.writeup.mathematics.names import own_looks
from proofs.writeup.preparation import Detail, contents
from proofs.writeup.selection import as_printed
from proofs.writeup.sentences import Passage, conclusion_first, is_plain, series, with_code
from proofs.writeup.settings import (
    Given,
    Recursion,
    adjective,
    declare,
    define,
    given_functions,
    in_order,
    recursive_name,
)

if TYPE_CHECKING:
    from proofs.prover import results
    from proofs.prover.counterexample import Counterexample

T = TypeVar("T", bound=Given | Recursion)
Kind = Literal["Theorem", "Lemma", "Corollary", "Claim"]

_OF_DUALS = {
    "weak_duality": "weak duality",
    "zero_gap": "strong duality",
    "complementarity": "complementary slackness",
    **dict.fromkeys(("lower_bound", "infimum", "unbounded"), "the derivation of the dual"),
    **dict.fromkeys(("kkt", "recovery", "conclusions"), "the KKT conditions"),
}


def proofs_document(proofs: results.Proofs, detail: Detail = "normal") -> Document:
    """Every statement and proof, and a table of the verdicts."""
    cited, detail = cited_by(proofs.results), enough_detail(proofs.results, detail)
    blocks: list[Block] = []
    for checked in proofs.files:
        blocks += [Heading(checked.file.title or checked.file.name)] if len(proofs.files) > 1 else []
        blocks.append(file_blocks(checked, detail, cited, shown_results(proofs.results, detail)))
    title = proofs.files[0].file.title if len(proofs.files) == 1 else None
    return Document(title, (*blocks, *_summary(proofs.results, cited)))


def verdicts_document(proofs: results.Proofs) -> Document:
    """Each statement with its hypotheses and anything that went wrong, and then the table of verdicts."""
    blocks: list[Block] = []
    detail = enough_detail(proofs.results, "normal")
    for checked in proofs.files:
        section = _Section(Narrator(False, {}, {}, None if len(checked.results) > 1 else frozenset()))
        shown = [result for result in checked.results if is_shown(result, detail)]
        for result, following in zip(shown, [*shown[1:], None], strict=False):
            section.statement(result, following, with_proof=False)
            section.passage.add(*_trouble(result))
        blocks += [Heading(checked.file.title or checked.file.name)] if len(proofs.files) > 1 else []
        blocks.append(Scope(section.passage.finished(), _notation(checked.results, checked.file.notation)))
    return Document(None, (*blocks, *_summary(proofs.results, cited_by(proofs.results))))


def result_document(result: results.Result) -> Document:
    """One statement and its verdict."""
    checked = "The kernel has checked this for all sizes."
    trust = cited_blocks("Proved", checked, result.cited) if result.verdict == "proved" else ()
    return Document(None, (_alone(result), *trust))


def cited_by(found: Sequence[results.Result]) -> tuple[str, ...]:
    """The cited theorems, in the order in which a reader meets them."""
    names: list[str] = []
    for result in (result for result in found if set(result.cited).difference(names)):
        uses = [use.name for use in contents(result.claim.proof) if isinstance(use, Use) and use.cited]
        names += [name for name in (*uses, *result.cited) if name in result.cited]
    return tuple(dict.fromkeys(names))


def is_shown(result: results.Result, detail: Detail) -> bool:
    return detail == "full" or not result.claim.routine or result.verdict != "proved"


def enough_detail(found: Sequence[results.Result], detail: Detail) -> Detail:
    """The full detail where routine lemmas are all that was asked for."""
    return detail if any(is_shown(result, detail) for result in found) or not found else "full"


def shown_results(found: Sequence[results.Result], detail: Detail) -> dict[str, Text]:
    """How to refer to each result. One that is left out goes by its title."""
    return {
        each.name: Reference(each.name) if is_shown(each, detail) else _by_title(each.claim.title) for each in found
    }


def file_blocks(
    checked: results.CheckedFile,
    detail: Detail,
    cited: Sequence[str],
    known: Mapping[str, Text],
    after: Mapping[str, tuple[Block, ...]] | None = None,
) -> Scope:
    """A file's results, each followed by its blocks in `after`. `known` says how to refer to results by name."""
    prefix = f"{checked.file.name}."
    problems = [each.prefix for each in checked.file.imports if each.is_problem]
    names: dict[str, Text] = {f"{problem}.{name}": words for problem in problems for name, words in _OF_DUALS.items()}
    names |= {name: _by_title(title) for name, title in checked.imported_titles}
    own = {result.name for result in checked.results}
    others = {name: text for name, text in known.items() if name not in own and name not in LEMMAS}
    names |= {name.removeprefix(prefix): text for name, text in others.items()} | others
    marks = {name: citation_marks([name], cited) for name in cited}
    numbered: frozenset[str] | None = None
    for _ in range(2):
        earlier = dict(names)
        section = _Section(Narrator(detail == "full", earlier, marks, numbered))
        shown = [result for result in checked.results if is_shown(result, detail)]
        for result in checked.results:
            if result in shown:
                section.result(result, next(iter(shown[shown.index(result) + 1 :]), None))
            else:
                section.introduce(result.claim.introduction)
            # Until here, its name stands for any lemma or imported result that has the same one.
            earlier |= dict.fromkeys((result.name, result.name.removeprefix(prefix)), known[result.name])
            if blocks := (after or {}).get(result.name):
                section.passage.add(*blocks)
        section.introduce(checked.file.closing)
        body = section.passage.finished()
        numbered = frozenset(thing.label for thing in contents(body) if isinstance(thing, Reference))
    return Scope(body, _notation(checked.results, checked.file.notation))


def counterexample_blocks(counterexample: Counterexample, lead: str | None, opening: str) -> tuple[Block, ...]:
    data = counterexample.to_json()["data"]
    lines = ",\n".join(f" {json.dumps(name, ensure_ascii=False)}: {json.dumps(value)}" for name, value in data.items())
    chosen = [f"`{name} = {json.dumps(value)}`" for name, value in counterexample.to_json().get("chosen", {}).items()]
    reason = f"Take {', '.join(chosen)}. " * bool(chosen) + counterexample.reason
    return Paragraph((opening, " ", *with_code(reason)), lead), Verbatim("{" + lines[1:] + "}")


def _by_title(title: str | None) -> str:
    """A result that is not in the document: `the spectral theorem`, `Young's inequality`, or its title in quotes."""
    if title is None:
        return "a routine lemma"
    if re.fullmatch(r"The [^,]*(theorem|lemma|inequality|identity|rule|formula)|The \w+ of [\w -]+", title):
        return f"t{title[1:]}"
    return title if re.fullmatch(r"\S+(['’]s|s['’]) [\w -]+", title) else f"the lemma “{title}”"


def _conclude(statement: Statement, passage: Passage) -> dict[Statement, str]:
    """The conclusion of a result, in lettered parts where it has several with logic of their own."""
    opening = "Then" if passage.open or passage.blocks else "We have"
    parts = conjuncts_of(statement)
    if all(map(is_plain, parts)) and not any(isinstance(part, Predicate) for part in parts):
        passage.say(opening)
        passage.add(Display(parts, end="."))
    elif len(parts) == 1 or len(parts) > len(ascii_lowercase):
        passage.say(opening if opening == "Then" or conclusion_first(statement) else "")
        passage.tell(statement)
    else:
        passage.say("Then the following hold:" if opening == "Then" else "The following hold:")
        for letter, part in zip(ascii_lowercase, parts, strict=False):
            passage.close()
            passage.say(f"({letter})")
            passage.tell(part, "." if part is parts[-1] else ";")
        return {part: f"part ({letter})" for letter, part in zip(ascii_lowercase, parts, strict=False)}
    return {}


def _run(references: list[Text]) -> list[Text]:
    """Three or more facts that were numbered one after another, as a range."""
    counts = [int(each.label.split()[-1]) for each in references if isinstance(each, Reference)]
    if len(counts) < 3 or counts != list(range(counts[0], counts[-1] + 1)):
        return references
    first, *_, last = (each for each in references if isinstance(each, Reference))
    return [(first, "–", last), *(each for each in references if not isinstance(each, Reference))]


def _notation(found: Sequence[results.Result], chosen: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    return (*own_looks(each for result in found for each in result.claim.definitions), *chosen)


def _alone(result: results.Result) -> Scope:
    section = _Section(Narrator(False, {}, {}, frozenset()))
    section.statement(result, None, with_proof=False)
    return Scope((*section.passage.finished(), *_trouble(result)), _notation([result], ()))


def _summary(found: Sequence[results.Result], cited: Sequence[str]) -> tuple[Block, ...]:
    rows = tuple(
        (
            Code(result.name),
            result.verdict,
            citation_marks(result.cited, cited) or ("nothing" if result.verdict == "proved" else ""),
        )
        for result in found
    )
    return Table(("Result", "Verdict", "Cites"), rows), *citation_table(cited)


def _trouble(result: results.Result) -> Iterator[Block]:
    """Why a claim is not proved."""
    if result.counterexample:
        yield from counterexample_blocks(result.counterexample, "Refuted", "The data below meet every hypothesis.")
        return
    if result.verdict == "proved":
        return
    if result.failure is None:
        yield Paragraph("Neither a proof nor a counterexample was found.", "Undecided")
        return
    for failure in (result.failure, *result.failure.later):
        yield from _stop(failure)


def _stop(failure: results.Failure) -> Iterator[Block]:
    passage = Passage(lead="Undecided")
    passage.say(
        Code(f"{failure.span.source.name}:{failure.line}"), ": ", *with_code(failure.cause.removesuffix(".")), "."
    )
    passage.add(Verbatim(failure.span.text.partition("\n")[0]))
    if failure.goal:
        passage.say("What has to be shown there is")
        passage.show([failure.goal])
    if failure.facts:
        passage.say("The facts at hand are these.")
        passage.add(
            Items(
                tuple(
                    (Code(fact.label), ": ", fact.statement) if fact.label else fact.statement for fact in failure.facts
                )
            )
        )
    yield from passage.finished()
    if failure.counterexample:
        opening = "At the values below those facts hold and the step does not, though the claim may still be true."
        yield from counterexample_blocks(failure.counterexample, None, opening)


@dataclass
class _Section:
    """The results of one file in turn. What has been declared, assumed or defined once is not repeated."""

    narrator: Narrator
    passage: Passage = field(default_factory=Passage)
    standing: dict[str, Declaration | Definition | None] = field(default_factory=dict)
    hypotheses: dict[Labelled, tuple[Text, ...]] = field(default_factory=dict)
    recalled: set[str] = field(default_factory=lambda: set(LAWS_OF_EXP))
    """The cited theorems that need no further mention. The first proof that rests on one says so."""

    def introduce(self, paragraphs: Sequence[Prose]) -> None:
        for paragraph in paragraphs:
            self.passage.close()
            self.passage.say(*paragraph)

    def result(self, result: results.Result, following: results.Result | None) -> None:
        self.introduce(result.claim.introduction)
        facts = self.statement(result, following, with_proof=True)
        if result.verdict != "proved":
            self.passage.add(*_trouble(result))
            return
        proof = self.narrator.passage = Passage()
        if result.claim.proof is None:
            proof.say("The proof was found automatically, and the kernel has checked it.")
        else:
            self.narrator.latest = None
            self.narrator.proof(result.claim.proof, facts, Goal(result.claim.statement))
        told = {piece for piece in contents((*proof.blocks, *proof.open)) if isinstance(piece, str)}
        citations = self.narrator.citations
        new = [name for name in citations if name in result.cited and name not in self.recalled]
        self.recalled.update(new)
        if untold := [name for name in new if told.isdisjoint((citations[name], citation_phrase(name)))]:
            also = "also " * (not told.isdisjoint(citations.values()))
            phrases = ((citation_phrase(name), "\u00a0", citations[name]) for name in untold)
            proof.say(f"This {also}rests on ", *series(phrases), ".")
        if proof.run_on():
            proof.say("as claimed.")
        self.passage.add(Proof(proof.finished()))

    def statement(self, result: results.Result, following: results.Result | None, with_proof: bool) -> Facts:
        """What the `following` result shares is declared before the statement, and the rest inside it."""
        claim, inner = as_printed(result, with_proof, self.narrator.full), Passage()
        setting, defined = claim.setting, result.claim.definitions
        givens: list[Given] = [*setting.givens, *given_functions(claim.definitions)]
        written = [each for each in claim.definitions if not given_function(each)]
        definitions = self.new(in_order(written, result.claim.setting.givens, claim.hypotheses))
        adjectives = {each: found for each in claim.hypotheses if (found := adjective(each, defined))}
        # Two sections may declare a name alike, and each then says so for itself.
        later = set(map(id, (*following.claim.setting.givens, *following.claim.definitions))) if following else set()
        shared = [given for given in givens if id(given) in later]
        has_property = any(isinstance(each.body, Statement) for each in self.new(written))
        with_gradient = [each for each in adjectives.values() if each[1].name == "differentiable"]
        if len(definitions) > 2 or has_property or any(id(_named(each)) in later for each in definitions):
            self.declare(givens, setting.sizes, with_gradient, self.passage)
            self.define(definitions, self.passage)
        elif len(shared) > (2 if with_proof else 0):
            self.declare(shared, [size for size in setting.sizes if size in mentioned(tuple(shared))], [], self.passage)
        lasting = dict(self.standing)
        self.declare(givens, setting.sizes, list(adjectives.values()), inner, again=True)
        self.define(self.new(definitions), inner)
        self.narrator.passage = inner
        self.narrator.unseen = {each.name for each in defined if self.standing.get(each.name) != each}
        self.assume([each for each in claim.hypotheses if each not in adjectives and not recursive_name(each)], inner)
        self.narrator.parts = _conclude(claim.statement, inner)
        kind = cast(Kind, claim.kind.capitalize()) if result.verdict == "proved" else "Claim"
        self.passage.add(Result(kind, inner.finished(), claim.title or Code(claim.name), claim.name))
        sizes_later = following.claim.setting.sizes if following else ()
        self.standing = {name: each for name, each in lasting.items() if id(each) in later or name in sizes_later}
        return {each.label: self.hypotheses.get(each, (each.statement,)) for each in claim.hypotheses if each.label}

    def new(self, things: Iterable[T]) -> list[T]:
        return [each for each in things if self.standing.get(_named(each).name) != _named(each)]

    def declare(
        self,
        givens: Sequence[Given],
        sizes: Sequence[str],
        adjectives: Sequence[tuple[str, Predicate]],
        passage: Passage,
        again: bool = False,
    ) -> None:
        """With `again`, the adjectives are said also of functions that the reader has met."""
        givens, sizes = self.new(givens), [size for size in sizes if self.standing.get(size, size) is not None]
        properties: dict[str, list[Predicate]] = {}
        for function, said in adjectives:
            if again or any(each.name == function for each in givens):
                properties.setdefault(function, []).append(said)
        declare(givens, sizes, properties, passage)
        self.standing |= {given.name: given for given in givens} | dict.fromkeys(sizes)

    def define(self, definitions: Sequence[Definition | Recursion], passage: Passage) -> None:
        self.narrator.passage = passage
        for _, run in groupby(definitions, type):
            alike = list(run)
            define([each for each in alike if isinstance(each, Definition)], passage)
            for recursion in (each for each in alike if isinstance(each, Recursion)):
                passage.say("Define ", *series((Name(each.name),) for each in recursion.families), " by")
                self.state(recursion.lines)
                self.standing |= {each.name: each for each in recursion.between}
        self.standing |= {each.name: each for each in map(_named, definitions)}

    def assume(self, hypotheses: Sequence[Labelled], passage: Passage) -> None:
        """State the hypotheses: by number, those that an earlier result has shown."""
        earlier = _run([text for each in hypotheses for text in self.hypotheses.get(each, ())])
        new = [each for each in hypotheses if each not in self.hypotheses]
        opening = "Assume that " if earlier and isinstance(earlier[0], Statement) else "Assume "
        if hypotheses:
            passage.say(*((opening, *series(earlier), ", and that" if new else ".") if earlier else ("Assume that",)))
        if new:
            self.state(new)

    def state(self, hypotheses: Sequence[Labelled]) -> None:
        entered: Facts = {}
        self.narrator.state([Labelled(str(at), each.statement) for at, each in enumerate(hypotheses)], entered)
        self.hypotheses |= dict(zip(hypotheses, entered.values(), strict=True))


def _named(thing: Given | Recursion) -> Given:
    return thing.families[0] if isinstance(thing, Recursion) else thing
