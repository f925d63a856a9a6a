"""The module: its data, its variables, its objective and its constraints."""

from __future__ import annotations

import json
import keyword
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress

from proofs.duality.composite.places import Place
from proofs.duality.terms import holding
from proofs.language import build
from proofs.language.build import ONE, ZERO
from proofs.language.errors import UndecidedError
from proofs.language.families_of_sizes import shown_by, unequal_depth
from proofs.language.scope import Scope
from proofs.language.syntax import Comparison, Constraint, Declaration, Expr, Name, Problem, Range
from proofs.language.trees import all_names, free_names, fresh_name, unshadowed
from proofs.latex.ranges import from_linear, linear
from proofs.meaning.domain import granted
from proofs.meaning.lowering import symbol_of
from proofs.writeup.cvxpy.arrays import ACROSS, DOWN, NeedsLoopError, aligned
from proofs.writeup.cvxpy.cones import HELPERS, helper_lines
from proofs.writeup.cvxpy.expressions import Writer
from proofs.writeup.cvxpy.rules import is_disciplined

_OPENING = '''
from fractions import Fraction

import cvxpy as cp
import numpy as np

array = np.vectorize(lambda entry: float(Fraction(entry)))


def problem(data):
    """`data` has a number or nested lists for each given, as a data file does."""'''
_CHECKS = {
    "matrix_root": (
        "def matrix_root(q):",
        '    """A matrix r for which r @ r.T is the symmetric part of q, which may be singular."""',
        "    values, vectors = np.linalg.eigh((q + q.T) / 2)",
        "    if values[0] < -1e-9 * values[-1]:",
        '        raise ValueError("a matrix that has to be semidefinite is not")',
        "    return vectors * np.sqrt(np.maximum(values, 0))",
        "",
    ),
    "not_negative": (
        "def not_negative(c):",
        "    if np.any(c < 0):",
        '        raise ValueError("the problem is not convex for a negative constant here")',
        "    return c",
        "",
    ),
    "log_of_multiple": (
        "def log_of_multiple(u, *factors):",
        "    if not all(map(np.all, factors)):",
        '        raise ValueError("a factor under this logarithm is 0, where CVXPY has no value for it")',
        "    return cp.log(u)",
        "",
    ),
}
_IN_USE = (
    *("cp", "np", "data", "array", "problem", "objective", "constraints", "cones", *_CHECKS, *HELPERS),
    *("sum", "range", "len", "int", "float", "_"),
)


def _refuse_dorns_form(dual: Problem, primal: Problem) -> None:
    """A dual is not convex as it is written if a multiplier multiplies a variable that it keeps from the primal."""
    own = {each.name for each in primal.variables}
    kept = {symbol_of(each) for each in dual.variables if each.name in own}
    multipliers = {symbol_of(each) for each in dual.variables} - kept
    curved = holding(Place.of(dual).term(dual.objective), kept)
    if weights := sorted(each.name for each in multipliers & curved.free):
        name = min(each.name for each in kept & curved.free)
        cause = (
            f"the dual keeps `{name}` (Dorn's form) and multiplies it by `{weights[0]}`, "
            "so it is not convex as it is written, and CVXPY takes only convex problems"
        )
        mend = "Write each quadratic constraint as a norm, such as `sqrt(x'Q*x) <= r` for `x'Q*x <= r^2`."
        raise UndecidedError(
            cause, next((each.span for each in primal.constraints if each.label == weights[0]), None), mend
        )


def to_cvxpy(problem: Problem, *, dual_of: Problem | None = None) -> str:
    """The source of a module whose `problem(data)` gives a `cvxpy.Problem`."""
    try:
        return _module(problem)
    except UndecidedError:
        if dual_of:
            _refuse_dorns_form(problem, dual_of)
        raise


def _module(problem: Problem) -> str:
    names, scope = _python_names(problem), Scope.of(problem)
    top = Place.of(problem)
    writer = Writer(scope, names, top.assuming(*map(top.formula, granted(problem))))
    constraints = [
        unshadowed(each, scope.names) for each in (*build.declared_bounds(problem.variables), *problem.constraints)
    ]
    objective = unshadowed(problem.objective, scope.names)
    names |= _python_names(problem, *all_names(objective, *constraints))
    try:
        opening = [
            *(_given(each, problem, names) for each in problem.setting.givens),
            *(f"{names[size]} = {_size(size, problem, writer)}" for size in problem.setting.sizes),
            "",
        ]
        lines = [
            *(f"{names[each.name]} = {_variable(each, writer)}" for each in problem.variables),
            f"objective = cp.{problem.sense.capitalize()}({_objective(objective, problem.sense, writer)})",
            "constraints = [",
            *(f"    {line}," for each in (*_cones(problem), *constraints) for line in _constraint(each, writer)),
            "]",
        ]
    except NeedsLoopError:
        raise UndecidedError("the problem has an array that cannot be written for CVXPY", problem.span) from None
    opening += [line for name, check in _CHECKS.items() if f"{name}(" in "".join(lines) for line in check]
    if helpers := [line for name in HELPERS if f"{name}(" in "".join(lines) for line in helper_lines(name)]:
        opening += ["cones = []", "", *helpers]
    lines = [*opening, *lines, f"return cp.Problem(objective, constraints{' + cones' * bool(helpers)})"]
    body = "\n".join(f"    {line}".rstrip() for line in lines).replace("[\n    ]", "[]")
    return f"{_text(problem.title or 'An optimisation problem')}\n{_OPENING}\n{body}\n"


def _objective(objective: Expr, sense: str, writer: Writer) -> str:
    text = writer.of(objective).text
    _require_disciplined(f"{text} {'<=' if sense == 'minimize' else '>='} 0", objective, writer)
    return text


def _require_disciplined(code: str, origin: Expr | Comparison, writer: Writer) -> None:
    if not is_disciplined(code, [writer.names[each] for each in writer.variables]):
        mend = "Rewrite it as a sum of convex terms, as `(1 - sqrt(x))^2` is `1 - 2*sqrt(x) + x`."
        raise UndecidedError("CVXPY's rules of composition do not show this to be convex", origin.span, mend)


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else ascii(text)


def _python_names(problem: Problem, *others: str) -> dict[str, str]:
    names: dict[str, str] = {}
    own = all_names(problem)
    for name in (*sorted(own), *sorted(set(others) - own)):
        plain = name if name.isidentifier() and unicodedata.is_normalized("NFKC", name) else "name"
        usable = plain == name and not keyword.iskeyword(name) and name not in _IN_USE and not name.startswith("__")
        names[name] = name if usable else fresh_name(f"{plain}_", {*own, *others, *names.values()})
    return names


def _lengths(declared: Declaration) -> list[Expr]:
    return [*(build.add(each.high, build.negate(each.low), ONE) for each in declared.ranges), *declared.shape]


def _given(given: Declaration, problem: Problem, names: dict[str, str]) -> str:
    """Members of unequal size stand in lists, and show their sizes."""
    value = _each("array({})", given, unequal_depth(given))
    for other, axis in shown_by(given, problem.setting.givens):
        return f"{names[given.name]} = np.array({_each('len({}' + '[0]' * axis + ')', other, len(given.ranges))})"
    if not _lengths(given):
        return f"{names[given.name]} = {'int' if given.whole else 'float'}({value})"
    return f"{names[given.name]} = {value}{'.astype(int)' * given.whole}"


def _each(template: str, given: Declaration, depth: int) -> str:
    """The template at each member of the data, in lists to a depth."""
    text = template
    for _ in range(depth):
        text = f"[{text.format('_')} for _ in {{}}]"
    return text.format(f"data[{_text(given.name)}]")


def _size(size: str, problem: Problem, writer: Writer) -> str:
    for given in problem.setting.givens:
        for axis, length in enumerate(_lengths(given)):
            depth = unequal_depth(given)
            rest = from_linear(linear(build.subtract(Name(size), length)))
            if not free_names(rest):
                shift = writer.whole(rest)
                shift = "" if rest == ZERO else f" - {shift[1:]}" if shift.startswith("-") else f" + {shift}"
                member = writer.names[given.name] + "[0]" * min(axis, depth)
                return f"len({member}){shift}" if axis < depth else f"{member}.shape[{axis - depth}]{shift}"
    return f"int(data[{_text(size)}])"


def _variable(variable: Declaration, writer: Writer) -> str:
    """CVXPY's arrays have at most two axes here, so further indices make lists, as unequal members do."""
    lengths, loops = _lengths(variable), []
    for range_ in variable.ranges[: max(len(lengths) - 2, unequal_depth(variable))]:
        writer, clause = writer.looping(range_)
        loops.append(clause)
    sizes = list(map(writer.whole, lengths[len(loops) :]))
    shape = f"({', '.join(sizes)})" if len(sizes) > 1 else "".join(sizes)
    text = f"cp.Variable({shape}{', symmetric=True' * bool(variable.matrix)})"
    for clause in reversed(loops):
        text = f"[{text} {clause}]"
    return text


def _cones(problem: Problem) -> Iterator[Constraint]:
    for each in problem.variables:
        if each.matrix == "positive semidefinite":
            yield Constraint(build.compare(build.member(each), ">>", ZERO), each.ranges)


def _constraint(constraint: Constraint, writer: Writer) -> Iterator[str]:
    for link in build.links(constraint.comparison):
        text, loops = _link(link, constraint.ranges, writer)
        _require_disciplined(text, link, writer)
        yield f"*[{text} {loops.strip()}]" if loops else text


def _link(link: Comparison, ranges: Sequence[Range], writer: Writer) -> tuple[str, str]:
    """By slices where they will do, and else by a loop over the first index."""
    with suppress(NeedsLoopError):
        sides, axes = aligned(*map(writer.slicing(ranges).of, link.operands))
        if not link.is_semidefinite or set(axes) <= {DOWN, ACROSS}:
            left, right = (side.text for side in sides)
            left = left if any(side.varies for side in sides) else f"cp.Constant({left})"
            return f"{left} {'==' if link.relations == ('=',) else link.relations[0]} {right}", ""
    if not ranges:
        raise NeedsLoopError
    inner, clause = writer.looping(ranges[0])
    text, loops = _link(link, ranges[1:], inner)
    return text, f"{clause} {loops}"
