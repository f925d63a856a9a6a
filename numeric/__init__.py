"""Numbers: solvers, random instances, exact certificates and figures."""
