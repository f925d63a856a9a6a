"""Methods for inequalities that are too dear for routine steps: calculus, intervals, sums of squares and tangents."""
