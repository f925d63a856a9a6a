"""The part of a report on a proof file: its results with their proofs, and their numeric confirmation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from numeric.binding import load_claim_data
from numeric.claims.confirm import confirm_claim, is_tested, library_experiment, own_data
from numeric.claims.results import ClaimConfirmation
from numeric.claims.trial_summary import claim_confirmation_blocks, trials_table
from numeric.report.parts import Part, Request, Standing
from proofs.language.syntax import Property
from proofs.meaning.unfolding import unfold
from proofs.prover.counterexample.question import is_finite
from proofs.prover.results import CheckedFile, Claim, Result
from proofs.writeup.document import Block, Code, Paragraph, Reference, Text
from proofs.writeup.theorems import cited_by, file_blocks, is_shown

Confirmations = Mapping[str, Callable[[], ClaimConfirmation | None]]
"""By the name of each result that is shown, a function that waits for its trials."""


def start_trials(checked: CheckedFile, request: Request, built_in: bool) -> Confirmations:
    """The last first, since a file's later results tend to take longest."""
    shown = [result for result in checked.results if is_shown(result, request.detail)]
    started = {each.name: request.start(_confirmed, each, checked.file.claims, built_in) for each in reversed(shown)}
    return {result.name: started[result.name] for result in shown}


def claims_part(
    checked: CheckedFile,
    request: Request,
    trials: Confirmations,
    cited: Sequence[str],
    known: Mapping[str, Text],
    after: Mapping[str, tuple[Block, ...]] | None = None,
) -> Part:
    """`known` says how to refer to results by name, and `after` has blocks to follow some of them."""
    shown = [result for result in checked.results if is_shown(result, request.detail)]
    proofs = file_blocks(checked, request.detail, cited, known, after)  # While the trials run.
    tested = {name: found for name, outcome in trials.items() if (found := outcome())}
    troubles = [
        block for found in tested.values() if found.verdict == "refuted" for block in claim_confirmation_blocks(found)
    ]
    troubles += (
        Paragraph((Reference(name), f" is not confirmed: {found.to_json()['cause']}."))
        for name, found in tested.items()
        if found.verdict == "undecided"
    )
    table = [trials_table(list(tested.values()), Reference)] if tested else []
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
    return Part(checked.file.title or checked.file.name, (proofs, *table, *troubles), tuple(entries))


def _confirmed(request: Request, result: Result, claims: Sequence[Claim], built_in: bool) -> ClaimConfirmation | None:
    """A refuted claim has its counterexample already."""
    experiment = library_experiment(result.name) if built_in else None
    if result.verdict == "refuted" or (built_in and not is_tested(result.claim)) or not request.has_numbers:
        return None
    data = own_data(result.claim, claims, load_claim_data(request.data, request.settings))
    return confirm_claim(
        _testable(result),
        experiment,
        trials=request.trials,
        seed=request.seed,
        data=data,
        search=not built_in,
        progress=request.progress,
    )


def _testable(result: Result) -> Claim:
    """Without the unused hypotheses about all reals. They are not printed, and numbers could not test them."""
    claim = result.claim
    unused = {each: unfold(each.statement, claim.definitions) for each in result.unused}
    idle = [each for each, said in unused.items() if not is_finite(said) and not isinstance(said, Property)]
    return replace(claim, hypotheses=tuple(each for each in claim.hypotheses if each not in idle))


def _numbers(result: Result, found: ClaimConfirmation | None) -> str:
    """A proved claim stays proved where it cannot be evaluated."""
    if found is None:
        return "refuted" if result.verdict == "refuted" else "not tested"
    return "not confirmed" if found.verdict == "undecided" else found.verdict
