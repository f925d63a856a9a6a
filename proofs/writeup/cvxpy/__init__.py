"""A problem as the source of a Python module for CVXPY. zerogap itself never imports CVXPY."""
