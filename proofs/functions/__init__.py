"""What is known of each convex function: how it is typed, its conjugate, its cone form, and the proofs."""
