import io
import json
import random

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_svmlight_file

from axiomsearch.axioms import DEFAULT_AXIOMS, EARLY, feature_matrix, read_axioms, rerank
from axiomsearch.cli import cli
from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.engine.sources import Sources
from axiomsearch.experiments import (
    evaluate,
    imitate,
    learn,
    read_qrels,
    read_topics,
    write_features,
    write_run,
)
from axiomsearch.experiments.learning.fitting import smooth_ndcg

TOPICS = {f"q{number}": f"w{number} w{number + 1}" for number in range(30)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("learning")


@pytest.fixture(scope="module")
def index(folder):
    rng, words = random.Random(0), [f"w{number}" for number in range(200)]
    texts = (" ".join(rng.choices(words, k=rng.randint(10, 60))) for _ in range(80))
    return Index.create(folder / "index", [{"id": f"d{n}", "text": text} for n, text in enumerate(texts)])


def ranked(index, axioms):
    return {id: rerank(index.search(query, 100), axioms) for id, query in TOPICS.items()}


def judged(index, axioms):
    return {id: dict.fromkeys(hits.ids[:3], 1) for id, hits in ranked(index, axioms).items()}


def test_the_gradient_is_that_of_the_smooth_measure():
    rng = np.random.default_rng(0)
    scores, present, step = rng.random((3, 15)) / 3, rng.random((3, 15)) < 0.9, rng.random((3, 15)) * 1e-7
    gains = rng.integers(0, 3, (3, 15)) * present * [[1.0], [0], [1]]
    value, gradient = smooth_ndcg(scores, present, gains)
    change = smooth_ndcg(scores + step, present, gains)[0] - value
    assert change == pytest.approx((gradient * step).sum(), rel=1e-3)


def test_a_planted_preference_is_learnt(index):
    qrels = judged(index, "ANCHOR - 3 * EARLY")
    learning = learn(index, TOPICS, qrels)
    assert learning.is_better
    assert learning.built_in.difference.is_significant
    assert {rule: weight for weight, rule in learning.axioms.addends()}[EARLY()] < 0
    assert learning.built_in.value == pytest.approx(evaluate(ranked(index, None), qrels)["nDCG@10"])
    assert evaluate(ranked(index, learning.axioms), qrels)["nDCG@10"] > 0.9
    assert learn(index, TOPICS, qrels) == learning


def test_the_built_in_weights_are_kept_unless_beaten(index):
    learning = learn(index, TOPICS, judged(index, None))
    assert not learning.is_better
    assert learning.axioms == DEFAULT_AXIOMS != learning.fitted


def test_noise_is_not_learnt_from_held_out_topics(index):
    rng = random.Random(0)
    qrels = {id: {rng.choice(hits.ids): 1} for id, hits in ranked(index, None).items()}
    learning = learn(index, TOPICS, qrels)
    assert learning.held_out < evaluate(ranked(index, learning.fitted), qrels)["nDCG@10"]
    with pytest.raises(AxiomSearchError, match="nothing to learn"):
        learn(index, TOPICS, {id: {"absent": 1} for id in TOPICS})


def test_imitation_explains_axioms_and_not_chance(index):
    rankings, rng = ranked(index, "ANCHOR - 3 * EARLY"), np.random.default_rng(0)
    explained = imitate(rankings)
    assert explained.held_out > 0.98 > 0.8 > explained.bm25
    shuffled = {id: hits.take(rng.permutation(len(hits)), hits.scores) for id, hits in rankings.items()}
    assert imitate(shuffled, "ORIG").held_out == pytest.approx(0.5, abs=0.05)


def test_exported_features_are_read_by_scikit_learn(index):
    file, hits = io.BytesIO(), index.search("w1 w2", 5)
    write_features(file, {"a topic": hits, "b": hits}, {"a topic": {hits.ids[1]: 2}})
    rows, grades, topics = load_svmlight_file(io.BytesIO(file.getvalue()), query_id=True)
    assert rows.toarray()[:5] == pytest.approx(feature_matrix(hits))
    assert (grades.tolist(), topics.tolist()) == ([0, 2] + [0] * 8, [1] * 5 + [2] * 5)


def test_the_commands(index, folder, monkeypatch):
    def call(line):
        result = CliRunner().invoke(cli, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    monkeypatch.chdir(folder)
    (folder / "topics.tsv").write_text("".join(f"{id}\t{query}\n" for id, query in TOPICS.items()))
    for name, axioms in ("late", "ANCHOR - 3 * EARLY"), ("same", None):
        lines = (f"{id} 0 {doc} 1\n" for id, docs in judged(index, axioms).items() for doc in docs)
        (folder / name).write_text("".join(lines))
    assert "does not beat" in call("learn index topics.tsv same -o w.axioms")
    assert read_axioms("w.axioms").addends() == DEFAULT_AXIOMS.addends()
    assert json.loads(call("learn index topics.tsv late -o w.axioms --features f.svm --json"))["is_better"]
    assert (folder / "f.svm").read_text().count("1 qid:") == 90
    shown = list(map(json.loads, call("search index w1 w2 --axioms w.axioms --explain --json").splitlines()))
    assert [hit["id"] for hit in shown] == ranked(index, read_axioms("w.axioms"))["q1"].ids[:10]
    for hit in shown:
        assert sum(part["score"] for part in hit["reranking"]["parts"]) == pytest.approx(hit["score"])
    assert "NEIGHBOUR" in call("search index w1 --rerank --explain")
    with open("other.run", "wb") as file:
        write_run(file, ranked(index, "SCOPE").items())
    assert json.loads(call("learn index topics.tsv --run other.run --json"))["held_out"] > 0.95


def test_gains_on_cranfield(shared):
    source = shared / "data" / "collections" / "cranfield"
    index = Index.create(None, Sources(source / "corpus.jsonl.gz"))
    learning = learn(index, read_topics(source / "queries.jsonl"), read_qrels(source / "qrels" / "test.tsv"))
    assert learning.built_in.value > 1.05 * learning.first_stage.value
    assert learning.held_out > 1.08 * learning.first_stage.value
