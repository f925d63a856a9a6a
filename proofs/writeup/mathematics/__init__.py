"""Formulas as marks on a line, and those marks as LaTeX, MathML or plain characters."""
