"""The infimum of a Lagrangian over the primal variables: linear, quadratic, or by a conjugate."""
