"""Exact values for a claim's names, from data that leave out what is defined by recursion."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from proofs.language.errors import InputError
from proofs.language.scope import Scope
from proofs.language.syntax import Setting, Statement
from proofs.reading.arithmetic import UnknownError
from proofs.reading.data import check_data
from proofs.reading.operations import UndefinedError
from proofs.reading.recursion import defined_name, equations_in
from proofs.reading.recursive_values import completion


def values_of(setting: Setting, hypotheses: Sequence[Statement], data: Mapping[str, Any]) -> dict[str, Any]:
    """The data must meet the declarations. Whether they meet the hypotheses is not tested."""
    equations = list(equations_in(hypotheses))
    computed = set(map(defined_name, equations))
    free = Setting(setting.sizes, tuple(given for given in setting.givens if given.name not in computed))
    try:
        return completion(equations, Scope.of(replace(setting, assumptions=())))(
            check_data(free, data, exact=True).values
        )
    except (UndefinedError, UnknownError) as error:
        raise InputError(f"a recursion cannot be computed: {error}") from None
