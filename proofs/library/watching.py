"""Check a proof file again each time it is saved, keeping the theorems that the change cannot touch."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, is_dataclass, replace
from pathlib import Path

from proofs.language.errors import ZerogapError
from proofs.library.targets import checked, loader
from proofs.prover.files import Development
from proofs.prover.results import Claim, Proofs
from proofs.prover.steps import Use
from proofs.reading.reader import read_source

PAUSE = 0.2


@dataclass
class Watch:
    path: Path
    last: Development | None = None
    kept: list[str] = field(default_factory=list)
    """The names of the results that the latest check did not have to prove again."""

    def check(self) -> Proofs:
        development, earlier = loader().load(read_source(self.path)), self.last
        self.last, self.kept = development, []
        if earlier is not None and _imported(earlier) == _imported(development):
            self._keep(earlier, development)
        return checked([(development, range(len(development.file.claims)))], None)

    def _keep(self, earlier: Development, development: Development) -> None:
        """A proved claim stands if it reads as it did, and so do the results before it that it names."""
        before = {claim.name: at for at, claim in enumerate(earlier.file.claims)}
        names = {*before, *(claim.name for claim in development.file.claims)}
        for position, claim in enumerate(development.file.claims):
            decision = earlier.decided.get(at := before.get(claim.name, -1))
            if decision is None or decision.stated is None or _essence(earlier.file.claims[at]) != _essence(claim):
                continue
            used = {name for use in _uses(claim.proof) for name in (use.name, f"{development.file.name}.{use.name}")}
            if (used & names).issubset(self.kept):
                moved = replace(claim, hypotheses=decision.result.claim.hypotheses)
                development.decided[position] = replace(decision, result=replace(decision.result, claim=moved))
                self.kept.append(claim.name)

    def saved(self) -> list[tuple[str, int]]:
        """When the file was last written, and each file that it imports."""
        files = {str(self.path), *(name for name, _ in (self.last.loader.loaded if self.last else ()))}
        return [(name, os.stat(name).st_mtime_ns) for name in sorted(files) if os.path.isfile(name)]


def watch(path: Path, wait: Callable[[float], None] = time.sleep) -> Iterator[Proofs | ZerogapError]:
    """The verdicts now and after each save, or what is wrong with the file."""
    watched = Watch(path)
    read_source(path)
    while True:
        before = watched.saved()
        try:
            yield watched.check()
        except ZerogapError as error:
            yield error
        # A file that has only now been imported has no earlier time.
        seen = {**dict(watched.saved()), **dict(before)}
        while all(seen.get(name) == written for name, written in watched.saved()):
            wait(PAUSE)


def _essence(claim: Claim) -> Claim:
    return replace(claim, title=None, example=None, introduction=(), routine=False)


def _imported(development: Development) -> dict[str, object]:
    imports = development.imports.items()
    return {prefix: (each.file, _imported(each)) if isinstance(each, Development) else each for prefix, each in imports}


def _uses(node: object) -> Iterator[Use]:
    if isinstance(node, Use):
        yield node
    parts = [getattr(node, each.name) for each in fields(node) if each.compare] if is_dataclass(node) else node
    for part in parts if isinstance(parts, list | tuple) else ():
        yield from _uses(part)
