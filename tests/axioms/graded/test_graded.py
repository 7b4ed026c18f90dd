"""The graded axioms against their statements and naive formulas, and the built-in re-ranker."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from naive import interpreted

from axiomsearch.axioms import (
    ANCHOR,
    CLUSTER,
    DEFAULT_AXIOMS,
    EARLY,
    GRADED,
    LEN,
    PROX1,
    GradedRule,
    Wins,
    explain_rerank,
    feature_matrix,
    kwiksort,
    parse_axioms,
    read_axioms,
    rerank,
    write_axioms,
)
from axiomsearch.engine import SCORERS, AxiomSearchError, Index, TextStatistics
from axiomsearch.engine.sources import Sources

WORDS = [f"w{number}" for number in range(40)]


def random_documents(seed, count=40):
    rng = random.Random(seed)

    def words(most):
        return " ".join(rng.choices(WORDS, range(40, 0, -1), k=rng.randint(1, most)))

    return [{"id": str(number), "title": words(4), "text": words(120)} for number in range(count)]


@pytest.fixture(scope="module")
def index():
    return Index.create(None, random_documents(0))


# A query, the better document, the worse one, and the other hits, of which the first scores highest.
STATEMENTS = {
    "EXACT_TITLE": ("The Wind", {"title": "the wind."}, {"title": "a wind"}, []),
    "TITLE": ("b", {"text": "c b", "title": "b"}, {"text": "b b", "title": "c"}, []),
    "ELITE": ("b c", "b x", "c x", ["b b b b", "c x x x"]),
    "EARLY": ("b", "b x x", "x x b", []),
    "PHRASE": ("b c", "b c x", "c b x", []),
    "NEAR": ("b c", "c x b" + " x" * 9, "b" + " x" * 10 + " c", []),
    "PASSAGE": ("b c", "b" + " x" * 48 + " c x", "b" + " x" * 49 + " c", []),
    "SCOPE": ("b", "b x x", "b x", []),
    "CLUSTER": ("b", "b x", "b y", ["b x", "b y"]),
    "NEIGHBOUR": ("b c", "b x", "b y", ["c x", "z y"]),
    "LATENT": ("b", "x", "y", ["b x", "z y"]),
    "COSINE": ("b", "b x", "b x y", []),
    "FEEDBACK": ("b", "b x", "b y", ["b x", "b y"]),
    "SURPLUS": ("b", "b x x x", "b b", ["b x"]),
    "WEIGHTY": ("please refund", "refund desk", "please desk", []),
    "WEIGHTY_EARLY": ("please refund", "refund desk please", "please desk refund", []),
    "WEIGHTY_TITLE": (
        "please refund",
        {"title": "refund", "text": "please"},
        {"title": "please", "text": "refund"},
        [],
    ),
    "WEIGHTY_PHRASE": ("please get train ticket", "get please train ticket", "please get ticket train", []),
    "WEIGHTY_PASSAGE": ("please refund", "refund desk", "please desk", []),
    "SOFT_TF": ("doctor", "physician desk", "kite desk", []),
    "SYNONYM": ("doctor", "physician desk", "kite desk", []),
    "MEANING": ("doctor", "hospital nurse", "kite desk", []),
    "KINDRED": ("doctor", "hospital nurse", "kite string", ["doctor nurse", "kite wind"]),
    "NEAR_HITS": ("visit price", "visit nurse", "visit kite", ["price hospital nurse", "wind kite"]),
}


@pytest.mark.parametrize("name", sorted(GRADED.keys() - {"ANCHOR", "NAMED"}))
def test_an_axiom_does_what_it_states(name):
    query, better, worse, others = STATEMENTS[name]
    scores = [1, 1, 9, 1][: 2 + len(others)]
    hits = TextStatistics([better, worse, *others]).hits(query, scores)
    assert GRADED[name]().preferences(hits)[0, 1] > 0


# Three documents of average length, for the query "b c". Each term is in two of them, so idf cancels.
# BM25 saturates a count as sat(c) = c / (c + 1.2). Every grade is divided by the largest.
# With tf weights 1 + ln(tf), the norms are 1.9664, 1.7321 and 1.7321, and the documents' cosines are
# s01 = 1.6931 / (1.9664 × 1.7321) = 0.4971, s02 = 1 / (1.9664 × 1.7321) = 0.2936 and s12 = 2 / 3.
WORKED_TEXTS = ["b b x", "b c y", "c x y"]
WORKED_GRADES = {
    # A term weighs 1 - df / (cf + 1): 1/2 for b, and 1/3 for c. sat(1) = 5/11 and sat(2) = 5/8.
    # The sums are 5/8 × 1/2 = 5/16, 5/11 × (1/2 + 1/3) = 25/66, and 5/11 × 1/3 = 5/33.
    "ELITE": [0.825, 1, 0.4],
    # The counts of (b, c) are averaged with the mean of the other hits' counts, weighted by cosine.
    #      own     others            average           sat(b) + sat(c)
    # 0    (2, 0)  (0.6287, 1)       (1.3143, 0.5)     0.8168
    # 1    (1, 1)  (0.8543, 0.5728)  (0.9271, 0.7864)  0.8318
    # 2    (0, 1)  (1.3057, 0.6942)  (0.6529, 0.8471)  0.7662
    "NEIGHBOUR": [0.9820, 1, 0.9211],
    # The query's cosines are in the proportion q = (1.6931 / 1.9664, 2 / 1.7321, 1 / 1.7321).
    #      its cosines s        s · q    |s|      s · q / |s|
    # 0    (1, 0.4971, 0.2936)  1.6045   1.1547   1.3895
    # 1    (0.4971, 1, 0.6667)  1.9676   1.3006   1.5128
    # 2    (0.2936, 0.6667, 1)  1.6000   1.2372   1.2932
    "LATENT": [0.9185, 1, 0.8548],
}


@pytest.mark.parametrize("name", WORKED_GRADES)
def test_worked_values(name):
    hits = TextStatistics(WORKED_TEXTS).hits("b c")
    assert feature_matrix(hits, [name])[:, 0] == pytest.approx(WORKED_GRADES[name], abs=5e-4)


def naive_grades(documents, hits):
    tokens = {d["id"]: f"{d['title']} {d['text']}".split() for d in documents}
    texts, query = [tokens[id] for id in hits.ids], hits.query.text.split()
    df = Counter(word for text in tokens.values() for word in set(text))
    idf = {word: math.log((len(tokens) + 1) / (count + 0.5)) for word, count in df.items()}
    mean, best = np.mean([len(text) for text in tokens.values()]), hits.scores[0]
    norms = np.array([[0.25 + 0.75 * len(text) / mean] for text in texts])
    vectors = np.array([[w in t and (1 + math.log(t.count(w))) * idf[w] for w in idf] for t in texts])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    pairs = np.array(
        [[sum(t[i : i + 2] == query[j : j + 2] for i in range(len(t))) for j in (0, 1)] for t in texts]
    )
    rarity = np.log((len(texts) + 1) / ((pairs > 0).sum(axis=0) + 0.5))

    cf = Counter(word for text in tokens.values() for word in text)
    weights = np.array([idf[w] for w in query])
    counts = np.array([[t.count(w) for w in query] for t in texts]) / norms
    recurrence = np.array([1 - df[w] / (cf[w] + 1) for w in query])
    similar = vectors @ vectors.T
    nearest = [np.argsort(-row)[1:9] for row in similar]
    theirs = np.array([np.average(counts[n], 0, row[n]) for row, n in zip(similar, nearest, strict=True)])
    smoothed = (counts + theirs) / 2
    cosines = vectors @ [idf[w] * (w in query) for w in idf]

    def passage(words):
        return sum(idf[w] * words.count(w) / (words.count(w) + 1.2) for w in query)

    found = {
        "ANCHOR": (hits.scores, 0),
        "EARLY": ([sum(idf[w] / (1 + t.index(w) / 20) for w in query if w in t) / 2 for t in texts], best),
        "PHRASE": (pairs / (pairs + 1.2 * norms) @ rarity, best),
        "PASSAGE": ([max(passage(t[i : i + 50]) for i in range(len(t))) for t in texts], 0),
        "ELITE": (counts / (counts + 1.2) @ (weights * recurrence), 0),
        "NEIGHBOUR": (smoothed / (smoothed + 1.2) @ weights, 0),
        "LATENT": (similar @ cosines / np.linalg.norm(similar, axis=1), 0),
        "CLUSTER": (vectors @ vectors.T @ np.exp(10 * hits.scores / best), 0),
    }
    return {name: np.array(values) / max(*values, unit) for name, (values, unit) in found.items()}


@pytest.mark.parametrize("seed", range(3))
def test_grades_equal_naive_formulas(seed):
    documents = random_documents(seed)
    hits = Index.create(None, documents).search("w3 w20 w9", 25)
    for name, expected in naive_grades(documents, hits).items():
        assert feature_matrix(hits, [name])[:, 0] == pytest.approx(expected, abs=2e-3), name


def test_grades_do_not_depend_on_order_segments_or_compiling(index):
    documents = random_documents(0)
    pieces = Index.create(None, [*documents[:7], {"id": "gone", "text": "w39 w1 other"}])
    for start in range(7, 40, 11):
        pieces.add(documents[start : start + 11])
    pieces.delete(["gone"])
    hits, order = index.search("w3 w20 w9 w3", 30), np.random.default_rng(0).permutation(30)
    grades = feature_matrix(hits)
    assert 0 <= grades.min() < grades.max() == 1
    assert (feature_matrix(hits.take(order)) == grades[order]).all()
    assert (feature_matrix(pieces.search(hits.query.text, 30)) == grades).all()
    with interpreted():
        assert (feature_matrix(hits) == grades).all()


@pytest.mark.parametrize("scorer", sorted(SCORERS.keys() - {"two-poisson"}))
@pytest.mark.parametrize("query", ["w0", "w3 w20", " ".join(WORDS * 3)], ids=len)
def test_parts_add_up_after_any_scorer(index, scorer, query):
    hits = index.search(query, 30, scorer)
    reranked, moves = rerank(hits, depth=20), explain_rerank(hits, depth=20)
    assert (np.diff(reranked.scores) < 0).all()
    assert reranked.ids == [move.id for move in moves] + hits.ids[20:]
    assert [hits.ids[move.original_rank - 1] for move in moves] == reranked.ids[:20]
    assert [sum(part.score for part in move.parts) for move in moves] == pytest.approx(reranked.scores[:20])


def test_places_are_what_leaving_an_axiom_out_would_change(index):
    hits = index.search("w3 w20", 30)
    without = rerank(hits, "ANCHOR - CLUSTER").ids
    moves = explain_rerank(hits, "ANCHOR + 2 * EARLY - CLUSTER")
    assert [move.parts[1].places for move in moves] == [without.index(m.id) + 1 - m.rank for m in moves]
    assert any(move.parts[1].places for move in moves)
    with pytest.raises(AxiomSearchError, match="weighted sum"):
        explain_rerank(hits, "EARLY | PROX1")


def test_the_anchor_ignores_the_scores_unit_and_offset(index):
    hits = index.search("w3 w20", 30)
    ranks, scores, expected = np.arange(30), hits.scores.astype(float), rerank(hits).ids
    for others in scores * 1e-3 - 50, scores * 40 + 7, np.zeros(30):  # equal scores leave BM25 to decide
        assert rerank(hits.take(ranks, others)).ids == expected
    unscored = hits.take(ranks[::-1], np.full(30, np.nan))
    assert rerank(unscored, ANCHOR()).ids == unscored.ids


def test_weighted_queries(index):
    light, heavy = (index.search({"w3": weight, "w20": 3 * weight}, 30) for weight in (0.01, 100))
    assert feature_matrix(light) == pytest.approx(feature_matrix(heavy), abs=1e-5)
    texts = Index.create(None, [{"id": "b", "text": "b x c"}, {"id": "c", "text": "c x b"}])
    assert rerank(texts.search({"b": 1, "c": 5}), EARLY()).ids == ["c", "b"]
    for feedback in "rm3", "rsj":
        hits = index.search("w30", 30, feedback=feedback)
        assert rerank(hits, ANCHOR()).ids == hits.ids
        assert sorted(rerank(hits).ids) == sorted(hits.ids)


@pytest.mark.parametrize(
    ("analyzer", "query", "texts"),
    [
        ("english", "solar wind", ["wind and solar power", "solar wind power", "wind"]),
        ("german", "kalte Nächte", ["Nächte ohne kalte Füße", "kalte Nächte ohne Füße", "Nächte"]),
        ("standard", "北京大学", ["大学生在北京", "北京大学生在", "大学"]),
    ],
)
def test_three_documents(analyzer, query, texts):
    hits = Index.create(None, [{"id": str(n), "text": t} for n, t in enumerate(texts)], analyzer).search(
        query
    )
    assert rerank(hits).ids == ["1", "0", "2"]


def test_equal_documents_keep_their_order():
    hits = TextStatistics(["b c x y z"] * 30).hits("b c", [1] * 30)
    assert rerank(hits).ids == hits.ids


def test_a_sum_ranks_as_its_preferences_do(index):
    hits = index.search("w3 w20", 30)
    assert rerank(hits).ids == hits.take(kwiksort(DEFAULT_AXIOMS.preferences(hits))).ids
    assert (EARLY() + PROX1()).addends() is EARLY(precondition=LEN()).addends() is None
    assert (2 * (EARLY() - 3 * CLUSTER())).addends() == [(2, EARLY()), (-6, CLUSTER())]


def test_wins_grades_a_classic_axiom():
    hits = TextStatistics(["b x x c", "b c", "b x c"]).hits("b c")
    assert feature_matrix(hits, ["PROX1"]).tolist() == [[-1], [1], [0]]
    assert parse_axioms(str(Wins(PROX1()))) == Wins(PROX1())


def test_a_grade_must_be_finite(index):
    class Broken(GradedRule):
        def value(self, features):
            return np.full(features.size, np.nan)

    with pytest.raises(AxiomSearchError, match="finite"):
        rerank(index.search("w3"), Broken())


@pytest.mark.parametrize("name", ["cranfield", "scifact", "nfcorpus"])
def test_a_title_finds_its_document(shared, name):
    documents = list(Sources(shared / "data" / "collections" / name / "corpus.jsonl.gz"))
    index, titles = Index.create(None, documents), [d["title"] for d in documents[::25] if d["title"]]
    for title, hits in zip(titles, index.search_many(titles, 100), strict=True):
        assert rerank(hits)[0].document["title"].lower().rstrip(". ") == title.lower().rstrip(". ")


def test_weights_files(tmp_path, index):
    path, axiom = tmp_path / "a.axioms", parse_axioms("-0.5 * EARLY + ANCHOR - 1e-7 * Wins(TFC1(0.2))")
    write_axioms(path, axiom, ["two\nlines, and it's quoted"])
    assert read_axioms(path).addends() == axiom.addends()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert read_axioms(path).addends() == axiom.addends()
    path.write_text("ANCHOR\n+ 2 * ERLY\n")
    with pytest.raises(AxiomSearchError, match=r"a\.axioms: .*did you mean EARLY"):
        read_axioms(path)
