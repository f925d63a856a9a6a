"""Use a theorem that was proved in another setting: give its names values, and prove its hypotheses here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from proofs import kernel
from proofs.kernel import Formula, KernelError, Symbol, Theorem, Value
from proofs.language.build import ONE
from proofs.language.errors import InputError
from proofs.language.functions import differentiated, gradient_name
from proofs.language.shapes import shape_of
from proofs.language.source import to_source
from proofs.language.syntax import Call, Declaration, Definition, Expr, Name, Node, Signature, Subscript
from proofs.meaning.lowering import INVERSE, symbol_name
from proofs.meaning.unfolding import unfold
from proofs.prover.deduction import derive
from proofs.prover.functions import function_value
from proofs.prover.state import State, StepError
from proofs.prover.steps import Use
from proofs.tactics import Unproved
from proofs.tactics.codes import by_decoding, decoded
from proofs.tactics.logic import at_values

Described = Sequence[tuple[Node, Formula]]
"""The hypotheses of a theorem, each with the part of its file that it comes from."""


def transfer(
    theorem: Theorem, givens: Sequence[Declaration | Signature], described: Described, use: Use, state: State
) -> Theorem:
    """The theorem for the names in scope. A name that the reason does not set keeps its spelling."""
    values = _values(theorem, givens, use, state)

    def shown(hypothesis: Formula) -> Theorem:
        here = kernel.instantiate(hypothesis, values)
        try:
            return by_decoding(here, state.background, lambda goal: derive(goal, state.everything))
        except Unproved:
            needed = state.statement_of(here)
            typed = next((node for node, formula in described if formula == hypothesis), needed)
            cause = f"the hypothesis `{to_source(typed)}` of `{use.name}` is not proved here"
            raise StepError(cause, use.span, state, needed) from None

    instance = at_values(theorem, values, shown)
    return decoded(instance, state.background) if values else instance


def _values(theorem: Theorem, givens: Sequence[Declaration | Signature], use: Use, state: State) -> dict[Symbol, Value]:
    """A value for each of the theorem's symbols that does not stand for itself here."""
    free = theorem.conclusion.free.union(*(hypothesis.free for hypothesis in theorem.hypotheses))
    plain = (symbol for symbol in free if symbol.name.isidentifier() and not symbol.function)
    symbols = sorted(plain, key=lambda symbol: symbol.key)
    written = dict(use.givens)
    for name, expr in use.givens:
        if name not in {symbol.name for symbol in symbols} | {given.name for given in givens}:
            raise InputError(f"`{use.name}` has no given `{name}`", expr.span)
    in_scope, values = state.names, dict[Symbol, Value]()
    for given in givens:
        if isinstance(given, Signature):
            for symbol in (each for each in free if each.function and each.name == symbol_name(given.name)):
                function = _function(given, written, use, state)
                values |= _checked(symbol, function_value(function, state, use.span), given.name, use)
                own = (size for each in unfold(function, state.definitions).parameters for size in each.shape)
                pairs = zip((size for each in given.spaces for size in each.sizes), own, strict=False)
                written = {size.text: extent for size, extent in pairs if isinstance(size, Name)} | written
        elif (given.ranges or given.shape) and (given.name in written or given.name in in_scope):
            for size, extent in _sizes(given, written.get(given.name, Name(given.name)), state):
                written.setdefault(size, extent)
    for symbol in symbols:
        if symbol.name not in written and symbol.name not in in_scope:
            mend = f"Write {use.name}({symbol.name} := ...)."
            raise InputError(f"`{use.name}` needs a value for its `{symbol.name}`", use.span, mend)
        values |= _checked(symbol, state.value(written.get(symbol.name, Name(symbol.name))), symbol.name, use)
    return values | _inverses(free, written, state)


def _checked(symbol: Symbol, value: Value, name: str, use: Use) -> dict[Symbol, Value]:
    try:
        kernel.terms.check_value(symbol, value)
    except KernelError:
        mend = "It must be symmetric as it is written, as (M + M')/2 is." if symbol.symmetric else None
        raise InputError(f"the value for `{name}` of `{use.name}` has the wrong shape", use.span, mend) from None
    return {} if value == (symbol if symbol.arity else symbol()) else {symbol: value}


def _function(given: Signature, written: Mapping[str, Expr], use: Use, state: State) -> Definition:
    """What stands for a given function. A gradient that is not set is that of what stands for its function."""
    of = None if given.name in written else differentiated(given.name)
    named = written.get(of or given.name, Name(of or given.name))
    name = (gradient_name(named.text) if of else named.text) if isinstance(named, Name) else None
    for definition in state.definitions:
        if definition.name == name and definition.parameters:
            return definition
    mend = f"Write {use.name}({given.name} := g), where g is the name of a given or a defined function."
    raise InputError(f"`{use.name}` needs a function for its `{given.name}`", use.span, mend)


def _inverses(symbols: Iterable[Symbol], written: Mapping[str, Expr], state: State) -> dict[Symbol, Value]:
    """For the inverse of each matrix that is set, the inverse of its value."""
    matrices = {each: written.get(each.name.removeprefix(INVERSE)) for each in symbols if each.name.startswith(INVERSE)}
    values: dict[Symbol, Value] = {}
    for symbol, matrix in matrices.items():
        if matrix is not None and symbol.arity == 2:
            with suppress(KernelError):
                kernel.terms.check_value(symbol, value := state.value(Call("inv", (matrix,))))
                values[symbol] = value
    return values


def _sizes(given: Declaration, value: Expr, state: State) -> list[tuple[str, Expr]]:
    """The sizes in a given's declaration, each with what the given's value has in its place."""
    scope, ranges = state.environment.scope, state.ranges_of(value)
    starts = [[range_.low for range_ in each if range_.low != ONE] for each in (ranges, given.ranges)]
    if starts[0] != starts[1]:
        return []
    member = Subscript(value, (ONE,) * len(ranges)) if ranges else value
    extents = [*(range_.high for range_ in ranges), *shape_of(state.expression(member), scope)]
    wanted = [*(range_.high for range_ in given.ranges), *given.shape]
    return [(size.text, extent) for size, extent in zip(wanted, extents, strict=False) if isinstance(size, Name)]
