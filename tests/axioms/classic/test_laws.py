"""Each axiom on its own original formulation, and independence of the hash seed."""

import os
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from axiomsearch.axioms import CLASSIC, ORACLE
from axiomsearch.axioms.arguments import Labels
from axiomsearch.engine import TextStatistics


def text(**counts):
    return " ".join(word for word, count in counts.items() for _ in range(count))


def formulations(k, c, pad):
    """Axiom, query, the better text and the worse, for counts k and c from 1 to 4 and some padding."""
    tail, gap, unit = text(x=pad), text(x=k), text(P=k)
    yield "TFC1", "a", text(a=k + c, x=pad), text(a=k, x=pad + c)
    yield "TFC3", "a b", text(a=k, b=c, x=pad), text(a=k + c, x=pad)
    for name in "M_TDC", "LEN_M_TDC":
        yield name, "rare a", text(rare=k + c, a=k, x=pad), text(rare=k, a=k + c, x=pad)
    yield "LNC1", "a", text(a=k, x=pad), text(a=k, x=pad + 1)
    yield "TF_LNC", "a", text(a=k + c, x=pad), text(a=k, x=pad)
    yield "LB1", "a b", text(a=k, b=c, x=pad), text(a=k, x=pad)
    distinct, alike = text(car=k, dog=c, x=pad), text(car=k, truck=c, x=pad)
    yield "REG", "car truck dog", distinct, alike
    yield "ANTI_REG", "car truck dog", text(car=k, truck=c, x=pad), text(dog=k + c, x=pad)
    yield "ASPECT_REG", "a b", text(a=k, x=pad), text(x=c)
    for name in "AND", "LEN_AND", "M_AND", "LEN_M_AND":
        yield name, "a b", text(a=1, b=1, x=pad + k - 1), text(a=k + 1, x=pad)
    for name in "DIV", "LEN_DIV":
        yield name, "a b", text(a=k, y=c, x=pad), text(a=k, b=c, x=pad)
    yield "STMC1", "car", "truck", ["dog", "idea", "rain", "qqq"][k - 1]
    yield "STMC2", "car", "car", text(truck=c)
    for name in "PROX1", "PROX4", "PROX5":
        yield name, "a b", f"{tail} a {gap} b", f"a {gap} {text(x=c)} b {tail}"
    yield "PROX2", "a b", f"{tail} a b {gap}", f"{tail} {gap} b a"
    yield "PROX3", "a b", f"{tail} a b", f"b a {tail} a b"
    yield "ArgUC", "a", text(P=k + c, x=pad), text(P=k, x=pad + c)
    yield "QTArg", "P", f"{unit} Q {tail}", f"{text(Q=k + 1)} {tail}"
    yield "QTPArg", "P", f"{tail} {unit} {gap}", f"{tail} {gap} {unit}"
    yield "aSL", "a", f"{text(x=11 + k + c)}! " * 2, f"{text(x=2 * (11 + k + c))}!"
    yield "ORIG", "a", tail, gap


def capitals_as_units(texts):
    return Labels({t: [(at, at + 1, "premise") for at, c in enumerate(t) if c.isupper()] for t in texts})


@pytest.mark.parametrize("name", CLASSIC)
def test_an_axiom_holds_on_its_original_formulation(name):
    rng = random.Random(name)
    for _ in range(12):
        instances = formulations(rng.randint(1, 4), rng.randint(1, 4), rng.randrange(30))
        query, *pair = {axiom: instance for axiom, *instance in instances}[name]
        others = ["a b"] * 40 + ["y"] * 400  # a and b are about equally common, and commoner than the rest
        hits = TextStatistics(pair + others, "whitespace").hits(query, np.ones(442))[:2]
        axiom = CLASSIC[name]()
        if hasattr(axiom, "tagger"):
            axiom = replace(axiom, tagger=capitals_as_units(pair))
        assert axiom.preferences(hits).tolist() == [[0, 1], [-1, 0]], pair


def test_the_oracle_is_antisymmetric_in_any_order():
    grades = np.random.default_rng(0).integers(0, 3, 20)
    order = np.random.default_rng(1).permutation(20)
    hits = TextStatistics(["b"] * 20).hits("b").take(order)
    matrix = ORACLE(dict(enumerate(grades.tolist()))).preferences(hits)
    assert (matrix == np.sign(grades[order, None] - grades[order])).all()


ALL_MATRICES = """
import random
from axiomsearch.axioms import ASPECT_REG, AXIOMS, preference_matrices
from axiomsearch.engine import TextStatistics
from axiomsearch.engine.jit import one_shot

rng, words = random.Random(0), "doctor apple automobile wolf car auto qqq dog should because".split()
texts = TextStatistics([" ".join(rng.choices(words, k=rng.randint(9, 11))) for _ in range(12)])
axioms = [ASPECT_REG(0.99, count_aspects=True), *(axiom() for axiom in AXIOMS.values())]
with one_shot() as request:
    request.budget = float("inf")
    for query in "doctor apple automobile wolf", "car automobile auto qqq", "dog":
        print([matrix.tolist() for matrix in preference_matrices(texts.hits(query, [1] * 12), axioms)])
assert request.interpreted and not request.compiled
"""


def test_no_preference_depends_on_the_hash_seed():
    def output(seed):
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, "-c", ALL_MATRICES], env=environment, text=True)

    first, *others = map(output, "012")
    assert "-1" in first
    assert others == [first, first]
