"""HTML: the text that a reader of the page sees."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import InputError
from ..options import ReadOptions
from .records import one_line
from .streams import RecordBatch, format_suffix, place
from .whole import file_batch, whole_text

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

MAX_OPEN_ELEMENTS = 10_000  # parsing takes time in proportion to the square of the depth

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)")
_NEED_NO_END = re.compile(
    r"area|base|[bh]r|col|d[dt]|embed|img|input|li|link|meta|option|p|param|r[bpt]|t[dhr]|wbr"
)
_SVG_SHAPES = ("path", "rect", "circle", "line", "use", "polygon", "polyline", "ellipse", "stop")
_HEAD = 1 << 14  # in which a page says what it is
_XHTML = re.compile(r"""\A\s*<\?xml|xmlns=["']http://www\.w3\.org/1999/xhtml""")
_XML_ONLY = re.compile(
    r"""(?s)<!\[CDATA\[((?:(?!<!\[CDATA).)*?)\]\]>|<(?!br\b)([a-zA-Z][\w:-]*+)((?:[^<>"'/]|"[^<"]*+"|'[^<']*+')*+)/>"""
)
_XML_ENCODING = re.compile(r"""\s*<\?xml[^>]*encoding\s*=\s*["']([^"']+)""")
_CHARSET = re.compile(r"""(?i)charset\s*=\s*["']?([^\s"';]+)""")
# Where the Encoding Standard reads more than Python's codec of the same name, or something else.
_CODECS = {
    "gbk": "gb18030",
    "euc-jp": "euc_jis_2004",
    "iso-2022-jp": "iso2022_jp_ext",
    "x-user-defined": "cp1252",
}
# Ruby's readings would split the words that they stand over, and a formula's annotation repeats it.
_UNSEEN = (
    "script, style, template, iframe, noembed, nav, [role=navigation], a.headerlink, rt, rp, rtc, annotation"
)
_BLOCKS = (
    "address, article, aside, blockquote, caption, center, details, dialog, div, dl, fieldset, figcaption, "
    "figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, main, ol, p, section, summary, "
    "table, ul"
)
_DEFINED = "dt[id] .descname, dfn"  # Sphinx marks the names of an API so
_PARAGRAPH, _LINE = "\u2029", "\u2028"  # they mark the breaks until the source's own are folded away
_BREAKS = {
    _BLOCKS: _PARAGRAPH,
    "br, dd, dt, li, tr": _LINE,
    "td, th, option, button, label, text, textarea": " ",
}


def read_html(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    source = whole_text(path, options, _declared_encoding)
    if format_suffix(path) == ".xhtml" or _XHTML.search(source, endpos=_HEAD):
        source = _as_html(source)
    page = _marked(source, path)
    mains = page.css("main") or page.css("[role=main]")
    body = mains[0] if len(mains) == 1 and mains[0].text().strip() else page.body
    titles = (node.text() for selector in ("title:not(svg *)", "h1") for node in page.css(selector))
    title = next(filter(str.strip, titles), "")
    if body is None:
        yield file_batch(path, "html", title, "")
        return
    definitions = [node.text() for node in body.css(_DEFINED)]
    yield file_batch(
        path, "html", title, _laid_out(body.text()), headings=_headings(body), definitions=definitions
    )


def html_text(source: str, path: Path) -> tuple[str, list[str]]:
    """The text and the headings of HTML inside another file: a chapter, a message or a cell's output."""
    body = _marked(_as_html(source), path).body
    return (_laid_out(body.text()), _headings(body)) if body else ("", [])


def _marked(source: str, path: Path) -> "LexborHTMLParser":
    """The page as it is seen, with marks for its breaks."""
    from selectolax.lexbor import LexborHTMLParser

    _check_nesting(source, path)
    page = LexborHTMLParser(source)
    for node in reversed(page.css(_UNSEEN)):
        node.decompose()
    for node in page.css("img[alt], area[alt], input[type=image][alt]"):
        node.insert_after(f" {node.attributes['alt'] or ''} ")
    for node in page.css("pre br"):
        node.insert_after("\n")
    for node in page.css("pre:not(pre *)"):
        node.replace_with(_PARAGRAPH + node.text().replace("\n", _LINE) + _PARAGRAPH)
    for selector, mark in _BREAKS.items():
        for node in page.css(selector):
            node.insert_before(mark)
            if mark != _LINE:
                node.insert_after(mark)
    return page


def _headings(body: "LexborNode") -> list[str]:
    return [one_line(_laid_out(node.text())) for node in body.css("h1, h2, h3, h4, h5, h6")]


def _declared_encoding(head: bytes) -> str | None:
    """By WHATWG's labels. It is asked of bytes that are not UTF-8, so that such a label is wrong."""
    import webencodings
    from selectolax.lexbor import LexborHTMLParser

    source = head[:_HEAD].decode("latin-1")
    labels = []
    for meta in LexborHTMLParser(_as_html(source)).css("meta[charset], meta[http-equiv]"):
        labels += [
            meta.attributes.get("charset") or "",
            *_CHARSET.findall(meta.attributes.get("content") or ""),
        ]
    for label in *labels, *_XML_ENCODING.findall(source):
        if (encoding := webencodings.lookup(label)) and not encoding.name.startswith(("utf", "replacement")):
            return _CODECS.get(encoding.name) or str(encoding.codec_info.name)
    return None


def _as_html(xhtml: str) -> str:
    """To an HTML parser `<script/>` opens a script that never ends, and CDATA is a comment."""
    return _XML_ONLY.sub(
        lambda match: f"<{match[2]}{match[3]}></{match[2]}>" if match[2] else html.escape(match[1]), xhtml
    )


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
    paragraphs = (
        filter(None, map(one_line, part.split(_LINE))) for part in text.replace("\xad", "").split(_PARAGRAPH)
    )
    return "\n\n".join(filter(None, map("\n".join, paragraphs)))
