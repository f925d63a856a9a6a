"""Run each test with the interpreter set as the command sets it."""

import functools

import pytest

from proofs.interpreter import collect_rarely, with_room

collect_rarely()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    item.runtest = functools.partial(with_room, item.runtest)
    return (yield)
