"""Check the claims of a file as they are needed, each with the results before it and those that the file imports."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path

from proofs.kernel import Formula, Theorem
from proofs.language.errors import InputError, Source, UndecidedError
from proofs.language.functions import given_function
from proofs.language.syntax import Declaration, Problem, Signature
from proofs.meaning.lowering import Environment, hypotheses, lower_statement
from proofs.prover.classical import Inequality
from proofs.prover.definitions import plain_form
from proofs.prover.examples import check_example
from proofs.prover.imported import Offer
from proofs.prover.reader import parse_proofs
from proofs.prover.reasons import PROVED_CITATIONS
from proofs.prover.results import Failure, Import, ProofFile, Result
from proofs.prover.state import State, StepError
from proofs.prover.steps import Use
from proofs.prover.transfer import transfer
from proofs.prover.verdicts import Decision, as_lemma, decide
from proofs.reading.conditions import refuse_clash
from proofs.reading.reader import parse_problem, read_source
from proofs.reading.recursion import is_recursive

MAX_IMPORT_DEPTH = 20
MAX_WAITING = 4

Derive = Callable[[Problem, str], tuple[Mapping[str, Theorem], Sequence[Declaration]]]
"""From a problem and the name of a theorem that is wanted: its theorems, and the names that they are about."""


@dataclass
class Development:
    """A file, what it imports, and its claims as far as they have been decided."""

    file: ProofFile
    imports: Mapping[str, Development | Problem]
    loader: Loader
    decided: dict[int, Decision] = field(default_factory=dict)
    waiting: list[int] = field(default_factory=list)
    """The claims whose proofs are being checked, each of which uses the next."""
    examples: dict[int, Failure | None] = field(default_factory=dict)
    """The outcome of each example that has been checked, by its place in the file."""

    def result(self, position: int) -> Result:
        """The verdict on a claim. It is not proved until its example is checked too."""
        decision = self._decided(position)
        result, example = decision.result, decision.result.claim.example
        if example is None:
            if decision.described:
                refuse_clash(decision.described)
            return result
        if (place := example.span.start) not in self.examples:
            before = sum(claim.span.start < place for claim in self.file.claims)
            self.examples[place] = check_example(example, partial(self._earlier, before))
        if self.examples[place] is None or result.verdict != "proved":
            return result
        return replace(result, verdict="undecided", theorem=None, failure=self.examples[place])

    def stated(self, name: str) -> Theorem:
        """What a result states, under the hypotheses that its proof uses. Only the results that it uses are checked."""
        position = [claim.name for claim in self.file.claims].index(f"{self.file.name}.{name}")
        if (decision := self._decided(position)).stated is None:
            raise UndecidedError(f"the result `{decision.result.name}` is {decision.result.verdict}")
        return decision.stated

    def _decided(self, position: int) -> Decision:
        # Each proof that waits for another takes up the stack, so a long chain of them is checked from its start.
        wanted = range(position + 1) if len(self.waiting) >= MAX_WAITING else [position]
        for at in (at for at in wanted if at not in self.decided):
            claim = self.file.deferred[at]() if at in self.file.deferred else self.file.claims[at]
            earlier = partial(self._earlier, at)
            self.waiting.append(at)
            try:
                self.decided[at] = (
                    as_lemma(claim, earlier)
                    if self.loader.deferring
                    else decide(claim, earlier, self._inequalities, self._alike(at), self.loader.spare_core)
                )
            except RecursionError:
                mend = "Move a part of it into a lemma."
                raise InputError("this proof is nested too deeply", claim.span, mend) from None
            finally:
                self.waiting.pop()
        return self.decided[position]

    def _alike(self, position: int) -> Iterator[Theorem]:
        """The theorem of the latest proved claim with one of this claim's recursions. It says that they are defined."""
        own = {each for each in self.file.claims[position].hypotheses if is_recursive(each.statement)}
        earlier = (at for at in reversed(range(position)) if not own.isdisjoint(self.file.claims[at].hypotheses))
        yield from islice(filter(None, (self._decided(at).result.theorem for at in earlier)), 1)

    def _inequalities(self) -> Sequence[Inequality]:
        """The library's, unless this is their own file."""
        loader, source = self.loader, self.loader.built_in("inequalities")
        if loader.loaded.get((source.name, source.text)) is self:
            return ()

        def theorem(name: str) -> Theorem:
            return loader.shared(source).stated(name)

        return [Inequality(*stated, partial(theorem, name)) for name, stated in _statements(source).items()]

    def _earlier(self, count: int, use: Use, state: State) -> Theorem | None:
        """What the reason names among the first `count` claims and the imports, for the names in scope."""
        if use.cited:
            file, name = PROVED_CITATIONS.get(use.name, use.name).split(".")
            library = self.loader.shared(self.loader.built_in(file))
            if use.givens:
                return library._earlier(len(library.file.claims), replace(use, name=name, cited=False), state)
            return library.stated(name)
        prefix, dot, _ = use.name.partition(".")
        imported = self.imports.get(prefix)
        if isinstance(imported, Problem):
            return _derived(self.loader.derive, imported, use, state)
        owner, claims = (imported, imported.file.claims) if imported else (self, self.file.claims[:count])
        name = owner.file.name + use.name.removeprefix(prefix) if imported else use.name
        for position, claim in enumerate(claims):
            if claim.name == (name if dot or imported else f"{self.file.name}.{name}"):
                return _used(owner._decided(position), use, state)
        if imported:
            names = [claim.name.replace(owner.file.name, prefix, 1) for claim in claims]
            raise _no_such_result(use, names)
        return None


@cache
def _statements(source: Source) -> dict[str, tuple[Formula, tuple[Formula, ...]]]:
    """What a built-in file states, and assumes for that."""
    file = parse_proofs(source, deferring=True)
    found = {}
    for claim in (claim for claim in file.claims if not claim.routine):
        setting, others, statement = plain_form(claim)
        stated, *assumed = (lower_statement(each, Environment.of(setting)) for each in (statement, *others))
        found[claim.name.removeprefix(f"{file.name}.")] = stated, (*hypotheses(setting), *assumed)
    return found


def _no_such_result(use: Use, names: list[str]) -> InputError:
    near = difflib.get_close_matches(use.name, names, 1, 0.8)
    mend = f"Did you mean `{near[0]}`?" if near else f"There are {', '.join(names)}."
    return InputError(f"there is no result `{use.name}`", use.span, mend)


def _used(decision: Decision, use: Use, state: State) -> Theorem:
    claim = decision.result.claim
    if decision.stated is None:
        raise StepError(f"this step uses `{claim.name}`, which is {decision.result.verdict}", use.span)
    givens: list[Declaration | Signature] = [*claim.setting.givens, *map(Declaration, claim.setting.sizes)]
    givens += filter(None, map(given_function, claim.definitions))
    return transfer(decision.stated, givens, decision.described, use, state)


def _derived(derive: Derive, problem: Problem, use: Use, state: State) -> Theorem:
    """A theorem of the problem's dual or of its KKT conditions."""
    prefix, _, key = use.name.partition(".")
    try:
        theorems, names = derive(problem, key)
    except UndecidedError as error:
        raise StepError(f"the dual of `{prefix}` is undecided: {error.cause}", use.span) from None
    if key not in theorems:
        raise _no_such_result(use, [f"{prefix}.{name}" for name in theorems])
    return transfer(theorems[key], names, (), use, state)


@dataclass
class Loader:
    """Reads each file once, however often it is imported."""

    built_in: Callable[[str], Source]
    derive: Derive
    deferring: bool = False
    """It has only built-in files, whose results are read and checked as other proofs need them. It gives no verdict."""
    spare_core: bool = False
    loaded: dict[tuple[str, str], Development] = field(default_factory=dict)

    def load(self, source: Source, importers: tuple[str, ...] = ()) -> Development:
        if (key := (source.name, source.text)) not in self.loaded:
            imports: dict[str, Development | Problem] = {}

            def read(line: Import) -> tuple[Sequence[Offer], Mapping[str, str]]:
                if line.prefix in imports:
                    raise InputError(f"`{line.prefix}` is imported twice", line.span, "Add `as name` to one of them.")
                imports[line.prefix] = other = self._imported(line, (*importers, source.text))
                if isinstance(other, Development):
                    return other.file.offers, dict(other.file.notation)
                own = other.setting.definitions
                return [Offer(each, own[:at]) for at, each in enumerate(own)], dict(other.notation)

            try:
                file = parse_proofs(source, read, imported=bool(importers), deferring=self.deferring)
            except RecursionError:
                raise InputError(f"{source.name}: the proofs in this file are nested too deeply") from None
            self.loaded[key] = Development(file, imports, self)
        return self.loaded[key]

    def shared(self, source: Source) -> Development:
        """A built-in file. All the files that import it in one process share its checked results."""
        return self.loaded.get((source.name, source.text)) or _for_built_in(self.built_in, self.derive).load(source)

    def _imported(self, line: Import, importers: tuple[str, ...]) -> Development | Problem:
        try:
            path = Path(line.span.source.name).parent / line.target
            source = read_source(path) if line.is_path else self.built_in(line.target)
        except InputError as error:
            own = f'{error.mend} For a file of your own, write import "{line.target}.proof".'
            raise InputError(error.cause, line.span, error.mend if line.is_path else own) from None
        if line.is_problem != source.name.endswith(".opt"):
            raise InputError("`import problem` is for a problem, and `import` for a file of claims", line.span)
        if line.is_problem:
            return parse_problem(source.text, source.name)
        if source.text in importers:
            raise InputError("these files import each other in a circle", line.span)
        if len(importers) > MAX_IMPORT_DEPTH:
            raise InputError(f"imports are nested deeper than the limit of {MAX_IMPORT_DEPTH}", line.span)
        return self.load(source, importers) if line.is_path else self.shared(source)


_for_built_in = cache(partial(Loader, deferring=True))
