"""The kernel trick: a dual that has its feature vectors only in inner products, written with a kernel instead."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from proofs import kernel
from proofs.duality.composite.places import assumed
from proofs.duality.decision_function import decisions
from proofs.duality.gram import ExposedError, paired
from proofs.duality.narration import listed
from proofs.duality.proof_steps import equal, gathered
from proofs.duality.refusals import checked
from proofs.duality.results import Dual, Step
from proofs.kernel import Entry, Symbol, Term, call, fresh
from proofs.language import build
from proofs.language.errors import UndecidedError
from proofs.language.shapes import shape_of
from proofs.language.source import to_source
from proofs.language.syntax import (
    Add,
    Call,
    Constraint,
    Declaration,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Node,
    Norm,
    Power,
    Problem,
    Range,
    Setting,
    Statement,
    Subscript,
    Transpose,
)
from proofs.language.trees import N, all_names, children, free_names, fresh_name, map_children, walk
from proofs.meaning.lowering import Environment, lower, lower_statement, symbol_of
from proofs.readback import read_term


@dataclass(frozen=True)
class KernelDual:
    """A dual in which a kernel stands for the inner product of feature vectors."""

    dual: Dual
    problem: Problem
    """With the kernel's values as one given matrix, which is positive semidefinite."""
    shown: Problem
    """With `K(x[i], x[j])` in place of that matrix's entries, for printing only."""
    decision: tuple[Statement, ...]
    """The fitted function at a new point."""
    steps: tuple[Step, ...]

    def to_json(self) -> dict[str, Any]:
        return {**self.dual.to_json(), "dual": to_source(self.problem), "decision": list(map(to_source, self.decision))}


@dataclass(frozen=True)
class _Features:
    """Families of vectors, or matrices of rows, in one dimension. Their members are numbered one after another."""

    dimension: str
    givens: tuple[Declaration, ...]
    matrix: str

    @property
    def starts(self) -> dict[Symbol, Expr]:
        """What is added to a member's index to give its number."""
        starts, before = {}, list[Expr]()
        for given in self.givens:
            low, high = _extent(given)
            starts[symbol_of(given)] = build.add(*before, build.ONE, build.negate(low))
            before.append(build.add(high, build.ONE, build.negate(low)))
        return starts

    @property
    def count(self) -> Expr:
        return build.add(*(build.add(high, build.ONE, build.negate(low)) for low, high in map(_extent, self.givens)))

    def occur_in(self, node: Node) -> bool:
        return not {given.name for given in self.givens}.isdisjoint(free_names(node))


def _extent(given: Declaration) -> tuple[Expr, Expr]:
    return (given.ranges[0].low, given.ranges[0].high) if given.ranges else (build.ONE, given.shape[0])


def kernelise(dual: Dual) -> KernelDual:
    """The dual with a kernel. Raises `UndecidedError`, saying what prevents it, where there is no such form."""
    features, setting = _features(dual), dual.problem.setting
    count = read_term(lower(features.count, Environment.of(setting)), Environment.of(setting))
    gram = Declaration(features.matrix, (), (count, count), matrix="positive semidefinite")
    environment = Environment.of(dual.problem).declare(gram)
    for variable in dual.problem.variables:
        if features.dimension in free_names(variable):
            cause = f"the dual has no kernel form: its variable `{variable.name}` has an entry for each feature"
            raise UndecidedError(cause, variable.span)
    problem = replace(
        dual.textbook,
        setting=_with_matrix(setting, features, gram),
        objective=_part(dual.textbook.objective, "the term", features, environment),
        constraints=tuple(_part(each, "the constraint", features, environment) for each in dual.textbook.constraints),
    )
    if not any(features.matrix in free_names(part) for part in (problem.objective, *problem.constraints)):
        raise UndecidedError("the dual has no kernel form: no inner product of feature vectors appears in it")
    with checked("the kernel form", dual.primal.objective.span):
        _check(problem, dual.textbook, features)
    shown = replace(_as_calls(problem, features), setting=setting)
    decision = tuple(decisions(dual, features.givens, features.matrix))
    return KernelDual(dual, problem, shown, decision, tuple(_steps(features, shown, decision)))


def _features(dual: Dual) -> _Features:
    """The vectors that live in the same space as a primal variable."""
    setting, taken = dual.problem.setting, all_names(dual.split, dual.problem)
    for variable in dual.primal.variables:
        for size in (size for size in variable.shape if isinstance(size, Name)):
            fit = (each for each in setting.givens if len(each.ranges) + len(each.shape) == 2 and not each.matrix)
            if givens := tuple(each for each in fit if each.shape[-1:] == (size,) and size not in _extent(each)):
                return _Features(size.text, givens, "K" if "K" not in taken else fresh_name("kappa", taken))
    cause = "the dual has no kernel form: the problem has no feature vectors in the space of one of its variables"
    raise UndecidedError(cause, mend="Feature vectors are a family such as `x[i] in R^d`, or the rows of a matrix.")


def _with_matrix(setting: Setting, features: _Features, gram: Declaration) -> Setting:
    """The setting without whatever speaks of the feature space."""
    gone = {features.dimension, *(each.name for each in setting.givens if features.dimension in free_names(each))}
    return Setting(
        tuple(size for size in setting.sizes if size not in gone),
        (*(each for each in setting.givens if each.name not in gone), gram),
        tuple(each for each in setting.assumptions if gone.isdisjoint(free_names(each))),
    )


def _part(node: N, kind: str, features: _Features, environment: Environment) -> N:
    """An objective or a constraint with the matrix, term by term."""
    if isinstance(node, Add):
        return map_children(node, lambda term: _part(term, kind, features, environment))
    declarations = environment.scope.declarations
    try:
        changed = _with_kernel(node, features, environment)
        names = free_names(changed)
        if features.dimension in names or any(
            features.dimension in free_names(declarations[name]) for name in names if name in declarations
        ):
            raise ExposedError
    except ExposedError:
        quoted = to_source(node.operand if isinstance(node, Negate) else node)
        cause = f"the dual has no kernel form: {kind} `{quoted}` uses features outside inner products of points"
        raise UndecidedError(
            cause, mend="A kernel form needs a penalty on the squared Euclidean norm of the weights."
        ) from None
    return changed


def _with_kernel(node: N, features: _Features, environment: Environment) -> N:
    """The node with each smallest scalar that holds a feature vector rewritten."""
    if not features.occur_in(node):
        return node
    match node:
        case Multiply(Multiply(weight, Transpose() as row), column) if not shape_of(weight, environment.scope):
            return _with_kernel(cast(N, Multiply(weight, Multiply(row, column))), features, environment)
        case Multiply(weight, rest) if not shape_of(weight, environment.scope) and not shape_of(
            rest, environment.scope
        ):
            return cast(N, build.scale(*(_with_kernel(each, features, environment) for each in (weight, rest))))
    inner = environment.open(node.ranges)[0] if isinstance(node, Fold | Constraint) else environment
    if isinstance(node, Expr) and _is_smallest(node, features, inner):
        if shape_of(node, environment.scope):
            raise ExposedError
        return cast(N, read_term(_with_entries(lower(node, environment), features, environment), environment))
    return map_children(node, lambda child: _with_kernel(child, features, inner))


def _is_smallest(expr: Expr, features: _Features, inner: Environment) -> bool:
    parts = [child for child in children(expr) if isinstance(child, Expr) and features.occur_in(child)]
    whole_norm = isinstance(expr, Power) and isinstance(expr.base, Norm)
    by_coordinates = isinstance(expr, Fold) and any(each.high == Name(features.dimension) for each in expr.ranges)
    return (
        whole_norm
        or by_coordinates
        or isinstance(expr, Name | Subscript)
        or any(shape_of(part, inner.scope) for part in parts)
    )


def _with_entries(term: Term, features: _Features, environment: Environment) -> Term:
    starts = {x: lower(start, environment) for x, start in features.starts.items()}
    matrix = symbol_of(environment.scope.declarations[features.matrix])

    def entry(*pair: Entry) -> Term:
        return matrix(*(each.indices[0] + starts[each.symbol] for each in pair))

    return paired(term, starts, lower(Name(features.dimension), environment), entry)


def _check(problem: Problem, dual: Problem, features: _Features) -> None:
    """With the inner products as the matrix, the kernel's normal forms are those of the dual again."""
    environment, i, j, k = Environment.of(dual), fresh(), fresh(), fresh()

    def point(number: Symbol) -> Term:
        entries = []
        for given in features.givens:
            at, (low, high) = number() - lower(features.starts[symbol_of(given)], environment), _extent(given)
            among = call("step", at - lower(low, environment)) * call("step", lower(high, environment) - at)
            entries.append(symbol_of(given)(at, k()) * (among if len(features.givens) > 1 else 1))
        return kernel.add(entries)

    products = kernel.summation(k, 1, lower(Name(features.dimension), environment), point(i) * point(j))
    restored = environment.bind(problem.setting.givens[-1], kernel.family([i, j], products))
    context = assumed(dual.setting)
    equal(lower(problem.objective, restored), lower(dual.objective, environment), context)
    for changed, original in zip(problem.constraints, dual.constraints, strict=True):
        wanted = lower_statement(original, environment)
        if (found := lower_statement(changed, restored)) != wanted:
            gathered(wanted, context.assuming(found))
            gathered(found, context.assuming(wanted))


def _as_calls(node: N, features: _Features) -> N:
    """`K(x[i], x[j])` for `K[i,j]`, where the features are one family."""
    match node, features.givens:
        case Subscript(Name(features.matrix), indices), [Declaration(name, [Range(low=build.ONE)])]:
            return cast(N, Call(features.matrix, tuple(build.subscript(name, at) for at in indices)))
    return map_children(node, lambda child: _as_calls(child, features))


def _steps(features: _Features, shown: Problem, decision: Sequence[Statement]) -> Iterator[Step]:
    names, matrix = listed(given.name for given in features.givens), Name(features.matrix)
    kinds = "rows" if not features.givens[0].ranges else "members"
    opening = (
        f"The {kinds} of ",
        *names,
        " enter the dual only through their inner products, so any positive semidefinite kernel ",
        matrix,
    )
    calls = any(isinstance(node, Call) and node.function == features.matrix for node in walk(shown))
    meaning = "" if calls else f" The same letter stands for the matrix of its values on those {kinds}, in order."
    yield Step((*opening, f" can take the place of the inner product.{meaning} The dual becomes"), (shown,))
    if decision:
        reason = "The weights are a combination of the feature vectors, so a new point needs only the kernel too:"
        yield Step((reason,), tuple(decision))
