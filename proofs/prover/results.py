"""What a proof file states, and what checking it returns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from proofs.kernel import Theorem
from proofs.language.errors import Span
from proofs.language.functions import differentiated, given_function
from proofs.language.syntax import Definition, Prose, Setting, Statement
from proofs.prover.imported import Offer
from proofs.prover.steps import Block, Labelled

if TYPE_CHECKING:
    from proofs.prover.counterexample import Counterexample

Verdict = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Example:
    """Data that satisfy a claim's hypotheses.

    A hypothesis about infinitely many values cannot be evaluated. `proof` derives those from the others and from
    `checks`, which are evaluated.
    """

    data: dict[str, Any]
    setting: Setting
    hypotheses: tuple[Labelled, ...]
    definitions: tuple[Definition, ...]
    checks: tuple[Labelled, ...]
    proof: Block
    span: Span = field(compare=False, repr=False)


@dataclass(frozen=True)
class Claim:
    """For all sizes and givens that satisfy the hypotheses, the statement is defined and holds."""

    name: str
    kind: Literal["claim", "theorem", "lemma", "corollary"]
    title: str | None
    setting: Setting
    """The sizes and givens. What is assumed of them is in `hypotheses`."""
    hypotheses: tuple[Labelled, ...]
    definitions: tuple[Definition, ...]
    """All that are in force, each in terms of earlier ones."""
    statement: Statement
    proof: Block | None
    span: Span = field(compare=False, repr=False)
    example: Example | None = None
    introduction: tuple[Prose, ...] = ()
    """The paragraphs of text since the claim before it."""
    routine: bool = False
    """Left out of a write-up unless the full detail is asked for."""


@dataclass(frozen=True)
class Import:
    """`import name`, `import "path"`, or either after `import problem`."""

    target: str
    is_path: bool
    is_problem: bool
    prefix: str
    """What stands before the dot in the names of its results."""
    span: Span = field(compare=False, repr=False)


@dataclass(frozen=True)
class ProofFile:
    name: str
    title: str | None
    imports: tuple[Import, ...]
    claims: tuple[Claim, ...]
    notation: tuple[tuple[str, str], ...] = ()
    closing: tuple[Prose, ...] = ()
    """The paragraphs of text after the last claim."""
    offers: tuple[Offer, ...] = ()
    """Its definitions, for the files that import it."""
    deferred: Mapping[int, Callable[[], Claim]] = field(default_factory=dict, compare=False, repr=False)
    """For each claim whose proof is not read yet, by its position, the claim with that proof."""


@dataclass(frozen=True)
class Failure:
    """The step at which a proof stops."""

    cause: str
    span: Span
    goal: Statement | None = None
    facts: tuple[Labelled, ...] = ()
    counterexample: Counterexample | None = None
    """Values at which the facts hold and this step does not. The claim may still be true."""
    later: tuple[Failure, ...] = ()
    """After a `todo`, each further one, and any step that is not proved."""

    @property
    def line(self) -> int:
        return self.span.line

    def to_json(self) -> dict[str, Any]:
        from proofs.language.source import to_source

        found = {"counterexample": self.counterexample.to_json()} if self.counterexample else {}
        return {
            "file": self.span.source.name,
            "line": self.line,
            "cause": self.cause,
            "goal": self.goal and to_source(self.goal),
            "facts": [_labelled_json(fact) for fact in self.facts],
            **found,
            **({"later": [each.to_json() for each in self.later]} if self.later else {}),
        }


@dataclass(frozen=True)
class Result:
    """A claim with its verdict. It is `proved` only with a theorem of the kernel that says exactly the claim."""

    claim: Claim
    verdict: Verdict
    theorem: Theorem | None = field(default=None, compare=False, repr=False)
    counterexample: Counterexample | None = None
    failure: Failure | None = None
    unused: tuple[Labelled, ...] = ()
    """The hypotheses on which the theorem does not rest, and which those that it rests on do not need."""
    symbols: frozenset[str] | None = field(default=None, compare=False, repr=False)
    """The names that the theorem speaks of, and that its hypotheses need."""

    @property
    def name(self) -> str:
        return self.claim.name

    @cached_property
    def cited(self) -> tuple[str, ...]:
        """The names of the theorems that it takes on trust."""
        return tuple(sorted(self.theorem.cited)) if self.theorem else ()

    def __getstate__(self) -> dict[str, Any]:
        """A theorem does not leave the process whose kernel made it."""
        return {**vars(self), "theorem": None, "cited": self.cited}

    def to_json(self) -> dict[str, Any]:
        from proofs.language.source import to_source

        claim = self.claim
        functions = {each: own for each in claim.definitions if (own := given_function(each))}
        givens = (*claim.setting.givens, *(each for each in functions.values() if not differentiated(each.name)))
        return {
            "name": self.name,
            "verdict": self.verdict,
            "cited": list(self.cited),
            "sizes": list(claim.setting.sizes),
            "givens": [to_source(given) for given in givens],
            "definitions": [_definition_json(each) for each in claim.definitions if each not in functions],
            "hypotheses": [_labelled_json(hypothesis) for hypothesis in claim.hypotheses],
            "statement": to_source(claim.statement),
            **({"counterexample": self.counterexample.to_json()} if self.counterexample else {}),
            **({"failure": self.failure.to_json()} if self.failure else {}),
        }


@dataclass(frozen=True)
class CheckedFile:
    file: ProofFile
    results: tuple[Result, ...]
    imported_titles: tuple[tuple[str, str], ...] = ()
    """The title of each result of its imports that has one, under the name that a reason gives it."""


@dataclass(frozen=True)
class Proofs:
    """The results of one or more files."""

    files: tuple[CheckedFile, ...]

    @property
    def results(self) -> tuple[Result, ...]:
        return tuple(result for checked in self.files for result in checked.results)

    @property
    def verdict(self) -> Verdict:
        """The worst of the results' verdicts."""
        verdicts = {result.verdict for result in self.results}
        return "refuted" if "refuted" in verdicts else "undecided" if "undecided" in verdicts else "proved"

    def to_json(self) -> dict[str, Any]:
        return {"results": [result.to_json() for result in self.results]}


def symbols_of(theorems: Iterable[Theorem]) -> frozenset[str]:
    formulas = (formula for theorem in theorems for formula in (theorem.conclusion, *theorem.hypotheses))
    return frozenset(symbol.name for formula in formulas for symbol in formula.free)


def _definition_json(definition: Definition) -> dict[str, Any]:
    from proofs.language.source import bounded_parameters, to_source

    parameters = [to_source(each) for each in (*bounded_parameters(definition), *definition.ranges)]
    return {"name": definition.name, "parameters": parameters, "body": to_source(definition.body)}


def _labelled_json(fact: Labelled) -> dict[str, str | None]:
    from proofs.language.source import to_source

    return {"label": fact.label, "statement": to_source(fact.statement)}
