"""What "proved" says of a claimed dual, written from the parsed problems alone.

The claimed file's `given` block only says what its names are. Its bounds, properties and assumptions are dropped.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofs.kernel import Theorem, all_of, implies
from proofs.language import build
from proofs.language.errors import InputError, UndecidedError
from proofs.language.syntax import Declaration, Expr, Fold, Name, Problem, Range, Setting, cached_by_place
from proofs.language.trees import Family, all_names, fresh_index, fresh_name, rename_binder, substitute, unshadowed
from proofs.meaning import goals
from proofs.meaning.expansion import expanded_problem
from proofs.meaning.lowering import Environment, lower


def accept(theorem: Theorem, primal: Problem, derived: Problem, claimed: Problem, propose: goals.Proposer) -> Theorem:
    """The theorem, if it says that `claimed` is defined and has the optimal value of `derived`, on all its data."""
    own = in_setting(claimed, derived.setting)
    defined = implies(goals.meaningful(primal), goals.well_posed([own], propose))
    same = goals.same_value(goals.posed(derived, propose(derived)), goals.posed(own, propose(own)))
    return goals.accept(theorem, all_of(defined, same), derived.setting)


@cached_by_place
def in_setting(claimed: Problem, setting: Setting) -> Problem:
    """The claimed problem about the setting's sizes and givens, with its variables renamed where they clash."""
    claimed, ours = expanded_problem(claimed), {given.name: given for given in setting.givens}
    reserved = {*setting.sizes, *ours}
    taken = reserved | all_names(claimed, setting)
    names: dict[str, Expr | Family] = dict(_sizes(claimed.setting, ours, taken))
    free = {name for name in reserved if Name(name) not in names.values()}
    if stray := [size for size in claimed.setting.sizes if size not in names and size not in free]:
        raise InputError(f"the claimed dual uses the size `{stray[0]}`, which the primal does not have", claimed.span)
    spellings = {
        given.name: _respelled(substitute(given, names), ours[given.name], setting, taken)
        for given in claimed.setting.givens
    }
    names |= {name: spelling for name, spelling in spellings.items() if spelling}
    variables = []
    for variable in claimed.variables:
        name = fresh_name(variable.name, taken) if variable.name in reserved else variable.name
        taken.add(name)
        variables.append(rename_binder(substitute(variable, names), name))
        names[variable.name] = Name(name)
    return replace(
        claimed,
        setting=setting,
        variables=tuple(unshadowed(variable, reserved) for variable in variables),
        objective=unshadowed(substitute(claimed.objective, names), reserved),
        constraints=tuple(unshadowed(replace(substitute(c, names), label=None), reserved) for c in claimed.constraints),
    )


def _axes(declaration: Declaration, taken: set[str]) -> list[Range]:
    """A range for each index of an entry, under names that depend only on `taken`."""
    axes: list[Range] = []
    names: dict[str, Expr] = {}
    for axis in (*declaration.ranges, *(Range("", build.ONE, size) for size in declaration.shape)):
        index = fresh_index(taken | {each.index for each in axes})
        axes.append(Range(index, substitute(axis.low, names), substitute(axis.high, names)))
        names[axis.index] = Name(index)
    return axes


def _sizes(claimed: Setting, ours: dict[str, Declaration], taken: set[str]) -> Iterator[tuple[str, Expr]]:
    """What the shapes of the givens make of the claimed sizes."""
    for given in reversed(claimed.givens):
        if given.name not in ours:
            raise InputError(
                f"the claimed dual has the given `{given.name}`, which the primal does not have", given.span
            )
        for theirs, own in zip(_axes(given, taken), _axes(ours[given.name], taken), strict=False):
            if isinstance(theirs.high, Name) and theirs.high.text in claimed.sizes:
                yield theirs.high.text, own.high


def _respelled(theirs: Declaration, own: Declaration, setting: Setting, taken: set[str]) -> Expr | Family | None:
    """A given as the claimed dual writes it, where one has a vector or a matrix for the other's family."""
    axes, count = _axes(theirs, taken), len(theirs.ranges)
    environment, _ = Environment.of(setting).open(_axes(own, taken))
    ends = [[lower(end, environment) for a in side for end in (a.low, a.high)] for side in (axes, _axes(own, taken))]
    if ends[0] != ends[1]:
        raise UndecidedError(f"`{own.name}` is not declared with the ranges that it has in the primal", theirs.span)
    if count == len(own.ranges):
        return None
    indices = [axis.index for axis in axes]
    entry = build.subscript(build.subscript(own.name, *indices[: len(own.ranges)]), *indices[len(own.ranges) :])
    member = Fold("vector", entry, tuple(axes[count:])) if axes[count:] else entry
    return Family(tuple(indices[:count]), member) if count else member
