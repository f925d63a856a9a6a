"""Random data for a problem, which meet its declarations and assumptions."""
