"""HTML that lies inside another file: a chapter, a message or a cell's output."""

from pathlib import Path

from .records import one_line
from .webpages import _BREAKS, _LINE, _PARAGRAPH, _UNSEEN, _as_html, _check_nesting, _laid_out


def html_text(source: str, path: Path) -> tuple[str, list[str]]:
    """Its text and its headings."""
    from selectolax.lexbor import LexborHTMLParser

    source = _as_html(source)
    _check_nesting(source, path)
    page = LexborHTMLParser(source)
    for node in reversed(page.css(_UNSEEN)):
        node.decompose()
    for node in page.css("img[alt]"):
        node.insert_after(f" {node.attributes['alt'] or ''} ")
    for node in page.css("pre:not(pre *)"):
        node.replace_with(_PARAGRAPH + node.text().replace("\n", _LINE) + _PARAGRAPH)
    for selector, mark in _BREAKS.items():
        for node in page.css(selector):
            node.insert_before(mark)
            if mark != _LINE:
                node.insert_after(mark)
    headings = [one_line(node.text()) for node in page.css("h1, h2, h3, h4, h5, h6")]
    return _laid_out(page.body.text()) if page.body else "", headings
