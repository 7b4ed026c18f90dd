import math
import random

import ir_measures
import numpy as np
import pytest
from scipy import stats

from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.experiments.evaluation import Evaluator, evaluate, judged_topics
from axiomsearch.experiments.measures import parse_measure
from axiomsearch.experiments.significance import holm, interval, k_folds, paired

MEASURES = ["nDCG@3", "AP", "RR@10", "P(rel=2)@2", "Bpref", "Judged@5", "nDCG(judged_only=True)@2", "R@4"]
MEASURES += ["Rprec", "Success@3", "SetP", "nDCG"]


def test_hits_and_ids_agree_with_ir_measures_over_many_runs():
    draw = random.Random(0)

    def words(count):
        return " ".join(draw.choices("abcdefgh", k=count))

    index = Index.create(None, [{"id": f"d{n}", "text": words(5)} for n in range(15)], "whitespace")
    qrels = {f"q{q}": {f"d{n}": draw.randint(0, 2) for n in draw.sample(range(18), 6)} for q in range(8)}
    evaluator = Evaluator(qrels, MEASURES)
    for _ in range(15):
        found = {topic: index.search(words(1), k=8) for topic in qrels}
        run = {topic: {id: -float(n) for n, id in enumerate(hits.ids)} for topic, hits in found.items()}
        by_hits, by_ids = evaluator(found), Evaluator(qrels, MEASURES)(run)
        for name in MEASURES:
            metrics = ir_measures.iter_calc([parse_measure(name)], qrels, run)
            truth = {metric.query_id: metric.value for metric in metrics}
            assert by_hits[name].tolist() == by_ids[name].tolist() == [truth[topic] for topic in qrels]


def test_ties_keep_our_order_and_no_hits_count_as_zero():
    index = Index.create(None, [{"id": id, "text": "same"} for id in "abc"])
    found = {"1": index.search("same"), "2": index.search("other"), "unjudged": index.search("same")}
    assert evaluate(found, {"1": {"a": 1}, "2": {"a": 1}}, "rr") == {"RR": 0.5}
    assert evaluate(found, {"1": {"a": 1}, "absent": {"a": 1}}, "ndcg@10") == {"nDCG@10": 0.5}


def test_scores_order_a_plain_dictionary():
    assert evaluate({"1": {"b": 1.0, "a": 1.0, "c": 2.0}}, {"1": {"a": 1}}, "RR") == {"RR": 1 / 3}


def test_negative_grades_and_odd_ids():
    qrels = {"1": {"a\0b": 1, "a\0c": -2}, "2": {"a": -2}, "3": {}}
    values = Evaluator(qrels, "nDCG")({"1": ["a\0c", "a\0b"], "2": ["a"], "3": ["a"]})
    assert values["nDCG"] == pytest.approx([1 / math.log2(3), 0, 0])


@pytest.mark.parametrize(
    "name", ["nope", "P", "P@0", "nDCG@x", "P@1.5", "AP(rel=0)", "", "nDCG(gains={1:99999})", "P@" + "9" * 30]
)
def test_a_bad_measure_is_a_users_error(name):
    with pytest.raises(AxiomSearchError, match="cannot compute"):
        Evaluator({"1": {"a": 1}}, name)


def test_ids_that_do_not_match_are_reported():
    statistics = Index.create(None, [{"id": "a", "text": "x"}]).statistics
    topics, qrels, notices = judged_topics({"1": "x", "2": "y"}, {"1": {"a": 1, "z": 1}, "3": {}}, statistics)
    assert list(topics) == list(qrels) == ["1"]
    assert [notice[-3:] for notice in notices] == ["'2'", "'3'", "'z'"]
    with pytest.raises(AxiomSearchError, match=r"'1'.*'q1'"):
        judged_topics({"1": "x"}, {"q1": {"a": 1}}, statistics)


def test_paired_tests_agree_with_scipy():
    base, other = np.random.default_rng(1).random((2, 12))
    other[0] = base[0]
    (found,), truth = paired(base, [other]), stats.ttest_rel(other, base)
    assert (found.p, found.low, found.high) == pytest.approx((truth.pvalue, *truth.confidence_interval()))
    assert found[-3:] == ((other > base).sum(), 1, (other < base).sum())
    exact = stats.permutation_test((other - base,), np.mean, permutation_type="samples").pvalue
    (drawn,) = paired(base, [other], "randomization", seed=3)
    assert drawn.p == pytest.approx(exact, abs=0.02)
    assert [drawn] == paired(base, [other], "randomization", seed=3)


def test_holm_and_degenerate_samples():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    same, shifted = paired(np.zeros(3), [np.zeros(3), np.ones(3)])
    assert (same.p, shifted.p, shifted.p_holm) == (1, 0.25, 0.5)
    assert paired(np.zeros(1), [np.ones(1)])[0].p == 1
    assert np.isnan(interval(np.ones(1))).all()


def test_folds_hold_each_row_out_once():
    folds = k_folds(11, 3, seed=1)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(11))
    assert all(sorted([*fitted, *held]) == list(range(11)) and len(held) in (3, 4) for fitted, held in folds)
    assert folds[0][1].tolist() == k_folds(11, 3, 1)[0][1].tolist() != k_folds(11, 3, 2)[0][1].tolist()
