"""What a file holds, told by its name and its first bytes, and why some files are left out."""

import codecs
import os
import re
from pathlib import Path

from ...errors import InputError
from .mail import FROM_LINE
from .streams import CHUNK_BYTES, open_bytes, plain_name

MAX_UNKNOWN_BYTES = 16 << 20  # of a file in a folder that only its content shows to be text

BINARY = "a binary file"
MINIFIED = "minified code"
SOURCE_MAP = "a source map"
LOCK_FILE = "a lock file"
PRIVATE_KEY = "a private key"
HUGE = f"a log or other text of over {MAX_UNKNOWN_BYTES >> 20} MiB; name the file to index it"
# With what several of them are called.
LEFT_OUT = {
    BINARY: "binary files",
    MINIFIED: "minified files",
    SOURCE_MAP: "source maps",
    LOCK_FILE: "lock files",
    PRIVATE_KEY: "private keys",
    HUGE: f"logs or other texts of over {MAX_UNKNOWN_BYTES >> 20} MiB",
}
BUNDLE_SUFFIXES = (".js", ".mjs", ".cjs", ".css")

_HEAD_BYTES = 8 << 10
_LONGEST_MEAN_LINE = 500
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# Logs and manuals hold bells, backspaces and escapes.
_CONTROLS = bytes({*range(32)} - {*b"\a\b\t\n\v\f\r\x1b"})
_PRINTER_CODE = (b"%!PS", b"%PDF-")
_LOCK_NAME = re.compile(r".*(?:\.lock|\.lockfile|[-.]lock\.(?:json|ya?ml|hcl))|go\.sum|npm-shrinkwrap\.json")
_MINIFIED_NAME = re.compile(r".*[.-]min\.(?:[cm]?js|css)")
_MAP = re.compile(rb"""(?:\)\]\}'?)?\s*+\{\s*+"(?:version|file|mappings|names|sources)\"""")
_KEY_NAME = re.compile("id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?")
_KEY = re.compile(
    rb"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])++(?:[\w+/]{20}|[\w-]++:)"
    rb"|\APuTTY-User-Key-File|AGE-SECRET-KEY-1"
)
_HEADERS = re.compile(rb"(?:[\w-]++:.*+\n(?:[ \t].*+\n)*+)++")
_SENT = re.compile(rb"(?im)^(?:received|return-path|delivered-to|message-id):")
_PAGE = re.compile(rb"(?i)\s*+<(?:!doctype html|html)")
_CODE_STARTS = (b"#!", b"//", b"/*", b"#include ", b"#ifndef ", b"#pragma ")  # C++ headers have no suffix
_CODE_SUFFIX = re.compile(r"\.(?!(?:log|out|err|srt|vtt|info|old|bak)$)[a-z][a-z0-9+]*")


def head_of(path: Path, encoding: str | None) -> bytes:
    """The first bytes. Those of a file that cannot be read are empty, so that its reader tells why."""
    try:
        with open_bytes(path) as (stream, _):
            head = stream.read(_HEAD_BYTES)
    except InputError:
        return b""
    wide = encoding if encoding and b"\0" in "a".encode(encoding) else None
    encoding = next((name for mark, name in _MARKS.items() if head.startswith(mark)), wide)
    return head.decode(encoding, "replace").encode() if encoding else head


def generated_by_name(path: Path) -> str | None:
    name = plain_name(path).name.lower()
    return LOCK_FILE if _LOCK_NAME.fullmatch(name) else MINIFIED if _MINIFIED_NAME.fullmatch(name) else None


def generated_by_content(path: Path, head: bytes) -> str | None:
    suffix = plain_name(path).suffix.lower()
    if suffix in BUNDLE_SUFFIXES and len(head) > _LONGEST_MEAN_LINE * (head.count(b"\n") + 2):
        return MINIFIED
    return SOURCE_MAP if suffix == ".map" and _MAP.match(head) else None


def is_binary(head: bytes) -> bool:
    controls = len(head) - len(head.translate(None, _CONTROLS))
    return 0 in head or controls > 1 + len(head) // 50 or head.startswith(_PRINTER_CODE)


def is_private_key(path: Path, head: bytes) -> bool:
    return bool(_KEY_NAME.fullmatch(path.name) or _KEY.search(head))


def is_huge(path: Path) -> bool:
    try:
        size = os.path.getsize(path)
        if size <= MAX_UNKNOWN_BYTES and plain_name(path).name != path.name:
            with open_bytes(path) as (stream, _):
                size = 0
                while size <= MAX_UNKNOWN_BYTES and (block := stream.read(CHUNK_BYTES)):
                    size += len(block)
    except (InputError, OSError):  # its reader tells why
        return False
    return size > MAX_UNKNOWN_BYTES


def format_by_signature(path: Path, head: bytes) -> str | None:
    """Mail programs and browsers save files without the usual suffix."""
    suffix = plain_name(path).suffix.lower()
    if head.startswith(b"%PDF-") and suffix != ".ai":
        return "pdf"
    if head.startswith(b"{\\rtf"):
        return "rtf"
    if suffix in (".patch", ".diff"):  # git writes them as mail
        return None
    head = b"\n".join([*head.splitlines(), b""])
    if FROM_LINE.match(head) and _HEADERS.match(head.partition(b"\n")[2]):
        return "mbox"
    if (headers := _HEADERS.match(head)) and _SENT.search(headers[0]):
        return "eml"
    return "html" if not suffix and _PAGE.match(head) else None


def is_code(path: Path, head: bytes) -> bool:
    """Rather than prose, which has no suffix, or one as in `README.Debian`, `ls.1` and `app.log`."""
    return head.startswith(_CODE_STARTS) or bool(_CODE_SUFFIX.fullmatch(plain_name(path).suffix))
