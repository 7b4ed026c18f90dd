import datetime
import json
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import DOCUMENTS, LINES, ROWS, TABLE, documents, write

from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.engine.sources import ReadOptions, read_jsonl
from axiomsearch.engine.sources.formats import streams
from axiomsearch.engine.sources.formats.readers import format_of


@pytest.fixture(params=[1, 97, streams.CHUNK_BYTES])
def any_chunk_size(request, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_BYTES", request.param)


@pytest.mark.parametrize("name", ["a.jsonl", "A.JSONL.gz", "a.json"])
@pytest.mark.parametrize(
    "content",
    [
        pytest.param("\n".join(LINES) + "\n", id="clean"),
        pytest.param("[\n" + ",\n".join(LINES) + "]", id="array"),
        pytest.param("\n".join(LINES), id="no last line feed"),
        pytest.param("\ufeff" + "\r\n".join(LINES) + "\r\n", id="windows"),
        pytest.param("\r".join(LINES), id="carriage returns"),
        pytest.param("\n \r\n" + "\n\n".join(LINES) + "\n\t\n", id="blank lines"),
        pytest.param("".join(f"\ufeff{line}\n" for line in LINES), id="concatenated"),
        pytest.param("\r\n".join(LINES).encode("utf-16"), id="utf-16"),
        pytest.param("\n".join(LINES).encode("utf-16-be"), id="utf-16 without a mark"),
    ],
)
def test_json_lines_as_people_save_them(tmp_path, any_chunk_size, name, content):
    assert documents(write(tmp_path / name, content)) == DOCUMENTS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        pytest.param('{"text": ', "not one JSON object", id="cut"),
        pytest.param("{} {}", "not one JSON object", id="two"),
        pytest.param("[1, 2]", "expected a JSON object", id="array"),
        pytest.param("\0\0", "holds NUL", id="binary"),
        pytest.param("[" * 100_000, "not one JSON object", id="nested"),
        pytest.param("[NaN," + "[" * 100_000, "not one JSON object", id="nested after NaN"),
    ],
)
def test_a_bad_line_is_named_or_skipped(tmp_path, any_chunk_size, line, cause):
    path = write(tmp_path / "a.jsonl", "\n".join([*LINES[:20], "", line, *LINES[20:]]))
    with pytest.raises(AxiomSearchError, match=rf"a\.jsonl, line 22: {cause}"):
        documents(path)
    skipped = []
    assert documents(path, on_bad_record=skipped.append) == DOCUMENTS
    assert len(skipped) == 1


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "value",
    [
        DOCUMENTS,
        {"count": 40, "papers": DOCUMENTS},
        {"id": "export", "links": [{"next": None}], "data": DOCUMENTS},
        {d["_id"]: {"text": d["text"], "metadata": d["metadata"]} for d in DOCUMENTS},
    ],
    ids=["array", "wrapper", "wrapper with an id", "by id"],
)
def test_json_shapes(tmp_path, value, indent):
    assert documents(write(tmp_path / "a.json", json.dumps(value, indent=indent))) == DOCUMENTS


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("between", ["\n", "", ",\n", "\r\n\r\n"])
@pytest.mark.parametrize(
    "values", [DOCUMENTS, [DOCUMENTS[:3], DOCUMENTS[3:]], [{"data": [d]} for d in DOCUMENTS]]
)
def test_indented_values_in_a_row(tmp_path, name, between, values):
    content = between.join(json.dumps(value, indent=1) for value in values)
    assert documents(write(tmp_path / name, content)) == DOCUMENTS


@pytest.mark.parametrize("number", [1, 2**62, float("nan")])
@pytest.mark.parametrize("form", ["{}", "[{}]", "{0}\n{0}"])
def test_half_a_character_is_replaced(tmp_path, number, form):
    record = json.dumps({"n": number, "text": "a\ud83d 😊 \udc00 \\ud83d", "k\ud83d": ["\ud83d"]})
    document = documents(write(tmp_path / "a.json", form.format(record)))[0]
    assert (document["text"], document["k\ufffd"]) == ("a\ufffd 😊 \ufffd \\ud83d", ["\ufffd"])


def test_a_lone_record_is_no_wrapper(tmp_path):
    record = {"id": 1, "title": "t", "authors": [{"name": "a"}]}
    assert documents(write(tmp_path / "a.json", json.dumps(record, indent=1))) == [record]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_nan_is_a_missing_value(tmp_path, name):
    path = write(tmp_path / name, '{"id": 1, "title": NaN, "text": "NaN", "x": -Infinity}')
    assert documents(path) == [{"id": 1, "title": None, "text": "NaN", "x": None}]


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.replace("\n", "\r").encode("cp1252"),
        TABLE.encode("utf-16"),
        'id;title;text\n007;Café, “new”;"a ""b"";\nc"\n;;\n\n2;;5 €',
        'sep=|\nid|title|text\n007|Café, “new”|"a ""b"";\nc"\n2|NaN|5 €',
        'id\ttitle\ttext\t\n007\tCafé, “new”\t"a ""b"";\nc"\t\n2\t\t5 €\n',
        "My export,,\nMade by me, today\n\n" + TABLE,
        TABLE.replace("\n2", "\nid,title,text\n2"),
    ],
)
def test_tables_as_people_save_them(tmp_path, any_chunk_size, content):
    assert documents(write(tmp_path / "a.csv", content)) == ROWS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            '0\t"Yes, no; yes\n1\t"b", c\n',
            [{"id": "0", "text": '"Yes, no; yes'}, {"id": "1", "text": '"b", c'}],
        ),
        ("D1\thttp://a.b\tT\tbody\n", [{"id": "D1", "url": "http://a.b", "title": "T", "text": "body"}]),
        ('id\ttext\n1\t"open\n2\t"b" c\n', [{"id": "1", "text": '"open'}, {"id": "2", "text": '"b" c'}]),
        ('id\ta\tb\n1\t"open\t5"\n', [{"id": "1", "a": '"open', "b": '5"'}]),
        ('id\ttext\n1\t"two\nlines"\n', [{"id": "1", "text": "two\nlines"}]),
        ("Report\n\nquestion\tanswer\nwhy\tso\n", [{"question": "why", "answer": "so"}]),
        ('"0"\t"a b"\n', [{"id": "0", "text": "a b"}]),
        ("0\ta b\t\n", [{"id": "0", "text": "a b"}]),
        ("review\ngood\nbad\n", [{"review": "good"}, {"review": "bad"}]),
    ],
)
def test_tab_separated_forms(tmp_path, content, expected):
    assert documents(write(tmp_path / "a.tsv", content)) == expected


@pytest.mark.parametrize("cell", ["1.234,5", "1,234.5", "31.01.2024", "2024/01/31", "007", "7.0"])
def test_cells_are_stored_as_typed(tmp_path, cell):
    assert documents(write(tmp_path / "a.csv", f"id;x\n{cell};{cell}")) == [{"id": cell, "x": cell}]


def test_a_header_of_two_rows(tmp_path):
    path = write(tmp_path / "a.csv", "Bird,,Seen\nname,colour,count\nkite,red,3\n")
    assert documents(path) == [{"name": "kite", "colour": "red", "count": "3"}]


def test_a_table_is_searched_and_filtered(tmp_path):
    table = "ID;Text;Price;Day;URL\n1;kite;9.5;2020-01-31;http://a/x\n2;kite;10;2021-02-01;http://b/y\n"
    index = Index.create(None, documents(write(tmp_path / "a.csv", table)))
    for where in (
        {"Price": {"lt": 10}},
        {"Day": {"lt": datetime.date(2021, 1, 1)}},
        {"URL": {"under": "http://a"}},
    ):
        assert index.search("kite", where=where).ids == ["1"]


@pytest.mark.parametrize(
    ("name", "content", "cause", "kept"),
    [
        ("a.csv", "id,text\n1,a\n2,b,c\n3,d\n", "line 3: expected 2 columns, found 3", 2),
        ("a.csv", 'id,text\n1,"a\n2,b\n3,"d"\n', "line 2: a quotation mark", 2),
        ("a.tsv", 'id\ttext\n1\t"a\n2\tb\n\n3\t5"\n', "line 2: a quotation mark .* to line 5", 2),
        ("a.tsv", "1\ta\nb\n3\tc\n", "line 2: expected 2 columns", 2),
        ("a.json", '{"data": [\n{"id": 1},\n7,\n{"id": 2}]}', "line 3: expected a JSON object", 2),
        ("a.trec", "<DOC><DOCNO>1</DOCNO>\n<DOC><DOCNO>2</DOCNO></DOC>", "line 1: this <DOC> has no", 1),
        ("a.trec", "<DOC><DOCNO>1</DOCNO></DOC>\n<DOC>a</DOC>", "line 2: .* no <DOCNO>", 1),
        ("a.all", ".I 1\n.W\na\n.I\n.W\nb\n.I 3\n.W\nc", "line 4: .I must be followed", 2),
    ],
)
def test_a_bad_record_is_named_or_skipped(tmp_path, name, content, cause, kept):
    path, skipped = write(tmp_path / name, content), []
    with pytest.raises(AxiomSearchError, match=f"{name}, {cause}"):
        documents(path)
    assert len(documents(path, on_bad_record=skipped.append)) == kept
    assert len(skipped) == 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "1,a,b\n2,c,d\n", "line 1: the table has no header"),
        ("a.csv", "id,text,text\n1,a,b\n", "2 columns are named 'text'"),
        ("a.json", '{"train": [{}], "test": [{}]}', "records stand under each of"),
        ("a.json", '{"response": {"docs": [{}]}}', "inside 'response'"),
        ("a.json", '[\n{"a": 1}\n{"a": 2}]', "line 3: not JSON"),
        ("a.parquet", "words", "not Parquet"),
    ],
)
def test_an_unclear_file_is_refused(tmp_path, name, content, cause):
    with pytest.raises(AxiomSearchError, match=cause):
        documents(write(tmp_path / name, content))


def test_the_id_can_be_named(tmp_path):
    path = write(tmp_path / "a.jsonl", '{"id": 1, "SKU": 7.0}\n{"id": 2}\n{"sku": [1]}')
    skipped = []
    assert documents(path, id_field="sku", on_bad_record=skipped.append) == [{"_id": "7", "id": 1}]
    assert "line 2: no id under 'sku'" in str(skipped[0])
    assert "line 3: an id must be" in str(skipped[1])


def test_parquet(tmp_path):
    import pyarrow.parquet

    row = {
        "id": 1,
        "text": b"abc",
        "day": datetime.date(2020, 1, 2),
        "x": [float("nan")],
        "p": Decimal("1.5"),
    }
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row] * 600), tmp_path / "a.parquet")
    expected = [{"id": 1, "text": "abc", "day": "2020-01-02", "x": [None], "p": 1.5}] * 600
    assert documents(tmp_path / "a.parquet") == expected
    assert documents(write(tmp_path / "a.parquet.gz", (tmp_path / "a.parquet").read_bytes())) == expected


def test_parquet_decimals_stay_exact(tmp_path):
    import pyarrow.parquet

    digits = ["19.99", "12345678901234567.89", "123456789012345678901234567890", "-7"]
    pyarrow.parquet.write_table(pyarrow.table({"p": list(map(Decimal, digits))}), tmp_path / "a.parquet")
    assert [d["p"] for d in documents(tmp_path / "a.parquet")] == [19.99, digits[1], digits[2], -7]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("tax&hyph;free&blank;zone &sect;5 &agr;&OHgr; &#233;", "tax-free zone §5 αΩ é"),
        ("AT&T; &notes; &lt;b&gt; &lt;!-- x --&gt;", "AT&T; &notes; <b> <!-- x -->"),
        ("<hr noshade>a<td nowrap width=3>b<o:p>c", "a b c"),
        ('a <a\nhref="x"\nclass=y>b</a> c', "a b c"),
        ("a <!-- one\n<p>two\n--> b <!DOCTYPE html><?xml v?>", "a b"),
        ("<![CDATA[a\nb]]> <B>un</B>broken", "a b unbroken"),
        ("if a <b and c> d, x <y\nholds", "if a <b and c> d, x <y holds"),
        ("a <!-- never closed\nb", "a <!-- never closed b"),
    ],
)
def test_trec_markup(tmp_path, markup, text):
    content = "".join(f"<DOC>\n<DOCNO>{n}</DOCNO>\n<TEXT>\n{markup}\n</TEXT>\n</DOC>\n" for n in "12")
    assert [d["text"] for d in documents(write(tmp_path / "a.trec", content))] == [text, text]


def test_trec_newswire(tmp_path):
    content = (
        "<DOC>\n<DOCNO> LA1 </DOCNO>\n<HEADLINE><P>\nR&amp;D\n</P></HEADLINE>\n<TEXT><P>a</P>b</TEXT></DOC>"
    )
    assert documents(write(tmp_path / "LA010189.gz", content)) == [
        {"_id": "LA1", "title": "R&D", "text": "a b"}
    ]


@pytest.mark.parametrize("name", ["cranfield/cran.all.1400", "vaswani/doc-text.trec"])
def test_native_collections_equal_their_beir_copies(shared, name):
    def contents(path):
        return [(d["_id"], d["title"], d["text"]) for d in documents(path)]

    copy = shared / "data/collections" / name.split("/")[0] / "corpus.jsonl.gz"
    assert contents(shared / "data/native" / name) == contents(copy)


def test_only_documents_are_taken_from_a_folder(tmp_path):
    files = {
        "cran.all.1400": (".I 1\n.W\na", "smart"),
        "cran.qry": (".I 1\n.W\na", "code"),
        "package.json": ('{"name": "x"}', "code"),
        "docs00.json": ('{"id": 1, "contents": "x"}', "json"),
        "README": ("words", "text"),
        "id_rsa": ("secret", None),
        "os.rst.txt": ("words", "rst"),
    }
    for name, (content, expected) in files.items():
        format = format_of(write(tmp_path / name, content), ReadOptions(), in_folder=True)
        assert (format and format.name) == expected, name


def test_read_jsonl_takes_every_option(tmp_path):
    path = str(write(tmp_path / "a.txt", '{"sku": 7, "text": "é b"}'.encode("cp850")))
    (batch,) = read_jsonl(path, ReadOptions(encoding="cp850", id_field="sku", passage_words=1))
    assert [(d["id"], d["text"]) for d in batch.documents] == [("7#1", "é"), ("7#2", "b")]
    with pytest.raises(AxiomSearchError, match="cannot read the format 'csv'"):
        read_jsonl(path, ReadOptions(format="csv"))


@pytest.mark.parametrize("options", [{"id_field": ""}, {"on_bad_record": "skip"}, {"encoding": 8}])
def test_an_option_that_cannot_be_used_is_refused(options):
    with pytest.raises(AxiomSearchError):
        ReadOptions(**options)


PIECES = [
    *'\n\r\t,;"{}[]:1a é\0',
    "id",
    "text",
    "NaN",
    '"a":',
    ".I 1\n",
    ".W\n",
    "<DOC>",
    "</DOC>",
    "<DOCNO>",
]


@pytest.mark.parametrize(
    "format", ["json", "jsonl", "csv", "tsv", "trec", "smart", "html", "rst", "markdown"]
)
@settings(max_examples=100)
@given(content=st.lists(st.sampled_from(PIECES)).map("".join) | st.binary(), skips=st.booleans())
def test_any_input_gives_documents_or_our_error(tmp_path, format, content, skips):
    options = {"on_bad_record": [].append, "passage_words": 2} if skips else {}
    with suppress(AxiomSearchError):
        assert all(
            type(d) is dict for d in documents(write(tmp_path / "a", content), format=format, **options)
        )
