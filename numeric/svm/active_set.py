"""The active-set method, which turns a nearby guess into a solution with multipliers exactly at their bounds."""

from __future__ import annotations

import numpy as np

from numeric.progress import Tick
from numeric.svm.hinge import EPSILON, Floats, Hinge, Indices
from proofs.language.errors import UndecidedError

ILL_CONDITIONED = "The problem is ill-conditioned. Centre and scale the features, or raise lambda."


def violations(shortfall: Floats, alpha: Floats) -> Floats:
    """How far each point is on the wrong side of the margin for its multiplier."""
    return np.maximum(shortfall * (alpha < 1), -shortfall * (alpha > 0))


def optimum_on_face(problem: Hinge, face: Indices, alpha: Floats) -> tuple[Floats, Floats] | None:
    """The solution, if just the points of `face` are free in it and the others have their multipliers in `alpha`.

    One plain linear system proposes it. None unless it meets every KKT condition as closely as pivots would.
    """
    rows, columns = problem.rows[face], len(problem.pull)
    alpha[face] = 0
    system = np.zeros((columns + len(face),) * 2)
    system.flat[: (columns - 1) * len(system) : len(system) + 1] = problem.weight
    system[columns:, :columns], system[:columns, columns:] = rows, -rows.T
    try:
        found = np.linalg.solve(system, np.concatenate((problem.pull + alpha.dot(problem.rows), problem.targets[face])))
    except np.linalg.LinAlgError:
        return None
    # A multiplier near a bound may be a rounded 0 or 1.
    if not all(1e-6 < each < 1 - 1e-6 for each in found[columns:].tolist()):
        return None
    v, alpha[face] = found[:columns], found[columns:]
    tolerance = _tolerance(problem, v, alpha)
    if not violations(problem.shortfall(v), alpha).max() <= tolerance:
        return None
    imbalance = np.abs(problem.pull + alpha.dot(problem.rows) - problem.curvature * v)
    return (v, alpha) if problem.spread.dot(imbalance) <= min(problem.weight, 1) * tolerance else None


def pivot_to_optimum(problem: Hinge, v: Floats, alpha: Floats, tick: Tick) -> tuple[Floats, Floats]:
    """Minimise over the free multipliers; fix one that reaches a bound, or free the worst violator of its margin."""
    alpha, free = alpha.copy(), (alpha > 0) & (alpha < 1)
    patience = 100 + 2 * len(alpha)
    for pivots in range(6 * patience):
        tick()
        if not free.any():
            free[_balancing_point(problem, v, alpha)] = True
        face = np.flatnonzero(free)
        # Rounding can make degenerate pivots cycle, and a wider tolerance ends the cycle.
        leniency = 10.0 ** (pivots // patience)
        v, blocked = _minimise_on_face(problem, v, alpha, face, leniency)
        if blocked is not None:
            free[blocked] = False
            continue
        wrong = violations(problem.shortfall(v), alpha)
        wrong[face] = 0
        if (worst := wrong.max()) <= leniency * _tolerance(problem, v, alpha):
            alpha[alpha < 1e-13 * alpha.max()] = 0
            alpha[alpha > 1 - 1e-12] = 1
            return v, alpha
        free |= wrong == worst
    raise UndecidedError("the solver could not settle which points are support vectors", mend=ILL_CONDITIONED)


def _tolerance(problem: Hinge, v: Floats, alpha: Floats) -> float:
    return problem.tolerance(v, float(alpha.sum()) + abs(float(problem.pull[-1])))


def _balancing_point(problem: Hinge, v: Floats, alpha: Floats) -> int:
    """The point that the intercept meets first as it moves to balance the two classes' multipliers."""
    excess = float(problem.labels @ alpha + problem.pull[-1])
    kinks = problem.labels * problem.shortfall(v)
    can_fall = (alpha > 0) == (problem.labels > 0)
    if excess > 0 or (excess == 0 and can_fall.any()):
        return int(np.where(can_fall, kinks, np.inf).argmin())
    return int(np.where(can_fall, -np.inf, kinks).argmax())


def _minimise_on_face(
    problem: Hinge, v: Floats, alpha: Floats, face: Indices, leniency: float
) -> tuple[Floats, Indices | None]:
    """Move `alpha[face]`, in place, until all of the face is on the margin or a multiplier reaches a bound."""
    rows, labels, weight = problem.rows[face], problem.labels[face], problem.weight
    fixed = alpha.copy()
    fixed[face] = 0
    pull = problem.pull + fixed @ problem.rows
    points = rows[:, :-1] * labels[:, None]
    centre = points.sum(axis=0) / len(face)
    # Adding many equal rows rounds the same way each time, which would pass for one more dimension of the face.
    centre += (points - centre).sum(axis=0) / len(face)
    left, values, right = _singular_triples(points - centre, float(np.linalg.norm(points)))
    for _ in range(4):
        kinks = labels * (problem.targets[face] - rows @ v)
        level = kinks.sum() / len(face)
        reach = (kinks - level) @ left
        force = pull + alpha[face] @ rows
        push = force[:-1] - weight * v[:-1] - force[-1] * centre
        along = right @ push
        dw = (reach / values) @ right
        if len(values) < len(centre):
            across = push - along @ right
            dw += (across - (right @ across) @ right) / weight
        dv = np.append(dw, level - centre @ dw)
        tolerance = leniency * _tolerance(problem, v + dv, alpha)
        unreachable = kinks - level - left @ reach
        if len(values) < len(face) - 1 and np.abs(unreachable).max() > tolerance + 1e-13 * np.abs(kinks).max():
            # No hyperplane has the whole face on its margin, and the dual rises along this ray with w unchanged.
            return v, _advance(alpha, face, labels * unreachable, np.inf)[1]
        signed = left @ ((weight * reach / values - along) / values)
        length, blocked = _advance(alpha, face, labels * (signed - (signed.sum() + force[-1]) / len(face)), 1.0)
        v = v + length * dv
        if blocked is not None:
            return v, blocked
        if problem.spread @ np.abs(dv) <= tolerance:
            break
    return v, None


def _advance(alpha: Floats, face: Indices, step: Floats, limit: float) -> tuple[float, Indices | None]:
    """Add up to `limit` times the step to `alpha[face]`. Returns the length, and the points that stopped it."""
    current = alpha[face]
    room = np.where(step > 0, 1 - current, current)
    # A bound that is passed by rounding alone does not stop a step.
    give = 4 * EPSILON * np.where(step > 0, 1.0, current.max())
    lengths = np.divide(room + give, np.abs(step), out=np.full(len(face), np.inf), where=step != 0)
    length = min(limit, float(lengths.min()))
    alpha[face] = np.minimum(np.maximum(current + length * step, 0), 1)
    if length == limit:
        return length, None
    # Duplicate rows arrive together.
    first = lengths <= length * (1 + 1e-12)
    alpha[face[first]] = step[first] > 0
    return length, face[first]


def _singular_triples(centred: Floats, size: float) -> tuple[Floats, Floats, Floats]:
    """The singular vectors and values of centred points, without those that rounding at this `size` could make."""
    count, width = centred.shape
    if 60 < count <= width:
        # The Gram matrix is several times quicker, and accurate enough where the points are far from dependent.
        squares, left = np.linalg.eigh(centred @ centred.T)
        if squares[1] > max(1e-9 * squares[-1], (1e-12 * size) ** 2):
            values = np.sqrt(squares[1:])
            return left[:, 1:], values, (left[:, 1:] / values).T @ centred
    left, values, right = np.linalg.svd(centred, full_matrices=False)
    rank = min(count - 1, int(np.count_nonzero(values > 1e-14 * size)))
    return left[:, :rank], values[:rank], right[:rank]
