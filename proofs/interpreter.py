"""Settings that suit CPython to a search for proofs, which recurses deeply and keeps many small objects."""

from __future__ import annotations

import gc
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def collect_rarely() -> None:
    """At Python's own pace a fifth of the time goes on collection, which finds next to nothing."""
    gc.set_threshold(3_000_000, 2, 2)


def with_room(work: Callable[[], T]) -> T:
    """Call `work` with a megabyte of frames in one piece.

    CPython takes the memory for frames from the system in pieces of 16 kB, and gives each back as soon as it is empty.
    A search crosses such a boundary thousands of times a second. This function's frame is just over a power of two in
    size, so its piece is nearly half empty.
    """
    return work()


with_room.__code__ = with_room.__code__.replace(co_stacksize=1 << 17)
