"""From the kernel's terms and formulas back to trees, in the user's names and vector notation.

Nothing here is trusted. Lowering what is read gives the same term again, which a caller can check.
"""

from proofs.readback.formulas import read_comparison, read_constraint, read_formula
from proofs.readback.terms import read_tensor, read_term

__all__ = ["read_comparison", "read_constraint", "read_formula", "read_tensor", "read_term"]
