"""Models as axioms: scikit-learn's, and neural ones."""

import sys

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.svm import LinearSVC

from axiomsearch.axioms import CROSS_ENCODER, EARLY, EMBEDDING, PROX1, Estimator, feature_matrix, rerank
from axiomsearch.engine import AxiomSearchError, TextStatistics

HITS = TextStatistics(["x x x b", "x b x x", "b x x x", "x x b x"]).hits("b")


@pytest.mark.parametrize("model", [LinearRegression(), LogisticRegression(), LinearSVC()], ids=str)
def test_an_estimator_is_an_axiom(model):
    axioms = [EARLY(), PROX1()]
    with pytest.raises(AxiomSearchError, match="not fitted"):
        rerank(HITS, Estimator(model, axioms))
    model.fit(feature_matrix(HITS, axioms), [1, 0, 0, 1])  # later is better
    assert rerank(HITS, Estimator(model, axioms)).ids == ["0", "3", "1", "2"]


class StandIn:
    def encode(self, texts, **options):
        return np.eye(2)[[int("car" in text or "auto" in text) for text in texts]]

    def predict(self, pairs, **options):
        return [-abs(len(query) - len(text)) for query, text in pairs]


def test_neural_axioms_read_the_query_and_all_fields():
    hits = TextStatistics([{"title": "dog", "text": "x"}, {"title": "auto", "text": "x"}]).hits("my car")
    assert feature_matrix(hits, [EMBEDDING(StandIn()), CROSS_ENCODER(StandIn())]).tolist() == [
        [0, -1],
        [1, 0],
    ]


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(AxiomSearchError, match=r"\.\[neural\]"):
        rerank(HITS, "EMBEDDING(model='unloaded')")


@pytest.mark.parametrize("axiom", ["EMBEDDING", "CROSS_ENCODER"])
def test_the_real_models(axiom):
    pytest.importorskip("sentence_transformers", reason="needs the neural extra")
    hits = TextStatistics(["Bananas are yellow.", "A mechanic repairs automobiles."]).hits("who fixes cars")
    assert rerank(hits, axiom).ids == ["1", "0"]
