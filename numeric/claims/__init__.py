"""Numeric confirmation of claims: their own statements, evaluated on instances."""
