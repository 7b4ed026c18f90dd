"""HTML: the text that a reader of the page sees."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from .options import ReadOptions
from .records import one_line
from .streams import Batch, as_text, place
from .whole import file_batch, text_bytes

MAX_OPEN_ELEMENTS = 10_000  # parsing takes time in proportion to the square of the depth

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)")
_NEED_NO_END = re.compile(r"area|base|[bh]r|col|d[dt]|embed|img|input|li|link|meta|option|p|param|t[dhr]|wbr")
_SVG_SHAPES = ("path", "rect", "circle", "line", "use", "polygon", "polyline", "ellipse", "stop")
_UNSEEN = "script, style, template, iframe, nav, [role=navigation], a.headerlink"
_BLOCKS = (
    "address, article, aside, blockquote, caption, details, div, dl, figcaption, figure, footer, form, "
    "h1, h2, h3, h4, h5, h6, header, hr, ol, p, section, summary, table, ul"
)
_PARAGRAPH, _LINE = "\u2029", "\u2028"  # they mark the breaks until the source's own are folded away
_BREAKS = {_BLOCKS: _PARAGRAPH, "br, dd, dt, li, tr": _LINE, "td, th, option, button, label, text": " "}


def read_html(path: Path, options: ReadOptions) -> Iterator[Batch]:
    from selectolax.lexbor import LexborHTMLParser

    data = text_bytes(path, options)
    source = as_text(data, path, legacy=_declared_encoding(data))
    _check_nesting(source, path)
    page = LexborHTMLParser(source)
    for node in reversed(page.css(_UNSEEN)):
        node.decompose()
    for node in page.css("pre:not(pre *)"):
        node.replace_with(_PARAGRAPH + node.text().replace("\n", _LINE) + _PARAGRAPH)
    for selector, mark in _BREAKS.items():
        for node in page.css(selector):
            node.insert_before(mark)
            if mark != _LINE:
                node.insert_after(mark)
    mains = page.css("main") or page.css("[role=main]")
    body = mains[0] if len(mains) == 1 and mains[0].text().strip() else page.body
    titles = (node.text() for selector in ("title:not(svg *)", "h1") for node in page.css(selector))
    title = next(filter(str.strip, titles), "")
    yield file_batch(path, "html", title, _laid_out(body.text()) if body else "")


def _declared_encoding(data: bytes) -> str:
    """Browsers read these labels as Windows-1252."""
    from bs4.dammit import EncodingDetector

    label = EncodingDetector.find_declared_encoding(data, is_html=True) or ""
    return "windows-1252" if re.fullmatch(r"|iso.?8859.1|latin.?1|(us-)?ascii|utf.*", label) else label


def _check_nesting(source: str, path: Path) -> None:
    if source.count("<") <= MAX_OPEN_ELEMENTS:
        return
    opened: Counter[str] = Counter()
    depth = 0
    for match in _TAG.finditer(source):
        name = match[2].lower()
        if not (_NEED_NO_END.fullmatch(name) or name in _SVG_SHAPES):
            change = -min(opened[name], 1) if match[1] else 1
            opened[name] += change
            if (depth := depth + change) > MAX_OPEN_ELEMENTS:
                raise InputError(f"{place(path)}: nested past the limit of {MAX_OPEN_ELEMENTS:,} elements")


def _laid_out(text: str) -> str:
    paragraphs = (filter(None, map(one_line, part.split(_LINE))) for part in text.split(_PARAGRAPH))
    return "\n\n".join(filter(None, map("\n".join, paragraphs)))
