"""Optimal solutions of linear and quadratic programs in rational arithmetic."""
