"""The page in real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import CORPUS, MARKUP, serving

from axiomsearch.engine import Index

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(Index.create(tmp_path_factory.mktemp("served"), CORPUS).path) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, server):
    """Fails the test if a script raises, or anything is loaded from elsewhere."""
    expect.set_options(timeout=30_000)
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on(
            "request", lambda request: request.url.startswith(server.origin) or faults.append(request.url)
        )
        page.goto(server.link)
        expect(page.locator("#status")).to_contain_text("26 documents")
        yield page
    assert faults == []


def expect_ids(page, ids, side=0):
    script = "([side, ids]) => String([...document.querySelectorAll('.hits')[side]?.children ?? []]"
    page.wait_for_function(script + ".map(hit => hit.dataset.id)) === String(ids)", arg=[side, ids])


def test_a_folder_shows_places_code_typos_and_field_weights(browser, tmp_path):
    (tmp_path / "birds").mkdir()
    (tmp_path / "birds/red.py").write_text("x = 1\n" * 200 + "def kestrel():\n    return 2\n")
    (tmp_path / "note.md").write_text("# Falcons\n\nA **kestrel** hovers.\n")
    with serving(tmp_path) as server, browser.new_context() as context:
        assert server.ids("kestrl") == []
        page = context.new_page()
        page.goto(f"{server.link}&q=kestrl")
        expect(page.locator("#corrections")).to_have_text(
            "Searched for kestrel instead of kestrl.", timeout=30_000
        )
        code = page.locator(".hit", has_text="birds/red.py")
        expect(code.locator(".place")).to_have_text("line 201")
        assert code.locator(".snippet").inner_text() == "x = 1\ndef kestrel():\n    return 2"
        expect(page.locator(".hit", has_text="note.md").locator(".snippet")).to_have_text("A kestrel hovers.")
        expect(page.locator("legend")).to_contain_text(["file.type"])
        for scorer in "bm25", "bm25f":
            page.get_by_label("Scorer").select_option(scorer)
        weight = Index.create(None, [{"file": {"name": "a"}}], fields=["file.name"]).default_scorer.weights[
            "file.name"
        ]
        expect(page.get_by_role("slider", name="file.name")).to_have_value(f"{weight:g}")
        code.locator(".title").click()
        expect(page.locator("mark.best")).to_be_in_viewport()
        page.keyboard.press("Escape")
        page.get_by_label("Syntax").check()
        expect(page.locator("#status")).to_contain_text("No document holds")
        expect(page.locator("#corrections")).to_be_hidden()


def test_typing_filtering_and_paging_are_restored_by_the_address(page, server):
    page.keyboard.type("solar")
    expect_ids(page, server.ids("solar", rerank=True))
    expect(page.locator(".snippet mark").first).to_have_text("solar")
    page.get_by_role("checkbox", name="2021").check()
    expect(page.locator("#status")).to_contain_text("12 matches")
    page.get_by_role("button", name="Next").click()
    second_page = server.ids("solar", rerank=True, where='{"year": 2021}', offset=10)
    expect_ids(page, second_page)
    assert "token" not in page.url
    page.reload()
    expect_ids(page, second_page)
    page.go_back()
    expect_ids(page, server.ids("solar", rerank=True, where='{"year": 2021}'))


def test_two_rankings_with_a_line_for_each_document(page, server):
    page.keyboard.type("solar wind")
    page.get_by_role("checkbox", name="Compare").check()
    second = page.get_by_role("region", name="Ranking B")
    second.get_by_label("Scorer").select_option("bm25+")
    expect(second.get_by_label("Re-rank")).not_to_be_checked()
    second.get_by_label("Re-rank").check()
    second.get_by_label("delta").fill("0.5")
    second.get_by_label("b", exact=True).fill("0")
    left, right = (
        server.ids("solar wind", rerank=True),
        server.ids("solar wind", scorer="bm25+:delta=0.5,b=0", rerank=True),
    )
    expect_ids(page, right, side=1)
    assert left != right
    expect(page.locator("#rankings g")).to_have_count(len({*left, *right}))
    page.locator(".hits").last.get_by_role("button", name="Why?").first.click()
    expect(page.locator("caption")).to_contain_text(["By term, under bm25+:b=0,delta=0.5", "By axiom"])


def test_all_of_it_works_by_keyboard(page, server):
    keys = page.keyboard
    keys.type("wind")
    expect_ids(page, server.ids("wind", rerank=True))
    for key in "ArrowDown", "Enter":
        keys.press(key)
    expect(page.locator("dialog .text mark")).to_have_text("wind")
    keys.press("Escape")
    expect(page.locator(".title").first).to_be_focused()
    for key in "Tab", "Tab", "Enter":
        keys.press(key)
    expect(page.locator("#hint")).to_be_visible()
    for key in "ArrowDown", "Tab", "Tab", "Enter":
        keys.press(key)
    expect(page.locator("dialog .verdicts").first).to_contain_text("LNC1")
    page.reload()
    expect(page.locator("dialog .verdicts").first).to_contain_text("LNC1")
    for key in "Escape", "/":
        keys.press(key)
    expect(page.locator("#query")).to_be_focused()


def test_markup_stays_text(page):
    page.locator("#query").fill(f"kite {MARKUP}")
    expect(page.locator(".title").first).to_have_text(f"😀 {MARKUP} kite")
    expect(page.locator(".title mark").last).to_have_text("kite")
    page.locator(".title").first.click()
    expect(page.locator("dialog .text")).to_contain_text("<script>alert(1)</script>")
    assert page.locator("main img, dialog img, dialog script").count() == 0


def test_an_empty_result_and_a_bad_query_say_why(page):
    page.get_by_role("checkbox", name="Syntax").check()
    page.locator("#query").fill("pannels")
    page.get_by_role("button", name="panels", exact=True).click()
    expect(page.locator("#status")).to_contain_text("25 matches")
    page.locator("#query").fill('"solar')
    expect(page.locator("#status")).to_contain_text("never closed")


def test_a_narrow_dark_screen(page, server):
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    page.goto(f"{server.origin}/?q=solar&b=&b.rerank=1&why=1:d1")
    expect_ids(page, server.ids("solar", rerank=True))
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_without_the_token_the_page_says_so(browser, server):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{server.origin}/?q=solar")
        expect(page.locator("#status")).to_contain_text("needs the token")
