"""Proof files: their blocks, their checking, and the search for counterexamples."""
