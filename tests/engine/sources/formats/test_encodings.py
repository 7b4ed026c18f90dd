import json
import subprocess
import sys

import pytest
from reading import documents, write

from axiomsearch.engine import AxiomSearchError
from axiomsearch.engine.sources.formats import streams

RUSSIAN = "Серая цапля стоит в воде и ждёт рыбу до самого вечера."
JAPANESE = "灰色のサギは川の中に立って、夕方まで魚を待っています。"
SENTENCES = {
    "cp1250": "Šedá volavka stojí ve vodě a čeká na rybu až do večera, protože má příliš velký hlad.",
    "cp1251": RUSSIAN,
    "cp1252": "Le héron cendré reste dans l’eau et guette sa proie jusqu’à la tombée de la nuit.",
    "cp1253": "Ο σταχτοτσικνιάς στέκεται στο νερό και περιμένει ένα ψάρι μέχρι το βράδυ.",
    "cp1256": "يقف مالك الحزين في الماء وينتظر السمكة حتى المساء.",
    "koi8-r": RUSSIAN,
    "cp866": RUSSIAN,
    "shift_jis": JAPANESE,
    "euc_jp": JAPANESE,
    "iso2022_jp": JAPANESE,
    "gbk": "苍鹭站在水里，一直等鱼等到晚上。",
    "big5": "蒼鷺站在水裡，一直等魚等到晚上。",
    "euc_kr": "왜가리는 물속에 서서 저녁까지 물고기를 기다립니다.",
    "utf-16-le": RUSSIAN,
    "utf-32-be": RUSSIAN,
}
FORMS = {
    "a.txt": "{}",
    "a.html": "<p>{}",
    "a.csv": 'id,text\n1,"{}"\n',
    "a.jsonl": '{{"text": "{}"}}\n',
    "a.json.gz": '[\n{{"text": "{}"}}\n]',
    "la010189": "<DOC>\n<DOCNO>1</DOCNO>\n{}\n</DOC>",
}


@pytest.mark.parametrize("encoding", SENTENCES)
def test_a_sentence_shows_its_encoding(tmp_path, encoding):
    for name, form in FORMS.items():
        path = write(tmp_path / name, form.format(SENTENCES[encoding]).encode(encoding))
        assert [document["text"] for document in documents(path)] == [SENTENCES[encoding]], name


def test_later_lines_help_to_tell_the_encoding(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 64)
    texts = ["plain"] * 50 + ["я"] + ["plain"] * 50 + [RUSSIAN]
    content = "\n".join(json.dumps({"text": text}, ensure_ascii=False) for text in texts)
    assert [d["text"] for d in documents(write(tmp_path / "a.jsonl", content.encode("cp1251")))] == texts


@pytest.mark.parametrize("name", FORMS)
def test_an_unclear_encoding_is_asked_for(tmp_path, name):
    path = write(tmp_path / name, FORMS[name].format("ёж").encode("cp866"))
    with pytest.raises(AxiomSearchError, match=r"line \d: .*--encoding"):
        documents(path)
    assert documents(path, encoding="cp866")[0]["text"] == "ёж"


@pytest.mark.parametrize("name", ["a.txt", "a.html", "a.tsv"])
@pytest.mark.parametrize("stray", [b"\xe9", b"\xc3", b"\xed\xa0\xbd"])
def test_a_stray_byte_does_not_make_a_code_page(tmp_path, name, stray):
    content = "1\t<meta charset=latin1>crème\n2\tbrûlée\n".encode() + b"3\tcaf" + stray
    with pytest.raises(AxiomSearchError, match=f"line 3: the byte {stray[0]:#x} is not UTF-8"):
        documents(write(tmp_path / name, content))


def test_a_record_with_a_stray_byte_can_be_skipped(tmp_path):
    path, skipped = write(tmp_path / "a.tsv", "1\tcrème\n".encode() + b"2\tcaf\xe9\n3\ttea"), []
    assert [d["text"] for d in documents(path, on_bad_record=skipped.append)] == ["crème", "tea"]
    assert len(skipped) == 1


def test_utf8_appended_to_a_spreadsheet(tmp_path):
    content = f"1\t{SENTENCES['cp1252']}\n".encode("cp1252") * 9 + "2\tbrûlée".encode()
    assert documents(write(tmp_path / "a.tsv", content))[-1]["text"] == "brûlée"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_mark_outranks_a_named_encoding(tmp_path, encoding):
    path = write(tmp_path / "a.txt", "ёж".encode(encoding))
    assert documents(path, encoding="cp1251")[0]["text"] == "ёж"


@pytest.mark.parametrize(
    ("head", "encoding", "text"),
    [
        ("<meta charset=GB2312>", "gb18030", "喆𠮷"),
        ("<meta charset=x-sjis>", "cp932", "①髙"),
        ("<meta charset=ks_c_5601-1987>", "cp949", "똠"),
        ("<meta charset=csiso2022jp>", "iso2022_jp", "鷺"),
        ("<meta charset=latin5>", "cp1254", "“ş”"),
        ("<meta charset=x-mac-ukrainian>", "mac-cyrillic", "ёж"),
        ("<!-- <meta charset=koi8-r> --><meta charset=cp1251>", "cp1251", "ёж"),
        ("<meta content='text/html; charset=tis-620' http-equiv=Content-Type>", "cp874", "นก…"),
        ("<?xml version='1.0' encoding='ISO-8859-2'?>", "iso8859-2", "ść"),
        ("<meta charset=utf-8>", "cp1251", RUSSIAN),
    ],
)
def test_html_labels(tmp_path, head, encoding, text):
    assert documents(write(tmp_path / "a.html", f"{head}<p>{text}".encode(encoding)))[0]["text"] == text


def test_utf8_needs_no_detector(tmp_path):
    paths = [write(tmp_path / name, form.format(JAPANESE)) for name, form in FORMS.items()]
    code = (
        "import sys; from axiomsearch.engine.sources import Sources\n"
        "assert len(list(Sources(*sys.argv[1:]))) == 6 and 'chardet' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, *paths], check=True)


@pytest.mark.parametrize(
    ("text", "encoding"), [("Ayşe İstanbul Çağrı Muğla", "cp1254"), ("It is 5 € each.", "iso8859-15")]
)
def test_a_close_relative_of_the_western_code_page_is_right_or_refused(tmp_path, text, encoding):
    try:
        assert documents(write(tmp_path / "a.txt", text.encode(encoding)))[0]["text"] == text
    except AxiomSearchError as error:
        assert "--encoding" in str(error)
