"""Faults that users meet in other search libraries, where no test of the engine has that very case."""

import random
import subprocess
import sys

import pytest
from naive import T4, close, index_of, ranking

from axiomsearch.engine import Index

ALGORITHMS = "auto", "maxscore", "wand", "exhaustive"


def test_block_bounds_hold_for_batches_of_very_different_lengths():
    chance, words = random.Random(5), [f"w{n}" for n in range(60)]
    weights = [1 / rank for rank in range(1, 61)]
    index = Index.create(None, analyzer="whitespace")
    for mean in 5, 500:
        lengths = [chance.randint(1, 2 * mean - 1) for _ in range(400)]
        index.add({"text": " ".join(chance.choices(words, weights, k=length))} for length in lengths)
    assert index.info().segments == 2
    for _ in range(60):
        variant = chance.choice(["bm25", "lucene", "robertson", "atire", "bm25l", "bm25+"])
        scorer = f"{variant}:k1={chance.uniform(0.1, 3):.2f},b={chance.random():.2f}"
        query, k = " ".join(chance.sample(words, 4)), chance.choice([1, 10])
        found = [ranking(index.search(query, k, scorer, algorithm)) for algorithm in ALGORITHMS]
        assert found == found[-1:] * len(ALGORITHMS)


def test_a_repeated_id_is_one_hit_and_the_summary_counts_it(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": "a", "text": "cat one"}\n{"id": "a", "text": "cat two"}\n')
    command = [sys.executable, "-m", "axiomsearch.cli", "index", "idx", "a.jsonl"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "1 added, 1 replaced" in done.stdout
    assert Index.open(tmp_path / "idx").search("cat").documents == [{"id": "a", "text": "cat two"}]


def test_a_saved_index_opens_in_a_process_that_may_not_unpickle(tmp_path):
    hits = index_of(T4, path=tmp_path / "idx").search("cat")
    assert ranking(hits) == close(("d2", 0.355460), ("d0", 0.330070))
    script = """
import pickle, sys
from axiomsearch.engine import Index
from axiomsearch.engine.jit import one_shot
pickle.load = pickle.loads = pickle.Unpickler = None
with one_shot() as request:
    hits = Index.open(sys.argv[1]).search("cat")
    print(hits.scores.tolist(), hits.documents)
assert request.interpreted and not request.compiled
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "idx"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{hits.scores.tolist()} {hits.documents}\n", "")


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("batches", [["bca"], ["b", "ca"], ["b", "c", "a"]])
def test_ties_keep_their_order_with_any_threads_and_layout(batches, threads):
    index = Index.create(None)
    for ids in batches:
        index.add({"id": id, "text": "same text"} for id in ids)
    for algorithm in ALGORITHMS:
        for k in 2, 3:
            found = index.search_many(["same"] * 8, k, algorithm=algorithm, threads=threads)
            assert [hits.ids for hits in found] == [["b", "c", "a"][:k]] * 8
