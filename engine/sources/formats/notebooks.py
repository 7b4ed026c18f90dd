"""Jupyter notebooks: the cells, and what they printed."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..options import ReadOptions
from . import outlines
from .streams import RecordBatch, place, without_surrogates
from .webpages import html_text
from .whole import file_batch, whole_text

_NO_TEXT = re.compile(r"\x1b\[[\d;]*+[A-Za-z]|(?<=;base64,)[\w+/=]++")  # colours, and pasted pictures


def read_notebook(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    source = whole_text(path, options)
    try:
        notebook = json.loads(source)
        sheets = notebook.get("worksheets", [notebook])  # before version 4
        blocks = [block for sheet in sheets for cell in sheet["cells"] for block in _blocks(cell, path)]
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"{place(path, error.lineno)}: not JSON ({error.msg})") from error
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{place(path)}: damaged or not a notebook") from error
    headings: outlines.Outline = []
    definitions: outlines.Outline = []
    texts = []
    start = 0
    for kind, block in blocks:
        if not (text := without_surrogates(_NO_TEXT.sub("", block)).strip("\n")):
            continue
        if kind == "markdown":
            headings += [(start + at, heading) for at, heading in outlines.markdown_headings(text)]
        elif kind == "code":
            definitions += [(start + at, name) for at, name in outlines.definitions(text)]
        texts.append(text)
        start += len(text) + 2
    title = headings[0][1] if headings else ""
    yield file_batch(path, "notebook", title, "\n\n".join(texts), headings=headings, definitions=definitions)


def _blocks(cell: Any, path: Path) -> Iterator[tuple[str, str]]:
    """Each with its kind. A notebook holds a text as a string or as a list of lines."""
    yield cell.get("cell_type"), "".join(cell.get("source") or cell.get("input") or "")
    for output in cell.get("outputs") or ():
        data = output.get("data", {})
        plain = "".join(output.get("text") or data.get("text/markdown") or data.get("text/plain") or "")
        if "ename" in output:
            yield "output", f"{output['ename']}: {output.get('evalue', '')}"
        elif "text/html" in data and plain[:1] in "<":  # such as <IPython.core.display.HTML object>
            yield "output", html_text(without_surrogates("".join(data["text/html"])), path)[0]
        else:
            yield "output", plain
