import datetime

import numpy as np
import pytest
from naive import ALGORITHMS, T4, index_of, ranking

from axiomsearch.engine import AxiomSearchError, Index


@pytest.fixture(scope="module")
def index():
    index = Index.create(None, [{"id": "gone", "text": "x", "year": 2020, "tags": ["old"]}], fields=["text"])
    index.add(
        [
            {
                "id": "a",
                "text": "x",
                "year": 2020,
                "tags": ["red", "red", "blue"],
                "file": {"path": "/n/a.md"},
            },
            {"id": "b", "text": "x", "year": "2020", "open": True, "file": {"path": "/notes/b.md"}},
            {"id": "c", "text": "x y", "year": 1999.5, "tags": "red", "day": "2024-03-01", "open": 1},
            {"id": "d", "text": "x " + "long " * 500, "year": None, "big": 2**63 - 1, "n": [1, 10]},
        ]
    )
    index.delete("gone")
    return index


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ({}, "abcd"),
        ({"year": 2020}, "ab"),
        ({"year": np.int64(2020), "tags": "red"}, "a"),
        ({"year": "2020"}, "b"),
        ({"YEAR": 2020}, "ab"),
        ({"year": [1999.5, 3]}, "c"),
        ({"year": []}, ""),
        ({"year": range(1990, 2020)}, "c"),
        ({"year": {"gt": 1999.5, "lte": 2020}}, "ab"),
        ({"year": {"gt": 2020, "lt": 1990}}, ""),
        ({"n": {"gt": 2, "lt": 9}}, ""),
        ({"big": 2**63 - 2}, ""),
        ({"open": True}, "bc"),
        ({"day": {"gte": datetime.date(2024, 1, 1)}}, "c"),
        ({"file.path": {"prefix": "/n"}}, "ab"),
        ({"file.path": {"under": "/n/"}}, "a"),
        ({"id": {"a", "d", "gone"}}, "ad"),
        ({"text": {"prefix": "x long"}}, "d"),
        ({"absent": 1}, ""),
    ],
)
def test_where(index, where, ids):
    for algorithm in ALGORITHMS:
        assert "".join(sorted(index.search("x", where=where, algorithm=algorithm).ids)) == ids
    assert index.count(where=where) == len(ids)


@pytest.mark.parametrize(
    "where", ["year", {"year": None}, {"year": {"near": 1}}, {"year": {"gt": 1, "lt": "x"}}]
)
def test_a_bad_filter(index, where):
    with pytest.raises(AxiomSearchError):
        index.search("x", where=where)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_filter_applies_before_the_cut_and_changes_no_score(algorithm):
    index = Index.create(None, [{"id": n, "text": "x" + " y" * n, "year": 1921 + n} for n in range(100)])
    assert (
        ranking(index.search("x", 1, algorithm=algorithm, where={"year": 2020}))
        == ranking(index.search("x", 100))[-1:]
    )
    assert index_of(T4).search("cat", 4, algorithm=algorithm, where={"id": ["d0", "d1"]}).ids == ["d0"]


def test_counts_by_value(index):
    assert list(index.value_counts("tags").items()) == [("red", 2), ("blue", 1)]
    assert (
        index.value_counts("tags", "y")
        == index.value_counts("tags", where={"year": {"lt": 2000}})
        == {"red": 1}
    )


@pytest.mark.parametrize(
    ("query", "arguments", "reason", "suggestion"),
    [
        ("?!", {}, "no words", None),
        ("the of", {}, "only stop words", None),
        ("Retreival, zzzzqq", {}, "No document holds 'retreival', 'zzzzqq'", "retrieval, zzzzqq"),
        ("secrt", {}, "No document holds", None),
        ("retrieval", {"where": {"yaer": 1}}, "no document has a value in the field 'yaer'", None),
        ("retrieval", {"where": {"year": 2}}, "no document passes the filter on 'year'", None),
        ('"models retrieval"', {"syntax": True}, "as the query demands", None),
        ("zz*", {"syntax": True}, "starts that way", None),
    ],
)
def test_an_empty_result_says_why(query, arguments, reason, suggestion):
    texts = ["retrieval models", "secret", "other", "more"]
    index = Index.create(None, [{"id": text, "text": text, "year": 1} for text in texts])
    index.delete("secret")
    found = index.why_no_hits(query, **arguments)
    assert reason in found.reason and found.suggestion == suggestion


@pytest.mark.parametrize(
    ("values", "bound"), [(["9 kg", "10 kg"], "9 kg"), (["24-01-15", "23-12-31"], "2024-01-01")]
)
def test_amounts_with_units_and_unclear_years_are_not_guessed(values, bound):
    index = Index.create(None, [{"text": "x", "v": value} for value in values])
    with pytest.raises(AxiomSearchError, match=r"as-text|cannot read"):
        index.count(where={"v": {"gte": bound}})
