import gzip
import json
import math

import numpy as np
import pytest

from axiomsearch.axioms import ORACLE, rerank
from axiomsearch.engine import AxiomSearchError, TextStatistics

HITS = TextStatistics(["a", "b", "c"]).hits("a")


def test_every_cell_equals_the_specification(shared):
    with gzip.open(shared / "data/axioms/golden.json.gz", "rt", encoding="utf-8") as file:
        cases = [case for case in json.load(file)["cases"] if "ORACLE" in case["spec"]]
    assert len(cases) == 84
    for case in cases:
        hits = TextStatistics([" ".join(doc["tokens"]) for doc in case["docs"]], "whitespace").hits("")
        oracle = ORACLE(dict(enumerate(doc["relevance"] for doc in case["docs"])))
        assert oracle.preferences(hits).tolist() == case["spec"]["ORACLE"], case["id"]


def test_unjudged_documents():
    grades = {"1": -1, "2": 2}
    assert rerank(HITS, ORACLE(grades, unjudged=0)).ids == ["2", "0", "1"]
    for oracle in ORACLE(grades, unjudged=None), ORACLE(grades | {"0": math.nan}):
        assert oracle.preferences(HITS).tolist() == [[0, 0, 0], [0, 0, -1], [0, 1, 0]]
    with pytest.raises(AxiomSearchError, match="no grade for '0'"):
        ORACLE(grades).preferences(HITS)


def test_prints_as_the_call_that_rebuilds_it():
    oracle = ORACLE({7: np.int64(2), "x": math.nan}, unjudged=0)
    assert repr(oracle) == "ORACLE(labels={'7': 2.0, 'x': None}, unjudged=0.0)"


@pytest.mark.parametrize("labels", [[1, 2], {"q": {"d": 1}}, {"d": "high"}, {"d": math.inf}])
def test_bad_labels(labels):
    with pytest.raises(AxiomSearchError, match="ORACLE"):
        ORACLE(labels)
