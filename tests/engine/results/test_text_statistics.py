import numpy as np
import pytest

from axiomsearch.engine import AxiomSearchError
from axiomsearch.engine.results.texts import TextStatistics
from axiomsearch.engine.statistics import Totals

DOCUMENTS = [
    {"_id": "w", "title": "The wind of", "text": "winds and SKU-4471-B wind", "year": 2020},
    {"_id": 7, "text": "the"},
    "solar wind",
]
BACKWARDS = np.array([2, 1, 0])


@pytest.fixture(scope="module")
def statistics():
    return TextStatistics(DOCUMENTS)


def test_documents_and_ids(statistics):
    assert statistics.fields == ("title", "text")
    assert statistics.ids(BACKWARDS) == ["2", "7", "w"]
    assert statistics.numbers(["7", "missing"]).tolist() == [1, -1]
    assert statistics.hits("wind")[0].document == DOCUMENTS[0]


def test_stop_words_take_a_position_and_codes_do_not(statistics):
    assert statistics.totals == Totals(3, 2, (1, 8))
    lengths, ends = statistics.field_sizes(BACKWARDS)
    assert lengths.tolist() == [[0, 2], [0, 0], [1, 6]]
    assert ends.tolist() == [[0, 2], [0, 1], [3, 9]]
    counts, starts, positions = statistics.occurrences(BACKWARDS, ["wind", "missing", "b"])
    assert counts.tolist() == [[1, 0, 0], [0, 0, 0], [3, 0, 1]]
    assert starts.tolist() == [0, 1, 1, 1, 1, 1, 1, 4, 4, 5]
    assert positions.tolist() == [1, 1, 3, 8, 7]


def test_frequencies_and_vectors(statistics):
    assert [row.tolist() for row in statistics.frequencies(["wind", "missing"])] == [[2, 0], [4, 0]]
    assert statistics.vocabulary_sizes(BACKWARDS).tolist() == [2, 0, 5]
    vectors = statistics.term_vectors(np.array([1, 2]))
    assert vectors.starts.tolist() == [0, 0, 2]
    rows = zip(
        vectors.names(vectors.terms), vectors.counts, vectors.frequencies.cf[vectors.terms], strict=True
    )
    assert sorted(rows) == [("solar", 1, 1), ("wind", 1, 4)]


@pytest.mark.parametrize(
    ("documents", "scores", "message"),
    [
        ("one text", None, "a list"),
        (["b", 3], None, "document 2: expected a text"),
        ([{"id": 1}, {"id": "1"}], None, "document 2: document 1 has the id"),
        ([{"id": 1.5}], None, "document 1: an id"),
        (["b"], [1, 2], "one for each"),
        (["b"], ["high"], "must be numbers"),
    ],
)
def test_bad_input(documents, scores, message):
    with pytest.raises(AxiomSearchError, match=message):
        TextStatistics(documents).hits("b", scores)
