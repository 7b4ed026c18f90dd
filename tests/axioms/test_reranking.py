import numpy as np
import pytest

from axiomsearch.axioms import MAX_DEPTH, ORIG, PIVOTS, PROX1, TFC1, kwiksort, rerank
from axiomsearch.engine import AxiomSearchError
from axiomsearch.engine.results.texts import TextStatistics


@pytest.mark.parametrize("pivot", PIVOTS)
def test_consistent_preferences_give_a_stable_sort(pivot):
    values = np.random.default_rng(0).integers(0, 9, 200)
    assert kwiksort(values[:, None] - values, pivot).tolist() == np.argsort(-values, kind="stable").tolist()


@pytest.mark.parametrize(
    ("pivot", "order"), [("first", [2, 0, 1]), ("middle", [0, 1, 2]), ("last", [1, 2, 0])]
)
def test_the_pivot_breaks_a_cycle(pivot, order):
    assert kwiksort(np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0]]), pivot).tolist() == order


def test_random_pivots_follow_the_seed():
    noise = np.random.default_rng(0).normal(size=(40, 40))
    first, again, other = (kwiksort(noise - noise.T, "random", seed).tolist() for seed in (1, 1, 2))
    assert first == again != other
    assert sorted(first) == list(range(40))


def test_the_greatest_depth_needs_no_recursion():
    hits = TextStatistics(["b"] * MAX_DEPTH).hits("b")
    assert rerank(hits, -ORIG(), MAX_DEPTH, pivot="first").ids == hits.ids[::-1]


def test_hits_below_the_depth_keep_their_place_and_scores_agree_with_the_order():
    hits = TextStatistics(list("bcdef")).hits("b", [3, 2, 2, 2, -1])
    reranked = rerank(hits, "-ORIG", depth=3)
    assert reranked.ids == ["2", "1", "0", "3", "4"]
    assert (np.diff(reranked.scores) < 0).all()
    assert reranked.scores == pytest.approx(hits.scores)
    assert hits.ids == ["0", "1", "2", "3", "4"]


def test_a_cascade_falls_back_on_the_original_order():
    hits = TextStatistics(["b x x c", "b x c x", "b c b c", "x b x c"]).hits("b c")
    assert rerank(hits, TFC1() | PROX1()).ids == rerank(hits, "TFC1 | PROX1").ids == ["2", "1", "3", "0"]


def test_no_hits():
    assert rerank(TextStatistics([]).hits("b")).ids == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"depth": 0}, "depth"),
        ({"depth": MAX_DEPTH + 1}, "depth"),
        ({"depth": 2.5}, "depth"),
        ({"pivot": "median"}, "pivot"),
        ({"pivot": "random", "seed": None}, "seed"),
        ({"seed": 3}, "a seed is for"),
        ({"axioms": TFC1}, r"write TFC1\(\)"),
        ({"axioms": [TFC1()]}, "expected an axiom"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(AxiomSearchError, match=message):
        rerank(TextStatistics(["b"]).hits("b"), **arguments)
