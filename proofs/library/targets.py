"""Check proofs by name: a file, a built-in file such as `svm`, or a result such as `svm.dual`."""

from __future__ import annotations

import difflib
import os
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter

from proofs.kernel import Theorem
from proofs.language.errors import InputError, Source
from proofs.language.syntax import Declaration, Problem
from proofs.library import proof_names, resolve, source_of
from proofs.parallel import Progress, Workers, workers
from proofs.prover.files import Development, Loader
from proofs.prover.results import CheckedFile, Claim, ProofFile, Proofs


def loader(*, spare_core: bool = False) -> Loader:
    return Loader(source_of, _derived, spare_core=spare_core)


def prove(*targets: str | os.PathLike[str], progress: Progress | None = None, jobs: int = 1) -> Proofs:
    """Decide each claim of the targets; with none, of the core library.

    With `jobs` above 1, the files are shared among processes, and a result from another has no `theorem`.
    With more jobs than files, the searches for a proof and for a counterexample run side by side.
    """
    count = len(targets or proof_names())
    with workers(min(jobs, count), progress) as pool:
        return proved_by(pool, targets, spare_core=jobs > count)


def proved_by(pool: Workers, targets: Sequence[str | os.PathLike[str]], spare_core: bool = False) -> Proofs:
    """Each file is a job, and this process takes the longest."""
    names = [os.fspath(target) for target in targets or proof_names()]
    sources = list(map(resolve, targets) if targets else map(source_of, names))
    for name in (name for name, source in zip(names, sources, strict=True) if source.name.endswith(".opt")):
        mend = "Use `zerogap dual` for it. `zerogap list` shows the built-in results."
        raise InputError(f"`{name}` is an optimisation problem, and holds no claim", mend=mend)
    named = tuple(zip(names, sources, strict=True))
    groups = [tuple(group) for _, group in groupby(named, itemgetter(1))] if pool.at_once else [named]
    longest, *others = sorted(dict.fromkeys(groups), key=lambda group: -len(group[0][1].text))
    started = {longest: pool.start(partial(_prove, longest, spare_core), here=True)}
    started |= {group: pool.start(partial(_prove, group, spare_core)) for group in others}
    found = {group: started[group]() for group in dict.fromkeys([longest, *groups])}
    return Proofs(tuple(file for group in groups for file in found[group].files))


def _prove(named: Sequence[tuple[str, Source]], spare_core: bool, progress: Progress | None) -> Proofs:
    files, chosen = loader(spare_core=spare_core), []
    for name, source in named:
        development = files.load(source)
        chosen.append((development, _positions(development.file, name, source)))
    return checked(chosen, progress)


def prove_text(text: str, name: str = "claim") -> Proofs:
    """Decide each claim of a text, as if it were a file of this name."""
    development = loader().load(Source(name, text))
    return checked([(development, range(len(development.file.claims)))], None)


def library_claim(name: str) -> Claim:
    """A built-in result as it is written, with its proof not checked."""
    source = source_of(name)
    if source.name.endswith(".opt"):
        raise InputError(f"`{name}` is an optimisation problem, and holds no claim")
    file = loader().load(source).file
    return file.claims[_position(file, name)]


def _derived(problem: Problem, wanted: str) -> tuple[dict[str, Theorem], tuple[Declaration, ...]]:
    """What `import problem` brings. The KKT conditions are derived only if the dual lacks the wanted theorem."""
    from proofs.duality.dual import derive_dual  # Most files import no problem.
    from proofs.duality.kkt import derive_kkt, kkt_theorems

    dual = derive_dual(problem)
    theorems = dual.theorems if wanted in dual.theorems else dual.theorems | kkt_theorems(problem)
    theorems = theorems if wanted in theorems else theorems | derive_kkt(problem).theorems
    return theorems, (*problem.setting.givens, *dual.split.variables, *(each.declaration for each in dual.multipliers))


def _positions(file: ProofFile, target: str, source: Source) -> Sequence[int]:
    names_a_result = target.startswith(f"{file.name}.") and target != source.name and not os.path.isfile(target)
    return [_position(file, target)] if names_a_result else range(len(file.claims))


def _position(file: ProofFile, name: str) -> int:
    names = [claim.name for claim in file.claims]
    if name not in names:
        near = difflib.get_close_matches(name, names, 1, 0.8)
        mend = f"Did you mean `{near[0]}`?" if near else f"There are {', '.join(names)}."
        raise InputError(f"there is no result `{name}`", mend=mend)
    return names.index(name)


def checked(chosen: Sequence[tuple[Development, Sequence[int]]], progress: Progress | None) -> Proofs:
    total, done, files = sum(len(positions) for _, positions in chosen), 0, []
    for development, positions in chosen:
        results = []
        for position in positions:
            results.append(development.result(position))
            done += 1
            if progress is not None:
                progress(done, total)
        files.append(CheckedFile(development.file, tuple(results), _imported_titles(development)))
    return Proofs(tuple(files))


def _imported_titles(development: Development) -> tuple[tuple[str, str], ...]:
    files = {prefix: each.file for prefix, each in development.imports.items() if isinstance(each, Development)}
    return tuple(
        (prefix + claim.name.removeprefix(file.name), claim.title)
        for prefix, file in files.items()
        for claim in file.claims
        if claim.title
    )
