"""A problem, its dual and its KKT conditions, as documents."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from proofs.language.build import ONE, ZERO, declared_bounds, forall, links
from proofs.language.scope import Scope as Names
from proofs.language.shapes import shape_of
from proofs.language.syntax import Block as Blocks
from proofs.language.syntax import Call, Comparison, Constraint, Name, Problem, Quantified, Range, Statement, Subscript
from proofs.language.trees import all_names, free_names, fresh_name
from proofs.reading.conditions import implied_by
from proofs.writeup.citations import cited_blocks
from proofs.writeup.document import (
    Block,
    Code,
    Display,
    Document,
    Formula,
    Heading,
    Inline,
    Paragraph,
    Program,
    Reference,
    Result,
    Routine,
    Scope,
)
from proofs.writeup.reading import reading_blocks
from proofs.writeup.sentences import Passage, series, sizes_phrase

if TYPE_CHECKING:
    from proofs.duality.kernels import KernelDual
    from proofs.duality.results import Dual, Kkt, Step

_CONDITIONS = ("stationarity", "primal feasibility", "dual feasibility", "complementarity")
_CONCLUSIONS = {
    "solution": "Wherever the KKT conditions hold,",
    "constraint": "With that in the constraints,",
    "cases": "A multiplier is at one of its bounds or strictly between them, and",
    "tight": "The constraints that are tight give",
}


def problem_document(problem: Problem) -> Document:
    return Document(problem.title, (Scope(problem_blocks(problem, None), problem.notation),))


def dual_document(dual: Dual) -> Document:
    return Document(dual.primal.title, (Scope((*dual_blocks(dual), *dual_trust(dual)), dual.primal.notation),))


def kernel_document(in_kernel: KernelDual) -> Document:
    dual = in_kernel.dual
    blocks = (*dual_blocks(dual), *dual_trust(dual), Heading("With a kernel"), *step_blocks(in_kernel.steps))
    return Document(dual.primal.title, (Scope(blocks, dual.primal.notation),))


def kkt_document(kkt: Kkt) -> Document:
    dual = kkt.dual
    passage = Passage(list(_posed(dual)))
    if dual.split != dual.primal:
        passage.say("Restated over ", *series(dual.split.variables), ", it is")
        passage.add(Program(_labelled(dual), multipliers=True, end="."))
    passage.add(*_convention(dual))
    matrices = [each.declaration for each in dual.multipliers if len(each.declaration.shape) == 2]
    passage.say(*(("With ", *series(matrices), ", the") if matrices else ("The",)), " Lagrangian is")
    passage.add(Display((Comparison((_unused("L", dual), dual.lagrangian), ("=",)),), end="."))
    over = (" over ", *series(dual.textbook.variables)) if dual.textbook.variables else ()
    passage.say(*_provided(dual, "the dual"), *over, ", which ", Code("zerogap dual"), " derives step by step, is")
    passage.add(Program(dual.textbook, "dual problem", end="."), *domain_blocks(dual.problem))
    if in_blocks := tuple(each for each in _in_blocks(dual) if not kkt.definitions):
        passage.say("It has its multipliers in blocks:")
        passage.add(Display(in_blocks, end="."))
    blocks = (*passage.finished(), *_strong_duality(dual), *kkt_blocks(kkt), *kkt_trust(kkt))
    return Document(dual.primal.title, (Scope(blocks, dual.primal.notation),))


def problem_blocks(problem: Problem, label: str | None = "primal") -> tuple[Block, ...]:
    """The data, the variables and the problem."""
    passage, setting = Passage(), problem.setting
    if problem.reading:
        passage.say(f"The LaTeX at {problem.reading.place} was read as follows.")
    data: list[Formula] = [*setting.givens, *setting.functions]
    if data:
        several = len(data) > 1 or any(given.ranges for given in setting.givens)
        passage.say("The data are " if several else "We are given ")
        passage.open += series(data)
        passage.say(*((", where ", *sizes_phrase(setting.sizes)) if setting.sizes else ()), ".")
    elif setting.sizes:
        passage.say("Here ", *sizes_phrase(setting.sizes), ".")
    if setting.assumptions:
        passage.say("We assume that")
        passage.show(setting.assumptions)
    if granted := implied_by(problem).granted:
        passage.say("For each term to have a value, we take it that")
        passage.show(granted)
    passage.say(*(("Over ", *series(problem.variables), ", the") if problem.variables else ("The",)), " problem is")
    passage.add(Program(problem, label, multipliers=True, end="."), *domain_blocks(problem))
    return (*passage.finished(), *reading_blocks(problem.reading))


def domain_blocks(problem: Problem) -> tuple[Block, ...]:
    """What a problem's terms ask of its variables, and their values at the edge of that domain."""
    implied, passage = implied_by(problem), Passage()
    written = (*declared_bounds(problem.variables), *problem.constraints)
    declared = [forall(each.ranges, link) for each in written for link in links(each.comparison)]
    shown = (each if _skips_eigenvalues(each, problem) else _as_semidefinite(each) for each in implied.domain)
    if domain := [each for each in shown if each not in declared]:
        passage.say("Its domain, outside which no point is feasible, is given by")
        passage.show(domain)
    if implied.limits:
        passage.say("At the edge of the domain, a term is taken as its limit:")
        passage.show(implied.limits)
    return passage.finished()


def _skips_eigenvalues(node: Statement, problem: Problem) -> bool:
    """Whether it runs over only some of a matrix's eigenvalues, or takes each from a different matrix."""
    match node:
        case Quantified(_, (Range(index, low, high),), Comparison((Subscript(Call("eigenvalues") as whole), _))):
            return index in free_names(whole) or low != ONE or shape_of(whole, Names.of(problem)) != (high,)
    return False


def _as_semidefinite(node: Statement) -> Statement:
    """A domain that gives each eigenvalue a sign, in the form that is printed as a matrix inequality."""
    match node:
        case Comparison((Call("eigenvalues", matrix), zero), (">",)) if zero == ZERO:
            return Comparison((Call("lambda_min", matrix), zero), (">",))
        case Quantified("forall", (Range(index),), Comparison((Subscript(whole, (Name(at),)), zero), (">=",))):
            if isinstance(whole, Call) and whole.function == "eigenvalues" and at == index and zero == ZERO:
                return Comparison((*whole.arguments, zero), (">>",))
    return node


def dual_blocks(dual: Dual, label: str = "dual") -> tuple[Block, ...]:
    """The problem, the derivation of its dual, and a theorem that states the dual."""
    start = next((at for at, step in enumerate(dual.steps) if _shows_lagrangian(step, dual)), 0)
    derivation = (*step_blocks(dual.steps[:start]), *_convention(dual), *step_blocks(dual.steps[start:]))
    return (*_posed(dual), *derivation, _dual_theorem(dual, label), *_strong_duality(dual))


def kkt_blocks(kkt: Kkt, label: str = "kkt") -> tuple[Block, ...]:
    """The conditions, for a document that holds the primal and the dual already."""
    by_kind: dict[str, list[Formula]] = {}
    for condition in kkt.conditions:
        by_kind.setdefault(condition.kind, []).append(_as_semidefinite(condition.statement))
    listed = [(kind, at, each) for kind in _CONDITIONS for at, each in enumerate(by_kind.get(kind, ()))]
    conditions = Display(
        tuple(each for _, _, each in listed),
        end=".",
        labels=tuple(None if at else kind for kind, at, _ in listed),
        headings=tuple("" if at else kind for kind, at, _ in listed),
    )
    if kkt.certificate:
        return _without_convexity(conditions, kkt.certificate, label)
    opening = _provided(
        kkt.dual, "variables and multipliers are feasible, with no duality gap between them, exactly when they satisfy"
    )
    stated = {condition.statement for condition in kkt.conditions}
    argument = step_blocks(tuple(step for step in kkt.steps if not step.shows or not stated.issuperset(step.shows)))
    before, after = Passage(), Passage()
    needed = _needed_definitions(kkt)
    gone = {each: free_names(each.comparison)[0] for each in kkt.definitions if each not in needed}
    multipliers = {each.declaration.name for each in kkt.dual.multipliers}
    if copies := [Name(name) for name in gone.values() if name not in multipliers]:
        before.say("We replace ", *series(copies), " by what ", "they stand" if copies[1:] else "it stands", " for.")
    if values := [each for each, name in gone.items() if name in multipliers]:
        by_kind.setdefault("recovery", []).extend(values)
    if needed:
        before.say("The conditions are stated with")
        before.add(Display(needed, end="."))
    if "reduced" in by_kind:
        after.say("With the slack multipliers eliminated, complementarity reads")
        after.add(Display(tuple(by_kind["reduced"]), "reduced", "."))
    if "recovery" in by_kind:
        after.say("A solution of the dual gives back")
        after.add(Display(tuple(by_kind["recovery"]), "recovery", "."))
    theorem = Result("Theorem", (Paragraph(opening), conditions), "KKT conditions", label)
    return (*argument, *before.finished(), theorem, *after.finished(), *_conclusions(kkt, f"{label} conclusions"))


def _needed_definitions(kkt: Kkt) -> tuple[Constraint, ...]:
    """Those of the names that the conditions use, and for each name that the Lagrangian lacks, the last to have it."""
    used = {name for each in (*kkt.conditions, *kkt.conclusions) for name in free_names(each.statement)}
    known = all_names(kkt.dual.split, *(each.declaration for each in kkt.dual.multipliers))
    sources = {name: each for each in kkt.definitions for name in free_names(each) if name not in known}.values()
    return tuple(each for each in kkt.definitions if free_names(each.comparison)[0] in used or each in sources)


def _without_convexity(conditions: Display, certificate: Formula, label: str) -> tuple[Block, ...]:
    caution = (
        "A point that meets them need not be a solution, even a local one. They are necessary only under a constraint "
        "qualification, which is not checked here."
    )
    passage = Passage()
    passage.say("If variables and multipliers meet those conditions, and also")
    passage.add(Display((certificate,), "certificate", ","))
    passage.say("then the variables are a global solution of ", Reference("primal"), ".")
    theorem = Result("Theorem", passage.finished(), "A certificate of optimality", label)
    return Paragraph("The KKT conditions are"), conditions, Paragraph(caution), theorem


def _conclusions(kkt: Kkt, label: str) -> tuple[Block, ...]:
    passage = Passage()
    for kind, sentence in _CONCLUSIONS.items():
        if shown := tuple(each.statement for each in kkt.conclusions if each.kind == kind):
            passage.say(sentence)
            passage.add(Display(shown, "conclusion", "."))
    return (Result("Corollary", passage.finished(), "Form of the solution", label),) if kkt.conclusions else ()


def dual_trust(dual: Dual) -> tuple[Block, ...]:
    checked = (
        "The kernel has checked, for all sizes and data, weak duality, the value of the Lagrangian's "
        f"{'infimum' if dual.primal.sense == 'minimize' else 'supremum'} where the dual constraints hold and where "
        "they fail, and that each simplification keeps the optimal value."
    )
    weak = "The kernel has checked weak duality, for all sizes and data."
    return cited_blocks("Proved", checked if dual.convex else weak, dual.cited)


def kkt_trust(kkt: Kkt) -> tuple[Block, ...]:
    checked = "The kernel has checked the dual, these conditions and what follows from them, for all sizes and data."
    weak = "The kernel has checked weak duality, the derivatives and the certificate, for all sizes and data."
    return cited_blocks("Proved", checked if kkt.dual.convex else weak, kkt.cited)


def _labelled(dual: Dual) -> Problem:
    """The problem that is dualised, with one named multiplier to each line."""
    return replace(dual.split, constraints=tuple(multiplier.constraint for multiplier in dual.multipliers))


def _in_blocks(dual: Dual) -> tuple[Constraint, ...]:
    """`Z = [Z11, Z12; Z12', Z22]`, and the value of each block that the dual does without."""
    names = {each.declaration.name for each in dual.multipliers}
    subjects = {each: free_names(each.comparison)[0] for each in dual.recovery}
    whole = [each for each in subjects if subjects[each] in names and isinstance(each.comparison.operands[1], Blocks)]
    parts = {name for each in whole for name in free_names(each.comparison.operands[1])}
    return (*whole, *(each for each in subjects if subjects[each] in parts))


def _unused(stem: str, dual: Dual) -> Name:
    return Name(fresh_name(stem, all_names(dual.split, dual.textbook, dual.lagrangian)))


def _posed(dual: Dual) -> tuple[Block, ...]:
    return problem_blocks(_labelled(dual) if dual.split == dual.primal else dual.primal)


def _convention(dual: Dual) -> tuple[Block, ...]:
    kinds = {multiplier.equality for multiplier in dual.multipliers}
    verb, towards = ("adds", "to") if dual.primal.sense == "minimize" else ("subtracts", "from")
    text = (
        "Each constraint's multiplier is named in square brackets. ",
        "An inequality is taken as its smaller side minus its larger, and its multiplier is not negative. "
        * (False in kinds),
        "An equation is taken as its left side minus its right, and its multiplier is free. " * (True in kinds),
        f"The Lagrangian {verb} these, times their multipliers, {towards} the objective.",
    )
    return (Paragraph(text, "Sign convention"),) if kinds else ()


def _strong_duality(dual: Dual) -> tuple[Block, ...]:
    heading = "Strong duality (cited)" if dual.convex else "Only a bound"
    return (Paragraph(dual.strong_duality, heading),) if dual.strong_duality else ()


def _shows_lagrangian(step: Step, dual: Dual) -> bool:
    return any(isinstance(shown, Comparison) and dual.lagrangian in shown.operands for shown in step.shows)


def step_blocks(steps: tuple[Step, ...]) -> tuple[Block, ...]:
    blocks: list[Block] = []
    for routine, run in groupby(steps, lambda step: step.routine):
        passage = Passage()
        for step in run:
            _step(step, passage)
        blocks += (Routine(passage.finished()),) if routine else passage.finished()
    return tuple(blocks)


def _step(step: Step, passage: Passage) -> None:
    opening = step.reason[0] if step.reason else None
    if isinstance(opening, str) and opening[:1].islower():
        passage.run_on()
    passage.say(*step.reason)
    for is_problem, run in groupby(step.shows, lambda shown: isinstance(shown, Problem)):
        shown = tuple(run)
        if is_problem:
            passage.add(*(Program(each, multipliers=True, end=".") for each in shown if isinstance(each, Problem)))
        else:
            passage.add(Display(tuple(each for each in shown if not isinstance(each, Problem)), "step", "."))


def _provided(dual: Dual, clause: str) -> tuple[Inline, ...]:
    """The start of a sentence that holds under what the derivation assumes."""
    return ("If ", *series(dual.assumed), f", {clause}") if dual.assumed else (clause[0].upper() + clause[1:],)


def _dual_theorem(dual: Dual, label: str) -> Result:
    passage, problem = Passage(), dual.textbook
    passage.say(*_provided(dual, "the Lagrangian dual of "), Reference("primal"))
    passage.say(*((", over ", *series(problem.variables), ",") if problem.variables else ()), " is")
    passage.add(Program(problem, "dual problem", end="."), *domain_blocks(dual.problem))
    bound = "a lower" if dual.primal.sense == "minimize" else "an upper"
    passage.say(
        f"Its objective at any feasible point is {bound} bound on the optimal value of ", Reference("primal"), "."
    )
    return Result("Theorem", passage.finished(), "Dual problem", label)
