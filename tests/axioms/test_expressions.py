"""Combinators, in Python and as text."""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiomsearch.axioms import (
    AND,
    AXIOMS,
    LB1,
    LEN,
    LEN_M_TDC,
    ORIG,
    PROX1,
    SCORE,
    TF_LNC,
    TFC1,
    Axiom,
    Sign,
    Vote,
    parse_axioms,
)
from axiomsearch.engine import AxiomSearchError
from axiomsearch.engine.results.texts import TextStatistics

PAIR = TextStatistics(["b", "b c"]).hits("b", [1.0, 0.95])


@dataclass(frozen=True)
class Fixed(Axiom):
    vote: int

    def matrix(self, features):
        return np.array([[0, self.vote], [-self.vote, 0]], np.int8)


YES, NO, PASS = Fixed(1), Fixed(-1), Fixed(0)


@pytest.mark.parametrize(
    ("axiom", "expected"),
    [
        (YES + YES + NO, 1),
        (sum([YES] * 200), 200),
        (YES - NO, 2),
        (-YES, -1),
        (2.5 * YES + NO * 2, 0.5),
        (np.float32(2) * YES, 2),
        (0.1 * YES + 0.2 * YES + 0.3 * NO | NO, -1),
        (NO * (3 * NO), 3),
        (+(3 * NO), -1),
        (YES & 2 * YES, 1),
        (NO & NO & PASS, 0),
        (YES & NO, 0),
        (PASS | 0.5 * NO | YES, -0.5),
        (YES % PASS, 1),
        (YES % NO, 0),
        (YES % PASS % PASS, 0),
        (YES % (PASS % PASS), 1),
        (Vote(NO, PASS, PASS, threshold=0), -1),
        (Vote(YES, YES, NO, threshold=1), 0),
        (Vote(*[YES] * 7, *[PASS] * 18, threshold=0.28), 1),
        (YES.when(LEN()), 0),
        (YES.when(LEN(0.5)), 1),
        (YES.when(SCORE()), 1),
        (YES.when(SCORE(0.01)), 0),
    ],
)
def test_combined_preference(axiom, expected):
    assert axiom.preferences(PAIR)[0, 1] == expected


def test_a_cascade_stops_once_every_pair_is_decided():
    unscored = TextStatistics(["b", "c"]).hits("b")
    assert (ORIG() | LB1()).preferences(unscored)[0, 1] == 1


def _combined(parts):
    binary = ["__add__", "__sub__", "__mul__", "__and__", "__or__", "__mod__"]
    return st.one_of(
        st.builds(lambda a, name, b: getattr(a, name)(b), parts, st.sampled_from(binary), parts),
        st.builds(lambda a, weight: weight * a, parts, st.floats(-1e9, 1e9)),
        st.builds(lambda a, margin: a.when(LEN(margin)), parts, st.floats(0, 0.99)),
        st.builds(Vote, parts, parts, threshold=st.floats(0, 1)),
        parts.map(Sign),
        parts.map(lambda a: -a),
    )


LEAVES = [
    *(axiom() for axiom in AXIOMS.values()),
    TFC1(np.float64(0.2), precondition=None),
    AND(precondition=SCORE(0.5)),
]


@given(st.recursive(st.sampled_from(LEAVES), _combined, max_leaves=10))
def test_an_axiom_prints_as_the_text_that_rebuilds_it(axiom):
    assert parse_axioms(repr(axiom)) == parse_axioms(str(axiom)) == axiom


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("TFC1 | PROX1", TFC1() | PROX1()),
        ("  tfc1()\r\n\t| Prox1  # why not\n", TFC1() | PROX1()),
        ("TF-LNC-LEN-M-TDC", TF_LNC() - LEN_M_TDC()),
        ("and & TFC1 + PROX1*2 | ORIG", (AND() & (TFC1() + 2 * PROX1())) | ORIG()),
        ("asldoc", AXIOMS["aSL"]()),
        ("TFC1 % AND % PROX1", Vote(TFC1(), AND(), PROX1())),
        ("vote(TFC1, AND, threshold=1)", Vote(TFC1(), AND(), threshold=1)),
        ("TFC1(0.2, precondition=LEN(margin_fraction=0.3))", TFC1(0.2, precondition=LEN(0.3))),
        ("+(TFC1 - AND).when(len)", Sign((TFC1() - AND()).when(LEN()))),
    ],
)
def test_expressions_as_people_type_them(text, expected):
    assert parse_axioms(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "empty"),
        ("TCF1", "did you mean TFC1"),
        ("oracle", "needs judgments"),
        ("nonsense", "choose from TFC1"),
        ("TFC1 PROX1", "join axioms with"),
        ("TFC1, PROX1", "join axioms with"),
        ("TFC1 / 2", "join axioms with"),
        ("TFC1 |", "cannot read"),
        ("TFC1\0", "cannot read"),
        ("(TFC1 | PROX1", "brackets"),
        ("LEN", "is a precondition"),
        ("TFC1 + 1", "expected an axiom"),
        ("2 * 3", "expected an axiom"),
        ("'a' * 9", "expected an axiom"),
        ("1e999 * TFC1", "weight"),
        ("0x" + "f" * 9000, "too large"),
        ("TFC1(margin=0.2)", "it takes margin_fraction, precondition"),
        ("TFC1(margin_fraction=0.1, margin_fraction=0.2)", "twice"),
        ("TFC1(10)", "from 0 to 0.99"),
        ("TFC1.when(PROX1)", "expected a precondition"),
        ("Vote()", "at least one"),
        ("TFC1.__class__", "holds only"),
        ("print('x')", "unknown axiom"),
        ("(" * 500 + "TFC1" + ")" * 500, "at most 100"),
        ("-" * 9000 + "TFC1", "at most 100"),
        ("+".join(["AND"] * 2000), "at most 100"),
        ("TFC1" + " " * 10_000, "at most 10000"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_expression_gets_one_clear_line(text, message):
    with pytest.raises(AxiomSearchError, match=message) as caught:
        parse_axioms(text)
    assert "\n" not in str(caught.value)


def test_the_deepest_expression_still_runs_and_prints():
    axiom = parse_axioms("-" * 100 + "ORIG")
    assert axiom.preferences(PAIR)[0, 1] == 1
    assert parse_axioms(repr(axiom)) == axiom
