"""Fit the built-in weights to the nine English collections, and write axioms/weights.txt.

python -m scripts.fit_weights
"""

from axiomsearch.axioms import write_axioms
from axiomsearch.axioms.weights import BUILT_IN_WEIGHTS
from axiomsearch.experiments.learning.fitting import anchored_sum
from benchmarks.judged import FREE, NINE, Collection, built_in_weights

if __name__ == "__main__":
    axiom = anchored_sum(built_in_weights(map(Collection, NINE)), FREE)
    write_axioms(BUILT_IN_WEIGHTS, axiom, ["The built-in weights. Written by scripts/fit_weights.py."])
    print(BUILT_IN_WEIGHTS.read_text(encoding="utf-8"), end="")
