"""What an experiment hands over."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from proofs.reading.evaluation import Values

Witnesses = Callable[[Values], Iterable[Sequence[Any]]]
"""From the values so far, the tuples to try for the names of one quantifier."""


@dataclass(frozen=True)
class ClaimInstance:
    """Exact data for a result's givens, and values for its quantifiers over infinitely many."""

    data: Mapping[str, Any]
    regime: str
    witnesses: Mapping[str, Witnesses] = field(default_factory=dict)
    """Under keys such as `"exists v b s"`: the quantifier and its declared names, as the statement spells them."""
    checks: Mapping[str, bool] = field(default_factory=dict)
    """What else the experiment tested, by name. Each has to be true."""
    measures: Mapping[str, float] = field(default_factory=dict)
    """Figures to report: the largest of each in each regime."""
    stages: Sequence[Mapping[str, Any]] = ()
    """The data as they were at earlier steps of a run. The conclusion is evaluated on each of these too."""


Experiment = Callable[[np.random.Generator], Iterator[ClaimInstance]]
"""An endless supply of instances, which goes round its regimes."""
