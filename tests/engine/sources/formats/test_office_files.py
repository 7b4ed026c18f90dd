"""LibreOffice wrote the samples from texts of our own, but for the EPUB, which pandoc wrote."""

import zipfile
from pathlib import Path

import pytest
from reading import documents, write

from axiomsearch.engine import AxiomSearchError
from axiomsearch.engine.sources.formats import packages, sheets
from axiomsearch.engine.sources.formats.number_formats import shown

SAMPLES = Path(__file__).parent / "samples"


def edited(tmp_path, name, before, after):
    with zipfile.ZipFile(SAMPLES / name) as old, zipfile.ZipFile(tmp_path / name, "w") as new:
        assert any(before.encode() in old.read(part) for part in old.namelist())
        for part in old.namelist():
            new.writestr(part, old.read(part).replace(before.encode(), after.encode()))
    return tmp_path / name


@pytest.mark.parametrize("type", ["odt", "epub", "rtf"])
def test_prose(type):
    (document,) = documents(SAMPLES / f"guide.{type}")
    assert document["file"]["type"] == type
    sentence = "The grey heron stands still in the shallows of the pond."
    for words in sentence, "egret", "Seen at dawn.", "Un nœud, цапля, 鷺 and 𝄞.":
        assert document["text"].count(words) == 1
    assert "example.org" not in document["text"]


@pytest.mark.parametrize("name", ["guide.odt", "guide.epub", "guide.pdf"])
def test_title_and_headings(name):
    (document,) = documents(SAMPLES / name)
    assert (document["title"], document["file"]["headings"][-2:]) == ("Pond guide", ["Herons", "Kites"])


@pytest.mark.parametrize("type", ["pptx", "odp"])
def test_slides(type):
    (document,) = documents(SAMPLES / f"talk.{type}")
    first = "Herons\n\nstand still\n\nstrike fast\n\nMention the eel."
    assert document["text"].split("\f") == [first, "", "Kites\n\nThey soar."]
    assert (document["title"], document["file"]["headings"]) == ("Herons", ["Herons", "Kites"])


@pytest.mark.parametrize("type", ["xlsx", "ods"])
def test_sheets(type):
    (document,) = documents(SAMPLES / f"costs.{type}")
    costs, blank, birds = document["text"].split("\f")
    assert dict(row.split("\t") for row in costs.split("\n")) == {
        "Deposit": "£2,750.00",
        "Share": "12.5%",
        "Due": "5 March 2024 (2024-03-05)",
        "Opens": "2:30 PM",
        "Ring": "00042",
        "Sum": "0.3",
        "Paid": "TRUE",
    }
    assert (blank, sorted(birds.split())) == ("", ["heron", "ringed", "twice"])
    assert document["file"]["sheets"] == document["file"]["headings"] == ["Costs", "Blank", "Birds"]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (2.675, "0.00", "2.68"),
        (-1234567.5, "#,##0", "-1,234,568"),
        (999, "#,##0", "999"),
        (-12, "#,##0.00_);[Red](#,##0.00)", "(12.00)"),
        (12, "#,##0.00\\ [$€-407]", "12.00 €"),
        (1250000, '0.0,," m"', "1.3 m"),
        (5550100, "000-0000", "555-0100"),
        (0.5, "# ?/?", "0.5"),
        (45356.75, "ddd dd/mm/yy hh:mm", "Tue 05/03/24 18:00 (2024-03-05)"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (1.5, "[h]:mm", "36:00"),
        (1e12, "yyyy", "1000000000000"),
    ],
)
def test_numbers_as_shown(value, code, text):
    assert shown(value, code) == text


def test_dates_from_1904(tmp_path):
    (document,) = documents(edited(tmp_path, "costs.xlsx", "<workbookPr ", '<workbookPr date1904="1" '))
    assert "6 March 2028" in document["text"]


@pytest.mark.parametrize(
    "name", ["guide.odt", "guide.epub", "talk.odp", "talk.pptx", "costs.ods", "costs.xlsx"]
)
def test_damage_and_limits(tmp_path, monkeypatch, name):
    with pytest.raises(AxiomSearchError, match=f"{name}: damaged"):
        documents(write(tmp_path / name, (SAMPLES / name).read_bytes()[:2000]))
    with pytest.raises(AxiomSearchError, match="document type"):
        documents(edited(tmp_path, name, "?>", '?><!DOCTYPE a [<!ENTITY b "c">]>'))
    monkeypatch.setattr(packages, "MAX_RECORD_BYTES", 1000)
    with pytest.raises(AxiomSearchError, match="larger than the limit"):
        documents(SAMPLES / name)


def test_what_a_file_repeats_counts_towards_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(packages, "MAX_RECORD_BYTES", 50_000)
    with pytest.raises(AxiomSearchError, match="larger than the limit"):
        documents(
            edited(tmp_path, "guide.epub", "</spine>", '<itemref idref="ch001_xhtml"/>' * 99 + "</spine>")
        )
    monkeypatch.setattr(sheets, "MAX_RECORD_BYTES", 20)
    with pytest.raises(AxiomSearchError, match="larger than the limit"):
        documents(SAMPLES / "costs.xlsx")


def test_rtf_on_one_line(tmp_path):
    link = r'{\field{\*\fldinst{HYPERLINK "a"}}{\fldrslt{\ul WORD}}}'
    source = rf"{{\rtf1\ansicpg1251 {link.replace('WORD', 'one')} two {link.replace('WORD', 'six')} \'e4а}}"
    for encoding in "cp1251", "utf-8":
        assert documents(write(tmp_path / "a.rtf", source.encode(encoding)))[0]["text"] == "one two six да"
    with pytest.raises(AxiomSearchError, match="not RTF"):
        documents(write(tmp_path / "b.rtf", "words"))
