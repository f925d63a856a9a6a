"""The indicator of an interval, which is 0 on it. It stands for the declared bounds of a variable that is linear."""

from __future__ import annotations

from proofs.functions.record import Conjugate, Function

AT_LEAST = Function(
    "indicator of a half-line",
    "0",
    conjugate=Conjugate("p*s", ("s <= 0",)),
    proofs="at_least",
    subgradient=(("u > p", "s = 0"), ("u = p", "s <= 0")),
    domain=("u >= p",),
)

AT_MOST = Function(
    "indicator of a half-line",
    "0",
    conjugate=Conjugate("q*s", ("s >= 0",)),
    proofs="at_most",
    subgradient=(("u < q", "s = 0"), ("u = q", "s >= 0")),
    domain=("u <= q",),
    constants=("q",),
)

BETWEEN = Function(
    "indicator of an interval",
    "0",
    conjugate=Conjugate("max(p*s, q*s)"),
    proofs="between",
    subgradient=(("u > p", "s >= 0"), ("u < q", "s <= 0")),
    domain=("u >= p", "u <= q"),
    constants=("p", "q"),
    parameter=("p <= q",),
)

CENTRED = Function(
    "indicator of an interval",
    "0",
    conjugate=Conjugate("q*abs(s)"),
    proofs="centred",
    subgradient=(("u > -q", "s >= 0"), ("u < q", "s <= 0")),
    domain=("u >= -q", "u <= q"),
    constants=("q",),
    parameter=("q >= 0",),
)
