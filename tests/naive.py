"""The formulas of the literature, one document and one term at a time, in double precision."""

from contextlib import contextmanager
from math import inf, log

import numpy as np
import pytest

from axiomsearch.engine import Index
from axiomsearch.engine.index.schema import Budget
from axiomsearch.engine.jit import one_shot

T4 = ["cat sat", "dog sat", "cat cat dog ran", "bird"]
ALGORITHMS = "auto", "maxscore", "wand", "exhaustive"


def documents(texts):
    return [{"id": f"d{number}", "text": text} for number, text in enumerate(texts)]


def index_of(texts, analyzer="whitespace", path=None):
    return Index.create(path, documents(texts), analyzer=analyzer)


def with_windows(window, path=None):
    """An empty index that cuts its segments into windows of this many documents."""
    index = Index.create(path, analyzer="whitespace")
    index._budget = Budget(window=window)
    return index


def ranking(hits):
    return list(zip(hits.ids, hits.scores.tolist(), strict=True))


def close(*pairs):
    return [(id, pytest.approx(score, abs=1e-6)) for id, score in pairs]


def scores(corpus, query, name="bm25", k1=1.2, b=0.75, delta=1.0, weights=None, field_b=None):
    """Id to score, for the documents that match."""
    split = {d["id"]: {f: text.split() for f, text in d.items() if f != "id"} for d in corpus}
    whole = {id: [t for tokens in fields.values() for t in tokens] for id, fields in split.items()}
    n, result = len(split), {}
    for term in query.split():
        holders = [id for id, tokens in whole.items() if term in tokens]
        df = len(holders)
        for id in holders:
            c = whole[id].count(term) / (1 - b + b * len(whole[id]) * n / sum(map(len, whole.values())))
            if name == "bm25f":
                c = 0
                for field, tokens in split[id].items():
                    if term in tokens:
                        mean = sum(len(fields.get(field, [])) for fields in split.values()) / n
                        own_b = (field_b or {}).get(field, b)
                        norm = 1 - own_b + own_b * len(tokens) / mean
                        c += (weights or {}).get(field, 1) * tokens.count(term) / norm
            saturated = c / (k1 + c) if c else 0
            if name == "robertson":
                gain = log((n - df + 0.5) / (df + 0.5)) * (k1 + 1) * saturated
            elif name == "bm25+":
                gain = log((n + 1) / df) * ((k1 + 1) * saturated + delta)
            else:
                gain = log(1 + (n - df + 0.5) / (df + 0.5)) * saturated
            result[id] = result.get(id, 0) + gain
    return result


def assert_top_k(hits, expected, k, order):
    """`hits` are the best k of `expected`; equal scores follow `order`, the ids as they were added."""
    assert len(hits) == len(set(hits.ids)) == min(k, len(expected))
    assert np.allclose(hits.scores, [expected[id] for id in hits.ids], rtol=1e-5, atol=1e-5)
    assert np.allclose(hits.scores, sorted(expected.values(), reverse=True)[:k], rtol=1e-5, atol=1e-5)
    places = {id: place for place, id in enumerate(order)}
    assert ranking(hits) == sorted(ranking(hits), key=lambda hit: (-hit[1], places[hit[0]]))


def random_text(rng, vocabulary, longest):
    return " ".join(f"t{int(vocabulary ** rng.random())}" for _ in range(rng.randint(0, longest)))


def random_index(rng, size, vocabulary):
    """Several commits of very different lengths, with replaced and deleted documents."""
    index, live = with_windows(rng.choice([3, 50, 700, 65_535])), {}
    for _ in range(rng.randint(1, 3)):
        longest, batch = rng.choice([2, 12, 60]), []
        for _ in range(rng.randint(1, size)):
            fields = rng.sample(["title", "text", "note"], rng.randint(1, 3))
            texts = {name: random_text(rng, vocabulary, longest if name == "text" else 3) for name in fields}
            batch.append({"id": f"d{rng.randrange(8 * size)}", **texts})
            live.pop(batch[-1]["id"], None)
            live[batch[-1]["id"]] = batch[-1]
        index.add(batch)
        gone = rng.sample(list(live), len(live) // rng.choice([5, 1000]))
        index.delete(gone)
        live = {id: document for id, document in live.items() if id not in gone}
    return index, list(live.values())


@contextmanager
def interpreted():
    """Fails unless the block's kernels ran, and all in the interpreter, however long that takes."""
    with one_shot() as request:
        request.budget = inf
        yield
    assert request.interpreted and not request.compiled
