"""Trains axioms/arguments/model.npz: `python scripts/train_argument_tagger.py ../shared/data/arguments`.

Every choice is made by cross-validation inside the training splits. The held-out articles are read
only to drop their copies from the training data.
"""

import argparse
import gzip
import json
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from axiomsearch.axioms.arguments.local import BITS, MODEL_FILE, Encoded, encode, in_context
from axiomsearch.engine.jit.arrays import F64, Bool, owners

CLAIMS = {"Claim", "policy", "value"}  # the other labels are premises
FOLDS = 4
MIN_TEXTS = 12  # a rarer feature tells the topic, not whether a sentence argues
PENALTIES = 0.1, 0.3, 1.0
PULLS = 0.0, 0.25, 0.5, 1.0

Record = dict[str, Any]


class Examples(NamedTuple):
    """One row or value for each sentence."""

    matrix: csr_array
    inside: F64  # the share of its characters that lie in a unit
    claim: Bool
    size: F64


def read(path: Path) -> list[Record]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return sorted(map(json.loads, lines), key=lambda record: int(record["id"]))


def paragraphs(record: Record) -> set[str]:
    return {line for line in record["text"].splitlines() if len(line) > 200}


def unseen_articles(folder: Path) -> list[Record]:
    """The set is split by topic, and some articles serve a topic on each side."""
    held_out = set().union(*map(paragraphs, read(folder / "held-out.jsonl.gz")))
    return [
        record for record in read(folder / "train-and-test.jsonl.gz") if not paragraphs(record) & held_out
    ]


def examples(records: list[Record], encoded: Encoded) -> Examples:
    inside = []
    claim = []
    for number, record in enumerate(records):
        marks = np.zeros((2, len(record["text"])), np.bool_)
        for start, end, label in record["spans"]:
            marks[: 2 if label in CLAIMS else 1, start:end] = True
        for sentence in range(encoded.firsts[number], encoded.firsts[number + 1]):
            shares = marks[:, encoded.starts[sentence] : encoded.ends[sentence]].mean(axis=1)
            inside.append(shares[0])
            claim.append(shares[1] > shares[0] / 2)
    cells = np.unique(owners(encoded.firsts)[encoded.rows] << BITS | encoded.columns)
    common = (np.bincount(cells % 2**BITS, minlength=2**BITS) >= MIN_TEXTS)[encoded.columns]
    rows = encoded.rows[common]
    columns = encoded.columns[common]
    matrix = csr_array((encoded.scales[rows], (rows, columns)), shape=(len(inside), 2**BITS))
    return Examples(matrix, np.array(inside), np.array(claim), 1.0 * (encoded.ends - encoded.starts))


def fit(matrix: csr_array, targets: Bool, penalty: float) -> tuple[F64, float]:
    """The weights and intercept of a logistic regression with an L2 penalty."""
    used = np.unique(matrix.indices)
    matrix = matrix[:, used]

    def loss(point: F64) -> tuple[float, F64]:
        weights = point[1:]
        scores = matrix @ point[1:] + point[0]
        errors = expit(scores) - targets
        value = (np.logaddexp(0, scores) - scores * targets).sum() + penalty / 2 * (weights**2).sum()
        return value, np.r_[errors.sum(), errors @ matrix + penalty * weights]

    point = minimize(loss, np.zeros(len(used) + 1), jac=True, method="L-BFGS-B", options={"maxiter": 80}).x
    weights = np.zeros(2**BITS)
    weights[used] = point[1:]
    return weights, point[0]


def best_cut(scores: F64, inside: F64, size: F64) -> tuple[float, float]:
    """The highest F1 over characters, and the threshold that gives it."""
    order = np.argsort(-scores, kind="stable")
    f1 = 2 * (inside * size)[order].cumsum() / (size[order].cumsum() + (inside * size).sum())
    return f1.max(), scores[order][f1.argmax()]


def tune(data: Examples, encoded: Encoded, articles: int) -> tuple[float, float, float, float]:
    """F1, threshold, penalty and pull, judged on the articles: the comments have next to no negatives."""
    texts = owners(encoded.firsts)
    judged = texts < articles
    folds = texts * FOLDS // articles  # by ranges of ids, which keeps most topics in one fold
    scores = {penalty: np.zeros(len(texts)) for penalty in PENALTIES}
    for penalty, fold in product(PENALTIES, range(FOLDS)):
        weights, intercept = fit(data.matrix[folds != fold], data.inside[folds != fold] > 0.3, penalty)
        scores[penalty][folds == fold] = data.matrix[folds == fold] @ weights + intercept
    trials = []
    for penalty, pull in product(PENALTIES, PULLS):
        smoothed = in_context(scores[penalty], encoded.firsts, pull)
        trials.append((*best_cut(smoothed[judged], data.inside[judged], data.size[judged]), penalty, pull))
    return max(trials)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cdcp and ibm-claims-evidence")
    parser.add_argument("--output", type=Path, default=MODEL_FILE)
    options = parser.parse_args()
    articles = unseen_articles(options.data / "ibm-claims-evidence")
    records = articles + read(options.data / "cdcp/train.jsonl.gz")
    encoded = encode([record["text"] for record in records])
    data = examples(records, encoded)
    f1, threshold, penalty, pull = tune(data, encoded, len(articles))
    units = data.inside > 0.3
    unit_weights, unit_intercept = fit(data.matrix, units, penalty)
    kind_weights, kind_intercept = fit(data.matrix[units], data.claim[units], penalty)
    np.savez_compressed(
        options.output,
        weights=np.array([unit_weights, kind_weights], np.float16),
        thresholds=np.array([threshold - unit_intercept, -kind_intercept]),
        pull=pull,
    )
    print(
        f"{len(articles)} articles, {len(units)} sentences; {penalty=}, {pull=}, cross-validated F1 {f1:.3f}"
    )


if __name__ == "__main__":
    main()
