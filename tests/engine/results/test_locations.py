import random
import re

import pytest

from axiomsearch.engine import Index
from axiomsearch.engine.results.locations import Location

FIELDS = ["title", "text", "tags", "file.name", "file.headings", "file.definitions"]


def hit_in(text, query, type="text", title="", tags=(), **facts):
    file = {"path": "/n/a", "name": "heron.x", "type": type, **facts}
    document = {"id": "/n/a", "title": title, "text": text, "tags": list(tags), "file": file}
    index = Index.create(None, [], fields=FIELDS)
    index.add([document])
    return index.search(query)[0]


def marked(shown):
    return [shown.text[start:end] for start, end in shown.spans]


@pytest.mark.parametrize(
    ("type", "facts", "expected"),
    [
        ("text", {}, Location(line=2, column=7)),
        ("code", {"line": 40}, Location(line=41, column=7)),
        ("html", {"line": 40}, Location()),
        ("docx", {}, Location()),
        ("jsonl", {"line": 40}, Location(line=40)),
        ("parquet", {}, Location()),
        ("pdf", {}, Location(page=3)),
        ("pdf", {"page": 5}, Location(page=7)),
        ("odp", {}, Location(slide=3)),
        ("xlsx", {"sheets": ["May", "June", "July"]}, Location(sheet="July")),
    ],
)
def test_each_type_has_its_own_unit(type, facts, expected):
    assert hit_in("one\ftwo\n\fé 😀  kite", "kite", type, **facts).location() == expected


def test_a_column_is_unknown_in_the_first_line_of_a_passage():
    assert hit_in("a kite", "kite", line=9).location() == Location(line=9)


def test_an_excerpt_stays_on_the_page_of_its_match():
    excerpt = hit_in("one\fa kite\fthree", "kite", "pdf").excerpt()
    assert (excerpt.text, marked(excerpt)) == ("a kite", ["kite"])


def test_a_record_has_no_location():
    (hit,) = Index.create(None, [{"text": "a\nkite", "file": "a.txt"}]).search("kite")
    assert (hit.location().known(), hit.excerpt().text) == ({}, "a\nkite")


def test_the_line_with_the_most_terms_is_the_best():
    assert hit_in("red\nblue\nthe red kite\n", "red kite").location() == Location(3, 5)


def test_a_definition_wins_over_its_calls_and_over_longer_names():
    text = (
        "kite(kite(kite()))\n"
        + "x = 1\n" * 60
        + "def test_kite():\n"
        + "x = 1\n" * 60
        + "def kite():\n\treturn 2\n"
    )
    starts = [text.index("test_kite"), text.rindex("kite")]
    hit = hit_in(text, "kite", "code", definitions=["test_kite", "kite"], definition_starts=starts)
    assert hit.location() == Location(123, 5)
    assert (hit.excerpt().text, marked(hit.excerpt())) == ("x = 1\ndef kite():\n\treturn 2", ["kite"])


def test_a_definition_keeps_the_words_before_its_name():
    text = "def a():\n    kite()\n" + "x = 1\n" * 60 + "def kite(): ..."
    facts = {"definitions": ["kite"], "definition_starts": [text.rindex("kite")]}
    assert hit_in(text, "def kite", "code", **facts).location() == Location(63, 1)


def test_restructured_text_loses_its_marks():
    excerpt = hit_in(".. _a:\n\n====\nKite\n====\n\n**A** ``*p`` :py:func:`~b`", "kite", "rst").excerpt()
    assert (excerpt.text.split(), marked(excerpt)) == (["Kite", "A", "*p", "b"], ["Kite"])


def test_a_heading_does_not_win_over_more_of_the_query():
    text = "Kites\n" + "and so on\n" * 60 + "a red kite\n"
    facts = {"headings": ["Kites"], "heading_starts": [0]}
    assert [hit_in(text, query, **facts).location().line for query in ("red kite", "kite")] == [62, 1]


@pytest.mark.parametrize("query", ["heron", "wading", "urgent"])
def test_a_match_outside_the_text_shows_its_start(query):
    hit = hit_in("In water", query, title="Wading birds of the north", tags=["urgent"])
    assert (hit.snippet()[:3], hit.location().line) == (("text", "In water", []), 1)


def test_without_a_text_the_title_is_shown_and_then_the_name():
    assert [hit_in("", "heron", title=title).snippet().text for title in ("Birds", "")] == [
        "Birds",
        "heron.x",
    ]


def test_snippets_are_stretches_that_cut_no_word():
    pick = random.Random(1)
    words = ["kite", "naïveté", "परीक्षा", "extraordinarily", "don't", "redKiteNest", "x"]
    texts = [
        "kite/" + "".join(pick.choice(words) + pick.choice("/,- ") for _ in range(30)) for _ in range(20)
    ]
    for hit in Index.create(None, [{"text": text} for text in texts]).search("kite", 20):
        text = hit.document["text"]
        inside = {
            at for word in re.finditer("|".join(words), text) for at in range(word.start() + 1, word.end())
        }
        for width in 1, 7, 20, 45:
            snippet = hit.snippet(width)
            end = snippet.start + len(snippet.text)
            assert text[snippet.start : end] == snippet.text and snippet.spans
            assert not inside & {snippet.start, end}


def test_a_long_line_of_code_is_cut_around_the_match():
    excerpt = hit_in("a\n" + "value, " * 99 + "kite, " + "value, " * 99, "kite", "code").excerpt(40)
    assert (marked(excerpt), excerpt.cut_before, excerpt.cut_after) == (["kite"], True, True)
    assert len(excerpt.text) <= 40


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("## The **red** _kite_ ##", "The red kite"),
        ("Kite\n====\n\n> - [x] a ~~b~~ ***c*** **d *e* f**", "Kite a b c d e f"),
        ("[a kite](http://x.org/a_(b)) [![b](c.png)](d) [e][1] [[f|g]] [[h]]", "a kite b e g h"),
        ("[here](http://x.org/kite)", "[here](http://x.org/kite)"),
        ("`**kite**` ``a`b`` \\*c\\* <http://x.org/_d_>", "**kite** a`b *c* http://x.org/_d_"),
        ("kite 2 * 3 * 4, a_b_c, a[0][1], #5, List<int>", "kite 2 * 3 * 4, a_b_c, a[0][1], #5, List<int>"),
        ("| a | kite |\n|---|:-:|\n|b|c|", "a kite b c"),
        ("<b>kite</b><br>R&amp;D", "kite R&D"),
        ("kite\n```sh\n# a *b*\n```\n*c*", "kite # a *b* c"),
        ("---\ntags: [a]\n---\n# Kite", "Kite"),
    ],
)
def test_markdown_loses_its_marks_and_keeps_its_matches(source, shown):
    hit = hit_in(source, "kite", "markdown")
    excerpt = hit.excerpt()
    assert (" ".join(excerpt.text.split()), [word.lower() for word in marked(excerpt)]) == (shown, ["kite"])
    assert hit.snippet().text == source


def test_code_in_markdown_keeps_its_lines():
    excerpt = hit_in("Text\n```py\nif a:\n    kite(*b, *c)\n```\nMore", "kite", "markdown").excerpt()
    assert (excerpt.text, excerpt.is_code) == ("if a:\n    kite(*b, *c)", True)
