import pytest
from reading import documents, write


def text_of(tmp_path, drawing, glyphs=(), page=""):
    """In the font /G the code 65 + n means `glyphs[n]`. Readers rebuild the missing table of offsets."""
    pairs = " ".join(f"<{65 + n:02x}> <{text.encode('utf-16-be').hex()}>" for n, text in enumerate(glyphs))
    meanings = f"begincmap {len(glyphs)} beginbfchar {pairs} endbfchar endcmap"
    font = "/Type/Font/Subtype/Type1/BaseFont/Courier"
    fonts = f"<</Font<</F<<{font}>>/G<<{font}/ToUnicode 5 0 R>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 600]/Resources{fonts}/Contents 4 0 R{page}>>",
        *(f"<</Length {len(stream)}>>stream\n{stream}\nendstream" for stream in (drawing, meanings)),
    ]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return documents(write(tmp_path / "a.pdf", f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"))[0]["text"]


@pytest.mark.parametrize("is_marked", [False, True])
@pytest.mark.parametrize("is_turned", [False, True])
@pytest.mark.parametrize(
    ("glyphs", "text"),
    [  # from left to right
        ([*"ريبك", " ", *"رئاط"], "طائر كبير"),
        (["م", "لا", "س", " ", "في"], "في سلام"),
        (["ﻡ", "ﻼ", "ﺳ"], "سلام"),
        ([*"םירופיצ", " ", *"12.5", " ", *"שי"], "יש 12.5 ציפורים"),
        ([*"ןאכ", " ", *"red kite", " ", *"תארקנ", " ", *"היד"], "דיה נקראת red kite כאן"),
        ([*"we say ", *"בוט", " ", *"רקוב", *" at dawn"], "we say בוקר טוב at dawn"),
    ],
)
def test_right_to_left_text(tmp_path, glyphs, text, is_marked, is_turned):
    """Browsers mark glyphs with the text that they stand for."""
    shown = [f"<{65 + n:02x}> Tj" for n in range(len(glyphs))]
    if is_marked:
        shown = [
            f"/Span<</ActualText<feff{glyph.encode('utf-16-be').hex()}>>> BDC {show} EMC"
            if not glyph.isascii()
            else show
            for glyph, show in zip(glyphs, shown, strict=True)
        ]
    matrix, page = ("0 1 -1 0", "/Rotate 90") if is_turned else ("1 0 0 1", "")
    drawing = f"BT /G 10 Tf {matrix} 99 99 Tm {' '.join(shown)} ET"
    assert text_of(tmp_path, drawing, glyphs, page) == text


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        ("a long-|term study of migra-|tion", "a long-term study of migration"),
        ("there-|fore it is some-|thing", "therefore it is something"),
        ("the H5N1-|infected and the F-|16", "the H5N1-infected and the F-16"),
        ("the word2vec of a data-|set is a dataset", "the word2vec of a dataset is a dataset"),
        ("a re-cover is what we re-|cover", "a re-cover is what we re-cover"),
        ("die Bundes-|regierung von Sachsen-|Anhalt", "die Bundesregierung von Sachsen-Anhalt"),
    ],
)
def test_hyphens_at_line_ends(tmp_path, lines, text):
    shown = " ".join(f"({line}) Tj T*" for line in lines.split("|"))
    assert text_of(tmp_path, f"BT /F 10 Tf 12 TL 9 500 Td {shown} ET") == text


def test_ligatures_text_boxes_and_fields(tmp_path):
    notes = "/FreeText/Contents(box)", "/Widget/FT/Tx/V(field)", "/FreeText/F 2/Contents(hidden)"
    notes += "/Text/Contents(note)", "/Popup/Contents(note)", "/Highlight/Contents(why)", "/Link/Contents(go)"
    page = f"/Annots[{''.join(f'<</Rect[0 0 9 9]/Subtype{note}>>' for note in notes)}]"
    assert (
        text_of(tmp_path, "BT /G 9 Tf 9 9 Td (ABC) Tj ET", ["ﬁ", "r", "ﬆ"], page)
        == "first\nbox\nfield\nnote\nwhy"
    )
