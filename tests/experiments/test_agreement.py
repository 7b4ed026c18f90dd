import json
import random
from collections import Counter
from dataclasses import asdict
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from axiomsearch.axioms import AXIOMS
from axiomsearch.cli import cli
from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.experiments import Ranker, analyze, explain_pair, find_mistakes, match_run

TOPICS = {"1": "solar power", "2": "wind farm power", "unjudged": "wind", "empty": "zebra"}


@pytest.fixture(scope="module")
def index():
    choose, words = random.Random(0), ["solar", "power", "wind", "farm", "sea"]
    texts = (" ".join(choose.choices(words, k=choose.randint(3, 6))) for _ in range(40))
    return Index.create(None, [{"id": f"d{n}", "text": text} for n, text in enumerate(texts)])


@pytest.fixture(scope="module")
def qrels():
    choose = random.Random(1)
    return {topic: {f"d{n}": choose.randint(0, 2) for n in choose.sample(range(40), 25)} for topic in "12"}


@pytest.mark.parametrize("judged_only", [False, True])
@pytest.mark.parametrize("name", ["TFC1", "DIV", "PROX2"])
def test_counts_equal_a_loop_over_pairs(index, qrels, name, judged_only):
    rankings, ranking, judged, fixed, counts = (
        dict(Ranker().run(index, TOPICS)),
        Counter(),
        Counter(),
        [],
        Counter(),
    )
    for topic, hits in rankings.items():
        matrix, grades = AXIOMS[name]().preferences(hits), qrels.get(topic, {})
        for i, j in combinations(range(min(len(hits), 15)), 2):
            sign, a, b = int(matrix[i, j]), hits.ids[i], hits.ids[j]
            counts.update(pairs=1, decided=abs(sign))
            if sign:
                ranking[sign * int(hits.scores[i] > hits.scores[j])] += 1
            if sign and grades and (not judged_only or {a, b} <= grades.keys()):
                truth = np.sign(grades.get(a, 0) - grades.get(b, 0))
                judged[sign * truth] += 1
                fixed += [(topic, a, b)] * int(sign == truth == -1)
                counts.update(breaks=int(sign == -1 and truth == 1))
    row = analyze(rankings, qrels, name, 15, judged_only).axioms[name]
    assert (row.pairs, row.decided, row.breaks) == (counts["pairs"], counts["decided"], counts["breaks"])
    for found, expected in (row.ranking, ranking), (row.judgments, judged):
        assert (found.agree, found.disagree, found.tied) == (expected[1], expected[-1], expected[0])
        assert found.strict == expected[1] / (expected[1] + expected[-1])
        assert found.with_ties == (expected[1] + expected[0]) / expected.total()
    mistakes = list(find_mistakes(rankings, qrels, name, 15, judged_only))
    assert [(m.topic, m.above.id, m.below.id) for m in mistakes] == fixed
    assert row.fixes == len(fixed)


def test_a_pair_gets_the_preferences_of_the_whole_list(index):
    hits, axioms = index.search("solar power", 12), [axiom() for axiom in AXIOMS.values()]
    for i, j in (0, 5), (9, 2):
        explanation = explain_pair(hits, hits.ids[i], hits.ids[j], axioms)
        assert [v.preference for v in explanation.verdicts] == [a.preferences(hits)[i, j] for a in axioms]
        assert explanation.verdicts[axioms.index(AXIOMS["ORIG"]())].values == {"rank": (i + 1, j + 1)}
        assert json.loads(json.dumps(asdict(explanation), allow_nan=False))["first"]["id"] == hits.ids[i]


def test_mismatches_are_reported(index):
    run = {"1": {"d1": 1.0, "gone": 3.0, "d2": 2.0}, "9": {"d1": 1.0}}
    with pytest.raises(AxiomSearchError, match=r"topics \('9'\), and .* documents \('gone'\)"):
        match_run(index, TOPICS, run)
    rankings = match_run(index, TOPICS, run, skip_missing=True)
    assert (rankings["1"].ids, rankings.missing_topics) == (["d2", "d1"], ["9"])
    assert rankings.missing_documents == [("1", "gone")]
    with pytest.raises(AxiomSearchError, match="nothing in the run matches"):
        match_run(index, {"x": "a"}, run, skip_missing=True)
    with pytest.raises(AxiomSearchError, match=r"judged topics \('t1'\)"):
        analyze(rankings, {"t1": {"d1": 1}}, "TFC1")
    with pytest.raises(AxiomSearchError, match="none of the documents"):
        analyze(rankings, {"1": {"D1": 1}}, "TFC1")


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs a command beside a collection and runs in the forms that Pyserini uses."""
    monkeypatch.chdir(tmp_path)
    Path("collection").mkdir()
    texts = {"a": "power from solar\x1b[2J", "b": "solar power is cheap to make now"}
    Path("collection/docs00.json").write_text(
        "\n".join(json.dumps({"id": i, "contents": t}) for i, t in texts.items())
    )
    Path("topics").write_text("1\tsolar power\n")
    Path("qrels").write_text("1 0 b 1\n")
    Path("trec").write_text("1 Q0 a 1 2.500000 Anserini\n1 Q0 b 2 1.250000 Anserini\n")
    Path("marco").write_text("1\ta\t1\n1\tb\t2\n")

    def run(line, status=0):
        result = CliRunner().invoke(cli, line, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    run("index idx collection")
    return run


@pytest.mark.parametrize("run", ["trec", "marco"])
def test_commands_on_an_outside_run(command, run):
    lines = command(f"rerank idx topics {run} --axioms PROX3").stdout.splitlines()
    assert [line.split()[2] for line in lines] == ["b", "a"]
    rows = map(json.loads, command(f"analyze idx topics qrels --run {run} --json").stdout.splitlines())
    rows = {row["axiom"]: row for row in rows}
    assert AXIOMS.keys() - rows.keys() == ({"ORIG"} if run == "trec" else {"ORIG", "LB1"})
    assert (rows["PROX3"]["ranking"]["strict"], rows["PROX3"]["judgments"]["strict"]) == (0, 1)
    mistake = json.loads(
        command(f"mistakes idx topics qrels --run {run} --axiom PROX3 --axiom LNC1 --json").stdout
    )
    assert (mistake["below"], mistake["right"], mistake["wrong"]) == (
        {"id": "b", "rank": 2, "grade": 1},
        ["PROX3"],
        ["LNC1"],
    )
    why = json.loads(command(f"why idx 1 a b --topics topics --run {run} --axiom TFC1 --json").stdout)
    assert why["verdicts"][0]["unmet"] == "LEN"


def test_documents_stay_text(command):
    for line in "why idx solar a b --all", "mistakes idx topics qrels":
        assert "solar [2J" in command(line).stdout


def test_command_messages(command):
    Path("trec").write_text("1 Q0 a 1 2 x\n1 Q0 z 2 1 x\n")
    assert "--skip-missing" in command("rerank idx topics trec", 1).stderr
    assert "Left out: the index lacks 1" in command("rerank idx topics trec --skip-missing").stderr
    assert "no document has the id 'z'" in command("why idx solar a z", 1).stderr
    assert "not among the 1 hits" in command("why idx cheap a b", 1).stderr
    assert "choose one" in command("analyze idx topics --run trec --scorer bm25", 2).stderr


def test_every_axiom_is_listed(command):
    listed = [json.loads(line)["axiom"] for line in command("axioms --json").stdout.splitlines()]
    assert listed == [*AXIOMS, "ORACLE"]
