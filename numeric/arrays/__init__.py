"""Expressions in index notation, evaluated on whole arrays at once."""
