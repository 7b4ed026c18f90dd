"""The quality of the argument tagger and of the argument axioms: `python -m benchmarks.arguments`."""

import csv
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from axiomsearch.axioms import Axiom, Features, ValueRule, preference_matrices
from axiomsearch.axioms.arguments import ArgUC, LocalTagger, QTArg, QTPArg, Unit, aSL
from axiomsearch.axioms.arguments.local import encode
from axiomsearch.engine import Hits, TextStatistics
from axiomsearch.engine.jit.arrays import I64, Bool
from axiomsearch.engine.sources import read_jsonl

from .common import SHARED, table

HELD_OUT = {"IBM": "ibm-claims-evidence/held-out.jsonl.gz", "CDCP": "cdcp/test.jsonl.gz"}
CUES = re.compile(
    r"(?i)\b(because|since|therefore|thus|hence|consequently|so that|as a result|however|should|must|ought|"
    r"argu(e[sd]?|ments?)|claim(s|ed)?|believe[sd]?|conclude[sd]?|suggest(s|ed)?|show(s|ed|n)?|found|"
    r"evidence|stud(y|ies)|according to|for example|for instance)\b"
)


class Quality(NamedTuple):
    precision: float
    recall: float
    f1: float


class Longer(ValueRule):
    """A baseline, because the number of units grows with length."""

    def value(self, features: Features) -> I64:
        return features.lengths


def records(path: Path) -> list[dict[str, Any]]:
    return [record for batch in read_jsonl(path) for record in batch.documents]


def everything(texts: Sequence[str]) -> list[list[Unit]]:
    return [[Unit(0, len(text), "claim")] for text in texts]


def cue_words(texts: Sequence[str]) -> list[list[Unit]]:
    """Every sentence that holds a cue."""
    found = []
    for text in texts:
        sentences = encode([text])
        spans = zip(sentences.starts.tolist(), sentences.ends.tolist(), strict=True)
        found.append([Unit(start, end, "claim") for start, end in spans if CUES.search(text, start, end)])
    return found


TAGGERS: dict[str, Callable[[Sequence[str]], list[list[Unit]]]] = {
    "LocalTagger": LocalTagger().tag,
    "cue words": cue_words,
    "everything": everything,
}


def _words_inside(text: str, spans: Sequence[Unit]) -> Bool:
    marks = np.zeros(len(text), np.bool_)
    for start, end, _ in spans:
        marks[start:end] = True
    return marks[[word.start() for word in re.finditer(r"\w+", text)]]


def tagger_quality(path: Path) -> dict[str, Quality]:
    """Over words: does one lie in a unit of any kind?"""
    labelled = records(path)
    texts = [record["text"] for record in labelled]
    truth = np.concatenate([_words_inside(record["text"], record["spans"]) for record in labelled])
    results = {}
    for name, tag in TAGGERS.items():
        guess = np.concatenate(list(map(_words_inside, texts, tag(texts))))
        right, guessed, true = (int(words.sum()) for words in (guess & truth, guess, truth))
        results[name] = Quality(right / guessed, right / true, 2 * right / (guessed + true))
    return results


def _column(path: Path, name: str) -> dict[tuple[str, str], float]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {(row["query-id"], row["corpus-id"]): float(row[name]) for row in rows}


def agreement(folder: Path, axioms: list[Axiom]) -> list[list[str]]:
    """Over all pairs of the documents that were judged for a topic."""
    statistics = TextStatistics(records(folder / "corpus.jsonl.gz"))
    judgments = (
        _column(folder / "qrels/test.tsv", "score"),
        _column(folder / "quality.tsv", "Combined Quality"),
    )
    preferences: list[Any] = []
    orders: list[Any] = []
    for query in records(folder / "queries.jsonl"):
        keys = [key for key in judgments[0] if key[0] == query["_id"]]
        hits = Hits(
            statistics, query["text"], statistics.numbers([id for _, id in keys]), np.zeros(len(keys))
        )
        i, j = np.triu_indices(len(keys), 1)
        values = np.array([[judged[key] for key in keys] for judged in judgments])
        orders.append(np.sign(values[:, i] - values[:, j]))
        preferences.append(np.array(preference_matrices(hits, axioms))[:, i, j])
    rows = []
    for axiom, signs in zip(axioms, np.hstack(preferences), strict=True):
        shares = [
            f"{(votes > 0).sum() / np.count_nonzero(votes):.1%} of {np.count_nonzero(votes):,}"
            for votes in signs * np.hstack(orders)
        ]
        rows.append([f"`{axiom!r}`", f"{np.mean(signs != 0):.1%}", *shares])
    return rows


def main() -> None:
    rows = [
        [f"{name}: {tagger}", *(f"{figure:.3f}" for figure in quality)]
        for name, file in HELD_OUT.items()
        for tagger, quality in tagger_quality(SHARED / "data/arguments" / file).items()
    ]
    print(table(["Held-out split and tagger", "Precision", "Recall", "F1"], rows), end="\n\n")
    kinds = ArgUC, QTArg, QTPArg, aSL
    axioms: list[Axiom] = [*(kind() for kind in kinds), *(kind(precondition=None) for kind in kinds)]
    rows = agreement(SHARED / "data/collections/argquality20", [*axioms, Longer()])
    print(table(["Axiom", "Pairs decided", "Agrees with relevance", "Agrees with quality"], rows))


if __name__ == "__main__":
    main()
