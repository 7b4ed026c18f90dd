"""Fit the built-in weights to the English collections, and write axioms/weights.txt.

python -m scripts.fit_weights
"""

from axiomsearch.axioms import write_axioms
from axiomsearch.axioms.weights import BUILT_IN_WEIGHTS
from benchmarks.built_in import built_in_axioms
from benchmarks.judged import ENGLISH, Collection

if __name__ == "__main__":
    axiom = built_in_axioms(list(map(Collection, ENGLISH)))
    write_axioms(BUILT_IN_WEIGHTS, axiom, ["The built-in weights. Written by scripts/fit_weights.py."])
    print(BUILT_IN_WEIGHTS.read_text(encoding="utf-8"), end="")
