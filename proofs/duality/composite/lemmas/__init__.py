"""Kernel proofs of what each record states. A proof runs when a problem first needs it."""
