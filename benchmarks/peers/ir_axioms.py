"""Times ir_axioms. A script for the peer's own interpreter, which lacks our package and our NumPy.

python -P ir_axioms.py ../shared/bench < job.json > seconds.json
"""

import importlib
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any


def supply_similarities(case: dict[str, Any]) -> None:
    """NLTK takes half a minute a query to fill the peer's cache, so the untimed call gets a table instead.

    The table holds NLTK's values. Timed calls only ever reach the cache, as they would otherwise.
    """
    table = {}
    for word, there, back in zip(case["query"], case["there"], case["back"], strict=True):
        for other, score, reverse in zip(case["words"], there, back, strict=True):
            table[word, other] = score
            table[other, word] = reverse
    module: Any = importlib.import_module("ir_axioms.tools.similarity.wordnet")
    module.wordnet = SimpleNamespace(synsets=lambda word: [word], wup_similarity=lambda a, b: table[a, b])


def prepare(harness: Any, task: str, names: list[str], case: dict[str, Any]) -> Callable[[], object]:
    """All the matrices, or KwikSort by a majority vote with the middle pivot and ORIG for ties."""
    query, documents = harness.load_case(case)
    supply_similarities(case)
    axioms = [getattr(harness.peer, name)() for name in names]
    if task == "matrices":
        return lambda: [axiom.preferences(query, documents) for axiom in axioms]
    sort = importlib.import_module("ir_axioms.algorithms.ranking").kwiksort
    pivot = importlib.import_module("ir_axioms.tools").MiddlePivotSelection()
    vote = harness.peer.VoteAxiom(axioms=axioms, minimum_votes=0.5) | harness.peer.ORIG()
    return partial(sort, vote, query, documents, pivot)


def warm_seconds(job: Callable[[], object], repeats: int) -> float:
    """The least CPU time, after a call that fills the peer's caches of tokens, counts and similarities."""
    job()
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    sys.path.insert(0, sys.argv[1])
    harness = importlib.import_module("peer_axioms")  # turns the network off, and then imports the peer
    harness.configure()
    job = json.load(sys.stdin)
    times = [
        [warm_seconds(prepare(harness, job["task"], job["axioms"], case), job["repeats"]) for case in cases]
        for cases in job["groups"]
    ]
    json.dump(times, sys.stdout)


if __name__ == "__main__":
    main()
