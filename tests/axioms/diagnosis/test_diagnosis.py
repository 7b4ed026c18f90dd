import json
from dataclasses import dataclass
from functools import cache

import pytest
from click.testing import CliRunner
from naive import index_of

from axiomsearch.axioms.diagnosis import diagnose
from axiomsearch.engine import SCORERS, AxiomSearchError, Scorer
from axiomsearch.ui.commands.diagnose import command


@cache
def findings(scorer):
    return {finding.axiom: finding for finding in diagnose(scorer)}


def broken(scorer):
    return {axiom for axiom, finding in findings(scorer).items() if not finding.holds}


def test_bm25_breaks_only_lb2_and_on_a_long_document():
    assert broken("bm25") == {"LB2"}
    example = findings("bm25")["LB2"].counterexample
    assert example.scores_before[0] == pytest.approx(example.scores_before[1], rel=1e-12)
    assert example.documents[0].length > 2 * example.mean_length


def test_bm25_plus_keeps_lb2_from_the_derived_delta_on():
    assert broken("bm25+") == broken("bm25+:delta=0.3775") == set()
    assert broken("bm25+:delta=0.36") == {"LB2"}


def test_robertson_breaks_tfc1_above_half_the_documents():
    example = findings("robertson")["TFC1"].counterexample
    assert example.df["a"] > example.collection_size / 2
    assert example.documents[0].score < example.documents[1].score


def test_what_lacks_saturation_or_counts():
    assert {"TFC2", "TFC3"} <= broken("tfidf") and not {"TFC1", "TDC", "LNC1"} & broken("tfidf")
    assert "TFC1" in broken("bm25:k1=0")
    assert "LB1" in broken("ql")


def test_a_users_scorer():
    @dataclass(frozen=True)
    class LikesLength(Scorer):
        def saturation(self, matches, statistics):
            return (matches.tf * matches.length) ** 0.5

    assert {"LNC1", "TDC"} <= broken(LikesLength()) and "TFC1" not in broken(LikesLength())


@pytest.mark.parametrize("name", ["bm25", "robertson", "tfidf", "f2exp"])
def test_counterexamples_score_as_stated_in_a_real_index(name):
    for example in filter(None, (finding.counterexample for finding in findings(name).values())):
        texts = [[t for t, count in d.counts.items() for _ in range(count)] for d in example.documents]
        lacking = {term: df - sum(term in text for text in texts) for term, df in example.df.items()}
        assert min(lacking.values()) >= 0
        texts = [t + ["x"] * (d.length - len(t)) for t, d in zip(texts, example.documents, strict=True)]
        others = [[t for t, df in lacking.items() if n < df] for n in range(1000 - len(texts))]
        others[-1] += ["x"] * (100_000 - sum(map(len, texts + others)))
        hits = index_of(map(" ".join, texts + others)).search(" ".join(example.df), 1000, name)
        scores = dict(zip(hits.ids, hits.scores, strict=True))
        for number, document in enumerate(example.documents):
            assert scores.get(f"d{number}", 0) == pytest.approx(document.score, rel=1e-5, abs=1e-5)


def test_an_index_tells_how_many_terms_and_documents_are_affected():
    texts = [" ".join(f"w{df}" for df in range(1, 40) if n < df) + f" own{n}" for n in range(41)]
    found = {finding.axiom: finding for finding in diagnose("robertson", index_of(texts))}
    assert (found["TFC1"].affected_terms, found["TFC1"].affected_documents) == (19, 39)  # w21 to w39
    assert found["TDC"].holds and (found["TDC"].affected_terms, found["TDC"].affected_documents) == (0, 0)


def test_every_built_in_scorer_can_be_diagnosed():
    names = [name for name in SCORERS if name != "two-poisson"]
    assert len(diagnose(names, index_of(["a b b", "b c", "c d e f"]))) == 9 * len(names)
    with pytest.raises(AxiomSearchError, match="two documents"):
        diagnose("bm25", index_of(["one"]))


def test_the_command_prints_a_line_for_each_scorer_and_axiom(tmp_path):
    index_of(["a b b", "b c", "b d e f"], path=tmp_path)
    printed = CliRunner().invoke(
        command, [str(tmp_path), "--scorer", "robertson", "--scorer", "bm25+", "--json"]
    )
    records = [json.loads(line) for line in printed.stdout.splitlines()]
    assert [record["scorer"] for record in records] == ["robertson"] * 9 + ["bm25+"] * 9
    assert all(record["holds"] != ("counterexample" in record) for record in records)
    assert (records[0]["axiom"], records[0]["affected_terms"], records[0]["affected_documents"]) == (
        "TFC1",
        1,
        3,
    )
