"""Comparing a dual that was derived by hand with the derived one."""
