"""Whole files and their data: reading them, refusing faulty ones, and evaluating their expressions exactly."""
