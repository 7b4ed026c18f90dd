"""Ids and passages: nothing is folded together, and nothing of an old version stays."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import with_windows

from axiomsearch.engine import AxiomSearchError, Index, Shards, TextStatistics
from axiomsearch.engine.index.schema import Budget
from axiomsearch.engine.sources import split_passages


def ids_of(index):
    return index.statistics.ids(index.statistics.live_docs())


def chunks(key):
    return [{"chunk": f"c{n}", key: "guide", "text": text} for n, text in enumerate(["sun", "wind"])]


@pytest.mark.parametrize("key", ["doc_id", "DocID", "docno", "pid"])
@pytest.mark.parametrize("route", [list, split_passages])
def test_records_are_not_folded_by_a_guessed_key(key, route):
    index = Index.create(None, [{"id": "kept", "text": "x"}])
    with pytest.raises(AxiomSearchError, match=f"document 2: .*'guide'.*'{key}'.*id_field"):
        index.add(route(chunks(key)))
    assert ids_of(index) == ["kept"]


def test_nor_across_batches_and_segments(monkeypatch):
    records = [{"docid": n % 20, "text": "x"} for n in range(21)]
    for segment_bytes in 1 << 30, 0:
        monkeypatch.setattr(Budget, "segment_bytes", segment_bytes)
        with pytest.raises(AxiomSearchError, match="document 21"):
            with_windows(3).add(records)


def test_a_named_key_is_the_id(tmp_path):
    Index.create(tmp_path, chunks("doc_id"), id_field="chunk")
    index = Index.open(tmp_path)
    index.add([{"chunk": "c1", "doc_id": "guide", "text": "tide"}])
    assert (index.search("tide wind").ids, index.search("c0").ids) == (["c1"], [])
    assert index.get("c0") == chunks("doc_id")[0]
    index.add(split_passages([{"chunk": "c0", "text": "a b"}], 1, id_field="chunk"))
    assert ids_of(index) == ["c1", "c0#1", "c0#2"]
    with pytest.raises(AxiomSearchError, match="no id under 'chunk'"):
        index.add([{"id": "x", "text": "y"}])
    assert len(Index.create(None, chunks("doc_id"), id_field="doc_id")) == 1
    assert ids_of(Index.create(None, [{"m": {"n": 4}, "text": "x"}], id_field="m.n")) == ["4"]


def test_a_later_call_may_replace_by_a_guessed_key():
    index = Index.create(None, [{"docid": "d", "pid": "p", "text": "old"}])
    assert index.add([{"docid": "d", "pid": "p", "text": "new"}]) == (0, 1, 0)
    assert ids_of(index) == ["p"]


def version(id, passages):
    """No passages: the whole document."""
    document = {"id": id, "text": "w " * passages}
    return list(split_passages(document, 1)) if passages else [document]


STEPS = st.tuples(st.sampled_from("ab"), st.sampled_from(["delete", "compact", 0, 1, 2, 4]), st.booleans())


@settings(max_examples=40)
@given(st.lists(STEPS, max_size=7))
def test_an_index_holds_the_last_version_of_each_document(steps):
    index, expected = Index.create(None, [{"id": "a#9", "text": "no passage"}]), {"a#9": ["a#9"]}
    for id, action, one_by_one in steps:
        if action == "delete":
            assert index.delete([id]).deleted == len(expected.pop(id, []))
        elif action == "compact":
            index.compact()
        else:
            new, before = version(id, action), len(index)
            changes = [index.add(some) for some in ([[p] for p in new[::-1]] if one_by_one else [new])]
            assert sum(own.added - own.deleted for own in changes) == len(index) - before
            expected[id] = [document["id"] for document in new]
        assert sorted(ids_of(index)) == sorted(id for own in expected.values() for id in own)


def test_versions_within_one_call_and_single_passages():
    index = Index.create(None, [*version("a", 3), *version("a", 1), *version("b", 0), *version("b", 3)])
    assert ids_of(index) == ["a#1", "b", "b#1", "b#2", "b#3"]
    index.delete(["b#2"])
    index.add([index.get("b#1") | {"text": "edited"}])
    assert ids_of(index) == ["a#1", "b#3", "b#1"]
    index.compact()
    assert index.delete("b").deleted == 2


def test_documents_are_taken_as_they_were_when_given():
    def reused():
        document = {"meta": {}, "tags": []}
        for word in "cat", "dog":
            document["id"] = document["meta"]["word"] = word
            document["tags"][:] = [word]
            yield document

    for fields in ["meta.word"], None:
        index = Index.create(None, reused(), fields=fields)
        assert index.search("cat").ids == index.search("cat dog", where={"meta.word": "cat"}).ids == ["cat"]
    assert TextStatistics(reused()).frequencies(["cat"]).df.tolist() == [1]


def test_lists_of_strings_are_searched_whatever_came_before():
    index = Index.create(None, [{"id": "a", "tags": ["red", 3, "blue"], "sizes": [1, 2]}])
    assert (index.fields, index.search("blue")[0].highlights()) == (("tags",), {"tags": [(4, 8)]})


@pytest.mark.parametrize("fields", [["titel"], ["text", "titel"], ["text", "year"]])
def test_a_named_field_must_hold_text_somewhere(fields, tmp_path):
    with pytest.raises(AxiomSearchError, match=f"no document has text in the field '{fields[-1]}'"):
        Index.create(tmp_path / "i", [{"title": "a", "text": "b", "year": 1}], fields=fields)
    assert not (tmp_path / "i").exists()


def test_fields_go_with_their_documents():
    index = Index.create(None, [{"id": "a", "text": "x", "title": ""}, {"id": "b", "secret": "y"}])
    for number in range(12):
        index.add([{"id": "c", **{f"k{number}_{n}": "v" for n in range(100)}}])
    index.delete(["b", "c"])
    index.compact()
    assert index.fields == ("title", "text")


def test_rare_keys_are_searched_and_filtered():
    documents = [{"id": n, "text": "kite", f"key{n}": f"word{n}", f"n{n}": n} for n in range(100)]
    index = Index.create(None, documents)
    assert index.search("word42")[0].highlights() == {"key42": [(0, 6)]}
    assert index.search("kite", where={"n7": 7}).ids == ["7"]
    assert len(index.statistics.parts[0].segment.file["extent_fields"]) == 200
    assert index.statistics.lengths(np.arange(100)).tolist() == [2] * 100


def test_a_later_shard_replaces_all_passages():
    old = Index.create(None, [*version("a", 3), *version("b", 2), *version("c", 0)])
    new = Index.create(None, [*version("a", 1), *version("b", 0), *version("c", 1)])
    assert ids_of(Shards([old, new])) == ["a#1", "b", "c#1"]


def test_texts_refuse_what_they_lack():
    with pytest.raises(AxiomSearchError, match="document numbers"):
        TextStatistics(["a"]).ids(np.array([-1]))
    with pytest.raises(AxiomSearchError, match="titel"):
        TextStatistics(["a"], fields=["titel"])
