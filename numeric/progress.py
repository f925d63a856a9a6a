"""How work tells of its progress, and a bar that shows it on standard error."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from proofs.parallel import Progress

Tick = Callable[[], None]


def ticker(progress: Progress | None) -> Tick:
    """For iterations whose number is not known beforehand."""
    steps = count(1)

    def tick() -> None:
        if progress:
            done = next(steps)
            progress(done, max(20, done + 5))

    return tick


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """A bar that appears once a run has lasted a second; in a log, a line every five seconds."""
    bar, due = None, time.monotonic() + (1 if sys.stderr.isatty() else 5)

    def advance(done: int, total: int) -> None:
        nonlocal bar, due
        if time.monotonic() < due:
            return
        if not sys.stderr.isatty():
            due = time.monotonic() + 5
            print(f"{description}: {done} of {total}", file=sys.stderr)
            return
        if bar is None:
            from rich.console import Console
            from rich.progress import Progress as Bars

            # Its own descriptor, since descriptor 2 is silenced while Clarabel solves a semidefinite program.
            terminal = stack.enter_context(open(os.dup(sys.stderr.fileno()), "w", encoding="utf-8"))  # noqa: SIM115
            bar = stack.enter_context(Bars(console=Console(file=terminal), auto_refresh=False, transient=True))
            bar.add_task(description)
        # Rich's own refreshing needs a thread, which must not be running when workers are forked.
        due = time.monotonic() + 0.1
        bar.update(bar.task_ids[0], completed=done, total=total, refresh=True)

    with ExitStack() as stack:
        yield advance
