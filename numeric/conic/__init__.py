"""The compiler from a convex problem and its data to a cone program, and the solver behind it."""
