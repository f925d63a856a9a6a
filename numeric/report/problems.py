"""The part of a report on a problem: its dual, its KKT conditions, the numbers, and a verdict on a claimed dual."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from numeric.binding import LoadedData, load_data
from numeric.figures.plots import gap_figure
from numeric.report.parts import Part, Request, Standing, Target
from proofs.language.syntax import Problem
from proofs.library import load_problem
from proofs.writeup.document import Block, Code, Heading, Paragraph, Program, Reference, Scope
from proofs.writeup.sentences import series

if TYPE_CHECKING:
    from numeric.confirm import Confirmation

_EXACT = ("the dual problem", "the KKT conditions", "The optimal value")
_ONLY_A_BOUND = ("the dual problem's bound", "the certificate of optimality", "The bound")


def problem_part(target: Target, request: Request, key: str, claimed: Target | None = None) -> Callable[[], Part]:
    """Start on the part. `key` starts the labels of the two theorems."""
    problem = load_problem(target, variables=request.variables, given=request.given)
    rival = None if claimed is None else load_problem(claimed, primal=problem)
    started = request.start(_part, problem, problem.title or Path(str(target).partition("#")[0]).stem, key, rival)

    def finish() -> Part:
        request.draw((part := started()).blocks)
        return part

    return finish


def _part(request: Request, problem: Problem, title: str, key: str, rival: Problem | None) -> Part:
    from numeric.confirm import confirm
    from proofs.duality.kkt import derive_kkt
    from proofs.writeup.derivations import dual_blocks, kkt_blocks

    loaded = load_data(problem, request.data, request.settings, request.table) if request.has_data else None
    kkt = derive_kkt(problem)
    blocks: list[Block] = [
        Heading("The dual problem", 2),
        *dual_blocks(kkt.dual, f"{key} dual"),
        Heading("Optimality conditions", 2),
        *kkt_blocks(kkt, f"{key} kkt"),
    ]
    found = None
    if request.has_numbers:
        found = confirm(kkt, request.trials, request.seed, loaded.data if loaded else None, request.progress)
        blocks += _confirmation(found, request, loaded)
    numbers = found.verdict if found else "not tested"
    conditions = "not tested" if found and numbers == "confirmed" and not found.tested_conditions else numbers
    first, second, value = _EXACT if kkt.dual.convex else _ONLY_A_BOUND
    entries = [
        Standing((Reference(f"{key} dual"), f", {first}"), "proved", kkt.dual.cited, numbers),
        Standing((Reference(f"{key} kkt"), f", {second}"), "proved", kkt.cited, conditions),
    ]
    if kkt.conclusions:
        corollary = (Reference(f"{key} kkt conclusions"), ", the form of the solution")
        entries.append(Standing(corollary, "proved", kkt.cited, conditions))
    if found and found.given and found.given.outcome == "finite":
        entries.append(Standing(f"{value} on the given data", "none", (), "confirmed"))
    if rival:
        verdict, entry = _claimed(problem, rival, request)
        blocks += verdict
        entries.append(entry)
    return Part(title, (Scope(tuple(blocks), problem.notation),), tuple(entries))


def _confirmation(found: Confirmation, request: Request, loaded: LoadedData | None) -> Iterator[Block]:
    from numeric.confirm import confirmation_blocks

    yield Heading("Numeric confirmation", 2)
    if loaded:
        yield _provenance(request, loaded.notes)
    yield from confirmation_blocks(found)
    if any(trial.gap is not None for trial in found.trials):
        yield Paragraph((Reference("gaps"), " shows the gap between the two values in each trial."))
        yield gap_figure(found)


def _provenance(request: Request, notes: tuple[str, ...]) -> Paragraph:
    sources = [Code(Path(request.data).name)] if request.data is not None else []
    sources += [Code(setting) for setting in request.settings]
    return Paragraph(("The given data are ", *series(sources), ". ", " ".join(notes)))


def _claimed(primal: Problem, claimed: Problem, request: Request) -> tuple[tuple[Block, ...], Standing]:
    from numeric.check import check, check_blocks
    from proofs.writeup.derivations import domain_blocks

    found = check(primal, claimed, seed=request.seed, progress=request.progress)
    stated = (Paragraph("This problem is claimed to be a dual too:"), Program(claimed, "claimed", end="."))
    blocks = (
        Heading("The claimed dual", 2),
        Scope((*stated, *domain_blocks(claimed), *check_blocks(found)), claimed.notation),
    )
    numbers = "refuted" if found.verdict == "refuted" else "no counterexample"
    return blocks, Standing("The claimed dual", found.verdict, found.cited, numbers)
