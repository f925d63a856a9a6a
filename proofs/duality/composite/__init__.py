"""Terms that apply a convex function: each gets a variable of its own, and its minimum is a conjugate."""
