"""The convex and concave functions that a problem may use, one record each, and what the engine does with them."""
