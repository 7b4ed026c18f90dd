import io
import zipfile

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import documents, write

from axiomsearch.engine import AxiomSearchError
from axiomsearch.engine.sources import ReadOptions, Sources, read_file
from axiomsearch.engine.sources.formats import packages, whole


def pdf(*pages, trailer=""):
    """A PDF with one line on each page. Readers rebuild its missing table of offsets."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for n, text in enumerate(pages):
        drawing = f"BT /F 9 Tf 9 50 Td ({text}) Tj ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Resources{font}/Contents {4 + 2 * n} 0 R>>",
            f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "café", "5 €", "“hi” – Größe\n", "\x1b[31mred"])
def test_short_texts_in_each_encoding(tmp_path, text, encoding):
    path = write(tmp_path / "a.txt", text.replace("\n", "\r\n").encode(encoding))
    assert documents(path)[0]["text"] == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf8_stays_what_it_is(tmp_path, text):
    assert documents(write(tmp_path / "a.txt", text))[0]["text"] == text


def test_a_named_encoding(tmp_path):
    path = write(tmp_path / "a.txt", "\n\n、東京".encode("shift_jis"))
    assert documents(path, encoding="shift_jis")[0]["text"] == "\n\n、東京"
    with pytest.raises(AxiomSearchError, match=r"line 3: .* not utf-8"):
        documents(path, encoding="utf-8")
    with pytest.raises(AxiomSearchError, match="unknown encoding"):
        documents(path, encoding="zip")


@pytest.mark.parametrize(
    ("name", "content", "title"),
    [
        ("a.md", "# Using C#\nbody", "Using C#"),
        ("a.md", "\ufeff## Closed ##\r\nbody\r\n", "Closed"),
        ("a.md", "Underlined\n====\n", "Underlined"),
        ("a.md", '---\ntitle: "Front: matter"\n---\n# Heading\n', "Front: matter"),
        ("a.md", "---\n# a comment\ndate: 2020\n---\n# Heading\n", "Heading"),
        ("a.md", "```sh\n# a comment\n```\n# [Heading](x) ![badge](y)\n", "Heading"),
        ("a.md", "---\ntitle: |\n  Two\n  lines\ntags: [a]\n---\n", "Two lines"),
        ("a.md", "---\ntitle: Goes\n  on # why\n---\n", "Goes on"),
        ("a.md", "---\ntitle:\n  'It''s below'\n---\n", "It's below"),
        ("a.md", '---\n"title": "Caf\\u00e9 \\"No\\""\n...\n', 'Café "No"'),
        ("a.md", "---\ntitle: [Draft] Kites: a guide\n---\n", "[Draft] Kites: a guide"),
        ("a.md", "---\ntitle:\nseo:\n  title: Inner\n---\n# Heading\n", "Heading"),
        ("a.md", '+++\ntitle = """\nLong""" # why\n[extra]\ntitle = "Inner"\n+++\n', "Long"),
        pytest.param("a.md", f"---\nabstract: {'x' * 5000}\ntitle: Late\n---\n", "Late", id="long"),
        ("my.note.md.gz", "#hashtag only\n", "my.note"),
        ("a.rst", ".. _label:\n\n=====\n :mod:`os` calls\n=====\n", "os calls"),
        ("a.py", "# comment\n", "a.py"),
    ],
)
def test_titles(tmp_path, name, content, title):
    (document,) = documents(write(tmp_path / name, content))
    assert document["title"] == title
    assert document["text"] == content.removeprefix("\ufeff").replace("\r\n", "\n")
    assert document["id"] == document["file"]["path"] == str(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
def test_html(tmp_path, encoding):
    page = (
        "<meta charset=windows-1251><title>Мир &amp;\n peace</title><style>p{}</style><nav>menu</nav>"
        "<h1>Head</h1><p>un<b>broken</b>\n word<br>next<script>x()</script><!-- no -->"
        "<table><tr><td>a<td>b</table><pre>one\n<i>two</i> &lt;b></pre>"
    )
    (document,) = documents(write(tmp_path / "a.html", page.encode(encoding)))
    assert document["title"] == "Мир & peace"
    assert document["text"] == "Head\n\nunbroken word\nnext\n\na b\n\none\ntwo <b>"


@pytest.mark.parametrize(
    ("name", "page", "text"),
    [
        ("a.xhtml", '<html><head><title/><script src="a/b.js"/></head><body>a<br/>b<textarea/>c', "a\nb c"),
        ("a.html", '<?xml version="1.0"?><html><style/><p><![CDATA[a < b]]></p></html>', "a < b"),
        ("a.html", '<script src="a.js"/>code()</script>seen', "seen"),
        ("a.html", "<ruby>東<rp>(<rt>とう<rp>)</rp>京<rt>きょう</ruby>都", "東京都"),
        ("a.html", 'see<img alt="a &amp; b">and<img alt>in&shy;dex', "see a & b and index"),
        ("a.html", "<pre>a<br>b</pre><legend>c</legend>d", "a\nb\n\nc\n\nd"),
    ],
)
def test_html_markup(tmp_path, name, page, text):
    assert documents(write(tmp_path / name, page))[0]["text"] == text


def test_pdf_passages_know_their_pages(tmp_path):
    path = write(tmp_path / "a.pdf", pdf("First words", "", "Third page"))
    (document,) = documents(path)
    assert (document["title"], document["file"]["pages"]) == ("First words", 3)
    passages = [(d["id"], d["file"]["page"], d["text"]) for d in documents(path, passage_words=50)]
    assert passages == [(f"{path}#1", 1, "First words"), (f"{path}#2", 3, "Third page")]


def docx_bytes():
    document, file = docx.Document(), io.BytesIO()
    document.add_heading("Plan", 1)
    document.add_paragraph("un").add_run("broken\tword")
    document.add_table(1, 2).cell(0, 1).text = "cell"
    document.save(file)
    return file.getvalue()


def test_docx(tmp_path):
    (document,) = documents(write(tmp_path / "a.docx", docx_bytes()))
    assert (document["title"], document["text"]) == ("Plan", "Plan\n\nunbroken\tword\n\ncell")


def edited_docx(path, *changes):
    with zipfile.ZipFile(io.BytesIO(docx_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            for before, after in changes:
                data = data.replace(before.encode(), after.encode())
            new.writestr(name, data)
    return path


def test_strict_docx_with_a_missing_part(tmp_path):
    usual, strict = "http://schemas.openxmlformats.org", "http://purl.oclc.org/ooxml"
    path = edited_docx(
        tmp_path / "a.docx",
        (f"{usual}/wordprocessingml/2006/", f"{strict}/wordprocessingml/"),
        (f"{usual}/officeDocument/2006/", f"{strict}/officeDocument/"),
        ('Target="fontTable.xml"', 'Target="gone.xml"'),
        ('Target="word/document.xml"', 'Target="/Word/Document.xml"'),
    )
    (document,) = documents(path)
    assert (document["title"], document["text"]) == ("Plan", "Plan\n\nunbroken\tword\n\ncell")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<w:ruby><w:rt>[とう]</w:rt><w:rubyBase>[東]</w:rubyBase></w:ruby>[京]", "東京"),
        ("<m:oMath>{E=m}<m:sSup><m:e>{c}</m:e><m:sup>{2}</m:sup></m:sSup></m:oMath>", "E=mc^2"),
        ("<m:oMath><m:f><m:num>{rise}</m:num><m:den>{run}</m:den></m:f></m:oMath>", "rise/run"),
        ("[a]<w:ptab/>[b]<w:del>[c]</w:del><w:softHyphen/><w:ins>[d]</w:ins>", "a\tbd"),
        ("<mc:AlternateContent><mc:Choice/><mc:Fallback>[😊]</mc:Fallback></mc:AlternateContent>", "😊"),
        (
            "<mc:AlternateContent><mc:Choice>[a]</mc:Choice><mc:Fallback>[a]</mc:Fallback></mc:AlternateContent>",
            "a",
        ),
    ],
)
def test_docx_markup(tmp_path, markup, text):
    runs = {"[": "<w:r><w:t>", "]": "</w:t></w:r>", "{": "<m:r><m:t>", "}": "</m:t></m:r>"}
    body = f"<w:body><w:p>{markup.translate(str.maketrans(runs))}</w:p>"
    (document,) = documents(edited_docx(tmp_path / "a.docx", ("<w:body>", body)))
    assert document["text"].split("\n\n")[0] == text


def test_docx_limits(tmp_path, monkeypatch):
    edited_docx(tmp_path / "a.docx", ("<w:body>", "<w:body>" + "<a>" * 9999 + "</a>" * 9999))
    with pytest.raises(AxiomSearchError, match="depth"):
        documents(tmp_path / "a.docx")
    monkeypatch.setattr(packages, "MAX_RECORD_BYTES", 1000)
    with pytest.raises(AxiomSearchError, match="larger than the limit"):
        documents(write(tmp_path / "b.docx", docx_bytes()))


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        pytest.param("a.pdf", pdf("", ""), "holds no text", id="scan"),
        pytest.param("a.pdf", pdf("secret", trailer=LOCK), "encrypted", id="locked"),
        ("a.pdf", "words", "not a PDF"),
        ("a.docx", "words", "not DOCX"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "encrypted"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0", "binary"),
        ("a.txt", b"\0\0\1\0\1\0\x10\x10\0\0", "binary"),
        pytest.param("a.html", "<div></b>" * 100_000, "nested past the limit", id="deep"),
    ],
)
def test_unreadable_files_name_the_cause(tmp_path, name, content, cause):
    with pytest.raises(AxiomSearchError, match=f"{name}.*{cause}"):
        documents(write(tmp_path / name, content))


def test_the_size_of_a_text_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(whole, "MAX_RECORD_BYTES", 1000)
    assert documents(write(tmp_path / "a.txt.gz", "x" * 1000))
    with pytest.raises(AxiomSearchError, match="larger than the limit"):
        documents(write(tmp_path / "a.txt.gz", "x" * 1001))


@pytest.mark.parametrize("options", [{"id_field": "sku"}, {"encoding": "cp1251"}])
def test_an_option_must_bear_on_some_file(tmp_path, options):
    path = write(tmp_path / "a.pdf", pdf("words"))
    for read in read_file, Sources:
        with pytest.raises(AxiomSearchError, match="does not apply to pdf"):
            read(path, options=ReadOptions(**options))
    table = write(tmp_path / "b.csv", "sku,text\n1,a")
    assert len(list(Sources(path, table, options=ReadOptions(**options)))) == 2
