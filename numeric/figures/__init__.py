"""The figures of a report, drawn from the same runs as its tables."""
