"""Reports: derive, check, confirm and write up."""
