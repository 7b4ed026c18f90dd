"""Kernels give the same compiled as interpreted, and refuse arrays that they would misread."""

import os
import subprocess
import sys
from array import array
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiomsearch.engine.jit import Lazy, Table, checking_bounds, is_interpreting, kernel, one_shot, step
from axiomsearch.engine.jit.arrays import F32, F64, I64, U8, U16
from axiomsearch.engine.jit.primitives import (
    bits_float,
    copy_bytes,
    eight,
    float_bits,
    lanes_at_least,
    list_bits,
    load_word,
    popcount,
    prefetch,
)


class Row(NamedTuple):
    counts: U8
    weights: F64


@step
def weighted(row: Row) -> float:
    total = 0.0
    for i in range(len(row.counts)):
        total += row.counts[i] * row.counts[i] * row.weights[i]
    return total


@kernel
def add_rows(rows: Table[Row], extra: F64) -> float:
    total = extra[1:][0]
    for number in range(len(rows)):
        total += weighted(rows[number])
    return total


@kernel
def use_primitives(data: U8, values: F32, places: U16, out: I64) -> None:
    word = load_word(data, 3)
    prefetch(data, 1000)
    list_bits(word, 100, places)
    out[0] = word
    out[1] = popcount(word)
    out[2] = eight(data, 2)[7]
    out[3] = float_bits(bits_float(float_bits(values[0])))
    out[4] = lanes_at_least(values, 1, 0.5)


ROWS = Table([Row(np.array([200, 3], np.uint8), np.array([1.0, 0.5])), Row(np.ones(1, np.uint8), np.ones(1))])


@pytest.mark.parametrize("run", [add_rows, add_rows.interpreted])
def test_tables_steps_slices_and_small_integers(run):
    assert run(ROWS, np.array([9.0, 2.0])) == run(ROWS, array("d", [9, 2])) == 2 + 40_000 + 4.5 + 1


@pytest.mark.parametrize("run", [use_primitives, use_primitives.interpreted])
def test_primitives_agree_with_numpy(run):
    for rng in map(np.random.default_rng, range(20)):
        data = rng.integers(0, 256, 16, np.uint8)
        values = np.append(rng.normal(size=64), 0).astype(np.float32)
        places, out = np.zeros(128, np.uint16), np.zeros(5, np.int64)
        run(data, values, places, out)
        bits = np.flatnonzero(np.unpackbits(data[3:11], bitorder="little"))
        lanes = np.packbits(values[1:] >= 0.5, bitorder="little").view("<i8")[0]
        assert out.tolist() == [data[3:11].view("<i8")[0], len(bits), data[9], values.view("i4")[0], lanes]
        assert places[: len(bits)].tolist() == (bits + 100).tolist()


@pytest.mark.parametrize(
    "extra",
    [np.ones(2, kind) for kind in ("i8", "f4", ">f8", "c8", object)] + [np.ones(4)[::2], [1.0, 2.0], None],
    ids=repr,
)
def test_an_array_of_another_type_or_layout_is_refused(extra):
    with pytest.raises((TypeError, ValueError)):
        add_rows(ROWS, extra)


@kernel(cost=lambda micros: micros)
def first_of(values: I64, micros: float) -> int:
    return int(values[0])


class Counted(Lazy):
    wholes = 0

    def __getitem__(self, index):
        return 7

    def whole(self):
        self.wholes += 1
        return np.array([7])


def test_a_one_off_request_changes_to_compiled_code_once():
    values = Counted()
    with one_shot() as request:
        seen = [(first_of(values, micros), values.wholes) for micros in (400_000.0, 400_000.0, 0.0)]
    assert (seen, request.interpreted, request.compiled) == ([(7, 0), (7, 1), (7, 2)], 1, 2)
    assert not is_interpreting()


@kernel
def reach(data: U8, way: int, at: int) -> int:
    if way == 0:
        return int(data[at])
    if way == 1:
        data[at] = 1
    elif way == 2:
        return len(data[at + 1 :])
    elif way == 3:
        return load_word(data, at - 7)
    else:
        copy_bytes(data, at - 1, data, 0, 2)
    return 0


@pytest.mark.parametrize("way", range(5))
def test_checked_kernels_stop_at_the_ends_of_an_array(way):
    data = np.zeros(48, np.uint8)[16:32]
    with checking_bounds():
        reach(data, way, 15)
        for at in 16, -2:
            with pytest.raises(IndexError):
                reach(data, way, at)


@given(st.integers(16, 30))
def test_property_tests_are_checked(at):
    with pytest.raises(IndexError):
        reach(np.zeros(48, np.uint8)[:16], 0, at)


def test_searching_works_with_numba_switched_off():
    code = """
from axiomsearch.axioms import rerank
from axiomsearch.engine import Index
index = Index.create(None, [{"id": n, "text": "red " * (n % 7) + "kite " * (n % 3)} for n in range(80)])
index.delete([5])
for algorithm in "auto", "maxscore", "wand":
    for query in "red kite", '"red kite"', "+red +kite":
        hits = index.search(query, 5, algorithm=algorithm, syntax=True)
        print(hits, hits[0].snippet(), rerank(hits).ids)
"""
    printed = [
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"NUMBA_DISABLE_JIT": off})
        for off in "10"
    ]
    assert printed[0] == printed[1] and b"kite" in printed[0]
