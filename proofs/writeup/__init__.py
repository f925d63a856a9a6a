"""One document model and its printers."""
