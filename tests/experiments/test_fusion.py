import io

import numpy as np
import pytest

from axiomsearch.engine import AxiomSearchError, Hits, Index
from axiomsearch.experiments import Run, fuse, fuse_hits, write_run

A = {"1": {"a": 10.0, "b": 6.0, "c": 2.0}, "2": {"a": 3.0}}
B = {"1": {"d": -3.0, "c": -1.0}}  # not in order


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"c": 1 / 63 + 1 / 61, "a": 1 / 61, "b": 1 / 62, "d": 1 / 62}),
        ({"rrf_k": 0, "weights": [3, 1], "k": 2}, {"a": 3, "c": 2}),
        ({"method": "minmax"}, {"a": 1, "c": 1, "b": 0.5, "d": 0}),
        ({"method": "sum"}, {"c": 1, "a": 2 / 3, "b": 1 / 3, "d": 0}),
        ({"method": "zscore"}, {"a": 6**0.5, "c": 2, "b": 1.5**0.5, "d": 0}),
    ],
)
def test_worked_values(options, expected):
    fused = fuse([A, B], **options)
    assert list(fused["1"]) == list(expected)
    assert fused["1"] == pytest.approx(expected)
    assert fused["2"]["a"] > 0  # a topic of one run, with one hit


@pytest.mark.parametrize("method", ["rrf", "minmax"])
def test_hits_fuse_as_runs_do(method):
    index = Index.create(None, [{"id": t, "text": t} for t in ("cat cat dog", "cat", "dog bird", "dog")])
    lists = [index.search("cat"), index.search("dog"), index.search("none")]
    fused = fuse_hits(lists, method)
    assert {hit.id: hit.score for hit in fused} == fuse([{"q": hits} for hits in lists], method)["q"]
    assert fused.scores.tolist() == sorted(fused.scores, reverse=True)
    assert fused[0].document["text"] == fused[0].id


def test_a_fused_run_is_written_with_falling_scores():
    file = io.BytesIO()
    write_run(file, fuse([A, B]).items())
    rows = [line.split() for line in file.getvalue().decode().splitlines()[:4]]
    assert [row[2] for row in rows] == list("cabd")
    assert (np.diff(np.array([row[4] for row in rows], np.float32)) < 0).all()


def test_mistakes():
    ranks = Run(A)
    ranks.has_scores = False
    one, other = (Index.create(None, [{"text": "cat"}]).search("cat") for _ in range(2))
    unscored = Hits(one.statistics, "cat", one.docs, np.array([np.nan]))
    for call, message in [
        (lambda: fuse([]), "nothing"),
        (lambda: fuse([A], "best"), "unknown"),
        (lambda: fuse([A, B], weights=[1]), "one weight"),
        (lambda: fuse([A], weights=[float("nan")]), "a weight"),
        (lambda: fuse([B, ranks], "minmax"), "run 2 has ranks"),
        (lambda: fuse_hits([one, other]), "different indexes"),
        (lambda: fuse_hits([unscored], "sum"), "finite"),
    ]:
        with pytest.raises(AxiomSearchError, match=message):
            call()
