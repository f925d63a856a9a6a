"""Use a theorem that was proved in another setting: give its names values, and prove its hypotheses here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from proofs import kernel
from proofs.kernel import Formula, KernelError, Symbol, Term, Theorem, Value
from proofs.language.build import ONE
from proofs.language.errors import InputError
from proofs.language.shapes import shape_of
from proofs.language.source import to_source
from proofs.language.syntax import Call, Declaration, Expr, Name, Node, Subscript
from proofs.meaning.lowering import INVERSE
from proofs.prover.deduction import derive
from proofs.prover.state import State, StepError
from proofs.prover.steps import Use
from proofs.tactics import Unproved, apply, cut
from proofs.tactics.logic import generalise_all

Described = Sequence[tuple[Node, Formula]]
"""The hypotheses of a theorem, each with the part of its file that it comes from."""


def transfer(theorem: Theorem, givens: Sequence[Declaration], described: Described, use: Use, state: State) -> Theorem:
    """The theorem for the names in scope. A name that the reason does not set keeps its spelling."""
    values = _values(theorem, givens, use, state)
    hypotheses = sorted(theorem.hypotheses, key=lambda hypothesis: hypothesis.key)

    def shown(hypothesis: Formula) -> Theorem:
        here = kernel.instantiate(hypothesis, values)
        try:
            return derive(here, state.everything)
        except Unproved:
            needed = state.statement_of(here)
            typed = next((node for node, formula in described if formula == hypothesis), needed)
            cause = f"the hypothesis `{to_source(typed)}` of `{use.name}` is not proved here"
            raise StepError(cause, use.span, state, needed) from None

    proofs = [shown(hypothesis) for hypothesis in hypotheses]
    if not values:
        return cut(theorem, *(proof for proof in proofs if proof.hypotheses != {proof.conclusion}))
    conclusion = kernel.instantiate(theorem.conclusion, values)
    for hypothesis in hypotheses:
        theorem = kernel.discharge(hypothesis, theorem)
    theorem = generalise_all(list(values), theorem)
    for symbol, value in values.items():
        theorem = kernel.specialise(theorem, value)
        if symbol.sort == "size" and isinstance(value, Term):
            theorem = apply(theorem, shown(kernel.ge(symbol(), 1)))
    return kernel.weaken(apply(theorem, *proofs), conclusion)


def _values(theorem: Theorem, givens: Sequence[Declaration], use: Use, state: State) -> dict[Symbol, Value]:
    """A value for each of the theorem's symbols that does not stand for itself here."""
    free = theorem.conclusion.free.union(*(hypothesis.free for hypothesis in theorem.hypotheses))
    symbols = sorted((symbol for symbol in free if symbol.name.isidentifier()), key=lambda symbol: symbol.key)
    written = dict(use.givens)
    for name, expr in use.givens:
        if name not in {symbol.name for symbol in symbols} | {given.name for given in givens}:
            raise InputError(f"`{use.name}` has no given `{name}`", expr.span)
    in_scope = state.names
    for given in givens:
        if given.name in written or given.name in in_scope:
            for size, extent in _sizes(given, written.get(given.name, Name(given.name)), state):
                written.setdefault(size, extent)
    values: dict[Symbol, Value] = {}
    for symbol in symbols:
        if symbol.name not in written and symbol.name not in in_scope:
            mend = f"Write {use.name}({symbol.name} := ...)."
            raise InputError(f"`{use.name}` needs a value for its `{symbol.name}`", use.span, mend)
        value = state.value(written.get(symbol.name, Name(symbol.name)))
        try:
            kernel.terms.check_value(symbol, value)
        except KernelError:
            raise InputError(f"the value for `{symbol.name}` of `{use.name}` has the wrong shape", use.span) from None
        if value != (symbol if symbol.arity else symbol()):
            values[symbol] = value
    return values | _inverses(free, written, state)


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
    if any(range_.low != ONE for range_ in (*ranges, *given.ranges)):
        return []
    member = Subscript(value, (ONE,) * len(ranges)) if ranges else value
    extents = [*(range_.high for range_ in ranges), *shape_of(state.expression(member), scope)]
    wanted = [*(range_.high for range_ in given.ranges), *given.shape]
    return [(size.text, extent) for size, extent in zip(wanted, extents, strict=False) if isinstance(size, Name)]
