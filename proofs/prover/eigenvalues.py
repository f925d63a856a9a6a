"""What a declaration such as `A in R^(n,n), positive definite` says of the eigenvalues that a claim needs."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.kernel import Theorem
from proofs.language.errors import Span
from proofs.language.syntax import Call, Name, Statement
from proofs.language.trees import walk
from proofs.prover.deduction import detached
from proofs.prover.state import State

_RESULTS = {"positive definite": "definite.declared", "positive semidefinite": "definite.natural"}


def eigenvalue_facts(statement: Statement, state: State, span: Span) -> Iterator[Theorem]:
    """The statement is unfolded."""
    uses = (each for each in walk(statement) if isinstance(each, Call))
    wanted = {use.arguments[0] for use in uses if use.function in ("logdet", "lambda_min", "lambda_max", "eigenvalues")}
    for given in state.setting.givens:
        if Name(given.name) in wanted and (result := _RESULTS.get(given.matrix or "")):
            yield from detached([state.from_library(result, span, M=Name(given.name))], state.background)
