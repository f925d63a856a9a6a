"""Python functions for what CVXPY has no atom for. Each bounds its value by a new variable, which lies in some cones.

They return that variable as `cp.maximum(t, t)` or `cp.minimum(t, t)`, so that CVXPY's own rules refuse it in a place
where the bound would not be tight.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from proofs.functions import exponential, matrices, norms, powers
from proofs.functions.record import Cone, Function

_OF_MATRICES = {
    matrices.SCALED_LOG_DETERMINANT: (
        "z = cp.Variable(u.shape)",
        "cones.append(cp.multiply(np.triu(np.ones(u.shape), 1), z) == 0)",
        "cones.append(cp.bmat([[u, z], [z.T, cp.diag(cp.diag(z))]]) >> 0)",
        "cones.append(t + cp.sum(cp.rel_entr(v * np.ones(u.shape[0]), cp.diag(z))) <= 0)",
    ),
    matrices.SCALED_TRACE_OF_ROOT: (
        "z = cp.Variable(u.shape, symmetric=True)",
        "cones.append(cp.bmat([[u, z], [z, v * np.eye(u.shape[0])]]) >> 0)",
        "cones.append(t <= cp.trace(z))",
    ),
}

_OF_NUMBERS = (
    *(norms.HYPOTENUSE, exponential.LOG_ADD_EXP, exponential.SCALED_EXP, exponential.SCALED_LOG_SUM_EXP),
    powers.GEOMETRIC_MEAN,
    *(each for each in powers.FUNCTIONS if each.perspective_of and each.parameter),
)

HELPERS = {re.sub(r"\W+", "_", each.name.lower()): each for each in (*_OF_NUMBERS, *_OF_MATRICES)}
"""Each function that is written out, by its name in the module."""


def helper_lines(name: str) -> Iterator[str]:
    """The definition, for a function whose body has the list `cones`."""
    function = HELPERS[name]
    yield f"def {name}(u, v{', p' * bool(function.parameter)}):"
    yield f'    """{function.value}"""'
    yield "    t = cp.Variable()"
    yield from (f"    {line}" for line in _OF_MATRICES.get(function) or _by_cone_form(function))
    yield f"    return cp.{'maximum' if function.sign > 0 else 'minimum'}(t, t)"
    yield ""


def _by_cone_form(function: Function) -> Iterator[str]:
    if function.cone is None:
        raise ValueError(f"{function.name} has no cone form")
    yield f"u, v = cp.reshape(u, {'(-1,)' if function.vector else '()'}, order='C'), cp.reshape(v, (), order='C')"
    for position, name in enumerate("uv"):
        if function.monotonicity[position]:
            yield f"if not {name}.is_affine():"
            yield f"    curved, {name} = {name}, cp.Variable({name}.shape)"
            bounded = "cp.abs(curved)" if function.monotonicity[position] == "with magnitude" else "curved"
            yield f"    cones.append({bounded} {'<=' if function.direction(position) > 0 else '>='} {name})"
    yield from (f"{name} = cp.Variable()" for name in function.cone.scalars)
    yield from (f"{name} = cp.Variable(u.shape)" for name in function.cone.entries)
    yield from (f"cones.append({line})" for cone in function.cone.cones for line in _membership(cone))


def _membership(cone: Cone) -> list[str]:
    first, *others = rows = [row.replace("sum(", "cp.sum(") for row in cone.rows]
    match cone.kind:
        case "nonnegative":
            return [f"{row} >= 0" for row in rows]
        case "second-order":
            return [f"cp.norm(cp.hstack([{', '.join(others)}])) <= {first}"]
        case "exponential":
            return [f"{first} + cp.rel_entr({others[0]}{' * np.ones(u.shape)' * cone.each}, {others[1]}) <= 0"]
    return [f"cp.PowCone3D({', '.join(rows)}, {cone.exponent})"]
