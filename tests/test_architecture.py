"""The layers import one way, and only the kernel makes theorems."""

import ast
import re
import sys
from pathlib import Path

import pytest

import numeric
import proofs

ROOT = Path(__file__).parent.parent
PACKAGES = """exports interpreter kernel language parallel meaning readback algebra tactics reading latex prover
functions duality library writeup"""
LAYERS = [f"proofs.{name}" for name in PACKAGES.split()]
LAYERS += ["proofs", "numeric", "cli"]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(path.read_text("utf-8"))
    for path in [*ROOT.glob("proofs/**/*.py"), *ROOT.glob("numeric/**/*.py"), ROOT / "cli.py"]
}


def layer(module):
    return next((rank for rank, name in enumerate(LAYERS) if f"{module}.".startswith(f"{name}.")), None)


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    upward = [
        (module, name)
        for module, tree in SOURCES.items()
        for name in imports(tree)
        if (layer(name) or 0) > layer(module)
    ]
    assert upward == []


def test_the_kernel_uses_only_the_standard_library():
    used = {name for module, tree in SOURCES.items() if module.startswith("proofs.kernel") for name in imports(tree)}
    assert {name.split(".")[0] for name in used if not name.startswith("proofs.kernel")} <= sys.stdlib_module_names


def imported_by(package):
    """The modules of a package, and all of zerogap's that they import, however indirectly."""
    found, waiting = set(), [module for module in SOURCES if module.startswith(f"{package}.")]
    while waiting:
        found.add(module := waiting.pop())
        modules = {name if name in SOURCES else name.rpartition(".")[0] for name in imports(SOURCES[module])}
        waiting += modules.intersection(SOURCES) - found
    return found


def test_the_meaning_of_a_text_rests_on_nothing_but_the_kernel_and_the_language():
    layers = {module.split(".")[1] for module in imported_by("proofs.meaning")}
    assert layers == {"kernel", "language", "meaning"}


def test_the_manual_lists_exactly_the_trusted_files():
    tables = re.findall(r"\| In `proofs/(\w+)` \|(.*?)\n\n", (ROOT / "docs" / "trust.md").read_text("utf-8"), re.DOTALL)
    listed = {f"proofs.{folder}.{name}" for folder, rows in tables for name in re.findall(r"`(\w+)\.py`", rows)}
    files = {module for module in imported_by("proofs.meaning") if module.count(".") == 2}
    assert listed == {module for module in files if not module.startswith("proofs.kernel")}


def test_nothing_outside_the_kernel_reaches_into_it():
    private = {"_theorem", "_new", "_intern", "_coefficients", "_bound", "_body", "__new__", "__dict__", "bound_symbol"}
    for module, tree in SOURCES.items():
        if not module.startswith("proofs.kernel"):
            names = {name.split(".")[-1] for name in imports(tree) if name.startswith("proofs.kernel")}
            names |= {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)} - {"_new", "_body"}
            assert names.isdisjoint(private), module


def test_no_text_is_evaluated_and_no_check_is_an_assertion():
    for module, tree in SOURCES.items():
        nodes = list(ast.walk(tree))
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        assert {getattr(function, "id", None) for function in called}.isdisjoint({"eval", "exec", "compile"}), module
        names = {getattr(function, "id", None) or getattr(function, "attr", None) for function in called}
        assert names.isdisjoint({"sympify", "parse_expr", "lambdify"}), module
        assert not any(isinstance(node, ast.Assert) for node in nodes), module


@pytest.mark.parametrize("package", [proofs, numeric])
def test_every_public_name_loads_and_is_documented(package):
    manual = (ROOT / "docs" / "api.md").read_text("utf-8")
    for name in package.__all__:
        assert callable(getattr(package, name))
        assert f"`{name}" in manual
