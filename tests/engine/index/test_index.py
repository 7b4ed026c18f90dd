import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from naive import T4, close, documents, index_of, interpreted, ranking

from axiomsearch.engine import AxiomSearchError, Index, TextStatistics


def test_a_second_batch_adds_to_the_first(tmp_path):
    Index.create(tmp_path / "i", documents(T4)[:2])
    assert Index.open(tmp_path / "i").add(documents(T4)[2:]) == (2, 0, 0)
    assert ranking(Index.open(tmp_path / "i").search("cat")) == close(("d2", 0.355460), ("d0", 0.330070))


def test_a_known_id_replaces_its_document():
    index = Index.create(None, [{"id": "a", "text": "old"}])
    assert index.add([{"_id": "a", "text": "newer"}, {"ID": "a", "text": "new"}]) == (0, 2, 0)
    assert (len(index), index.search("old newer").ids, index.search("new").ids) == (1, [], ["a"])


def test_documents_come_back_as_given():
    given = {
        "id": np.int64(7),
        "text": "kite",
        "n": 1.5,
        "pairs": {(1, 2): [3]},
        "none": None,
        "raw": b"\0",
        "meta": {1: ["ü", True]},
    }
    hit = Index.create(None, [given]).search("kite")[0]
    assert (hit.id, hit.document) == ("7", given)


def test_a_generator_may_reuse_its_dict():
    def stream():
        document = {}
        for number, text in enumerate(T4):
            document.update(id=number, text=text)
            yield document

    assert Index.create(None, stream()).search("cat").ids == ["2", "0"]


def test_generated_ids_replace_nothing_and_are_never_reused():
    index = Index.create(None, [{"text": "x"}, {"id": "auto:1", "text": "x"}, {"id": None, "text": "x"}])
    first = set(index.search("x").ids)
    index.delete(first)
    index.add([{"text": "x"}])
    assert len(first | set(index.search("x").ids)) == 4


def test_fields_are_discovered_or_named():
    corpus = [
        {"_id": "kite", "body": "red", "meta": {"tags": ["hawk"]}},
        {"_id": "2", "title": "late", "n": 3},
    ]
    index = Index.create(None, corpus)
    assert (index.fields, index.search("kite hawk").ids, index.search("late").ids) == (
        ("title", "body"),
        [],
        ["2"],
    )
    named = Index.create(None, corpus, fields=["meta.tags"])
    assert (named.search("red late").ids, named.search("hawk").ids) == ([], ["kite"])


def test_no_cap_on_count_length_or_position():
    statistics = index_of(["x " * 70_000 + "y", "y" * 100_000]).statistics
    found = statistics.occurrences(np.array([0, 1]), ["x", "y", "y" * 100_000])
    assert found.counts.tolist() == [[70_000, 1, 0], [0, 0, 1]]
    assert found.positions.tolist() == [*range(70_001), 0]
    assert statistics.lengths(np.array([0, 1])).tolist() == [70_001, 1]


def test_more_codes_than_a_window_holds():
    rng = random.Random(0)
    corpus = [
        {"id": str(n), **{f: " ".join(rng.choices("abcdefghijkl", k=rng.randint(1, 90))) for f in "xyz"}}
        for n in range(5000)
    ]
    index = Index.create(None, corpus, analyzer="whitespace")
    assert len(index.statistics.parts[0].segment.file["window_codes"]) > 1
    hits = index.search("a b", 5000, "bm25f:x=2")
    halves = Index.create(None, corpus[:1700], analyzer="whitespace")
    halves.add(corpus[1700:3400])
    halves.add(corpus[3400:])
    assert ranking(hits) == ranking(halves.search("a b", 5000, "bm25f:x=2", "exhaustive"))


def spelled_vectors(statistics, docs):
    starts, terms, counts, (df, cf), names = statistics.term_vectors(docs)
    cells = list(zip(names(terms), counts.tolist(), df[terms].tolist(), cf[terms].tolist(), strict=True))
    return [sorted(cells[a:b]) for a, b in pairwise(starts)]


def assert_same_statistics(index, corpus, rng):
    ours, reference = index.statistics, TextStatistics(corpus, "english", index.fields)
    ids = rng.sample([document["id"] for document in corpus], 25)
    docs, rows, terms = ours.numbers(ids), reference.numbers(ids), ["w1", "w2", "w9", "w-1", "absent"]
    assert ours.totals == reference.totals
    assert (ours.ids(docs), ours.documents(docs)) == (ids, reference.documents(rows))
    np.testing.assert_equal(ours.frequencies(terms), reference.frequencies(terms))
    np.testing.assert_equal(ours.field_sizes(docs), reference.field_sizes(rows))
    np.testing.assert_equal(ours.occurrences(docs, terms), reference.occurrences(rows, terms))
    np.testing.assert_equal(ours.vocabulary_sizes(docs), reference.vocabulary_sizes(rows))
    assert spelled_vectors(ours, docs) == spelled_vectors(reference, rows)
    assert ours.occurrences(docs[:0], []).counts.shape == (0, 0)


@pytest.mark.parametrize("commits", [1, 3, 9])
def test_statistics_equal_those_of_the_plain_texts(commits):
    rng = random.Random(commits)
    words = ["the", "w-1", *(f"w{n}" for n in range(300))]

    def text(longest):
        return " ".join(words[int(len(words) ** rng.random()) - 1] for _ in range(rng.randint(0, longest)))

    index, corpus = Index.create(None), []
    index._budget = replace(index._budget, window=16)
    for commit in range(commits):
        batch = [
            {"id": f"{commit}-{n}", "title": text(4), "text": text(rng.choice([9, 400]))} for n in range(60)
        ]
        index.add(batch)
        index.delete([document["id"] for document in batch[:7]])
        corpus += batch[7:]
    assert_same_statistics(index, corpus, rng)
    with interpreted():
        assert_same_statistics(index, corpus, rng)


def test_a_small_budget_makes_more_segments_and_the_same_hits():
    corpus = documents(" ".join(f"w{n * step % 50_021}" for step in range(1, 40)) for n in range(60_000))
    small, large = Index.create(None, corpus, memory_mb=16), Index.create(None, corpus)
    assert len(small.statistics.parts) > len(large.statistics.parts) == 1
    assert ranking(small.search("w5 w77", 100)) == ranking(large.search("w5 w77", 100))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("text", "is a dict"),
        ({"id": [1]}, "an id must be"),
        ({"id": "a\0"}, "NUL"),
        ({"x": {1}}, "cannot be stored"),
    ],
)
def test_a_bad_document_is_named_and_changes_nothing(tmp_path, bad, cause):
    index = index_of(T4, path=tmp_path)
    files = set(tmp_path.iterdir())
    with pytest.raises(AxiomSearchError, match=f"document 5001: .*{cause}"):
        index.add([*documents(["new"] * 5000), bad])
    assert (set(tmp_path.iterdir()), len(Index.open(tmp_path)), len(index)) == (files, 4, 4)


def test_a_failed_create_leaves_nothing_and_passes_the_callers_error_on(tmp_path):
    def stream():
        yield from documents(T4)
        (tmp_path / "absent").read_text()

    with pytest.raises(FileNotFoundError):
        Index.create(tmp_path / "i", stream())
    assert list(tmp_path.iterdir()) == []


def test_create_overwrites_only_an_index_and_only_when_told(tmp_path):
    index_of(T4, path=tmp_path / "i")
    (tmp_path / "i" / "notes.txt").write_text("mine")
    for path, overwrite in (tmp_path / "i", False), (tmp_path, True), (tmp_path / "i" / "notes.txt", True):
        with pytest.raises(AxiomSearchError):
            Index.create(path, overwrite=overwrite)
    with pytest.raises(AxiomSearchError):
        Index.create(tmp_path / "i", ["not a document"], overwrite=True)
    assert len(Index.open(tmp_path / "i")) == 4
    Index.create(tmp_path / "i", documents(["new"]), overwrite=True)
    assert (len(Index.open(tmp_path / "i")), (tmp_path / "i" / "notes.txt").read_text()) == (1, "mine")


def test_a_path_that_is_no_index(tmp_path):
    for path, cause in (tmp_path, "not an index"), (tmp_path / "absent", "does not exist"):
        with pytest.raises(AxiomSearchError, match=cause):
            Index.open(path)


def test_a_changed_analyzer_is_noticed_and_compacting_mends_it(tmp_path):
    index = index_of(T4, path=tmp_path)
    replace(index._commit, fingerprint="another stemmer").publish(index._storage)
    index = Index.open(tmp_path)
    with pytest.raises(AxiomSearchError, match="analyzer has changed"):
        index.search("cat")
    index.compact()
    assert index.search("cat").ids == ["d2", "d0"]
