"""Solve a cone program again and again, each time in the units that the last run suggests."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from numeric.arrays.scalars import Array
from numeric.conic.interior import Attempt, Tuning, attempt
from numeric.conic.program import ConeProgram
from numeric.conic.scaling import levelled, natural_sizes, natural_tilts, sizes_at, tilts

Units = Literal["as given", "natural", "of the last point", "of the best point"]

_CAREFUL, _TIMID = Tuning(regularisation=1e-12, step=0.9), Tuning(step=0.7, equilibrate=False)
_TIGHT = Tuning(tolerance=1e-13, regularisation=1e-11, step=0.95)

_PLAN: tuple[tuple[Tuning, Units], ...] = (
    (Tuning(refine=False), "as given"),
    (Tuning(), "as given"),
    (Tuning(), "of the last point"),
    (Tuning(), "of the best point"),
    (Tuning(), "natural"),
    *((Tuning(), "of the last point"),) * 3,
    (_CAREFUL, "as given"),
    (_CAREFUL, "of the best point"),
    (_CAREFUL, "natural"),
    *((_CAREFUL, "of the last point"),) * 2,
    (_TIMID, "as given"),
    (_TIMID, "of the best point"),
    (_TIGHT, "of the last point"),
    (_TIGHT, "of the best point"),
)


def attempts(program: ConeProgram, *, natural_first: bool = False, guide: Attempt | None = None) -> Iterator[Attempt]:
    """The caller stops when it is content. With a `guide`, the first attempt is in the units of that run."""
    tilt = np.zeros(len(program.offset))
    last = guide
    best: Attempt | None = None
    plan = ((Tuning(), "natural"), *_PLAN[1:4], *_PLAN[5:]) if natural_first else _PLAN
    for tuning, units in (*([_PLAN[2]] if guide else []), *plan):
        with np.errstate(all="ignore"):
            lead = best or last if units == "of the best point" else last if units == "of the last point" else None
            if lead:
                seen = tilts(program, lead.status, lead.x, lead.z)
                tilt = np.where(np.isnan(seen), tilt, seen)
                sizes = partial(sizes_at, x=lead.x, borrowing=units == "of the best point")
                last = _levelled_attempt(program, tuning, tilt, sizes if np.isfinite(lead.error) else natural_sizes)
            elif units == "natural":
                last = _levelled_attempt(program, tuning, natural_tilts(program), natural_sizes)
            else:
                last = attempt(program, tuning)
        if last.relative_error < (best.relative_error if best else np.inf):
            best = last
        yield last


def best_attempt(program: ConeProgram) -> Attempt | None:
    """The first run that is accurate, or else the best. None if no run ends at a point."""
    runs = []
    for run in attempts(program):
        if run.relative_error < 1e-9:
            return run
        runs += [run] if np.isfinite(run.relative_error) else []
    return min(runs, key=lambda run: run.error / (run.size + 1e-9), default=None)


def stopped_sooner(program: ConeProgram, run: Attempt) -> Attempt:
    """The same run, a few steps before its end. Digits that those steps still changed are not to be relied on."""
    tolerance = 100 * max(run.tuning.tolerance, min(run.relative_error, 1e-6))
    tuning = run.tuning._replace(tolerance=tolerance, iterations=max(run.iterations - 1, 0))
    if run.tilt is None:
        return attempt(program, tuning)
    return _levelled_attempt(program, tuning, run.tilt, lambda _: run.units)


def _levelled_attempt(
    program: ConeProgram, tuning: Tuning, tilt: Array, units: Callable[[ConeProgram], Array]
) -> Attempt:
    mixing = levelled(program, tilt)
    level = mixing.applied(program)
    run = attempt(level, tuning, units(level))
    return replace(run, z=mixing.multipliers(run.z), tilt=tilt)
