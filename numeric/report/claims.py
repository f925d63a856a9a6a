"""The part of a report on a proof file: its results with their proofs, and their numeric confirmation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from numeric.binding import load_claim_data
from numeric.claims.confirm import ClaimConfirmation, confirm_claim, library_experiment
from numeric.claims.trial_summary import claim_confirmation_blocks
from numeric.report.parts import Part, Request, Standing
from proofs.prover.results import CheckedFile, Result
from proofs.writeup.document import Block, Code, Reference, Table, Text
from proofs.writeup.theorems import cited_by, file_blocks, is_shown


def claims_part(
    checked: CheckedFile,
    request: Request,
    built_in: bool,
    cited: Sequence[str],
    known: Mapping[str, Text],
    after: Mapping[str, tuple[Block, ...]] | None = None,
) -> Part:
    """`known` says how to refer to results by name, and `after` has blocks to follow some of them."""
    shown = [result for result in checked.results if is_shown(result, request.detail)]
    tested = {result.name: found for result in shown if (found := _confirmed(result, request, built_in))}
    troubles = (
        block for found in tested.values() if found.verdict == "refuted" for block in claim_confirmation_blocks(found)
    )
    blocks = (file_blocks(checked, request.detail, cited, known, after), *_table(list(tested.values())), *troubles)
    entries = [
        Standing(
            (Reference(each.name), ", ", Code(each.name)),
            each.verdict,
            each.cited,
            _numbers(each, tested.get(each.name)),
        )
        for each in shown
    ]
    if hidden := [result for result in checked.results if not is_shown(result, request.detail)]:
        lemmas = f"{len(hidden)} routine lemma{'s' * (len(hidden) > 1)} of "
        entries.append(Standing((lemmas, Code(checked.file.name)), "proved", cited_by(hidden), "not tested"))
    return Part(checked.file.title or checked.file.name, blocks, tuple(entries))


def _confirmed(result: Result, request: Request, built_in: bool) -> ClaimConfirmation | None:
    """A refuted claim has its counterexample already, and the library's lemmas are tested by way of its theorems."""
    experiment = library_experiment(result.name) if built_in else None
    if result.verdict == "refuted" or (built_in and not experiment) or not request.has_numbers:
        return None
    data = load_claim_data(request.data, request.settings)
    return confirm_claim(
        result.claim, experiment, trials=request.trials, seed=request.seed, data=data, progress=request.progress
    )


def _numbers(result: Result, found: ClaimConfirmation | None) -> str:
    """A proved claim stays proved where it cannot be evaluated."""
    if found is None:
        return "refuted" if result.verdict == "refuted" else "not tested"
    return "too few instances" if found.verdict == "undecided" else found.verdict


def _table(tested: Sequence[ClaimConfirmation]) -> tuple[Block, ...]:
    if not tested:
        return ()
    kinds = ["; ".join(dict.fromkeys(trial.regime for trial in found.trials)) for found in tested]
    rows = tuple(
        (
            Reference(found.claim.name),
            str(len(found.trials)),
            str(sum(trial.outcome == "holds" for trial in found.trials)),
            str(sum(trial.outcome == "fails" for trial in found.trials)),
            "the same" if kind == above else kind,
        )
        for found, kind, above in zip(tested, kinds, ["", *kinds], strict=False)
    )
    caption = f"Hypotheses and conclusions, evaluated on instances in exact or ball arithmetic (seed {tested[0].seed})."
    return (Table(("Result", "Trials", "Held", "Failed", "Kinds of instance"), rows, caption),)
