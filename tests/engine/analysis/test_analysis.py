import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import index_of

from axiomsearch.engine import AxiomSearchError, Index, get_analyzer
from axiomsearch.engine.analysis import ANALYZERS


@pytest.mark.parametrize(
    ("name", "text", "terms"),
    [
        ("english", "The dog's running, from vitamin C", "dog run from vitamin c"),
        ("english", "C++ and F# x#y", "c++ f# x y"),
        ("english", "SKU-4471-A well-known", "sku 4471 sku-4471-a well known well-known"),
        (
            "standard",
            "getHTTPResponse iPhone URLs mRNA",
            "gethttpresponse get http response iphone urls mrna",
        ),
        ("english", "self.get_users() --dry-run", "self get user get_users dri run dry-run"),
        ("standard", "$2,750.50 1,000.", "2 750 2750 50 2750.50 1 000 1000"),
        ("standard", "v1.2-rc 2,750 1,2 12:30", "v1 2 v1.2 rc v1.2-rc 2 750 2750 1 2 12 30 12:30"),
        ("standard", "a.bc@ex.org ends.Another", "a bc a.bc ex org ex.org a.bc@ex.org ends another"),
        ("french", "nœud", "noeud"),
        ("english", "ＡＢＣ ﬁsh co\u00adop Øl", "abc fish coop ol"),
        ("standard", "The Dogs ٣ ΟΔΌΣ мой", "the dogs 3 οδοσ мой"),
        ("standard", "東京都 iPhoneを", "東 東京 京 京都 都 iphone を"),
        ("standard", "हिन्दी भाषा", "हिन्दी भाषा"),
        ("whitespace", "The C++,\u3000dog's", "The C++, dog's"),
        ("french", "l'homme", "homm"),
        ("turkish", "ILIK İP", "ılık ip"),
        (
            "lucene",
            "The U.S.A. can't pay 1,000.50 to John's a_b C++ wi-fi",
            "u.s.a can't pai 1,000.50 john a_b c wi fi",
        ),
        ("lucene", "technology possibly us crème 東京", "technolog possibl us crème 東 京"),
        ("lucene", "x" * 256, "x" * 255 + " x"),
    ],
)
def test_terms(name, text, terms):
    assert get_analyzer(name).terms(text) == terms.split()


@pytest.mark.parametrize(
    ("name", "word", "other"),
    [("swedish", "får", "far"), ("spanish", "año", "ano"), ("russian", "йод", "иод")],
)
def test_a_language_keeps_its_own_letters(name, word, other):
    analyzer = get_analyzer(name)
    assert analyzer.terms(word) == analyzer.terms(unicodedata.normalize("NFD", word)) != analyzer.terms(other)


def test_a_stop_word_keeps_its_position():
    tokens = get_analyzer("english").tokens("Bank of the É-1 nation")
    expected = [("bank", 0), ("e", 3), ("1", 4), ("e-1", 4), ("nation", 5)]
    assert [(token.term, token.position) for token in tokens if token.term] == expected


@given(
    st.sampled_from(ANALYZERS),
    st.text(st.sampled_from("aI1-_+#'’s .\0\n東のก่é\u0301\u200d😀") | st.characters()),
)
def test_documents_queries_and_highlights_share_their_tokens(name, text):
    analyzer = get_analyzer(name)
    tokens = analyzer.tokens(text)
    assert analyzer.terms(text) == [token.term for token in tokens if token.term]
    forms = [text[token.start : token.end].encode(errors="replace").decode() for token in tokens]
    assert analyzer.normalize(forms) == [token.word for token in tokens]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("query", ["crème", "cre\u0300me", "CREME"])
def test_accents_in_either_form(form, query):
    assert index_of([unicodedata.normalize(form, "crème brûlée"), "cream"], "english").search(query).ids == [
        "d0"
    ]


@pytest.mark.parametrize(
    ("texts", "query"),
    [
        (["東京都に行く", "大阪で食べる"], "東京"),
        (["我家的猫很可爱", "他们在北京"], "猫"),
        (["ฉันชอบกินข้าวผัด", "วันนี้อากาศดี"], "ข้าว"),
        (["मुझे किताबें पसंद हैं", "कातिब का घर"], "किताबें"),
        ([unicodedata.normalize("NFD", "서울에서 만나요"), "부산에서 만나요"], "서울"),
        (["كَتَبَ الولد", "ذهب البنت"], "كتب"),
    ],
)
def test_any_script(texts, query):
    assert index_of(texts, "english").search(query).ids == ["d0"]


def test_identifiers_rank_themselves_first():
    texts = [
        "C++ guide",
        "C# guide",
        "C guide",
        "SKU-4471-B",
        "SKU-4471-C",
        "ERR_CONN_42",
        "SKU-4471-A in red",
    ]
    index = index_of(texts, "english")
    for number, text in enumerate(texts):
        assert index.search(text.split()[0])[0].id == f"d{number}"
    assert set(index.search("4471").ids) == {"d3", "d4", "d6"}


def test_highlights_count_characters():
    index = Index.create(None, [{"title": "😀 Running", "text": "é the SKU-1-B runs 東京都", "note": "none"}])
    hit = index.search("the run sku-1-b 東京")[0]
    assert hit.highlights() == {"title": [(2, 9)], "text": [(6, 13), (14, 18), (19, 21)]}


def test_a_snippet_shows_the_window_with_the_most_terms():
    text = "solar " * 3 + "filler " * 100 + "solar wind farm " + "filler " * 100
    snippet = index_of([text], "english").search("solar wind")[0].snippet(60)
    assert [snippet.text[a:b] for a, b in snippet.spans] == ["solar", "wind"]
    assert len(snippet.text) <= 60 and snippet.cut_before and snippet.cut_after


def test_an_unknown_analyzer_lists_the_known_ones():
    with pytest.raises(AxiomSearchError, match="german"):
        get_analyzer("klingon")


@given(
    st.sampled_from(["english", "lucene", "whitespace"]),
    st.lists(
        st.lists(st.sampled_from(["the ", "a-1", "b", "-", " ", "é", "東京", "😀"])).map("".join),
        min_size=4,
        max_size=4,
    ),
)
def test_highlights_are_the_tokens_whose_terms_are_in_the_query(name, texts):
    *fields, query = texts
    document = dict(zip("xyz", fields, strict=True))
    analyzer, index = get_analyzer(name), Index.create(None, [{"y": "b"}, document], analyzer=name)
    for hit in index.search(query):
        for field, text in hit.document.items():
            tokens = [token for token in analyzer.tokens(text) if token.term in analyzer.terms(query)]
            marked = {at for start, end in hit.highlights().get(field, []) for at in range(start, end)}
            assert marked == {at for token in tokens for at in range(token.start, token.end)}


def test_the_fingerprint_covers_the_tokenizer():
    english = get_analyzer("english")
    others = [get_analyzer(name) for name in ("lucene", "whitespace")]
    swapped = [replace(english, scanner=other.scanner, classes=other.classes) for other in others]
    assert len({analyzer.fingerprint for analyzer in (english, *swapped)}) == 3
