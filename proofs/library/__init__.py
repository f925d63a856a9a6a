"""The built-in problems and proofs."""
