"""Numbers, dates and times in the spellings that people store."""

import datetime as dt
import random
import time
from decimal import Decimal

import numpy as np
import pytest

from axiomsearch.engine import AxiomSearchError, Index, Shards
from axiomsearch.ui.where import parse_filters


def holding(values, first=0):
    return [{"id": n, "text": "x", "v": value} for n, value in enumerate(values, first)]


def passing(values, test):
    """The values that pass a test, which is given as in Python or as after `--where`."""
    where = parse_filters(test.split(" & ")) if isinstance(test, str) else {"v": test}
    index = Index.create(None, holding(values), fields=["text"])
    return [values[n] for n in sorted(map(int, index.search("x", 1000, where=where).ids))]


SPELLINGS = [
    "%Y-%m-%d",
    "%Y-%m-%dT%H:%M:%S",
    "%Y-%m-%d %H:%M",
    "%Y-%m-%dT%H:%M:%S.%fZ",
    "%Y-%m-%d %H:%M:%S -0500",
    "%Y-%m-%d %H:%M:%S UTC",
    "%Y/%m/%d",
    "%Y%m%d",
    "%Y%m%dT%H%M%SZ",
    "%Y年%m月%d日",
    "%m/%d/%Y",
    "%m/%d/%y %I:%M %p",
    "%d/%m/%Y %H:%M",
    "%d-%m-%Y",
    "%d.%m.%Y",
    "%d.%m.%y, %H:%M",
    "%d %b %Y",
    "%d-%b-%y",
    "%B %d, %Y",
    "%A, %B %d, %Y at %I:%M %p",
    "%a, %d %b %Y %H:%M:%S +0200 (CEST)",
    "%a, %d %b %Y %H:%M:%S EST",
    "%a %b %d %H:%M:%S %Y",
    "%d/%b/%Y:%H:%M:%S -0700",
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_dates_compare_as_the_days_that_they_were_written_from(spelling):
    rng = random.Random(spelling)
    moments = [dt.datetime(2022, 11, 1) + dt.timedelta(minutes=rng.randrange(700_000)) for _ in range(40)]
    texts = [moment.strftime(spelling) for moment in moments]
    days = [moment.date() for moment in moments]
    low, high = sorted(days)[10], sorted(days)[30]
    inside = [text for text, day in zip(texts, days, strict=True) if low <= day <= high]
    assert passing(texts, {"gte": low, "lte": high}) == passing(texts, f"v={low}..{high}") == inside
    assert passing(texts, {"gt": f"{high:%d %B %Y}"}) == [
        t for t, d in zip(texts, days, strict=True) if d > high
    ]
    assert passing(texts, f"v={low:%B %d, %Y}") == [t for t, d in zip(texts, days, strict=True) if d == low]


@pytest.mark.parametrize("marks", [",.", ".,", " ,", "\u202f,", "'.", "_.", "_,"])
def test_numbers_compare_as_those_that_they_were_written_from(marks):
    rng = random.Random(marks)
    numbers = [
        round(rng.uniform(-1, 3) * 10 ** rng.randrange(8), rng.choice([None, 2, 3])) for _ in range(60)
    ]
    texts = [f"{number:,}".translate(str.maketrans(",.", marks)).replace("_", "") for number in numbers]
    for bound in -50, 2, 1000, 123456.5:
        above = [text for text, number in zip(texts, numbers, strict=True) if number > bound]
        assert passing(texts, {"gt": bound}) == passing(texts, f"v>{bound}") == above


@pytest.mark.parametrize(
    ("values", "test", "expected"),
    [
        (
            ["$1,200.50", "(1,500)", "45%", "n/a", "", "1,23,456"],
            {"gt": 44},
            ["$1,200.50", "45%", "1,23,456"],
        ),
        (["987", "1200", 1500], {"gt": "1000"}, ["1200", 1500]),
        (["0.1", "0.2"], Decimal("0.1"), ["0.1"]),
        (["007", "7", 7], {"eq": "7"}, ["7"]),
        (["007", "7", 7], "v=007", ["007"]),
        (["apple", "1984", "melon", "pear"], {"gte": "a", "lt": "n"}, ["apple", "melon"]),
        (["10", "9"], {"lt": "5", "read": "as-text"}, ["10"]),
        (["12,5", "12", "5"], "v=12,5", ["12,5"]),
        (["1,200", "987", "1,234.5"], "v=987,1200", ["1,200", "987"]),
        (["1,200", "1", "200", "1,234.5"], "v=1,200", ["1,200"]),
        (["1,200", "1", "200", "1,234.5"], "v=1, 200", ["1", "200"]),
        (["2024-01-31+02:00", "2024-01-31 draft"], "v=2024-01-31", ["2024-01-31+02:00"]),
        ([12, 5, 12.5], "v=12,5", [12, 5]),
        (["1.200", "3,5", "987"], "v>1.100", ["1.200"]),
        ([1.2, 1.1, 987], "v>1.125", [1.2, 987]),
        (["1,200", "987"], {"lt": 5000}, ["1,200", "987"]),
        (["1,200", "987"], "v>1000 & v:decimal-point", ["1,200"]),
        (["1,200", "987"], {"lt": 2, "read": "decimal-comma"}, ["1,200"]),
        (["TRUE", "false", True], "v=true", ["TRUE", True]),
        (["01/02/2024", "03/04/2023"], "v>=2024-01-01", ["01/02/2024"]),
        (["01/02/2024", "02/01/2024"], {"eq": "01/02/2024"}, ["01/02/2024"]),
        (["01/02/2024", "02/01/2024"], "v=2024-02 & v:day-first", ["01/02/2024"]),
        (["01.02.2024", "02.01.2024"], "v>=2024-02-01", ["01.02.2024"]),
        (["01.02.2024", "01.15.2024"], "v>=2024-02-01", []),
        (["2024-01-20", "2024-03-01"], "v=01/02/2024..01/31/2024", ["2024-01-20"]),
        (["2023-12-31T23:00", "15 Jan 2024"], {"gte": "2024", "lt": "2025"}, ["15 Jan 2024"]),
        (["2023-12-31T23:00", "15 Jan 2024"], "v=2023", ["2023-12-31T23:00"]),
        (["2023", 2024, "March 2024", "TBD", "0000-00-00"], "v>=2024-01-01", [2024, "March 2024"]),
        (["2024-01-05", "Spring 2024"], "v>=2024-01-01 & v:skip-others", ["2024-01-05"]),
        (
            ["2024-06-30T10:00", "2024-06-30T12:00"],
            {"lt": np.datetime64("2024-06-30T11", "ns")},
            ["2024-06-30T10:00"],
        ),
        (["2024-01-01T01:00+02:00", "2024-01-01T00:30Z"], "v<2024-01-01T00:00Z", ["2024-01-01T01:00+02:00"]),
        (["Mon Jan 01 2024 00:30:00 GMT+0100"], "v<2024-01-01T00:00Z", ["Mon Jan 01 2024 00:30:00 GMT+0100"]),
        ([1_700_000_000, 1_600_000_000_000], "v<2021-01-01", [1_600_000_000_000]),
        (["9:30", "10:15", "1:05 PM"], "v>9:45", ["10:15", "1:05 PM"]),
    ],
)
def test_worked_cases(values, test, expected):
    assert passing(values, test) == expected


@pytest.mark.parametrize(
    ("values", "test", "message"),
    [
        (["01/02/2024"], "v>=2024-01-15", "'01/02/2024'.*v:day-first"),
        (["01/02/2024", "13/01/2024", "01/13/2024"], "v>=2024-01-15", "'01/02/2024'"),
        (["2024-01-15"], "v>=01/02/2024", "'01/02/2024'"),
        (["1,200", "987"], {"gt": 1000}, "'1,200'.*decimal-comma"),
        (["1.200", "987"], 1200, "'1.200'"),
        (["5", "12 kg"], "v>6", "'12 kg'"),
        (["2024-01-05", "15. März 2024"], "v>2024-01-01", "März"),
        (["15. April 2024", "15. März 2024"], "v=2024-03-15", "März"),
        (["2024-01-05", "2024"], "v>2024-06-01", "'2024'.*partly"),
        (["2024-01-05", "n/a"], "v>2024-02-30", "'2024-02-30'"),
        (["2024-01-05"], "v>yesterday", "'yesterday'"),
        (["v10", "v9"], "v>9", "as-text"),
        (["1"], {"read": "day-first"}, "no value"),
        (["1"], {"gt": 0, "read": ["day-first", "month-first"]}, "at once"),
        (["1"], {"gt": float("nan")}, "nan"),
    ],
)
def test_what_stays_open_gets_a_message(values, test, message):
    with pytest.raises(AxiomSearchError, match=message):
        passing(values, test)


def test_a_doubt_does_not_matter_if_another_test_rules_its_document_out():
    assert passing(["01/02/2024", "2024-03-01"], "v>=2024-01-15 & id=1") == ["2024-03-01"]


def test_the_evidence_is_that_of_all_live_documents():
    filler = holding(["n/a"] * 20, first=10)
    index = Index.create(None, holding(["01/02/2024"]) + filler)
    index.add(holding(["31/01/2023"], first=1) + holding(["n/a"] * 20, first=30))
    where = {"v": {"gte": "2024-01-15"}}
    assert index.count(where=where) == 1
    assert Shards([index, Index.create(None, holding(["01/03/2024"], first=2))]).count(where=where) == 2
    index.delete("1")
    with pytest.raises(AxiomSearchError, match="two ways"):
        index.count(where=where)
    index.add(holding(["01/31/2023"], first=1))
    assert index.count(where=where) == 0


def test_a_files_time_is_read_on_the_local_clock(monkeypatch):
    late = dt.datetime(2024, 6, 30, 23, 30, tzinfo=dt.UTC).timestamp()
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EAST-2")
        time.tzset()
        index = Index.create(None, [{"id": s, "text": "x", "file": {"modified": s}} for s in (0, int(late))])
        tests = "=2024-07-01", "=2024-06-30", "<2024-07-01T00:00Z", "<1971", ">1700000000"
        counts = [index.count(where=parse_filters([f"file.modified{test}"])) for test in tests]
    time.tzset()
    assert counts == [1, 0, 2, 1, 1]


@pytest.mark.parametrize("batches", [[[0, 1, 2, 3, 4]], [[0], [1], [2], [3], [4]], [[0, 3], [1, 2, 4]]])
def test_a_fields_name_is_matched_in_each_document_by_itself(batches):
    documents = [
        {"Meta": {"Year": 1}},
        {"meta": {"year": 1}},
        {"meta": {"year": 2, "Year": 1}},
        {"META.YEAR": 1},
        {"meta": [{"year": 3}, {"year": 1}]},
    ]
    index = Index.create(None)
    for batch in batches:
        index.add([{"id": n, "text": "x"} | documents[n] for n in batch])
    assert index.value_counts("meta.year") == {1: 4, 2: 1, 3: 1}
    index.compact()
    assert index.value_counts("meta.year") == {1: 4, 2: 1, 3: 1}
