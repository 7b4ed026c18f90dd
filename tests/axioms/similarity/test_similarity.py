"""WordNet against NLTK, word vectors, and the axioms that use them."""

import gzip
import json
import random
import shutil
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from axiomsearch.axioms import ASPECT_REG, REG, STMC1, STMC2, WordNet, WordVectors, parse_axioms
from axiomsearch.axioms.classic import words
from axiomsearch.engine import AxiomSearchError, Index, TextStatistics

DEBIAN_WORDNET = Path("/usr/share/wordnet")
VECTORS = "4 2\ncar 1 0 \nauto 3 4 \nZürich 0 -2 \nnothing 0 0 \n"


def test_wordnet_equals_the_golden_tables(shared):
    with gzip.open(shared / "data/axioms/golden.json.gz", "rt", encoding="utf-8") as file:
        cases = json.load(file)["cases"]
    for case in cases:
        for word, row in case["sim"].items():
            there, back = WordNet().directed([word], list(row))
            assert there[0].tolist() == list(row.values()), word
            assert back[0].tolist() == list((row | case["sim_reversed"].get(word, {})).values()), word


@pytest.mark.filterwarnings("ignore:The multilingual functions")
@pytest.mark.skipif(not DEBIAN_WORDNET.is_dir(), reason="wordnet-base is not installed")
def test_wordnet_equals_nltk(tmp_path, monkeypatch):
    import nltk

    folder = tmp_path / "corpora" / "wordnet"
    shutil.copytree(DEBIAN_WORDNET, folder)
    (folder / "lexnames").write_text("".join(f"{n:02} topic{n} 0\n" for n in range(45)))  # Debian has none
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(
        nltk.corpus.reader.WordNetCorpusReader, "map_wn", lambda self: None
    )  # for other versions
    reader = nltk.corpus.reader.WordNetCorpusReader(str(folder), None)
    rng = random.Random(0)
    sample = ["dog", "Dogs", "entity", "united", "joined", "s", "", "qqq"]
    for part, name in zip("nvar", ["noun", "verb", "adj", "adv"], strict=True):
        lemmas = rng.sample(sorted(reader.all_lemma_names(part)), 40)
        sample += lemmas + [lemma + rng.choice(["s", "es", "ed", "ing", "er", "est"]) for lemma in lemmas]
        sample += [
            line.split()[0] for line in rng.sample((folder / f"{name}.exc").read_text().splitlines(), 7)
        ]
    first = {word: next(iter(reader.synsets(word)), None) for word in sample}
    for word in sample[::3]:
        path = first[word].hypernym_paths()[-1] if first[word] else []
        kin = [synset.lemma_names()[0] for synset in path]  # ancestors are where NLTK's quirks show
        first |= {other: reader.synsets(other)[0] for other in kin}
        others = kin + rng.sample(sample, 40)
        there, back = WordNet().directed([word], others)
        for other, *scores in zip(others, there[0], back[0], strict=True):
            a, b = first[word], first[other]
            assert scores == ([a.wup_similarity(b), b.wup_similarity(a)] if a and b else [0, 0]), (
                word,
                other,
            )


def test_wordnet_keeps_the_quirks_of_nltk():
    assert [m.item() for m in WordNet().directed(["united"], ["joined"])] == [2 / 5, 2 / 3]
    assert WordNet().between(["dog"], ["dog", "wolves", "qqq"]).tolist() == [[13 / 14, 13 / 14, 0]]


def test_similarity_sees_unstemmed_words_of_all_fields():
    documents = [
        {"id": 1, "title": "The Economies", "text": "of inflation, inflation"},
        {"id": 2, "text": "of the"},
    ]
    expected = WordNet().between(["economy"], ["economies", "inflation"]).mean()
    assert expected > 0.5
    for hits in TextStatistics(documents).hits("economy"), Index.create(None, documents).search("economy"):
        assert STMC1().values(hits)["mean similarity to the query"][0] == pytest.approx(expected)


def test_stmc2_counts_all_forms_of_a_word():
    hits = TextStatistics(["car cars qqq", "automobile automobiles qqq", "automobile qqq qqq"]).hits("cars")
    assert STMC2().preferences(hits)[0].tolist() == [0, 1, 0]
    assert STMC2(0.5).preferences(hits)[0].tolist() == [0, 1, 1]
    assert STMC2().values(hits)["share of the nearest other word"].tolist() == [0, 2 / 3, 1 / 3]


@dataclass  # and so not hashable
class Table:
    scores: dict

    def between(self, words, others):
        return [[self.scores.get(frozenset((a, b)), 0) for b in others] for a in words]


def naive_stmc2(query, first, second, scores):
    pairs = {(a, t): scores[frozenset((a, t))] for a in query for t in {*first, *second} - set(query)}
    best = [pair for pair, score in pairs.items() if score == max(pairs.values()) > 0]

    def holds(exact, similar):
        shares = [
            (Fraction(exact[a], exact.total() or 1), Fraction(similar[t], similar.total() or 1))
            for a, t in best
        ]
        return bool(best) and all(x and y and abs(x - y) <= max(x, y) / 5 for x, y in shares)

    return holds(Counter(first), Counter(second)) - holds(Counter(second), Counter(first))


@pytest.mark.parametrize("seed", range(12))
def test_stmc2_equals_its_definition_where_many_pairs_tie(seed, monkeypatch):
    monkeypatch.setattr(words, "_BLOCK_CELLS", 3)
    rng = random.Random(seed)
    scores = {frozenset(pair): rng.choice([-1, 0, 0.5, 1]) for pair in product("abcdef", repeat=2)}
    query, texts = "abc"[: 1 + seed % 3], [rng.choices("abcdef", k=rng.randrange(6)) for _ in range(30)]
    hits = TextStatistics(map(" ".join, texts), "whitespace").hits(" ".join(query))
    expected = [[naive_stmc2(query, first, second, scores) for second in texts] for first in texts]
    assert STMC2(similarity=Table(scores)).preferences(hits).tolist() == expected


def test_aspects_are_chains_of_similar_words():
    chain = Table({frozenset("ab"): 1, frozenset("bc"): 1})
    hits = TextStatistics(["a b c", "a d", "b c d", "x"], "whitespace").hits("a c d b")
    counting = ASPECT_REG(similarity=chain, count_aspects=True)
    assert counting.values(hits)["query aspects covered"].tolist() == [1, 2, 2, 0]
    assert counting.preferences(hits)[0].tolist() == [0, -1, -1, 1]
    assert ASPECT_REG(similarity=chain).preferences(hits)[0].tolist() == [0, 0, 0, 1]


def test_aspects_need_equally_rare_terms():
    hits = TextStatistics(["car dog", "car", "x", "x"]).hits("car dog")
    assert not ASPECT_REG(count_aspects=True).preferences(hits).any()
    assert parse_axioms("ASPECT_REG(0.5, count_aspects=True)").preferences(hits)[0, 1] == 1


@pytest.mark.parametrize(
    "text",
    [
        VECTORS,
        "\ufeff" + VECTORS.replace("\n", "\r\n\r\n"),
        VECTORS[4:].replace(" ", "\t").strip(),
        VECTORS.replace("\n", "\r"),
    ],
    ids=["fasttext", "windows", "no header", "carriage returns"],
)
def test_vectors_give_cosines(tmp_path, text):
    (tmp_path / "a.vec").write_bytes(text.encode())
    table = WordVectors(tmp_path / "a.vec").between(["auto", "qqq"], ["car", "zurich", "nothing"])
    np.testing.assert_allclose(table, [[0.6, -0.8, 0], [0, 0, 0]])


def test_an_axiom_follows_its_vector_file(tmp_path):
    path, hits = tmp_path / "a.vec.gz", TextStatistics(["auto", "Zürich"]).hits("car")
    path.write_bytes(gzip.compress(VECTORS.encode()))
    axiom = STMC1(similarity=path)
    assert parse_axioms(repr(axiom)) == axiom
    assert axiom.preferences(hits)[0, 1] == 1
    path.write_bytes(gzip.compress(b"car 1 0\nZurich 1 1\n"))
    assert axiom.preferences(hits)[0, 1] == -1


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "line 1: expected the numbers of words"),
        (b"0 2\n", "holds no vectors"),
        (b"3 2\ncar 1 0\n", "line 1: announces 3 words, but 1 follow"),
        (b"car 1 0\n\nauto 1\n", "line 3: expected 2 numbers after the word, not 1"),
        (b"car 1 0,5\n", "line 1: expected only numbers"),
        (b"car 1 0\nauto nan 1\n", "line 2: a number is NaN"),
        (b"car 1 1e60\n", "line 1: a number is NaN or too large"),
        (b"car 1 0\ncaf\xe9 1 0\n", "line 2: not UTF-8"),
        (VECTORS.encode("utf-16"), "line 1: not UTF-8"),
    ],
)
def test_a_bad_vector_file_is_named_by_line(tmp_path, data, message):
    (tmp_path / "bad.vec").write_bytes(data)
    with pytest.raises(AxiomSearchError, match=f"bad.vec.*{message}"):
        REG(similarity=tmp_path / "bad.vec")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("REG(similarity='fasttext')", "similarity must be 'wordnet'"),
        ("STMC1(similarity=None)", "similarity must be 'wordnet'"),
        ("STMC1(similarity='missing.vec')", "missing.vec.*No such file"),
        ("STMC2(2)", "margin_fraction"),
        ("ASPECT_REG(count_aspects='no')", "True or False"),
    ],
)
def test_bad_parameters(text, message):
    with pytest.raises(AxiomSearchError, match=message):
        parse_axioms(text)


def test_a_similarity_of_ones_own_must_be_finite():
    with pytest.raises(AxiomSearchError, match="finite numbers"):
        STMC1(similarity=Table({frozenset("bc"): np.nan})).preferences(TextStatistics(["c"]).hits("b"))
