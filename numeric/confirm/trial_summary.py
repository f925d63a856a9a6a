"""A confirmation as part of a document."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator

from numeric.confirm.results import Confirmation, SolvedSide, Trial
from proofs.language.syntax import Name
from proofs.writeup.document import Block, Inline, Paragraph, Rounded, Table, Text, Verbatim


def confirmation_blocks(confirmation: Confirmation) -> tuple[Block, ...]:
    blocks: list[Block] = [Paragraph(tuple(_summary(confirmation)), confirmation.verdict.capitalize())]
    if confirmation.counterexample is not None:
        blocks.append(Verbatim(json.dumps(confirmation.counterexample)))
    if confirmation.given:
        blocks.append(_given_table(confirmation.given))
    if confirmation.trials:
        blocks.append(_random_table(confirmation))
    if confirmation.activity and confirmation.finite_trials:
        rows = tuple(
            (each.side, each.constraint, f"{each.count} of {confirmation.finite_trials}")
            for each in confirmation.activity
        )
        blocks.append(
            Table(("Problem", "Inequality", "Active in"), rows, "The finite trials in which each inequality was tight.")
        )
    return tuple(blocks)


def side_text(side: SolvedSide, digits: int = 10) -> tuple[Inline, ...]:
    if side.status == "unattained":
        return Rounded(side.value, digits), ", unattained"
    return (Rounded(side.value, digits) if side.status in ("optimal", "feasible") else side.status,)


def _summary(confirmation: Confirmation) -> Iterator[Inline]:
    trials = confirmation.all_trials
    if refuting := next((trial for trial in trials if trial.outcome == "refuted"), None):
        yield "On the given data, " if refuting is confirmation.given else "On a random instance, "
        yield from (
            *refuting.remark,
            " (primal: ",
            *side_text(refuting.primal),
            ", dual: ",
            *side_text(refuting.dual),
            ").",
        )
        yield " The first random data that refute are below." if confirmation.counterexample is not None else ""
        return
    if confirmation.bound_only:
        yield "The primal is not convex, so a local search looked for feasible points. None was better than the dual's "
        yield f"optimal value, in the {confirmation.finite_trials} of {len(trials)} trials that had both. "
        yield "A gap is to the best point found, so the duality gap may be smaller."
        return
    if confirmation.dual_solved:
        yield "The primal and the dual were solved separately"
    else:
        yield "The dual is not convex as written, so it was evaluated at the primal's solution"
    count = confirmation.finite_trials
    if count:
        which = "the one trial" if count == 1 else f"all {count} trials"
        yield f", and their values agree in {which} with a finite optimum."
    else:
        yield ", but no trial had a finite optimum."
    if untested := [trial for trial in trials if trial.outcome == "finite" and trial.remark]:
        yield f" The KKT conditions were not tested in {len(untested)} of them; in the first, "
        yield from (*untested[0].remark, ".")
    if undetermined := [trial.undetermined for trial in trials if trial.undetermined]:
        yield f" In {len(undetermined)} of them a condition was not tested, as the error of the solutions leaves its "
        yield from ("value open; in the first, it is ", undetermined[0], ".")
    if failed := [trial for trial in trials if trial.outcome == "failed"]:
        yield f" {len(failed)} of {len(trials)} trials showed nothing and count for nothing; in the first, "
        yield from (*failed[0].remark, ".")


def _measures(trials: tuple[Trial, ...], largest: str) -> Iterator[tuple[Text, Text]]:
    finite = [trial for trial in trials if trial.gap is not None]
    is_local = any(trial.primal.status == "feasible" for trial in finite)
    measures: dict[str, list[float | None]] = {
        "relative gap to the best point found" if is_local else "relative gap": [trial.gap for trial in finite],
        "constraint residual": [trial.residual for trial in finite],
        "KKT residual": [trial.kkt_residual for trial in finite],
    }
    for name, numbers in measures.items():
        if known := [number for number in numbers if number is not None]:
            label = f"{largest}{name}"
            yield label[0].upper() + label[1:], Rounded(max(known), 2)


def _given_table(trial: Trial) -> Table:
    sizes = tuple(piece for name, size in trial.sizes.items() for piece in (", ", Name(name), f" = {size}"))
    first = "Best primal value found" if trial.primal.status == "feasible" else "Primal value"
    rows = ((first, side_text(trial.primal)), ("Dual value", side_text(trial.dual)), *_measures((trial,), ""))
    return Table((), rows, ("The given data", *sizes, "."))


def _random_table(confirmation: Confirmation) -> Table:
    trials = confirmation.trials
    pairs = Counter((trial.primal.status, trial.dual.status) for trial in trials)
    rows: list[tuple[Text, Text]] = [("Trials", str(len(trials)))]
    for (primal, dual), count in sorted(pairs.items(), key=lambda item: (item[0] != ("optimal", "optimal"), item[0])):
        rows.append(
            (
                f"Both {'finite' if primal == 'optimal' else primal}"
                if primal == dual
                else f"Primal {primal}, dual {dual}",
                str(count),
            )
        )
    return Table((), (*rows, *_measures(trials, "largest ")), f"Random instances, from seed {confirmation.seed}.")
