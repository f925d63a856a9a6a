"""What SymPy works out: derivatives, stationary points, factors, sums and counts.

Nothing here is trusted. SymPy proposes, and whoever uses an answer has the kernel check it.

Each module of this package imports SymPy, which takes longer than most proofs. So code that seldom needs one imports it
where it is called.
"""

from proofs.kernel import KernelError


class AlgebraError(KernelError):
    """A term is too large to give to SymPy, or SymPy has no answer that can be written as a term."""
