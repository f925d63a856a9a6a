"""Progress over iterations whose number is not known beforehand."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count

Progress = Callable[[int, int], None] | None
Tick = Callable[[], None]


def ticker(progress: Progress) -> Tick:
    steps = count(1)

    def tick() -> None:
        if progress:
            done = next(steps)
            progress(done, max(20, done + 5))

    return tick
