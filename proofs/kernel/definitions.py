"""What each of the kernel's functions means, and how to define another. `exp` and `log` are known by citation."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from proofs.kernel.formulas import Formula, all_of, eq, exists, forall, ge, gt, implies, instantiate, le, lt, ne
from proofs.kernel.rules import Theorem, _theorem
from proofs.kernel.terms import (
    FUNCTIONS,
    Operand,
    Symbol,
    Term,
    _symbol,
    as_term,
    call,
    family,
    fresh,
    is_number,
    require,
    symbol,
)


def _by_cases(value: Term, *cases: tuple[Formula, Operand]) -> Formula:
    return all_of(*(implies(condition, eq(value, result)) for condition, result in cases))


def _power(base: Term, exponent: Term) -> Formula:
    cases: list[tuple[Formula, Operand]] = [
        (gt(base), call("exp", exponent * call("log", base))),
        (all_of(eq(base), ne(exponent)), 0),
        (eq(exponent), 1),
    ]
    if exponent.whole:
        cases.append((ge(exponent, 1), base * call("pow", base, exponent - 1)))
    return _by_cases(call("pow", base, exponent), *cases)


def _binomial(n: Term, k: Term) -> Formula:
    return _by_cases(
        call("binomial", n, k),
        (all_of(ge(n), eq(k)), 1),
        (gt(k, n), 0),
        (all_of(ge(n, 1), ge(k, 1)), call("binomial", n - 1, k - 1) + call("binomial", n - 1, k)),
    )


DEFINITIONS: dict[str, Callable[..., Formula]] = {
    "inv": lambda x: all_of(implies(ne(x), eq(x * call("inv", x), 1)), implies(eq(x), eq(call("inv", x)))),
    "abs": lambda x: _by_cases(call("abs", x), (ge(x), x), (le(x), -x)),
    "max": lambda x, y: _by_cases(call("max", x, y), (ge(x, y), x), (ge(y, x), y)),
    "sqrt": lambda x: all_of(ge(call("sqrt", x)), implies(ge(x), eq(call("sqrt", x) ** 2, x))),
    "floor": lambda x: all_of(le(call("floor", x), x), lt(x, call("floor", x) + 1)),
    "step": lambda x: _by_cases(call("step", x), (ge(x), 1), (lt(x), 0)),
    "delta": lambda x: _by_cases(call("delta", x), (eq(x), 1), (ne(x), 0)),
    "pow": _power,
    "binomial": _binomial,
}


def definition(function: str, *arguments: Operand) -> Theorem:
    """What `function` means at these arguments."""
    known = function in DEFINITIONS and FUNCTIONS[function] == len(arguments)
    require(known, f"there is no definition of {function} with {len(arguments)} arguments")
    return _theorem(DEFINITIONS[function](*map(as_term, arguments)))


_DESCRIBED: dict[Formula, int] = {}


def description(name: str, parameters: Sequence[Symbol], value: Symbol, formula: Formula) -> tuple[Symbol, Theorem]:
    """A function `f`, and `forall parameters: (exists value: P(value)) implies P(f(parameters))`.

    `P` may mention nothing else, and the same `P` always gives the same `f`. Indices of `value` come last in `f`.
    """
    parameters = tuple(parameters)
    distinct = len({*parameters, value}) == len(parameters) + 1
    require(parameters and all(map(is_number, parameters)) and distinct, "a definition needs distinct parameters")
    require(value.sort != "size" and not value.function, "a definition gives a number or a family")
    satisfiable = exists(value, formula)
    require(not (closed := forall(parameters, satisfiable)).free, "a definition can mention only its parameters")
    unique = f"{symbol(name).name}@{_DESCRIBED.setdefault(closed, len(_DESCRIBED))}"
    function = _symbol(unique, value.sort, len(parameters) + value.arity, value.symmetric, True)
    indices = [fresh() for _ in range(value.arity)]
    chosen = family(indices, function(*(each() for each in (*parameters, *indices))))
    return function, _theorem(forall(parameters, implies(satisfiable, instantiate(formula, {value: chosen}))))
