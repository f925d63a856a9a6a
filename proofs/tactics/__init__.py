"""Untrusted search. Whatever a tactic finds is built with the kernel's rules, so a faulty one can only fail."""

from proofs.tactics.binders import each, introduce, summed
from proofs.tactics.context import Context
from proofs.tactics.evidence import detach, evident, term_at_most_sum, use
from proofs.tactics.identities import certify, identity
from proofs.tactics.logic import (
    Unproved,
    apply,
    by_cases,
    cases,
    contradiction,
    cut,
    obtain,
    term_of,
    witness,
)
from proofs.tactics.search import attempt, prove
from proofs.tactics.signs import sign
from proofs.tactics.simplification import Equation, Rewrite, rewrite, simplify

__all__ = [
    "Context",
    "Equation",
    "Rewrite",
    "Unproved",
    "apply",
    "attempt",
    "by_cases",
    "cases",
    "certify",
    "contradiction",
    "cut",
    "detach",
    "each",
    "evident",
    "identity",
    "introduce",
    "obtain",
    "prove",
    "rewrite",
    "sign",
    "simplify",
    "summed",
    "term_at_most_sum",
    "term_of",
    "use",
    "witness",
]
