"""The steps of a proof, as sentences and aligned chains."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass, replace
from itertools import groupby

from proofs.language.build import add, compare, declaration_of, number
from proofs.language.shapes import FUNCTIONS
from proofs.language.syntax import Call, Comparison, Connective, Name, Node, Predicate, Quantified, Range, Statement
from proofs.language.trees import binders_of, bound_name, free_names, walk
from proofs.prover import steps
from proofs.prover.blocks import chain_relation
from proofs.prover.steps import Labelled, Reason, Use
from proofs.writeup.citations import citation_phrase
from proofs.writeup.definitions import defining
from proofs.writeup.document import Chain, Code, Emphasis, Inline, Link, Reference, Text, pieces
from proofs.writeup.goals import Goal
from proofs.writeup.preparation import contents
from proofs.writeup.sentences import Passage, declared, existence, inline_width, is_plain, is_short, series, spoken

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
    "meaning": "",
    "split": "",
}
"""How the built-in lemmas are named. Those with no words go without saying."""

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
    latest: Text | None = None
    """The fact that the last sentence stated, which the next can take up with `Hence`."""
    last_grounds: tuple[Text, ...] = ()
    passage: Passage = field(default_factory=Passage)

    def new_label(self, fact: str | None, statement: Statement, facts: Facts, always: bool = False) -> str | None:
        """Enter a fact, and give the label of its display if it needs one."""
        self.count += 1
        label = f"fact {self.count}"
        narrow = isinstance(statement, Comparison) and inline_width(statement) <= WIDEST_RESTATED
        short = not always and (narrow or _is_property(statement))
        self.latest = statement if short else Reference(label)
        if fact is not None:
            facts[fact] = (self.latest,)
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
            for name in _unbound(reason.expression):
                if name in facts or (name not in FUNCTIONS and name in (*self.results, *LEMMAS)):
                    yield from self._named(name, facts)
            for use in (node.use for node in walk(reason.expression) if isinstance(node, steps.NamedUse)):
                yield from self._grounds(use, facts)
        elif reason.cited:
            mark = self.citations.get(reason.name)
            yield (citation_phrase(reason.name), *(("\u00a0", mark) if mark else ()))
        else:
            yield from self._named(reason.name, facts)

    def _named(self, name: str, facts: Facts) -> tuple[Text, ...]:
        if name in facts:
            return facts[name]
        text = self.results.get(name, LEMMAS.get(name, Code(name)))
        return (text,) if text else ()

    def is_hidden(self, step: steps.Step) -> bool:
        return step.routine and not self.full

    def shown(self, block: steps.Block) -> list[steps.Step]:
        return [step for step in block.steps if not self.is_hidden(step)]

    def proof(self, block: steps.Block, outer: Facts, goal: Goal) -> None:
        facts, previous = dict(outer), None
        told = len(self.passage.blocks), len(self.passage.open)
        for (kind, hidden), together in groupby(block.steps, lambda step: (type(step), self.is_hidden(step))):
            run = tuple(together)
            if hidden or all(_says_nothing_new(step, previous, goal.statement) for step in run):
                for step in run:
                    self.skip(step, facts)
            else:
                self.alike(run, facts, goal)
                self.after_prose = kind is steps.Remark
            for previous in run:
                goal = goal.after(previous)
        if told == (len(self.passage.blocks), len(self.passage.open)):
            self.passage.say("this is routine." if self.passage.mid_sentence else "This is routine.")
        elif self.passage.mid_sentence:
            self.passage.say(".")
        self.latest = None

    def skip(self, step: steps.Step, facts: Facts) -> None:
        """A fact that is left out stands for its reasons, or where it has none and is short, for itself."""
        stated: Sequence[Labelled] = ()
        grounds: tuple[Text, ...] = ()
        match step:
            case steps.Have(fact, reasons):
                stated, grounds = (fact,), self.grounds(reasons, facts)
            case steps.Obtain(binders, stated):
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
        if self.after_prose or self.passage.led_in or not (self.passage.open or self.passage.blocks):
            return "We have"
        return "Also," if self.latest else "Then"

    def opening(self, grounds: tuple[Text, ...], otherwise: str, link: str = ",") -> None:
        """Start a sentence with its reasons, unless the author's own words have started it."""
        others = tuple(each for each in grounds if each != self.latest)
        if self.passage.mid_sentence:
            self.passage.say(*(("(", *because(others), ")") if others else ()))
        elif others != grounds:
            self.passage.say("Hence", *((", ", *because(others), ",") if others else ()))
        elif grounds and self.latest and grounds == self.last_grounds:
            self.passage.say("Likewise,")
        else:
            self.passage.say(*((*because(grounds, True), link) if grounds else (otherwise,)))
        self.latest, self.last_grounds = None, grounds

    def alike(self, run: tuple[steps.Step, ...], facts: Facts, goal: Goal) -> None:
        """Steps of one kind. Definitions, names and suppositions that follow each other share a sentence."""
        if definitions := [defining(step.definition) for step in run if isinstance(step, steps.Let)]:
            self.opening((), "Define")
            self.passage.show(definitions)
        elif binders := [binder for step in run if isinstance(step, steps.Fix) for binder in step.binders]:
            self.opening((), "Fix")
            self.passage.say(*declared(binders), ".")
        elif supposed := [step for step in run if isinstance(step, steps.Suppose)]:
            for absurd, together in groupby(supposed, lambda step: step.absurd):
                self.opening((), "Suppose, for a contradiction, that" if absurd else "Suppose that")
                self.state([fact for step in together for fact in step.facts], facts)
            self.latest = None
        else:
            for step in run:
                self.step(step, facts, goal)
                self.after_prose, goal = False, goal.after(step)

    def step(self, step: steps.Step, facts: Facts, goal: Goal) -> None:
        passage = self.passage
        match step:
            case steps.Remark(prose):
                passage.say(*prose)
                self.latest = None
            case steps.Have(fact, reasons, None):
                self.deduction(fact, self.grounds(reasons, facts), facts)
            case steps.Have(fact, _, steps.Block() as nested):
                self.subproof(fact, nested, facts, goal)
            case steps.Chain():
                self.chain(step, facts)
            case steps.Take(witnesses):
                self.opening((), "Take")
                passage.say(*series(goal.chosen(witnesses)), ".")
            case steps.Obtain(binders, obtained, reasons):
                self.opening(self.grounds(reasons, facts), "Then" if passage.open or passage.blocks else "")
                passage.say(*existence(binders))
                self.state(obtained, facts)
            case steps.Cases(cases):
                self.cases(cases, facts, goal)
            case steps.Induction():
                self.induction(step, facts, goal)
            case steps.Conclude(reasons, absurd):
                self.conclusion(self.grounds(reasons, facts), absurd, goal)
            case steps.Gap():
                passage.say("The rest of the proof is not written yet.")

    def subproof(self, fact: Labelled, nested: steps.Block, facts: Facts, goal: Goal) -> None:
        """A fact with a proof of its own: a single deduction, a part, one direction of an equivalence, or a claim."""
        passage, shown, within = self.passage, self.shown(nested), dict(facts)
        if not shown or (
            fact.statement not in self.parts
            and not goal.has_direction(fact.statement)
            and all(isinstance(step, steps.Fix | steps.Suppose | steps.Conclude) for step in shown)
        ):
            for step in nested.steps:
                self.skip(step, within)
            within |= {each.label or "": () for step in shown if isinstance(step, steps.Suppose) for each in step.facts}
            reasons = [reason for step in shown if isinstance(step, steps.Conclude) for reason in step.reasons]
            self.deduction(fact, self.grounds(reasons, within), facts)
            return
        if fact.statement not in self.parts and _is_calculation(fact.statement, shown):
            self.calculation(fact, nested, facts)
            return
        name: Text | None = None
        if fact.statement in self.parts:
            passage.close()
            passage.say(Emphasis(self.parts[fact.statement].capitalize()), ".")
            facts[fact.label or ""] = (self.parts[fact.statement],)
        elif goal.has_direction(fact.statement) and isinstance(shown[0], steps.Suppose):
            if goal.halfway:
                passage.lead_in("Conversely")
            facts[fact.label or ""], name = (), "the implication"
        else:
            self.opening((), "We show that")
            self.state([fact], facts)
            name = self.latest
        self.after_prose, self.latest = True, None
        self.proof(nested, within, Goal(fact.statement, name))
        passage.close()

    def calculation(self, fact: Labelled, nested: steps.Block, facts: Facts) -> None:
        """A fact whose proof is one chain is not stated apart from it."""
        within = dict(facts)
        for step in nested.steps:
            if self.is_hidden(step) or isinstance(step, steps.Fix):
                self.skip(step, within)
            elif isinstance(step, steps.Remark):
                self.step(step, within, Goal(None))
            elif isinstance(step, steps.Chain):
                if isinstance(fact.statement, Quantified):
                    ranges = series(map(declaration_of, fact.statement.binders))
                    self.passage.say("for " if self.passage.mid_sentence else "For ", *ranges, ",")
                self.chain(replace(step, label=fact.label), within)
        facts[fact.label or ""] = within.get(fact.label or "", ())

    def deduction(self, fact: Labelled, grounds: tuple[Text, ...], facts: Facts) -> None:
        self.opening(grounds, self.onward(fact.statement), ", we have" if _is_symbolic(fact.statement) else ",")
        self.state([fact], facts)

    def conclusion(self, grounds: tuple[Text, ...], absurd: bool, goal: Goal) -> None:
        """The fact that has just been shown needs no mention."""
        others = tuple(each for each in grounds if each != self.latest)
        why = (", ", *because(others)) if others else ()
        if self.passage.mid_sentence:
            self.passage.say(*why, ".")
        elif absurd:
            self.passage.say("This is impossible" if self.passage.led_in else "This is a contradiction", *why, ".")
        elif others != grounds:
            along = ("With ", *series(map(_as_noun, others)), ", this proves ") if others else ("This proves ",)
            self.passage.say(*along, *pieces(goal.name or "the claim"), ".")
        elif grounds:
            subject = "It" if self.passage.led_in else "The claim"
            self.passage.say(*(("Then ", *pieces(goal.name)) if goal.name else (subject,)), " follows from ")
            self.passage.say(*series(map(_as_noun, grounds)), ".")

    def chain(self, chain: steps.Chain, facts: Facts) -> None:
        links = []
        for link in chain.links:
            grounds = self.grounds(link.reasons, facts)
            links.append(Link(link.relation, link.expression, because(grounds) if grounds else (), link.routine))
        self.opening((), self.onward())
        label = self.new_label(chain.label, compare(chain.start, "=", chain.start), facts, always=True)
        self.passage.add(Chain(chain.start, tuple(links), label, "."))

    def cases(self, cases: Sequence[steps.Case], facts: Facts, goal: Goal) -> None:
        """Those with nothing to show share a sentence, short ones run on, and long ones have a paragraph each."""
        passage, proofs = self.passage, [self.shown(case.proof) for case in cases]
        running = all(map(_is_brief, cases)) and not any(
            len(shown) > 2 or isinstance(shown[0], steps.Remark) for shown in proofs if shown
        )
        for trivial, run in groupby(cases, lambda case: _is_brief(case) and not self.shown(case.proof)):
            if trivial:
                conditions = [case.condition.statement if case.condition else None for case in run]
                stated = list(filter(None, conditions))
                named: list[Text] = [(f"the case{'s' * (len(stated) > 1)} ", *series(stated))] if stated else []
                named += ["the remaining case"] * (None in conditions)
                first, *rest = series(named)
                passage.say(f"T{str(first)[1:]}", *rest, f" {'are' if len(conditions) > 1 else 'is'} immediate.")
            for case in () if trivial else run:
                self.case(case, dict(facts), goal, running)
        passage.close()

    def case(self, case: steps.Case, facts: Facts, goal: Goal, running: bool) -> None:
        passage, condition = self.passage, case.condition
        if running:
            passage.lead_in(*(("If ", *spoken(condition.statement)) if condition else ("Otherwise",)))
            facts |= {condition.label or "": ()} if condition else {}
        elif condition is None:
            passage.close()
            passage.say(Emphasis("Otherwise"), ".")
        else:
            passage.close()
            passage.say(Emphasis("Case"))
            self.state([condition], facts)
        self.latest = None
        self.proof(case.proof, facts, goal)

    def induction(self, induction: steps.Induction, facts: Facts, goal: Goal) -> None:
        passage, span = self.passage, induction.range
        index, statement = Name(span.index), goal.statement
        over_a_range = isinstance(statement, Quantified) and isinstance(statement.binders[0], Range)
        subject = index if over_a_range or statement is None else span.high
        start = compare(subject, "=", span.low)
        if not passage.mid_sentence:
            passage.say("We use induction on ", subject, ".")
        inner = goal.after(steps.Fix((span,), span=induction.span)) if over_a_range else goal
        inner, self.latest = replace(inner, name=None), None
        if not (base := self.shown(induction.base)):
            passage.say("The case ", start, " is immediate.")
        else:
            passage.lead_in("For ", start)
            passage.led_in = not isinstance(base[0], steps.Remark)
            self.proof(induction.base, facts, inner)
        passage.say("Now suppose that the claim holds")
        passage.say(*(("for some ", compare(index, "<", span.high)) if subject is index else ("with ", index)))
        passage.say(*(() if subject is index else ("in place of ", subject)))
        passage.say(", and consider ", add(index, number(1)), ".")
        hypothesis: Facts = {induction.hypothesis: ("the induction hypothesis",)} if induction.hypothesis else {}
        self.after_prose = True
        self.proof(induction.step, facts | hypothesis, inner)


def _says_nothing_new(step: steps.Step, previous: steps.Step | None, goal: Statement | None) -> bool:
    """Whether it fixes the indices that the goal displays, or names what has just been supposed to exist."""
    match step, previous, goal:
        case steps.Fix(binders), _, Quantified() as goal:
            return is_plain(goal) and binders == goal.binders
        case steps.Obtain(binders), steps.Suppose([Labelled(_, Quantified("exists") as supposed)]), _:
            return binders == supposed.binders
    return False


def _is_calculation(statement: Statement, shown: Sequence[steps.Step]) -> bool:
    """Whether the steps, apart from remarks before it, are a chain from one side of the statement to the other."""
    binders, body = (statement.binders, statement.body) if isinstance(statement, Quantified) else ((), statement)
    *before, last = shown
    if not (is_plain(statement) and isinstance(body, Comparison) and isinstance(last, steps.Chain)):
        return False
    same = body == compare(last.start, chain_relation(last.links), last.links[-1].expression)
    return same and all(isinstance(step, steps.Remark) or getattr(step, "binders", None) == binders for step in before)


def _is_brief(case: steps.Case) -> bool:
    """Whether its condition fits in a clause."""
    statement = case.condition.statement if case.condition else None
    return statement is None or all(
        map(is_short, statement.parts if isinstance(statement, Connective) else [statement])
    )


def _is_symbolic(statement: Statement) -> bool:
    """Whether a statement can follow `we have`, as a property in words cannot."""
    return is_plain(statement) and not any(isinstance(node, Predicate) for node in walk(statement))


def _is_property(statement: Statement) -> bool:
    match statement:
        case Predicate() | Connective("not", (Predicate(),)):
            return True
    return False


def _as_noun(ground: Text) -> Text:
    """A property can be a sentence, such as `u is optimal`, which cannot follow `from`."""
    return ("the fact that ", ground) if isinstance(ground, Statement) and _is_property(ground) else ground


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
    return {name for each in reasons for name in ([each.name] if isinstance(each, Use) else _unbound(each.expression))}


def _unbound(tree: Node) -> list[str]:
    """What could name a fact: not the `k` of `E(h[k] for k ~ p)`."""
    bound = {bound_name(binder) for node in walk(tree) for binder in binders_of(node)}.difference(free_names(tree))
    return [name for name in _names(tree) if name not in bound]


def _names(tree: Node) -> Iterator[str]:
    for node in walk(tree):
        match node:
            case Name(name) | Call(name) | Predicate(name):
                yield name
