"""The axioms that know what words mean, against naive formulas and in the built-in re-ranker."""

import json
import math
import random
from collections import Counter

import numpy as np
import pytest
from naive import interpreted

from axiomsearch.axioms import (
    DEFAULT_AXIOMS,
    EARLY,
    STMC1,
    SYNONYM,
    Foreign,
    Long,
    Short,
    explain_rerank,
    feature_matrix,
    parse_axioms,
    rerank,
    with_vectors,
)
from axiomsearch.axioms.similarity.table import english
from axiomsearch.engine import AxiomSearchError, Index, TextStatistics, get_analyzer
from axiomsearch.engine.sources import Sources

WORDS = (  # noqa: SIM905
    "doctor physician nurse hospital car vehicle truck road money cash refund price kite wind get please "
    "zzyzxq 2018 2019"
).split()
SEMANTIC = ["SOFT_TF", "SYNONYM", "MEANING", "KINDRED", "NEAR_HITS"]


def documents(seed):
    rng = random.Random(seed)
    return [{"id": str(n), "text": " ".join(rng.choices(WORDS, k=rng.randint(1, 12)))} for n in range(40)]


def naive_grades(given, hits):
    analyzer, table = get_analyzer("english"), english()
    bags = {d["id"]: Counter(analyzer.terms(d["text"])) for d in given}
    df = Counter(term for bag in bags.values() for term in bag)
    mean = np.mean([bag.total() for bag in bags.values()])
    idf = {term: math.log((len(bags) + 1) / (count + 0.5)) for term, count in df.items()}
    rows = dict(zip(df, table.rows(list(df), analyzer).tolist(), strict=True))
    size = {term: table.sizes[row] if row >= 0 else 1 for term, row in rows.items()}

    def unit(vector):
        return vector / (np.linalg.norm(vector) or 1)

    vector = {term: unit(table.codes[row].astype(float) * (row >= 0)) for term, row in rows.items()}
    care = {term: size[term] * math.sqrt(idf[term]) for term in hits.query.terms}

    def cosine(a, b):
        return 1 if a == b else vector[a] @ vector[b]

    def saturated(count, bag):
        return count / (count + 1.2 * (0.25 + 0.75 * bag.total() / mean))

    def soft(term, bag):
        return sum(count * max(cosine(term, own) - 0.4, 0) / 0.6 for own, count in bag.items())

    def direction(bag):
        return unit(sum((1 + math.log(n)) * math.sqrt(size[t] * idf[t]) * vector[t] for t, n in bag.items()))

    held, query = [bags[id] for id in hits.ids], unit(sum(care[term] * vector[term] for term in care))
    weighty = np.array([sum(idf[t] * size[t] ** 2 * saturated(bag[t], bag) for t in care) for bag in held])
    softly = np.array([sum(care[t] * saturated(soft(t, bag), bag) for t in care) for bag in held])
    closest = [math.prod(max(0.1, *(cosine(t, own) for own in bag)) ** care[t] for t in care) for bag in held]
    directions = np.array([direction(bag) for bag in held])
    apart = np.array([unit(own - directions.mean(axis=0)) for own in directions])
    trust = np.exp(8 * (softly / softly.max() + directions @ query))
    return {
        "WEIGHTY": weighty / weighty.max(),
        "SOFT_TF": softly / softly.max(),
        "SYNONYM": np.array(closest) ** (1 / sum(care.values())),
        "MEANING": (directions @ query).clip(0),
        "KINDRED": (1 + apart @ unit(query + unit(trust @ apart))) / 2,
    }


@pytest.mark.parametrize("seed", range(3))
def test_grades_equal_naive_formulas(seed):
    given = documents(seed)
    hits = Index.create(None, given).search("please doctor car zzyzxq 2018", 30)
    for name, expected in naive_grades(given, hits).items():
        assert feature_matrix(hits, [name])[:, 0] == pytest.approx(expected, abs=1e-2), name


def test_grades_do_not_depend_on_order_segments_or_compiling():
    given = documents(0)
    pieces = Index.create(None, [*given[:9], {"id": "gone", "text": "surgeon doctor"}])
    pieces.add(given[9:])
    pieces.delete(["gone"])
    hits = Index.create(None, given).search("get doctor car", 30)
    grades, order = feature_matrix(hits), np.random.default_rng(0).permutation(len(hits))
    assert feature_matrix(hits, SEMANTIC).std(axis=0).all()
    assert (feature_matrix(hits.take(order)) == grades[order]).all()
    assert (feature_matrix(pieces.search(hits.query.text, 30)) == grades).all()
    with interpreted():
        assert (feature_matrix(hits) == grades).all()


@pytest.mark.parametrize("analyzer", ["english", "standard", "lucene"])
def test_near_words_are_named_as_they_are_written(analyzer):
    texts = [
        {"id": "a", "text": "Opening hours of our Physicians"},
        {"id": "b", "text": "Opening hours of shops"},
    ]
    first, second = explain_rerank(Index.create(None, texts, analyzer).search("please doctors hours"))
    assert (first.id, first.near, first.light) == ("a", (("doctors", "physicians"),), ("please",))
    assert second.near == ()
    assert str(first).endswith("near words: doctors ≈ physicians\ncounted little: please")
    assert sum(part.score for part in first.parts) == pytest.approx(first.score)
    assert len({part.axiom for part in first.parts}) == len(first.parts)


def test_a_number_stands_for_no_other():
    hits = TextStatistics(["report 2019", "report 4711", "", "report 2018"]).hits("2018")
    assert feature_matrix(hits, "SOFT_TF")[:, 0].tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize(("terms", "long"), [(1, 0), (10, 0.5), (40, 1), (99, 1)])
def test_a_weight_follows_the_length_of_the_query(terms, long):
    hits = TextStatistics(["kite wind", "wind kite"]).hits("kite " * terms)
    plain, *others = feature_matrix(hits, [EARLY(), Short(EARLY()), Long(EARLY()), Foreign(EARLY())]).T
    assert np.array(others) == pytest.approx(np.outer([1 - long, long, 0], plain))


@pytest.mark.parametrize("language", ["de", "ar", "zh"])
def test_they_abstain_on_other_languages(shared, language):
    folder = shared / "data" / "collections" / f"xquad-{language}"
    index = Index.create(None, Sources(folder / "corpus.jsonl.gz"))
    queries = [
        json.loads(line)["text"] for line in (folder / "queries.jsonl").read_bytes().splitlines()[::100]
    ]
    for hits in index.search_many(queries, 100):
        assert not feature_matrix(hits, SEMANTIC).any()


PAGES = [
    "Refunds: we reimburse your payment within 14 days of a return.",
    "Wash the back of the jacket by hand.",
    "Orders ship on the next working day.",
    "You can get our catalogue in any store.",
]


@pytest.mark.parametrize("scores", [[0.55, 0.2, 0.15, 0.1], [0.9, 0.7, 0.5, 0.3], None])
@pytest.mark.parametrize("count", [2, 4])
def test_what_a_dense_ranker_put_first_stays_first(count, scores):
    hits = TextStatistics(PAGES[:count]).hits("can I get my money back", scores and scores[:count])
    assert rerank(hits).docs[0] == 0


def test_hits_beyond_the_depth_fall_as_their_scores_did():
    hits = TextStatistics(PAGES).hits("refund", [8, 4, 2, 1])
    scores = rerank(hits, depth=2).scores
    assert scores[2:] == pytest.approx([scores[1] / 2, scores[1] / 4])
    assert (np.diff(rerank(hits.take(slice(None), hits.scores - 50), depth=2).scores) < 0).all()


def test_own_vectors_take_the_tables_place(tmp_path):
    path = tmp_path / "de.vec"
    path.write_text("Ärzte 1 0.1 0\nMediziner 1 0 0.1\nDrachen 0 1 0\nZeiten 0 0 1\n", encoding="utf-8")
    texts = [{"id": "a", "text": "Zeiten der Drachen"}, {"id": "b", "text": "Zeiten der Mediziner"}]
    hits = Index.create(None, texts, "german").search("Zeiten Ärzte")
    axioms = with_vectors(DEFAULT_AXIOMS, str(path))
    assert (rerank(hits).ids, rerank(hits, axioms).ids) == (["a", "b"], ["b", "a"])
    assert explain_rerank(hits, axioms)[0].near == (("ärzte", "mediziner"),)
    assert parse_axioms(str(axioms)).addends() == axioms.addends()
    with pytest.raises(AxiomSearchError, match=r"\.vec"):
        rerank(hits, SYNONYM(vectors="german"))
    with pytest.raises(AxiomSearchError, match="weighted sum"):
        with_vectors(EARLY(), path)


def test_the_classic_axioms_can_use_the_table():
    hits = TextStatistics(["physician", "kite"]).hits("doctor")
    assert STMC1(similarity="english").preferences(hits)[0, 1] == 1


@pytest.mark.parametrize(
    ("text", "is_known"),
    [
        ("La situation de la population change dans les grandes nations", False),
        ("El hospital central de la capital", False),
        ("The situation of the population changes in the great nations", True),
    ],
)
def test_shared_stems_do_not_make_a_language_english(text, is_known):
    assert feature_matrix(TextStatistics([text]).hits("nation capital"), "MEANING").any() == is_known
