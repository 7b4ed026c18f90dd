"""What the built-in re-ranker gains on each collection, left out of its fit, beside BM25 fused with MiniLM.

python -m benchmarks.meaning [FOLDER]    # with the runs of benchmarks.minilm
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from axiomsearch.axioms import Axiom, rerank
from axiomsearch.engine import Hits
from axiomsearch.experiments.significance import paired

from .built_in import built_in_axioms
from .common import table
from .judged import ENGLISH, LANGUAGES, Collection

Rankings = Mapping[str, Hits]
Change = tuple[float, bool]  # relative, and whether it is significant

MOST_TOPICS = 500


def read_run(data: Collection, path: Path) -> Rankings:
    rows = defaultdict(list)
    for topic, _, id, _, score, _ in map(str.split, path.read_text(encoding="utf-8").splitlines()):
        rows[topic].append((id, float(score)))
    statistics = data.index.statistics
    columns = {topic: tuple(zip(*rows[topic], strict=True)) for topic in data.topics}
    return {
        topic: Hits(statistics, data.topics[topic], statistics.numbers(ids), np.array(scores))
        for topic, (ids, scores) in columns.items()
    }


def fused(*runs: Hits) -> Hits:
    """By the sum of the scores, each scaled to run from 0 to 1."""
    sums = Counter[int]()
    for hits in filter(None, runs):
        scaled = (hits.scores - hits.scores.min()) / (np.ptp(hits.scores) or 1)
        sums.update(dict(zip(hits.docs.tolist(), scaled.tolist(), strict=True)))
    docs, scores = zip(*sums.most_common(), strict=True)
    return Hits(runs[0].statistics, runs[0].query, np.array(docs), np.array(scores))


def change(data: Collection, before: Rankings, after: Rankings) -> Change:
    old, new = data.ndcg(before), data.ndcg(after)
    return float(new.mean() / old.mean() - 1), paired(old, [new])[0].p < 0.05


def changes(data: Collection, axioms: Axiom, run: Path) -> list[Change]:
    def reranked(rankings: Rankings) -> Change:
        return change(data, rankings, {topic: rerank(hits, axioms) for topic, hits in rankings.items()})

    if not run.exists():
        return [reranked(data.bm25)]
    dense = read_run(data, run)
    hybrid = {topic: fused(hits, dense[topic]) for topic, hits in data.bm25.items()}
    return [reranked(data.bm25), change(data, data.bm25, hybrid), reranked(dense)]


def main(folder: Path) -> None:
    collections = {name: Collection(name, MOST_TOPICS) for name in (*sorted(ENGLISH), *LANGUAGES)}
    found = {}
    for name, data in collections.items():
        axioms = built_in_axioms([collections[other] for other in ENGLISH if other != name])
        found[name] = changes(data, axioms, folder / f"{name}.run")
    rows = [
        [name, f"{collections[name].ndcg(collections[name].bm25).mean():.3f}"]
        + [f"{value:+.1%}{'†' * is_significant}" for value, is_significant in own]
        for name, own in found.items()
    ]
    with_runs = [name for name in found if len(found[name]) > 1]
    for names, width in (ENGLISH, 1), (with_runs, 3):
        values = [[value for value, _ in found[name][:width]] for name in names]
        for label, middle in (("Mean", np.mean), ("Median", np.median)) if names else ():
            rows.append([f"**{label} of {len(names)}**", "", *(f"{v:+.1%}" for v in middle(values, axis=0))])
    header = ["Collection", "BM25", "Re-ranked", "Fused with MiniLM", "MiniLM, re-ranked"]
    print(table(header, (row + [""] * (len(header) - len(row)) for row in rows)))


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "."))
