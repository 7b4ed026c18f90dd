"""The cache serves a kernel again, but never after anything in it has changed."""

import importlib
import sys

import numba
import pytest

from axiomsearch.engine.jit import one_shot

SHAPES = """
from typing import NamedTuple
from axiomsearch.engine.jit import step

LOW, HIGH = 1, 2
SIZES = (10, 20)
SHIFT = 3

class Pair(NamedTuple):
    one: int
    other: int

@step
def scaled(x: int, by: int = 100) -> int:
    return x * by
"""
KERNELS = """
import shapes
from shapes import HIGH, LOW, SIZES, Pair, scaled
from axiomsearch.engine.jit import kernel

@kernel
def formula(pair: Pair) -> int:
    return scaled(pair.one) + HIGH - LOW + SIZES[1] + shapes.SHIFT
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Imports both files afresh. Gives the kernel's result, and how often it was compiled."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "formulas.py").write_text(KERNELS)

    def run(shapes=SHAPES):
        (tmp_path / "shapes.py").write_text(shapes)
        importlib.invalidate_caches()
        module, compiled = importlib.import_module("formulas"), []
        try:
            with one_shot(lambda: compiled.append(1)):
                return module.formula(module.Pair(one=1, other=5)), len(compiled)
        finally:
            del sys.modules["formulas"], sys.modules["shapes"]

    return run


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("one: int\n    other: int", "other: int\n    one: int", 124),
        ("LOW, HIGH = 1, 2", "LOW, HIGH = 2, 1", 122),
        ("(10, 20)", "(10, 30)", 134),
        ("SHIFT = 3", "SHIFT = 4", 125),
        ("x * by", "x + by", 125),
        ("int = 100", "int = 200", 224),
    ],
)
def test_a_change_in_another_file_compiles_anew(run, tmp_path, old, new, result):
    assert [run(), run(), run(SHAPES.replace(old, new))] == [(124, 1), (124, 0), (result, 1)]
    assert len(list(tmp_path.glob("__pycache__/*.nb?"))) == 2


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_file_is_replaced(run, tmp_path, suffix):
    run()
    (file,) = tmp_path.glob(f"__pycache__/*.{suffix}")
    file.write_bytes(file.read_bytes()[:40])
    assert [run(), run()] == [(124, 1), (124, 0)]


def test_with_nowhere_to_write_each_process_compiles(run, tmp_path):
    (tmp_path / "__pycache__").touch()
    assert [run(), run()] == [(124, 1), (124, 1)]


@pytest.mark.parametrize("name", ["_CacheLocator", "CompileResultCacheImpl", "Cache._load_overload"])
def test_if_numba_renames_a_private_name_kernels_compile_uncached(run, monkeypatch, name):
    run()
    monkeypatch.delitem(sys.modules, "axiomsearch.engine.jit.caching")
    monkeypatch.delattr(f"numba.core.caching.{name}")
    with pytest.warns(RuntimeWarning, match="compiles for itself"):
        assert run() == (124, 1)
