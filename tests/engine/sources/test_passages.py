import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import documents, write

from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.engine.sources import group_hits, split_passages


def texts(text, words):
    return [passage["text"] for passage in split_passages({"text": text}, words)]


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("a b c\n\nD e. F g", 6, ["a b c", "D e. F g"]),
        ('A "b." C e.g. d e f', 5, ['A "b."', "C e.g. d e f"]),
        ("A b 3.14 c d", 4, ["A b 3.14 c", "d"]),
        ("a b\nc d e", 4, ["a b", "c d e"]),
        ("東京に行く。「大阪で食べる。」", 8, ["東京に行く。", "「大阪で食べる。」"]),
        ("यह घर है। वह पेड़ है।", 5, ["यह घर है।", "वह पेड़ है।"]),
        ("كيف حالك؟ أنا بخير شكرا", 4, ["كيف حالك؟", "أنا بخير شكرا"]),
        ("We met Dr. Smith at home", 4, ["We met Dr. Smith", "at home"]),
        ("Er kam. Sie bzw. er ging", 5, ["Er kam.", "Sie bzw. er ging"]),
        ("он ушёл. она пришла домой", 4, ["он ушёл.", "она пришла домой"]),
        ("他走了。“你好吗”", 5, ["他走了。", "“你好吗”"]),
        ("ကက ခခ။ ဂဂ ငင စစ", 4, ["ကက ခခ။", "ဂဂ ငင စစ"]),
        ("", 3, [""]),
    ],
)
def test_cuts(text, words, expected):
    assert texts(text, words) == expected


@given(st.text('aB .!"\n\f東。「กั'), st.integers(1, 6))
def test_nothing_is_lost_or_repeated(text, words):
    passages = texts(text, words)
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(passage in text for passage in passages)
    assert all(len(passage.split()) <= words for passage in passages)


def test_a_passage_needs_a_word():
    with pytest.raises(AxiomSearchError, match="at least 1 word"):
        split_passages([], 0)


def test_records_keep_their_fields_out_of_the_search():
    record = {"ID": 7, "Title": "T", "contents": "red kite. Blue kite.", "venue": "zoo"}
    passages = list(split_passages([record], 2))
    assert passages[1] == {
        "id": "7#2",
        "title": "T",
        "text": "Blue kite.",
        "passage_count": 2,
        "parent": {"venue": "zoo", "id": "7"},
    }
    index = Index.create(None, passages)
    assert index.search("zoo").ids == []
    assert index.search("red", where={"parent.venue": "zoo"}).ids == ["7#1"]


def test_hits_are_grouped(tmp_path):
    path = write(tmp_path / "a#b.txt", "\nkite kite\n\n\nkite dog\n")
    passages = documents(path, passage_words=2)
    assert [passage["file"]["line"] for passage in passages] == [2, 5]
    others = split_passages([{"id": "r", "text": "kite a kite b"}, {"text": "kite c kite d"}], 2)
    index = Index.create(None, [*passages, *others, {"id": "x#1", "text": "kite", "parent": {"id": "r"}}])
    groups = group_hits(index.search("kite"))
    assert [hit.id for hit in groups[str(path)]] == [f"{path}#1", f"{path}#2"]
    assert groups[next(iter(groups))][0] == index.search("kite")[0]
    assert [len(groups[id]) for id in (str(path), "r", "x#1")] == [2, 2, 1]
    assert len(groups) == 4
