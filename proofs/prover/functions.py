"""Putting a function in the place of a given one: in an earlier result, in an example and in data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from proofs import kernel
from proofs.kernel import Term, Value, call, family, fresh
from proofs.language.dimensions import described, same_shape
from proofs.language.errors import InputError, Source, Span
from proofs.language.functions import given_function
from proofs.language.parser import parse_mapping
from proofs.language.scope import Scope
from proofs.language.shapes import shape_of
from proofs.language.syntax import Call, Declaration, Definition, Expr, Name
from proofs.language.tokens import plain_name, whole
from proofs.language.trees import all_names, fresh_name, substitute
from proofs.meaning.lowering import lower, lower_tensor, symbol_name
from proofs.meaning.unfolding import unfold
from proofs.prover.state import State


def function_value(definition: Definition, state: State, span: Span) -> Value:
    """The kernel's value for a function. A vector comes to it as a code, whose entries the body reads."""
    if function := given_function(definition):
        arity = len(function.spaces) + len(function.values.sizes)
        return kernel.symbol(symbol_name(function.name), arity=arity, function=True)
    plain = all(type(each) is Declaration and not each.whole and not each.ranges for each in definition.parameters)
    if not plain or not isinstance(definition.body, Expr):
        raise InputError(f"`{definition.name}` is not a function of real numbers, vectors or matrices", span)
    environment, codes, names = state.environment, [], []
    for parameter in unfold(definition, state.definitions).parameters:
        codes.append(code := fresh("code", "real"))
        indices, entry = [fresh() for _ in parameter.shape], code()
        for size, index in zip(parameter.shape, indices, strict=True):
            entry = call("entry", entry, lower(size, environment), index())
        names.append(Name(fresh_name(parameter.name, state.names | environment.scope.names)))
        value: Value = family(indices, entry) if indices else entry
        environment = environment.bind(Declaration(names[-1].text, shape=parameter.shape), value)
    result = lower_tensor(unfold(Call(definition.name, tuple(names)), state.definitions), environment)
    place = [fresh("k", "real") for _ in result.sizes]
    at: list[Term] = [call("floor", each()) for each in place]
    return family([*codes, *place], result.at(*at))


def with_functions(
    definitions: Sequence[Definition], data: Mapping[str, Any], scope: Scope
) -> tuple[tuple[Definition, ...], dict[str, Any]]:
    """The definitions with each given function as the data spell it, such as `u -> norm(u)^2`; and the other data."""
    rest, written = {plain_name(name): value for name, value in data.items()}, list[Definition]()
    for definition in definitions:
        if function := given_function(definition):
            text = rest.pop(function.name, None)
            if not isinstance(text, str | Span):
                mend = f"Give it in the form `{', '.join(each.name for each in definition.parameters)} -> ...`."
                raise InputError(f"the data have no function `{function.name}`", function.span, mend)
            place = text if isinstance(text, Span) else whole(Source(f"the data's `{function.name}`", text))
            definition = _spelled(definition, place, written, scope)
            shape = shape_of((plain := unfold(definition, written)).body, scope.declare(*plain.parameters))  # type: ignore[arg-type]
            if not same_shape(shape, unfold(function.values, written).sizes):
                raise InputError(f"`{function.name}` cannot give {described(definition.body, shape)}", place)  # type: ignore[arg-type]
        written.append(definition)
    return tuple(written), rest


def _spelled(standing: Definition, place: Span, earlier: Sequence[Definition], scope: Scope) -> Definition:
    names, body = parse_mapping(place)
    if len(names) != len(standing.parameters) or len(set(names)) < len(names):
        raise InputError(f"`{standing.name}` needs one name for each of its arguments", place)
    taken, parameters = {*scope.names, *all_names(standing, body)}, list[Declaration]()
    for name, parameter in zip(names, standing.parameters, strict=True):
        parameters.append(replace(parameter, name=fresh_name(name, taken)))
        taken.add(parameters[-1].name)
    body = substitute(body, {name: Name(each.name) for name, each in zip(names, parameters, strict=True)})
    return replace(standing, body=body, parameters=tuple(parameters))
