import random

import pytest
from naive import T4, index_of, random_index, random_text, ranking

from axiomsearch.axioms import rerank
from axiomsearch.engine import AxiomSearchError, Index, Shards, open_collection


@pytest.mark.parametrize("scorer", ["bm25", "bm25f:title=2", "lucene", "ql", "bm25-adpt"])
def test_shards_equal_one_index_of_all_their_documents(scorer):
    rng = random.Random(4)
    indexes, corpora = zip(*(random_index(rng, 150, 80) for _ in range(3)), strict=True)
    shards = Shards([*indexes, Index.create(None, analyzer="whitespace")])
    whole = Index.create(None, [document for corpus in corpora for document in corpus], analyzer="whitespace")
    assert len(shards) == len(whole) < sum(map(len, indexes))  # some ids are in two shards
    for query in (random_text(rng, 80, 5) for _ in range(8)):
        ours, theirs = shards.search(query, 30, scorer), whole.search(query, 30, scorer)
        assert ranking(ours) == ranking(theirs)
        assert rerank(ours).ids == rerank(theirs).ids
        assert [hit.highlights() for hit in ours] == [hit.highlights() for hit in theirs]


def test_a_folder_of_indexes_opens_as_one_and_follows_their_commits(tmp_path):
    index_of(T4[:2], path=tmp_path / "a")
    other = Index.create(tmp_path / "b", analyzer="whitespace")
    shards = open_collection(tmp_path)
    other.add([{"id": "d2", "text": T4[2]}, {"id": "d3", "text": T4[3]}])
    assert shards.refresh() and ranking(shards.search("cat")) == ranking(index_of(T4).search("cat"))


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ({}, {"analyzer": "german"}, "one analyzer"),
        ({"fields": "ab"}, {"fields": "ba"}, "same order"),
        ({}, {}, "auto:1"),
    ],
)
def test_shards_that_do_not_fit_together(first, second, cause):
    settings = (
        {name: list(v) if name == "fields" else v for name, v in own.items()} for own in (first, second)
    )
    with pytest.raises(AxiomSearchError, match=cause):
        Shards(Index.create(None, [{"a": "x", "b": "y"}], **own) for own in settings)
