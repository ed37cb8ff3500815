"""Holds the stand-ins to the real bindings, as far as those are installed."""

import ast
import re

import pytest

from tests.support import ROOT


def public_definitions(stand_in):
    """(class or None, name, parameters) for each function and method, whichever version has it."""
    for node in ast.parse((ROOT / "tests/stand_ins" / stand_in).read_text()).body:
        owner = node.name if isinstance(node, ast.ClassDef) else None
        for function in ast.walk(node):
            if isinstance(function, ast.FunctionDef) and not function.name.startswith("_"):
                yield owner, function.name, [argument.arg for argument in function.args.args]


def test_the_tensorrt_stand_in_has_the_signatures_of_8_5():
    trt = pytest.importorskip("tensorrt", reason="needs TensorRT's bindings, though no GPU")
    if not trt.__version__.startswith("8.5"):
        pytest.skip("only 8.5 has the methods of both 8.2 and 10")
    definitions = list(public_definitions("tensorrt.py"))
    assert len(definitions) > 20
    for owner, name, parameters in definitions:
        signature = getattr(getattr(trt, owner), name).__doc__.splitlines()[0]  # pybind11 writes it there
        assert re.findall(r"(\w+): ", signature) == parameters, signature


def test_the_pycuda_stand_in_has_nothing_that_pycuda_lacks(real_tensorrt):
    import pycuda.driver

    for owner, name, _ in public_definitions("pycuda/driver.py"):
        assert name == "require_context" or hasattr(
            getattr(pycuda.driver, owner) if owner else pycuda.driver, name
        )
