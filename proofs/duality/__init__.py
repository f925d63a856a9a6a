"""Lagrangian duals, KKT conditions and the comparison of two duals."""
