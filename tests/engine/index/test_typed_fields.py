"""Term weights and vectors lie in the segments, under the same commits, deletions and merges as text."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.engine.index.schema import Budget

NUMBERS = st.floats(0, 100, width=32)
DOCUMENTS = st.fixed_dictionaries(
    {"id": st.sampled_from("abcdefgh"), "text": st.just("words")},
    optional={
        "impact": st.dictionaries(st.sampled_from(["x", "##y", "words"]), NUMBERS),
        "embedding": st.lists(NUMBERS, min_size=3, max_size=3),
    },
)


def typed_index(path=None):
    with Index.creating(path) as (index, change):
        change.declare_fields(weights=["impact"], vectors=["embedding"])
    return index


def stored(index):
    """Each live document's weights and vector, from the sections."""
    found = {}
    for part in index.statistics.parts:
        segment = part.segment
        own = [{"impact": {}, "embedding": None} for _ in range(segment.size)]
        for term in "x", "##y", "words":
            for doc, weight in zip(*segment.term_weights("impact", term), strict=True):
                own[doc]["impact"][term] = weight
        for doc, row in zip(*segment.vectors("embedding"), strict=True) if segment.vector_fields else ():
            own[doc]["embedding"] = row.tolist()
        live = np.flatnonzero(part.live)
        found |= dict(zip(segment.decode("id", live), map(own.__getitem__, live), strict=True))
    return found


@settings(max_examples=25)
@given(st.lists(st.lists(DOCUMENTS, max_size=6), max_size=5), st.sets(st.sampled_from("abc")))
def test_they_survive_any_history(commits, deleted):
    index = typed_index()
    index._budget = Budget(window=2)
    for documents in commits:
        index.add(documents)
    index.delete(deleted)
    last = {d["id"]: d for documents in commits for d in documents if d["id"] not in deleted}
    expected = {
        id: {"impact": d.get("impact", {}), "embedding": d.get("embedding")} for id, d in last.items()
    }
    assert stored(index) == expected
    index.compact()
    assert stored(index) == expected
    assert index.statistics.totals.length == index.count("words") == len(last)


def test_more_distinct_weights_than_codes_are_kept_exactly():
    weights = np.arange(70_000, dtype=np.float32).reshape(-1, 2) / 8
    index = typed_index()
    index.add({"impact": {"x": x, "##y": y}} for x, y in weights.tolist())
    docs, found = index.statistics.parts[0].segment.term_weights("impact", "##y")
    assert (docs.tolist(), found.tolist()) == (list(range(35_000)), weights[:, 1].tolist())


@pytest.mark.parametrize(
    "bad",
    [{"embedding": value} for value in ([1, 2, 3], [1, np.nan], [1e39, 1], "ab", [[1, 2]])]
    + [{"impact": value} for value in ({"x": -1}, {"x": "1"}, {"": 1}, ["x"])],
)
def test_a_bad_value_is_refused_by_name(bad, tmp_path):
    typed_index(tmp_path).add([{"embedding": np.ones(2)}])
    with pytest.raises(AxiomSearchError, match=f"document 2: .*{next(iter(bad))}"):
        Index.open(tmp_path).add([{}, bad])
