"""Taking variables out of a problem without changing its optimal value."""
