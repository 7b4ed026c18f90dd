import random

import numpy as np
import pytest
import tantivy
from tantivy import Filter, TextAnalyzerBuilder, Tokenizer
from windows import held_files

from axiomsearch.axioms import AXIOMS, preference_matrices, rerank
from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.engine.tantivy_index import TantivyStatistics
from axiomsearch.experiments import match_run

WORDS = ["Cats,", "cat", "dogs", "the", "running.", "wind", "of", "solar", "power", "東"]


def documents():
    choose = random.Random(0)
    return [
        {
            "id": f"D-{n}",
            "title": choose.choice(WORDS[:5]),
            "text": " ".join(choose.choices(WORDS, k=n % 9 + 1)),
        }
        for n in range(60)
    ]


def english():
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.lowercase())
    return builder.filter(Filter.stopword("english")).filter(Filter.stemmer("english")).build()


def build(folder, given, tokenizer="default", id_tokenizer="raw", deleted=()):
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name=id_tokenizer)
    for name in "title", "text":
        schema.add_text_field(name, stored=True, tokenizer_name=tokenizer)
    index = tantivy.Index(schema.build(), str(folder))
    index.register_tokenizer("mine", english())
    writer = index.writer(15_000_000, 1)
    for half in given[::2], given[1::2]:  # two segments
        for document in half:
            writer.add_document(tantivy.Document(**document))
        writer.commit()
    for id in deleted:
        writer.delete_documents_by_term("id", id)
    writer.commit()
    writer.wait_merging_threads()
    return folder


@pytest.mark.parametrize(
    ("tokenizer", "ours"), [("default", "standard"), ("whitespace", "whitespace"), ("mine", "english")]
)
def test_same_preferences_as_over_our_index(tmp_path, tokenizer, ours):
    index = Index.create(None, documents(), ours)
    index.delete(["D-3", "D-8"])
    build(tmp_path, documents(), tokenizer, deleted=["D-3", "D-8"])
    theirs = TantivyStatistics(tmp_path, analyzer=english() if tokenizer == "mine" else None)
    for name in "documents", "nonempty", "field_lengths":
        assert getattr(theirs.totals, name) == getattr(index.statistics.totals, name)
    assert theirs.numbers(["D-3", "nothing"]).tolist() == [-1, -1]
    for query in "solar power", "Cats, of dogs zebra", "wind":
        hits = index.search(query, 20)
        hits = hits.take(slice(None), hits.scores - 1e-6 * np.arange(len(hits)))  # a run orders ties by id
        (same,) = match_run(
            theirs, {"q": query}, {"q": dict(zip(hits.ids, hits.scores, strict=True))}
        ).values()
        assert same.documents == hits.documents
        terms = hits.query.terms
        assert theirs.frequencies(terms).df.tolist() == index.statistics.frequencies(terms).df.tolist()
        axioms = [axiom() for name, axiom in AXIOMS.items() if name != "ELITE"]  # tantivy has no cf
        np.testing.assert_array_equal(preference_matrices(same, axioms), preference_matrices(hits, axioms))


def test_search_and_rerank_with_tokenized_ids(tmp_path):
    given = [
        {"id": "A-1", "text": "wind—and solar’s POWER"},
        {"id": "a 1", "text": "ΟΔΟΣ İz solar powers x y"},
    ]
    statistics = TantivyStatistics(build(tmp_path, given, "en_stem", id_tokenizer="default"))
    assert statistics.ids(statistics.numbers(["a 1", "A-1"])) == ["a 1", "A-1"]
    hits = statistics.search("solar power")
    assert hits.ids == ["A-1", "a 1"]
    assert hits[0].highlights() == {"text": [(9, 14), (17, 22)]}
    assert rerank(hits, "PROX1").ids == ["a 1", "A-1"]
    assert statistics.frequencies(statistics.analyzer.terms("ΟΔΟΣ İz")).df.tolist() == [1, 1]
    assert not rerank(statistics.search("zebra"))


def test_messages(tmp_path):
    with pytest.raises(AxiomSearchError, match="not a tantivy index"):
        TantivyStatistics(tmp_path)
    build(tmp_path, documents(), "mine")
    plain = TextAnalyzerBuilder(Tokenizer.simple()).build()
    for options, message in [
        ({}, "pass its TextAnalyzer"),
        ({"analyzer": plain}, "pass the analyzer that built it"),
        ({"fields": ["body"]}, "here that is: title, text"),
        ({"id_field": "url"}, "stored fields: id, title, text"),
    ]:
        with pytest.raises(AxiomSearchError, match=message):
            TantivyStatistics(tmp_path, **options)


def test_closing_frees_the_files(tmp_path):
    build(tmp_path, documents())
    others = len(held_files(tmp_path))
    with TantivyStatistics(tmp_path) as statistics:
        hits = statistics.search("cat")
    assert len(held_files(tmp_path)) <= others
    for use in lambda: hits.ids, lambda: statistics.search("cat"):
        with pytest.raises(AxiomSearchError, match="closed"):
            use()
