"""Exact and symbolic work: the language, the kernel, duality, proofs and the write-up."""
