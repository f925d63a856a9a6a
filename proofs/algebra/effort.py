"""A bound on how long SymPy works. Small input does not give one: Gosper's sum of `i^12 * r^i` takes a minute."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import CO_GENERATOR
from types import FrameType

from proofs.algebra import AlgebraError

MAX_CALLS = 2_000_000
"""A few seconds."""


class _SpentError(BaseException):
    """Not an `Exception`, which SymPy would catch in places and carry on."""


@contextmanager
def bounded(calls: int = MAX_CALLS) -> Iterator[None]:
    """Raises `AlgebraError` once the block has made this many function calls.

    Calls are counted, not seconds, so that a verdict does not depend on the machine or its load.
    """
    left, earlier = calls, sys.gettrace()

    def count(frame: FrameType, *_: object) -> None:
        nonlocal left
        left -= 1
        # A generator that is being closed would swallow the error, and Python would then stop counting.
        if left < 0 and not frame.f_code.co_flags & CO_GENERATOR:
            raise _SpentError

    sys.settrace(count)
    try:
        yield
    except _SpentError:
        raise AlgebraError("SymPy did not finish within its limit of steps") from None
    finally:
        sys.settrace(earlier)
