"""Run each test with the interpreter set as the command sets it."""

import functools
import os

import pytest

from proofs.interpreter import collect_rarely, with_room

collect_rarely()
# The tests have the cores already, and those in one process share what it has checked.
os.environ["ZEROGAP_JOBS"] = "1"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    item.runtest = functools.partial(with_room, item.runtest)
    return (yield)
