"""A long session keeps no term that it has no more use for."""

import gc
import weakref

from proofs.kernel import call, fresh, ge, terms


def test_a_term_is_freed_once_only_the_table_of_terms_knows_it():
    x = fresh("x", "real")
    term = call("exp", x() + 1) * x() - 2
    kept = x() + 3
    assert ge(term).negation.term is -term
    dropped = [weakref.ref(each) for each in (term, *term.atoms) if each is not x().atoms[0]]
    del term
    for each in vars(terms).values():
        getattr(each, "cache_clear", lambda: None)()
    gc.collect()
    assert [each() for each in dropped] == [None, None]
    assert 3 + x() is kept
