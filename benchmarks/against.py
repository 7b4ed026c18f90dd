"""This checkout beside an earlier revision, in one run: times, disk space and nDCG@10.

python -m benchmarks.against REVISION CORPUS WORK

Each measures in a process of its own, so only calls that both have may be used.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

from .common import CHECKOUT, SHARED, best_seconds, folder_bytes, hardware, seconds, table

Figures = Iterator[tuple[str, float]]

ROUNDS = 2
COLLECTIONS = SHARED / "data" / "collections"
_QUERY_SETS = {"keywords": 1000, "questions": 1000, "technical": 1000, "paragraphs": 100}
_MOST_TOPICS = 1500


def queries(name: str) -> list[str]:
    """The even lines, on which nothing was tuned."""
    lines = (SHARED / "bench" / "queries" / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t")[1] for line in lines[1::2][: _QUERY_SETS[name]]]


def costs(corpus: Path, folder: Path) -> Figures:
    from axiomsearch.axioms import rerank
    from axiomsearch.engine import Index
    from axiomsearch.engine.sources import Sources
    from axiomsearch.experiments import read_topics

    small = Index.create(None, Sources(COLLECTIONS / "scifact" / "corpus.jsonl.gz"))  # which also compiles
    yield "index, s", seconds(lambda: Index.create(folder, Sources(corpus), overwrite=True))
    yield "disk, MB", folder_bytes(folder) / 1e6
    index = Index.open(folder)
    keywords = queries("keywords")
    claims = list(read_topics(COLLECTIONS / "scifact" / "queries.jsonl").values())[:200]
    words = [own for query in keywords if len(own := re.findall("[a-z0-9]+", query.lower())) > 1]
    jobs: dict[str, tuple[Callable[[list[str]], object], list[str]]] = {
        f"batch, {name}, k={k}": (partial(index.search_many, k=k), queries(name))
        for name in _QUERY_SETS
        for k in (10, 1000)
    }
    jobs |= {
        "one call": (lambda texts: [index.search(text).ids for text in texts], keywords),
        "AND": (partial(index.search_many, syntax=True), [" AND ".join(own) for own in words]),
        "phrase": (partial(index.search_many, syntax=True), [f'"{" ".join(own)}"' for own in words]),
        "snippets": (
            lambda texts: [h.snippet() for text in texts for h in index.search(text)],
            keywords[:300],
        ),
        "re-ranked, SciFact": (lambda texts: [rerank(small.search(text, 100)) for text in texts], claims),
    }
    for name, (job, texts) in jobs.items():
        yield f"{name}, µs", 1e6 * best_seconds(partial(job, texts)) / len(texts)


def quality() -> Figures:
    from axiomsearch.engine import Index
    from axiomsearch.engine.sources import Sources
    from axiomsearch.experiments import Ranker, evaluate, read_qrels, read_topics

    for folder in sorted(COLLECTIONS.iterdir()):
        index = Index.create(None, Sources(folder / "corpus.jsonl.gz"))
        qrels = dict(list(read_qrels(folder / "qrels" / "test.tsv").items())[:_MOST_TOPICS])
        topics = {id: text for id, text in read_topics(folder / "queries.jsonl").items() if id in qrels}
        run = dict(Ranker(drop_self=folder.name == "arguana").run(index, topics, 10))
        yield folder.name, evaluate(run, qrels, ["nDCG@10"])["nDCG@10"]


def measured(root: Path, *arguments: object) -> dict[str, float]:
    """By the package that lies in `root`."""
    script = (
        f"import sys; sys.path.append({str(CHECKOUT)!r}); from benchmarks.against import report; report()"
    )
    command = [sys.executable, "-c", script, *map(str, arguments)]
    output = subprocess.check_output(command, cwd=root, env=os.environ | {"PYTHONPATH": str(root)})
    figures: dict[str, float] = json.loads(output)
    return figures


def report() -> None:
    print(json.dumps(dict(costs(*map(Path, sys.argv[1:])) if sys.argv[1:] else quality())))


def main(revision: str, corpus: Path, work: Path) -> None:
    roots = earlier, current = work / f"at-{revision}", work / "current"
    (earlier / "axiomsearch").mkdir(parents=True, exist_ok=True)
    archive = subprocess.check_output(["git", "archive", revision], cwd=CHECKOUT)
    subprocess.run(["tar", "-x"], input=archive, cwd=earlier / "axiomsearch", check=True)
    if not current.exists():
        current.mkdir()
        (current / "axiomsearch").symlink_to(CHECKOUT)
    rounds = [[measured(root, corpus, root / "index") for root in roots] for _ in range(ROUNDS)]
    old, new = (
        {name: min(own[name] for own in side) for name in side[0]} for side in zip(*rounds, strict=True)
    )
    before, after = map(measured, roots)
    old["mean nDCG@10"], new["mean nDCG@10"] = fmean(before.values()), fmean(after.values())
    rows = [[name, f"{old[name]:.4g}", f"{new[name]:.4g}", f"{new[name] / old[name]:.3f}"] for name in old]
    print(table(["", revision, "now", "ratio"], rows), hardware(), sep="\n\n")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve(), Path(sys.argv[3]).resolve())
