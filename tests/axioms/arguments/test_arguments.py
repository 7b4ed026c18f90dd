import gzip
import json
import re
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import interpreted

from axiomsearch.axioms import ArgUC, QTArg, QTPArg, aSL, aSLDoc, parse_axioms, preference_matrices
from axiomsearch.axioms.arguments import Labels, units_from_tags
from axiomsearch.engine import AxiomSearchError, Index, TextStatistics
from axiomsearch.engine.analysis.sentences import split_sentences


def labelled(query, documents):
    """Hits and a tagger, from the tokens and labels of each document. Spaces keep duplicates apart."""
    texts = [" ".join(tokens) + " " * rank for rank, (tokens, _) in enumerate(documents)]
    units = {
        text: units_from_tags(text, zip(*tags, strict=True))
        for text, tags in zip(texts, documents, strict=True)
    }
    return TextStatistics(texts, "whitespace").hits(query), Labels(units)


@pytest.fixture(scope="module")
def cases(shared):
    with gzip.open(shared / "data/axioms/golden.json.gz", "rt", encoding="utf-8") as file:
        return json.load(file)["cases"]


@pytest.mark.parametrize("axiom", [ArgUC, QTArg, QTPArg])
def test_every_cell_equals_the_specification(cases, axiom):
    cases = [case for case in cases if axiom.__name__ in case["spec"]]
    assert len(cases) == 60
    for case in cases:
        hits, labels = labelled(
            " ".join(case["query"]), [(d["tokens"], d["arg_labels"]) for d in case["docs"]]
        )
        matrix = axiom(tagger=labels).preferences(hits)
        assert matrix.dtype == np.int8
        assert matrix.tolist() == case["spec"][axiom.__name__], case["id"]


def test_every_cell_of_asl_equals_the_specification(cases):
    for case in cases:
        texts = [
            "\n\n".join(
                " ".join(d["tokens"][a:b]) for a, b in pairwise([0, *accumulate(d["sentence_lengths"])])
            )
            for d in case["docs"]
        ]
        hits = TextStatistics(texts, "whitespace").hits(" ".join(case["query"]))
        assert aSL().preferences(hits).tolist() == case["spec"]["aSL"], case["id"]


@pytest.mark.parametrize(
    ("axiom", "options", "query", "first", "second", "expected"),
    [
        (ArgUC, {}, "a", ("x x", "C-B C-B"), ("x x", "C-B O"), 1),
        (ArgUC, {}, "", ("x x", "MP-B MP-I"), ("x x", "O O"), 1),
        (ArgUC, {}, "a", ("x x", "P-B P-I"), ("x " * 20, "O " * 20), 0),
        (ArgUC, {"precondition": None}, "a", ("x x", "P-B P-I"), ("x " * 20, "O " * 20), 1),
        (QTArg, {}, "a", ("a a x", "O O C-B"), ("a x x", "C-B O O"), -1),
        (QTArg, {}, "a a b", ("a x", "C-B O"), ("b x", "C-B O"), 1),
        (QTPArg, {}, "a", ("a x x", "P-B P-I P-I"), ("x x a", "P-B P-I P-I"), 1),
        (QTPArg, {}, "a", ("a x x", "O P-B P-I"), ("x x a", "P-B P-I P-I"), -1),
        (QTPArg, {"penalty": 2}, "a", ("a x x", "O O O"), ("x x a", "O O P-B"), 1),
        (QTPArg, {"penalty": None}, "a", ("a x x", "O O O"), ("x x a", "O O P-B"), 0),
        (QTPArg, {"penalty": None, "precondition": None}, "a", ("x", "O"), ("x a x", "O P-B O"), -1),
    ],
)
def test_worked_examples(axiom, options, query, first, second, expected):
    hits, labels = labelled(query, [[part.split() for part in document] for document in (first, second)])
    assert axiom(tagger=labels, **options).preferences(hits).tolist() == [[0, expected], [-expected, 0]]


def test_sentence_length_needs_similar_lengths_and_includes_its_bounds():
    hits = TextStatistics(["word " * count for count in (15, 100, 11, 12, 20, 21, 0)]).hits("word")
    assert aSL().preferences(hits)[0, 1] == 0
    assert aSLDoc(precondition=None).preferences(hits)[:, 1].tolist() == [1, 0, 0, 1, 1, 0, 0]
    assert aSL(0, 11, precondition=None).preferences(hits)[:, 1].tolist() == [0, 0, 1, 0, 0, 0, 0]


def test_stop_words_are_words_and_a_field_ends_a_sentence():
    hits = TextStatistics([{"title": "The end", "text": "It is in the box. So it is not the end."}]).hits("")
    assert aSL().values(hits)["words per sentence"].tolist() == [13 / 3]


@dataclass
class Brackets:
    """A tagger of a user's, which cannot be hashed."""

    calls: int = 0

    def tag(self, texts):
        self.calls += 1
        return [[(*match.span(), "claim") for match in re.finditer(r"\[.*?\]", text)] for text in texts]


def test_terms_are_analysed_like_the_query_and_counted_across_fields():
    documents = [
        {"id": "a", "title": "Crème taxes", "text": "The [é TAXING of the tax] tax"},
        {"id": "b", "title": "[Tax]", "text": ""},
    ]
    for hits in TextStatistics(documents).hits("taxed"), Index.create(None, documents).search("taxed"):
        hits = hits.take(np.argsort(hits.ids))
        assert QTArg(tagger=Brackets()).values(hits)["query terms in argumentative units"].tolist() == [2, 1]
        assert QTPArg(tagger=Brackets()).values(hits)["sum of first positions in units"].tolist() == [5, 1]


def test_a_term_in_overlapping_units_counts_once():
    labels = Labels({"a a a a": [(0, 5, "premise"), (2, 3, "claim")]})
    hits = TextStatistics(["a a a a"], "whitespace").hits("a")
    values = (ArgUC(tagger=labels) + QTArg(tagger=labels)).values(hits)
    assert sorted(value.item() for name, value in values.items() if "units" in name) == [2, 3]


def test_axioms_share_one_run_of_a_tagger():
    tagger = Brackets()
    preference_matrices(TextStatistics(["[x]"]).hits("x"), [a(tagger=tagger) for a in (ArgUC, QTArg, QTPArg)])
    assert tagger.calls == 1


@pytest.mark.parametrize("documents", [[], [""], [{"id": "a"}], ["", "...", "\ud800 \0 x."]])
def test_hits_with_little_or_no_text(documents):
    hits = TextStatistics(documents).hits("y")
    for matrix in preference_matrices(hits, [ArgUC(), QTArg(), QTPArg(), QTPArg(None), aSL()]):
        assert matrix.shape == (len(documents),) * 2
        assert not matrix.any()


@pytest.mark.parametrize(
    "text",
    [
        "QTPArg(penalty=None)",
        "aSL(min_sentence_length=8.0)",
        "ArgUC(tagger='http://127.0.0.1:9/#tag-essays')",
    ],
)
def test_expressions_print_as_they_are_written(text):
    assert repr(parse_axioms(text)) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("QTPArg(penalty=-1)", "penalty must be"),
        ("aSL(30)", "max_sentence_length must be a number from 30"),
        ("ArgUC(tagger=3)", "tagger must be"),
        ("ArgUC(tagger='absent.jsonl')", "existing file"),
        ("ArgUC(tagger='ftp://127.0.0.1/')", "url must"),
        ("ArgUC(tagger='http://me:secret@127.0.0.1/')", "no password"),
    ],
)
def test_bad_parameters(text, cause):
    with pytest.raises(AxiomSearchError, match=cause):
        parse_axioms(text)


def sentences(text):
    data = text.encode()
    found = split_sentences([data])
    return [data[a:b].decode() for a, b in zip(found.starts, found.ends, strict=True)], found.words.tolist()


@pytest.mark.parametrize("mode", [nullcontext, interpreted], ids=["compiled", "interpreted"])
@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("Dr. J. Smith paid 3.50 dollars. |Why? |Nobody knows!", [6, 1, 2]),
        ("Use fruit, e.g. Pears, figs etc. in jam. |See Fig. 2, No. 5 etc. |No. |Stop.", [8, 6, 1, 1]),
        ("a wing in a slipstream . |the boundary-layer was thin .", [5, 4]),
        ('"Why?" he asked. |"Go home." |I don\'t. |Wait... what', [3, 2, 2, 2]),
        ("A heading\r\n\r\n|A wrapped\nline - see example.org now", [2, 6]),
        ("1. Open the café. |It was 1999. |Yes", [4, 3, 1]),
        ("今日は晴れ。|「行く！」|好吗?|好", [5, 2, 2, 1]),
        ("यह घर है। |Это дом. |Да", [3, 2, 1]),
    ],
)
def test_sentences(marked, words, mode):
    with mode():
        found, counts = sentences(marked.replace("|", ""))
    assert [sentence.strip() for sentence in found] == [part.strip() for part in marked.split("|")]
    assert counts == words


@settings(max_examples=200)
@given(st.lists(st.text('aB1é.!"\n \0', max_size=30), max_size=4))
def test_every_word_is_in_one_sentence_of_its_own_text(texts):
    found = split_sentences([text.encode() for text in texts])
    expected = [sum(any(map(str.isalnum, word)) for word in re.split(r"[\s\0]", text)) for text in texts]
    assert [found.words[a:b].sum() for a, b in pairwise(found.firsts)] == expected
    assert (found.starts[1:] >= found.ends[:-1]).all()
