"""The most that a file may ask for. Anything beyond is refused as bad input."""

MAX_CHARACTERS = 500_000
"""Of a problem or a proof file."""
MAX_TOKENS = 10_000
"""Of one statement, with its continuation lines."""
MAX_NESTING = 100
"""Brackets, calls and operations inside one another; each factor of a product counts."""
MAX_DIGITS = 300
"""Of a number as it is written, and of its size: numbers lie between 1e-300 and 1e300."""
MAX_DEGREE = 64
"""Of a product or a power, multiplied out."""
MAX_INDICES = 12
"""Indices that are bound at one place."""
MAX_ENTRIES = 100_000_000
"""Of one given in a data file, and so of a size."""
