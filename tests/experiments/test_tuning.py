import random
from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest

from axiomsearch.engine import BM25, AxiomSearchError, Index, Scorer, parse_scorer
from axiomsearch.experiments import tune, tuning
from axiomsearch.experiments.grids import make_grid
from axiomsearch.experiments.significance import k_folds


@pytest.fixture(scope="module")
def task():
    draw = random.Random(4)

    def words(most):
        return " ".join(draw.choices("abcdefghijkl", k=draw.randint(1, most)))

    documents = [{"id": f"d{n}", "title": words(3), "text": words(30)} for n in range(30)]
    topics = {f"q{n}": words(3) for n in range(12)}
    qrels = {topic: {f"d{n}": 1 for n in draw.sample(range(30), 4)} for topic in topics}
    return Index.create(None, documents, "whitespace"), topics, qrels


def reciprocal_ranks(task, scorer):
    index, topics, qrels = task
    lists = {topic: index.search(query, 10, scorer).ids for topic, query in topics.items()}
    return np.array(
        [next((1 / n for n, id in enumerate(ids, 1) if id in qrels[t]), 0) for t, ids in lists.items()]
    )


def test_against_a_naive_cross_validation(task):
    grid = {"b": [0.1, 0.2, 0.3, 0.4], "k1": [0.5, 2, 5]}
    found = tune(*task, grid=grid, measure="RR@10", folds=3, seed=2)
    table = np.array([reciprocal_ranks(task, BM25(*point)) for point in product(grid["k1"], grid["b"])])
    assert found.surface.ravel() == pytest.approx(table.mean(axis=1))
    assert found.fitted == found.surface[found.peak] == found.surface.max()
    assert reciprocal_ranks(task, found.best).mean() == pytest.approx(found.fitted)
    total = 0
    for winner, (fitted, held) in zip(found.fold_winners, k_folds(12, 3, 2), strict=True):
        values = reciprocal_ranks(task, winner)
        assert values[fitted].mean() == pytest.approx(table[:, fitted].mean(axis=1).max())
        total += values[held].sum()
    assert found.held_out == pytest.approx(total / 12)
    assert found.held_out < found.fitted  # the judgments are noise
    (baseline,) = found.baselines
    assert baseline.value == pytest.approx(reciprocal_ranks(task, "bm25").mean())
    assert baseline.difference.mean == pytest.approx(found.held_out - baseline.value)


def test_a_large_grid_is_climbed_to_a_peak(task, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_EXHAUSTIVE", 10)
    grid = {"k1": [0.2, 1, 5], "b": [0, 1], "title": [0, 1, 9], "text": [0.1, 1, 9], "b.title": [0, 1]}
    found = tune(*task, "bm25f", grid, measure="RR@10", folds=2)
    assert found.tried < 3 * 2 * 3 * 3 * 2
    assert [str(baseline.scorer) for baseline in found.baselines] == ["bm25f", "bm25"]
    for name, values in grid.items():
        for value in values:
            neighbour = found.best.from_parameters(found.best.parameters() | {name: value})
            assert reciprocal_ranks(task, neighbour).mean() <= found.fitted + 1e-9


def test_what_changes_nothing_is_left_alone():
    index = Index.create(None, [{"id": "a", "text": "cat"}])
    found = tune(index, {"1": "cat", "2": "dog"}, {"1": {"a": 1}, "2": {"a": 1}}, folds=2)
    assert (str(found.best), found.held_out, found.tried) == ("bm25", 0.5, 100)
    assert found.notices == ["1 of 2 topics have no hits and count as zero: '2'"]


@pytest.mark.parametrize(
    ("spec", "names"),
    [
        ("bm25+", "k1 b delta"),
        ("tf-ldp-idf", "b delta"),
        ("bm15", "k1"),
        ("bm25f", "k1 b title"),
        ("ql", "mu"),
        ("f2exp", "s k"),
    ],
)
def test_usual_grids(task, spec, names):
    grid = make_grid(parse_scorer(spec), task[0].statistics)
    assert list(grid) == names.split()
    assert all(len(values) > 3 for values in grid.values())


def test_a_users_scorer(task):
    @dataclass(frozen=True)
    class Power(Scorer):
        power: float = 0.5

        def saturation(self, matches, statistics):
            return matches.tf**self.power

    found = tune(*task, Power(), measure="RR@10")
    best = max(reciprocal_ranks(task, Power(power)).mean() for power in found.grid["power"])
    assert found.fitted == pytest.approx(best)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scorer": "tfidf"}, "no parameter to tune"),
        ({"scorer": "bm1"}, "no parameter to tune"),
        ({"scorer": "tf-ldp-idf", "grid": {"k1": None}}, "no effect"),
        ({"grid": {"mu": None}}, "no parameter 'mu'"),
        ({"grid": {"b": [2]}}, "from 0 to 1"),
        ({"grid": {"b": []}}, "numbers"),
        ({"scorer": "bm25f", "grid": {"titel": None}}, "titel"),
        ({"folds": 13}, "13 judged topics"),
    ],
)
def test_mistakes(task, options, message):
    with pytest.raises(AxiomSearchError, match=message):
        tune(*task, **options)
