"""Which reader takes which file."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, UsageError
from ..keys import TEXT_KEYS, with_checked_id
from ..options import DEFAULTS
from ..options import ReadOptions as ReadOptions
from ..passages import passages_of
from . import sniffing
from .drawings import read_svg
from .epub import read_epub
from .jsonfile import read_json, read_lines_or_array
from .mail import read_eml, read_mbox
from .notebooks import read_notebook
from .opendocument import read_odp, read_ods, read_odt
from .parquet import read_parquet
from .pdf import read_pdf
from .rtf import read_rtf
from .sheets import read_xlsx
from .slides import read_pptx
from .smart import read_smart
from .streams import COMPRESSIONS, STDIN, RecordBatch, format_suffix, open_text, place, plain_name
from .tables import read_csv, read_tsv
from .text import read_code, read_markdown, read_rst, read_text
from .trec import read_trec
from .webpages import read_html
from .word import read_docx


class Format(NamedTuple):
    name: str
    read: Callable[[Path, ReadOptions], Iterator[RecordBatch]]
    # A fault in a file of records stops the run. A file that is one document can be left out whole.
    has_records: bool
    suffixes: str
    is_fallback: bool = False  # the file holds text of no format that is known


_CODE_SUFFIXES = (
    ".py .pyi .pyx .c .h .cc .cpp .cxx .hpp .cs .java .kt .scala .go .rs .swift .js .mjs .jsx .ts .tsx .vue "
    ".rb .php .pl .pm .lua .r .jl .m .hs .ml .ex .exs .erl .clj .el .lisp .dart .zig .f90 .sh .bash .zsh "
    ".ps1 .bat .sql .css .scss .tex .bib .proto .cmake .mk .toml .yaml .yml"
)
_BY_NAME = {
    format.name: format
    for format in (
        Format("text", read_text, False, ".txt .text .org .adoc"),
        Format("markdown", read_markdown, False, ".md .markdown .mdx .qmd .rmd"),
        Format("rst", read_rst, False, ".rst .rest"),
        Format("code", read_code, False, _CODE_SUFFIXES),
        Format("html", read_html, False, ".html .htm .xhtml"),
        Format("pdf", read_pdf, False, ".pdf"),
        Format("docx", read_docx, False, ".docx"),
        Format("pptx", read_pptx, False, ".pptx .pptm .ppsx"),
        Format("xlsx", read_xlsx, False, ".xlsx .xlsm"),
        Format("odt", read_odt, False, ".odt"),
        Format("odp", read_odp, False, ".odp"),
        Format("ods", read_ods, False, ".ods"),
        Format("rtf", read_rtf, False, ".rtf"),
        Format("epub", read_epub, False, ".epub"),
        Format("svg", read_svg, False, ".svg"),
        Format("notebook", read_notebook, False, ".ipynb"),
        Format("eml", read_eml, False, ".eml"),
        Format("mbox", read_mbox, False, ".mbox"),
        Format("json", read_json, True, ".json"),
        Format("jsonl", read_lines_or_array, True, ".jsonl .ndjson"),
        Format("csv", read_csv, True, ".csv"),
        Format("tsv", read_tsv, True, ".tsv .tab"),
        Format("parquet", read_parquet, True, ".parquet"),
        Format("trec", read_trec, True, ""),
        Format("smart", read_smart, True, ""),
    )
}
FORMATS = {suffix: format for format in _BY_NAME.values() for suffix in format.suffixes.split()}
FORMAT_NAMES = tuple(_BY_NAME)
KNOWN_TYPES = f"{', '.join(FORMAT_NAMES)}, each also as {', '.join(COMPRESSIONS)}"

_WELL_KNOWN = {
    **dict.fromkeys(("readme", "license", "copying", "changelog", "news", "todo", "notes"), "text"),
    **dict.fromkeys(("makefile", "dockerfile"), "code"),
}
_DOUBTFUL_SUFFIXES = (*sniffing.BUNDLE_SUFFIXES, ".ts")  # the last is also that of videos
_STATING_ENCODING = ("pdf", "docx", "pptx", "xlsx", "odt", "odp", "ods", "rtf", "epub")
_COLLECTION_MARK = re.compile(rb"(?i)<\0*D\0*O\0*C|\.\0*I")  # in any encoding
_HEAD_BYTES = 64 << 10
_TREC = re.compile(rb"(?i)\s*+(?:<[^<>]*>\s*+){0,3}<DOC(?:>\s*+(?:<[^<>]*>[^<>]*+){0,4}<DOCNO>|\s+id=)")
_SMART = re.compile(rb"\s*+\.I[ \t]+\S+\s+\.[A-Z]\s")
_TEXT_KEY = re.compile(rf'(?i)"(?:{"|".join(TEXT_KEYS)})"\s*:\s*"'.encode())
_COLLECTION_SUFFIX = re.compile(r"|\.(?:trec|sgml?|all|\d+)")


def format_of(path: Path, options: ReadOptions = DEFAULTS, in_folder: bool = False) -> Format | None:
    """None if the file is left out."""
    format = format_or_reason(path, options, in_folder)
    return format if isinstance(format, Format) else None


def format_or_reason(path: Path, options: ReadOptions = DEFAULTS, in_folder: bool = False) -> Format | str:
    """The file's format, or why it is left out. In a folder, a file must look like something to search."""
    if options.format is not None:
        if options.format not in _BY_NAME:
            raise UsageError(f"unknown format {options.format!r:.40}; choose from {', '.join(FORMAT_NAMES)}")
        return _BY_NAME[options.format]
    if in_folder and (reason := sniffing.generated_by_name(path)):
        return reason
    name = plain_name(path)
    suffix = name.suffix.lower()
    if suffix == ".txt" and name.stem.lower().endswith(".rst"):  # as Sphinx publishes its sources
        return _BY_NAME["rst"]
    if suffix == ".json" and in_folder:  # most are settings; one that cannot be opened is left to its reader
        head = _head(path, options)
        return FORMATS[suffix] if head is None or _TEXT_KEY.search(head) else _by_content(path, options, True)
    if suffix == ".txt" and not in_folder:
        return _collection(path, options, in_folder) or FORMATS[suffix]
    if suffix in FORMATS and not (in_folder and suffix in _DOUBTFUL_SUFFIXES):
        return FORMATS[suffix]
    if known := _WELL_KNOWN.get(name.name.lower()):
        return _BY_NAME[known]
    if not in_folder and (
        path == STDIN or (not suffix and os.path.exists(path) and not os.path.isfile(path))
    ):
        return _BY_NAME["json"]  # a pipe can be read only once
    if suffix == ".trec" and not in_folder:
        return _BY_NAME["trec"]
    return _by_content(path, options, in_folder)


def _by_content(path: Path, options: ReadOptions, in_folder: bool) -> Format | str:
    suffix = format_suffix(path)
    head = sniffing.head_of(path, options.encoding) if os.path.isfile(path) else b""
    if suffix not in FORMATS and (name := sniffing.format_by_signature(path, head)):
        return _BY_NAME[name]
    may_be_collection = not in_folder or _COLLECTION_SUFFIX.fullmatch(suffix)
    if may_be_collection and _COLLECTION_MARK.search(head) and (own := _collection(path, options, in_folder)):
        return own
    if sniffing.is_binary(head):
        return sniffing.BINARY
    if in_folder and (reason := sniffing.generated_by_content(path, head)):
        return reason
    if suffix in _DOUBTFUL_SUFFIXES:
        return _BY_NAME["code"]
    if sniffing.is_private_key(path, head):
        return sniffing.PRIVATE_KEY
    if in_folder and sniffing.is_huge(path):
        return sniffing.HUGE
    is_code = sniffing.is_code(path, head) and _WELL_KNOWN.get(plain_name(path).stem.lower()) != "text"
    return _BY_NAME["code" if is_code else "text"]._replace(is_fallback=True)


def _collection(path: Path, options: ReadOptions, in_folder: bool) -> Format | None:
    head = _head(path, options) or b""
    if _TREC.match(head):
        return _BY_NAME["trec"]
    # SMART's queries look like its documents, and their ids would replace them.
    is_smart = _SMART.match(head) and (not in_folder or ".all" in path.name.lower())
    return _BY_NAME["smart"] if is_smart else None


def _head(path: Path, options: ReadOptions) -> bytes | None:
    if not os.path.isfile(path):
        return None
    for encoding in options.encoding, "latin-1":  # an unclear encoding is for the reader to name
        with suppress(InputError), open_text(path, encoding) as (stream, _):
            return stream.read(_HEAD_BYTES).removeprefix(b"\xef\xbb\xbf")
    return None


def unsupported(path: Path, reason: str) -> InputError:
    return InputError(f"{path}: unsupported type ({reason}); these can be read: {KNOWN_TYPES}")


def read_file(path: str | os.PathLike[str], options: ReadOptions = DEFAULTS) -> Iterator[RecordBatch]:
    """The documents of a file. The path `-` is standard input."""
    path = Path(path)
    format = format_or_reason(path, options)
    if isinstance(format, str):
        raise unsupported(path, format)
    refuse_unused(options, [format])
    batches = format.read(path, options)
    if options.passage_words or (format.has_records and (options.id_field or options.on_bad_record)):
        return (_refined(batch, path, format, options) for batch in batches)
    return batches


def read_jsonl(path: str | os.PathLike[str], options: ReadOptions = DEFAULTS) -> Iterator[RecordBatch]:
    """As `read_file`, whatever the file's name."""
    if options.format not in (None, "jsonl"):
        raise UsageError(f"read_jsonl cannot read the format {options.format!r:.40}; use read_file")
    return read_file(path, replace(options, format="jsonl"))


def options_for(format: Format, options: ReadOptions) -> ReadOptions:
    """Those of a folder's options that bear on one of its files."""
    return replace(
        options,
        id_field=options.id_field if format.has_records else None,
        encoding=None if format.name in _STATING_ENCODING else options.encoding,
    )


def refuse_unused(options: ReadOptions, formats: Collection[Format]) -> None:
    """An option must bear on at least one of the formats that are read together."""
    for name in "id_field", "encoding":
        is_used = any(getattr(options_for(format, options), name) for format in formats)
        if formats and getattr(options, name) and not is_used:
            kinds = " or ".join(sorted(format.name for format in formats))
            raise UsageError(f"the {name.replace('_', ' ')} does not apply to {kinds} files; leave it out")


def _refined(batch: RecordBatch, path: Path, format: Format, options: ReadOptions) -> RecordBatch:
    """Ids are checked here, where a record can still be skipped, and then passages are cut."""
    documents, lines = [], []
    for row, document in enumerate(batch.documents):
        line = batch.lines[row] if batch.lines else None
        try:
            document = with_checked_id(document, options.id_field) if format.has_records else document
        except InputError as error:
            options.reject(InputError(f"{place(path, line)}: {error}"))
            continue
        parts = list(passages_of(document, options.passage_words)) if options.passage_words else [document]
        documents += parts
        lines += [line] * len(parts) if line else []
    return RecordBatch(documents, lines, batch.position)
