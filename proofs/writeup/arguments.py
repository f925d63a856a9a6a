"""The steps of a proof, as sentences and aligned chains."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass
from itertools import groupby

from proofs.language.build import add, compare, declaration_of, number
from proofs.language.syntax import Call, Comparison, Connective, Name, Node, Predicate, Statement
from proofs.language.trees import bound_name, walk
from proofs.prover import steps
from proofs.prover.steps import Labelled, Reason, Use
from proofs.writeup.citations import citation_phrase
from proofs.writeup.definitions import defining
from proofs.writeup.document import Chain, Code, Emphasis, Inline, Link, Reference, Text
from proofs.writeup.preparation import contents
from proofs.writeup.sentences import Passage, existence, inline_width, is_plain, series

WIDEST_RESTATED = 8.0
"""A fact that is no wider than this many ems is repeated where it is used, and gets no number."""

LEMMAS = {
    "square": "the sign of a square",
    "cauchy_schwarz": "Cauchy–Schwarz",
    "one_term": "keeping one term of the sum",
    "exp_monotone": "the monotonicity of exp",
    "exp_strictly_monotone": "the monotonicity of exp",
    "log_monotone": "the monotonicity of log",
    "log_of_exp": "the laws of logarithms",
    "log_of_product": "the laws of logarithms",
    "log_tangent": "the tangent of log at 1",
}

Facts = dict[str, tuple[Text, ...]]
"""How each label in scope is referred to. A step that is left out stands for its own reasons."""


@dataclass
class Narrator:
    """Tells the proofs of one file. Only the facts in `numbered`, which a first telling finds, get numbers."""

    full: bool
    results: Mapping[str, Text]
    citations: Mapping[str, str]
    numbered: frozenset[str] | None = None
    unseen: set[str] = field(default_factory=set)
    """The defined names that the reader has not met."""
    parts: Mapping[Statement, str] = field(default_factory=dict)
    """The names of the lettered parts of the result at hand."""
    count: int = 0
    after_prose: bool = False
    passage: Passage = field(default_factory=Passage)

    def new_label(self, fact: str | None, statement: Statement, facts: Facts, always: bool = False) -> str | None:
        """Enter a fact, and give the label of its display if it needs one."""
        self.count += 1
        label = f"fact {self.count}"
        narrow = isinstance(statement, Comparison) and inline_width(statement) <= WIDEST_RESTATED
        short = not always and (narrow or _is_property(statement))
        if fact is not None:
            facts[fact] = (statement,) if short else (Reference(label),)
        return label if not short and (self.numbered is None or label in self.numbered) else None

    def state(self, stated: Sequence[Labelled], facts: Facts, end: str = ".") -> None:
        labels = [self.new_label(fact.label, fact.statement, facts) for fact in stated]
        if all(is_plain(fact.statement) for fact in stated) or (any(labels) and len(stated) > 1):
            self.passage.show([fact.statement for fact in stated], end, labels)
        elif len(stated) == 1:
            self.passage.tell(stated[0].statement, end, labels[0])
        else:
            self.passage.tell(Connective("and", tuple(fact.statement for fact in stated)), end)

    def grounds(self, reasons: Sequence[Reason], facts: Facts) -> tuple[Text, ...]:
        return tuple(dict.fromkeys(ground for reason in reasons for ground in self._grounds(reason, facts)))

    def _grounds(self, reason: Reason, facts: Facts) -> Iterator[Text]:
        if not isinstance(reason, Use):
            for name in _names(reason.expression):
                yield from facts.get(name) or ([self.results[name]] if name in self.results else ())
            for use in (node.use for node in walk(reason.expression) if isinstance(node, steps.NamedUse)):
                yield from self._grounds(use, facts)
        elif reason.cited:
            yield (citation_phrase(reason.name), "\u00a0", self.citations.get(reason.name, ""))
        elif reason.name in facts:
            yield from facts[reason.name]
        elif reason.name in self.results:
            yield self.results[reason.name]
        else:
            yield LEMMAS.get(reason.name, Code(reason.name))

    def is_hidden(self, step: steps.Step) -> bool:
        return step.routine and not self.full

    def proof(self, block: steps.Block, outer: Facts) -> None:
        facts = dict(outer)
        told = len(self.passage.blocks), len(self.passage.open)
        for (kind, hidden), run in groupby(block.steps, lambda step: (type(step), self.is_hidden(step))):
            if hidden:
                for step in run:
                    self.skip(step, facts)
                continue
            self.alike(tuple(run), facts)
            self.after_prose = kind is steps.Remark
        if told == (len(self.passage.blocks), len(self.passage.open)):
            self.passage.say("this is routine." if self.passage.mid_sentence else "This is routine.")
        elif self.passage.mid_sentence:
            self.passage.say(".")

    def skip(self, step: steps.Step, facts: Facts) -> None:
        """A fact that is left out stands for its reasons, or where it has none and is short, for itself."""
        stated: Sequence[Labelled] = ()
        grounds: tuple[Text, ...] = ()
        match step:
            case steps.Have(fact, reasons):
                stated, grounds = (fact,), self.grounds(reasons, facts)
            case steps.Obtain(binders, stated, reasons):
                grounds = self.grounds(reasons, facts)
                self.unseen |= set(map(bound_name, binders))
            case steps.Suppose(stated):
                pass
            case steps.Let(definition):
                self.unseen.add(definition.name)
            case steps.Chain(str(label), _, links):
                facts[label] = self.grounds([reason for link in links for reason in link.reasons], facts)
        for fact in stated:
            short = isinstance(fact.statement, Comparison) and inline_width(fact.statement) <= 2 * WIDEST_RESTATED
            if fact.label:
                facts[fact.label] = grounds or (
                    (fact.statement,) if short and not mentioned(fact) & self.unseen else ()
                )

    def onward(self, statement: Statement | None = None) -> str:
        """The words that lead to a step with no reasons."""
        if statement is not None and not _is_symbolic(statement):
            return "Note that"
        return "Then" if (self.passage.open or self.passage.blocks) and not self.after_prose else "We have"

    def opening(self, grounds: tuple[Text, ...], otherwise: str) -> None:
        """Start a sentence with its reasons, unless the author's own words have started it."""
        if not self.passage.mid_sentence:
            self.passage.say(*((*because(grounds, True), ",") if grounds else (otherwise,)))
        elif grounds:
            self.passage.say("(", *because(grounds), ")")

    def alike(self, run: tuple[steps.Step, ...], facts: Facts) -> None:
        """Steps of one kind. Definitions, names and suppositions that follow each other share a sentence."""
        if definitions := [defining(step.definition) for step in run if isinstance(step, steps.Let)]:
            self.opening((), "Define")
            self.passage.show(definitions)
        elif binders := [binder for step in run if isinstance(step, steps.Fix) for binder in step.binders]:
            self.opening((), "Fix")
            self.passage.say(*series(map(declaration_of, binders)), ".")
        elif supposed := [step for step in run if isinstance(step, steps.Suppose)]:
            for absurd, together in groupby(supposed, lambda step: step.absurd):
                self.opening((), "Suppose, for a contradiction, that" if absurd else "Suppose that")
                self.state([fact for step in together for fact in step.facts], facts)
        else:
            for step in run:
                self.step(step, facts)
                self.after_prose = False

    def step(self, step: steps.Step, facts: Facts) -> None:
        passage = self.passage
        match step:
            case steps.Remark(prose):
                passage.say(*prose)
            case steps.Have(fact, reasons, inner) if inner is None or all(map(self.is_hidden, inner.steps)):
                self.deduction(fact, self.grounds(reasons, facts), facts)
            case steps.Have(fact, _, steps.Block() as nested) if fact.statement in self.parts:
                passage.close()
                passage.say(Emphasis(self.parts[fact.statement].capitalize()), ".")
                self.after_prose = True
                self.proof(nested, facts)
                facts[fact.label or ""] = (self.parts[fact.statement],)
                passage.close()
            case steps.Have(fact, _, steps.Block() as nested):
                within = dict(facts)
                self.opening((), "We show that")
                self.state([fact], facts)
                self.proof(nested, within)
                passage.close()
            case steps.Chain():
                self.chain(step, facts)
            case steps.Take(witnesses):
                self.opening((), "Take")
                passage.say(*series(witnesses), ".")
            case steps.Obtain(binders, obtained, reasons):
                self.opening(self.grounds(reasons, facts), "Then")
                passage.say(*existence(binders))
                self.state(obtained, facts)
            case steps.Cases(cases):
                for case in cases:
                    self.case(case, dict(facts))
                passage.close()
            case steps.Induction():
                self.induction(step, facts)
            case steps.Conclude(reasons, absurd):
                self.conclusion(self.grounds(reasons, facts), absurd)
            case steps.Gap():
                passage.say("The rest of the proof is not written yet.")

    def deduction(self, fact: Labelled, grounds: tuple[Text, ...], facts: Facts) -> None:
        """A fact that has just been stated is not repeated as a reason."""
        if any(self.passage.open[-2:] == [each, "."] for each in grounds):
            others = [each for each in grounds if each != self.passage.open[-2]]
            self.passage.say("Hence", *((", ", *because(others), ",") if others else ()))
        elif grounds and not self.passage.mid_sentence and _is_symbolic(fact.statement):
            self.passage.say(*because(grounds, True), ", we have")
        else:
            self.opening(grounds, self.onward(fact.statement))
        self.state([fact], facts)

    def conclusion(self, grounds: tuple[Text, ...], absurd: bool) -> None:
        why = (", ", *because(grounds)) if grounds else ()
        if self.passage.open[-1:] == [","]:
            self.passage.say("this is impossible" if absurd else "the claim holds", *why, ".")
        elif self.passage.mid_sentence:
            self.passage.say(*why, ".")
        elif absurd or grounds:
            self.passage.say("This is a contradiction" if absurd else "The claim follows", *why, ".")

    def chain(self, chain: steps.Chain, facts: Facts) -> None:
        links = []
        for link in chain.links:
            grounds = self.grounds(link.reasons, facts)
            plain = "simplifying" if link.relation == "=" else "by the facts above"
            reason = because(grounds) if grounds else () if link.routine and not self.full else plain
            links.append(Link(link.relation, link.expression, reason, link.routine))
        self.opening((), self.onward())
        label = self.new_label(chain.label, compare(chain.start, "=", chain.start), facts, always=True)
        self.passage.add(Chain(chain.start, tuple(links), label, "."))

    def case(self, case: steps.Case, facts: Facts) -> None:
        self.passage.close()
        if case.condition is None:
            self.passage.say(Emphasis("Otherwise"), ".")
        else:
            self.passage.say(Emphasis("Case"))
            self.state([case.condition], facts)
        self.proof(case.proof, facts)

    def induction(self, induction: steps.Induction, facts: Facts) -> None:
        index = Name(induction.range.index)
        if not self.passage.mid_sentence:
            self.passage.say("We use induction on ", index, ".")
        self.passage.say("For ", compare(index, "=", induction.range.low), ",")
        self.proof(induction.base, facts)
        self.passage.say("Now suppose that the claim holds at some ", compare(index, "<", induction.range.high))
        self.passage.say(", and consider ", add(index, number(1)), ".")
        hypothesis: Facts = {induction.hypothesis: ("the induction hypothesis",)} if induction.hypothesis else {}
        self.after_prose = True
        self.proof(induction.step, facts | hypothesis)


def _is_symbolic(statement: Statement) -> bool:
    """Whether a statement can follow `we have`, as a property in words cannot."""
    return is_plain(statement) and not any(isinstance(node, Predicate) for node in walk(statement))


def _is_property(statement: Statement) -> bool:
    match statement:
        case Predicate() | Connective("not", (Predicate(),)):
            return True
    return False


def because(grounds: Sequence[Text], capital: bool = False) -> tuple[Inline, ...]:
    """`by (2) and Theorem 1, since t > 0`."""
    groups: dict[str, list[Text]] = {
        "by ": [ground for ground in grounds if not isinstance(ground, Statement)],
        "since ": [ground for ground in grounds if isinstance(ground, Statement)],
    }
    first, *rest = series(((word, *series(group)) for word, group in groups.items() if group), None)
    return (str(first).capitalize() if capital else first, *rest)


def mentioned(thing: object, full: bool = True) -> set[str]:
    """The names and functions in the formulas of a proof, apart from its reasons and what is left out."""
    if isinstance(thing, Node):
        return set(_names(thing))
    hidden = isinstance(thing, steps.Step) and thing.routine and not full
    if hidden or isinstance(thing, steps.Reason):
        return set()
    parts = thing if isinstance(thing, tuple) else vars(thing).values() if is_dataclass(thing) else ()
    return set().union(*(mentioned(part, full) for part in parts))


def reasons_named(proof: steps.Block | None) -> set[str]:
    """The labels and results that a proof's reasons name."""
    reasons = [thing for thing in contents(proof) if isinstance(thing, steps.Reason)]
    return {name for each in reasons for name in ([each.name] if isinstance(each, Use) else _names(each.expression))}


def _names(tree: Node) -> Iterator[str]:
    for node in walk(tree):
        match node:
            case Name(name) | Call(name) | Predicate(name):
                yield name
