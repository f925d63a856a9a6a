"""Which of a claim's sizes, givens, definitions and hypotheses are printed with it."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from proofs.language.functions import given_function, gradient_name
from proofs.language.syntax import Declaration, Definition, Name, Predicate
from proofs.prover.steps import Labelled
from proofs.writeup.arguments import mentioned, reasons_named
from proofs.writeup.settings import recursions, recursive_name

if TYPE_CHECKING:
    from proofs.prover.results import Claim, Result


def as_printed(result: Result, with_proof: bool, full: bool) -> Claim:
    """The claim with the hypotheses that its theorem rests on or its proof names, and all that gives those a meaning.

    So whatever mentions a recursive family brings its equations, and whatever mentions `grad(f)` brings `f`.
    """
    claim = result.claim
    proof = claim.proof if with_proof else None
    named, computed = reasons_named(proof), set(map(recursive_name, claim.hypotheses))
    used = [each for each in claim.hypotheses if each not in result.unused or each.label in named]
    every_given = with_proof or result.symbols is None
    givens = [each for each in claim.setting.givens if every_given and each.name not in computed]
    names = mentioned((claim.statement, proof, *used, *givens), full) | set(result.symbols or ())
    parts: list[Declaration | Definition | Labelled] = [*claim.setting.givens, *claim.definitions, *claim.hypotheses]
    kept = {*givens, *used}
    while new := [each for each in parts if each not in kept and _subject(each) in names]:
        kept.update(new)
        functions = (given_function(each) for each in new if isinstance(each, Definition))
        coupled = (group for group in recursions(claim.hypotheses) if not kept.isdisjoint(group))
        names |= mentioned((*new, *functions, *coupled))
    setting = replace(
        claim.setting,
        sizes=tuple(size for size in claim.setting.sizes if size in names),
        givens=tuple(each for each in claim.setting.givens if each in kept and each.name not in computed),
    )
    return replace(
        claim,
        setting=setting,
        definitions=tuple(each for each in claim.definitions if each in kept),
        hypotheses=tuple(each for each in claim.hypotheses if each in kept),
    )


def _subject(part: Declaration | Definition | Labelled) -> str | None:
    """The name that has no meaning without it."""
    match part:
        case Labelled(_, Predicate("differentiable", [Name(function)])):
            return gradient_name(function)
        case Labelled():
            return recursive_name(part)
    return part.name
