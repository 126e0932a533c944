"""Every public function and method has a docstring, an inspectable signature and types."""

import ast
import functools
import inspect
from pathlib import Path

import pytest

import xpukern as xk

STUB = ast.parse((Path(xk.__file__).parent / "_core.pyi").read_text())


def declarations(body):
    return {
        node.target.id if isinstance(node, ast.AnnAssign) else node.name: node
        for node in body
        if isinstance(node, ast.AnnAssign | ast.FunctionDef | ast.ClassDef)
    }


def routine_of(member):
    """`xk.add` and the others that have `reduce` are partials of the C layer's functions."""
    return member.func if isinstance(member, functools.partial) else member


DECLARED = declarations(STUB.body)
FUNCTIONS = {
    f"{module.__name__}.{name}": routine_of(getattr(module, name))
    for module in (xk, xk.linalg, xk.fft, xk.random)
    for name in getattr(module, "__all__", dir(module))
    if inspect.isroutine(routine_of(getattr(module, name)))
    and (not name.startswith("_") or name.startswith("__array"))
}
METHODS = {
    name: getattr(xk.Array, name)
    for name in vars(xk.Array)
    if inspect.isroutine(getattr(xk.Array, name))
    and (not name.startswith("_") or name.startswith(("__array", "__dlpack")))
}


def stub_parameters(node):
    if isinstance(node, ast.AnnAssign):
        call = declarations(DECLARED[node.annotation.id].body)["__call__"]
        return stub_parameters(call)[1:]
    given = node.args
    listed = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    return [each.arg for each in listed if each]


def parameters(function):
    return list(inspect.signature(function).parameters)


@pytest.mark.parametrize("routines", [FUNCTIONS, METHODS], ids=["functions", "methods"])
def test_docstrings_and_signatures(routines):
    assert len(routines) > 40
    assert [name for name, each in routines.items() if not each.__doc__] == []
    for routine in routines.values():
        inspect.signature(routine)


def test_functions_have_types():
    for name, function in FUNCTIONS.items():
        if inspect.isbuiltin(function):
            assert stub_parameters(DECLARED[function.__name__]) == parameters(function), name
        else:
            assert {*parameters(function), "return"} == set(function.__annotations__), name


def test_the_stub_declares_exactly_the_public_members_of_array():
    members = declarations(DECLARED["Array"].body)
    assert [name for name in members.keys() ^ vars(xk.Array) if not name.startswith("_")] == []
    for name, method in METHODS.items():
        assert stub_parameters(members[name])[1:] == parameters(method)[1:], name
