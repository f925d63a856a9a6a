"""Collect garbage at the pace that the command does. At Python's own, a fifth of the tests' time goes on it."""

import gc

gc.set_threshold(1_000_000, 50, 100)
