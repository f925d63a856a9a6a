"""Trusted: what a text says, where it is defined, what must be proved, and that a theorem is that goal."""
