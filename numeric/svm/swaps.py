"""The solution of a fold from that of the full problem, by moving points between the margin and the bounds."""

from __future__ import annotations

import numpy as np

from numeric.svm.hinge import Floats

MAX_SWAPS = 25


def tableau_of(gram: Floats, labels: Floats, alpha: Floats, worst_condition: float) -> Floats | None:
    """The linear map from the changes that the active set holds at 0 to the others, a row for each input.

    A free point's input is its shortfall and its output is its multiplier. For any other point it is the reverse.
    `gram` says how far each multiplier moves each margin.
    """
    inside = (alpha > 0) & (alpha < 1)
    free, bound = np.flatnonzero(inside), np.flatnonzero(~inside)
    border = labels * float(gram.diagonal().mean())
    system = np.block([[gram[np.ix_(free, free)], border[free, None]], [border[None, free], np.zeros((1, 1))]])
    try:
        inverse = np.linalg.inv(system)
    except np.linalg.LinAlgError:
        return None
    if not np.linalg.norm(system, 1) * np.linalg.norm(inverse, 1) < worst_condition:
        return None
    coupling = np.vstack([gram[np.ix_(free, bound)], border[None, bound]])
    response = inverse @ coupling
    tableau = np.empty_like(gram)
    tableau[np.ix_(free, free)] = -inverse[:-1, :-1]
    tableau[np.ix_(bound, free)] = -response[:-1].T
    tableau[np.ix_(free, bound)] = response[:-1]
    tableau[np.ix_(bound, bound)] = coupling.T @ response - gram[np.ix_(bound, bound)]
    return tableau


def swapped(tableau: Floats, alpha: Floats, shortfall: Floats, fold: int) -> tuple[Floats, Floats] | None:
    """The fold's multipliers and shortfalls. Every faulty point changes its kind at once, until none is left."""
    was_free = (alpha > 0) & (alpha < 1)
    free, level = was_free.copy(), np.floor(alpha)
    free[fold], level[fold] = False, 0
    # Where the free points are nearly dependent, the swaps swing ever wider.
    most = 2 * np.count_nonzero(was_free) + 20
    for _ in range(MAX_SWAPS):
        changed, moved = np.flatnonzero(free != was_free), np.flatnonzero(~free & ~was_free & (level != alpha))
        if len(changed) > most:
            return None
        inputs = np.zeros(len(alpha))
        inputs[moved] = (level - alpha)[moved]
        outputs = inputs[moved] @ tableau[moved]
        wanted = np.where(was_free, level - alpha, -shortfall)[changed]
        try:
            inputs[changed] = np.linalg.solve(tableau[np.ix_(changed, changed)].T, wanted - outputs[changed])
        except np.linalg.LinAlgError:
            return None
        outputs += inputs[changed] @ tableau[changed]
        new_alpha = alpha + np.where(was_free, outputs, inputs)
        new_shortfall = shortfall + np.where(was_free, inputs, outputs)
        leaving = free & ((new_alpha < 0) | (new_alpha > 1))
        entering = ~free & (np.where(level == 0, new_shortfall, -new_shortfall) > 1e-9)
        entering[fold] = False
        if not (leaving.any() or entering.any()):
            return np.where(free, new_alpha, level), new_shortfall
        level[leaving] = new_alpha[leaving] > 1
        free ^= leaving | entering
    return None
