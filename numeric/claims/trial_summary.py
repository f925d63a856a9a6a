"""What `confirm` prints for a claim."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence

from numeric.claims.results import ClaimConfirmation, ClaimConfirmations, ClaimTrial
from proofs.writeup.document import Block, Code, Paragraph, Rounded, Table, Text, Verbatim


def _row(regime: str, trials: list[ClaimTrial], measures: list[str]) -> tuple[Text, ...]:
    figures = [[trial.measures[name] for trial in trials if name in trial.measures] for name in measures]
    held = sum(trial.outcome == "holds" for trial in trials)
    return regime, str(len(trials)), str(held), *(Rounded(float(max(each)), 3) if each else "" for each in figures)


def claim_confirmation_blocks(confirmation: ClaimConfirmation) -> tuple[Block, ...]:
    trials, found = confirmation.trials, confirmation.to_json()
    names = dict.fromkeys(trial.regime for trial in trials)
    regimes = {regime: [trial for trial in trials if trial.regime == regime] for regime in names}
    measures = list(dict.fromkeys(name for trial in trials for name in trial.measures))
    checks = list(dict.fromkeys(name for trial in trials for name in trial.checks))
    caption: Text = (
        "The hypotheses and the statement of ",
        Code(confirmation.claim.name),
        f", evaluated in exact or ball arithmetic with the seed {confirmation.seed}.",
        " Each figure is the largest in its row." * bool(measures),
        f" Also checked: {'; '.join(checks)}." * bool(checks),
    )
    rows = tuple(_row(regime, members, measures) for regime, members in regimes.items())
    blocks: list[Block] = [Table(("Instances", "Trials", "Held", *measures), rows, caption)]
    if confirmation.verdict == "confirmed":
        return tuple(blocks)
    cause = confirmation.counterexample.reason if confirmation.counterexample else f"In a trial, {found['cause']}."
    blocks.append(Paragraph(cause, f"{confirmation.verdict.capitalize()}."))
    if counterexample := found.get("counterexample"):
        blocks.append(Verbatim(json.dumps(counterexample["data"] | counterexample.get("chosen", {}))))
    return tuple(blocks)


def claim_confirmations_blocks(confirmations: ClaimConfirmations) -> tuple[Block, ...]:
    """A table for each result, the worst last. Several that held, and have no figures of their own, share one."""
    plain = [
        result
        for result in confirmations.results
        if result.verdict == "confirmed" and not any(trial.measures or trial.checks for trial in result.trials)
    ]
    shared = {result.claim.name: result for result in plain if len(plain) > 1}
    blocks: list[Block] = []
    if shared:
        held = f"These {len(plain)} results failed in no trial."
        blocks += [trials_table(plain, Code), Paragraph(held, "Confirmed.")]
    alone = (each for each in confirmations.results if each.claim.name not in shared)
    for result in sorted(alone, key=lambda each: ("confirmed", "undecided", "refuted").index(each.verdict)):
        blocks += claim_confirmation_blocks(result)
        if result.verdict == "confirmed":
            held = f" held in {result.decided} of {len(result.trials)} trials, and failed in none."
            blocks.append(Paragraph((Code(result.claim.name), held), "Confirmed."))
    return tuple(blocks)


def trials_table(tested: Sequence[ClaimConfirmation], named: Callable[[str], Text]) -> Table:
    kinds = ["; ".join(dict.fromkeys(trial.regime for trial in found.trials)) for found in tested]
    rows = tuple(
        (
            named(found.claim.name),
            str(len(found.trials)),
            str(sum(trial.outcome == "holds" for trial in found.trials)),
            str(sum(trial.outcome == "fails" for trial in found.trials)),
            "the same" if kind == above else kind,
        )
        for found, kind, above in zip(tested, kinds, ["", *kinds], strict=False)
    )
    caption = f"Hypotheses and conclusions, evaluated on instances in exact or ball arithmetic (seed {tested[0].seed})."
    return Table(("Result", "Trials", "Held", "Failed", "Kinds of instance"), rows, caption)
