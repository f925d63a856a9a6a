"""The language of problems and claims."""
