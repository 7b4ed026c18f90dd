import gzip
import json
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
from naive import interpreted

from axiomsearch.axioms import AXIOMS, CLASSIC, LEN, Features, preference_matrices
from axiomsearch.engine.results.texts import TextStatistics
from axiomsearch.engine.statistics import Frequencies

# The other four need labels or sentences, and meet their golden matrices in test_arguments.py.
NAMES = [name for name in CLASSIC if name not in ("ArgUC", "QTArg", "QTPArg", "aSL")]


class CaseStatistics(TextStatistics):
    """Twelve documents, with the N and df of the collection that they came from."""

    def __init__(self, case):
        super().__init__([" ".join(doc["tokens"]) for doc in case["docs"]], "whitespace")
        self.totals = replace(self.totals, documents=case["N"])
        self.df = case["df"]

    def frequencies(self, terms):
        df = np.array([self.df[term] for term in terms], np.int64)
        return Frequencies(df, df)


@pytest.fixture(scope="module")
def cases(shared):
    with gzip.open(shared / "data/axioms/golden.json.gz", "rt", encoding="utf-8") as file:
        cases = json.load(file)["cases"]
    assert len(cases) == 120
    return [
        (case, CaseStatistics(case).hits(" ".join(case["query"]), [doc["score"] for doc in case["docs"]]))
        for case in cases
    ]


@pytest.mark.parametrize("name", NAMES)
def test_every_cell_equals_the_specification(cases, name):
    for case, hits in cases:
        matrix = AXIOMS[name]().preferences(hits)
        assert matrix.dtype == np.int8
        assert matrix.tolist() == case["spec"][name], case["id"]


@pytest.mark.parametrize("mode", [nullcontext, interpreted], ids=["compiled", "interpreted"])
def test_shared_features_give_the_same_cells(cases, mode):
    for case, hits in cases:
        with mode():
            matrices = preference_matrices(hits, [AXIOMS[name]() for name in NAMES])
        assert [m.tolist() for m in matrices] == [case["spec"][name] for name in NAMES], case["id"]


def test_length_precondition(cases):
    for case, hits in cases:
        assert LEN().holds(Features(hits)).tolist() == case["len_mask"], case["id"]
