"""Optimal, unattained, infeasible or unbounded: solvers propose, and each status is checked before it is given."""
