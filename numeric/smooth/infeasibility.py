"""Tangents as part of an exact program, from which a certificate of infeasibility can be checked."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

import numpy as np

from numeric.conic.builder import Cones
from numeric.conic.forms import NotConvexError
from numeric.conic.model import Compiled
from numeric.conic.triplets import Triplets, joined, merged
from numeric.smooth.newton import Relaxation

SLACKENING = 1e-10
"""Each tangent is lowered by this share of its coefficients, which is far more than their rounding."""


def with_contradictory_tangents(exact: Compiled, rounded: Compiled) -> Compiled:
    """The exact program with no objective, and with tangents that left no point on the rounded data."""
    relaxation, program = Relaxation(rounded.program, rounded.envelopes), exact.program
    first_round = next(relaxation.rounds(), None)
    if first_round is None or first_round[1].status != "infeasible" or len(program.cost) != len(rounded.program.cost):
        raise NotConvexError(None, "has no cone form, so there is no exact answer")
    found, start = relaxation.program(), len(rounded.program.offset)
    rows, constants = found.rows.where(found.rows.rows >= start), found.offset[start:]
    numbers, first, fractions = rows.rows - start, len(program.offset), np.vectorize(Fraction, [object])
    offset = fractions(constants + SLACKENING * (abs(constants) + np.bincount(numbers, abs(rows.entries))))
    relaxed = replace(
        program,
        hessian=program.hessian.where(program.hessian.rows < 0),
        cost=0 * program.cost,
        rows=merged(joined([program.rows, Triplets(first + numbers, rows.columns, fractions(rows.entries))])),
        offset=np.concatenate([program.offset, offset]),
        cones=(*program.cones, Cones("nonnegative", first, [len(offset)])),
    )
    return replace(exact, program=relaxed)
