"""Give each function that has no cone form its columns in a cone program, for tangents to be added later."""

from __future__ import annotations

import numpy as np

from numeric.arrays.scalars import ONE, Scalar, product
from numeric.arrays.translate import Scope
from numeric.conic.builder import Builder
from numeric.conic.epigraphs import named_argument
from numeric.conic.forms import NotConvexError, form_of
from numeric.conic.sites import site_of
from numeric.smooth.envelopes import CONSTANT, ConjugateEnvelope, Envelope
from numeric.smooth.reading import Use
from proofs.language import build


def bounded_by_tangents(use: Use, scope: Scope) -> Scalar:
    """The function, as a new variable that the tangents will bound."""
    argument, weight, *constants = parts = [scope.scalar(each) for each in (use.argument, use.weight, *use.constants)]
    site = site_of(scope, parts)
    weights = [weight] if use.weight != build.ONE else []
    u, bound, *w = (site.new_unknown(site.outer) for _ in range(2 + len(weights)))
    guarded = [product([*site.guards, each]) for each in (argument, *weights)]

    def impose(builder: Builder) -> None:
        live = builder.values.over(site.live(False) or ONE, site.outer) != 0
        arguments, bounds, *own = (builder.values.over(each, site.outer)[live] - 1 for each in (u, bound, *w))
        graph = use.graph([builder.values.over(each, site.outer)[live] for each in constants], len(bounds))
        kind = ConjugateEnvelope if use.is_conjugate else Envelope
        envelope = kind(arguments, own[0] if own else np.full(len(bounds), CONSTANT), bounds, graph)
        builder.envelopes.append(envelope)
        affine = form_of(guarded[0], site.outer).is_affine
        with np.errstate(all="ignore"):
            monotonicity = None if affine else envelope.monotonicity
        if not affine and monotonicity is None:
            raise NotConvexError(use.argument, "is not affine, and the function of it is not monotone")
        for name, part, slope in zip((u, *w), guarded, (monotonicity, None), strict=False):
            named_argument(name, part, slope, 1)(builder)

    return site.function("smooth", bound, parts, {1: lambda: [impose]}, 0)
