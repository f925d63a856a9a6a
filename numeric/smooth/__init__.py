"""Functions of one number that have no cone form, and conjugates: solved by tangents and Newton steps."""
