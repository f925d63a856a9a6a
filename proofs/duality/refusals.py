"""What a user is told when a step cannot be proved."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from proofs.algebra import AlgebraError
from proofs.kernel import KernelError, LimitError
from proofs.language.errors import InputError, Span, UndecidedError
from proofs.tactics import Unproved

NO_PROOF = (Unproved, KernelError, RecursionError)


@contextmanager
def checked(step: str, span: Span | None) -> Iterator[None]:
    """Turn a failure to prove something into a refusal that names the step, such as "the minimum over `x`"."""
    try:
        yield
    except LimitError as error:
        raise InputError(f"{step} is too large to work out: {error}", span) from error
    except AlgebraError as error:
        raise UndecidedError(f"{step} could not be worked out: {error}", span) from error
    except NO_PROOF as error:
        raise UndecidedError(f"{step} could not be proved, so no result is given", span) from error
