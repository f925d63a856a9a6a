"""Any convex or concave function of one number, whoever wrote it, as a record made on the spot.

`reading` finds the function in a term, and `samples` guesses its shape from numbers. `pieces` cuts it where it is not
smooth and proves it convex. From that, `subgradients` and `conjugates` prove what `record` states.
"""
