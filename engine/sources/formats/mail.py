"""E-mail: a message in a file of its own, or each message of an mbox file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import InputError
from ..options import ReadOptions
from .charsets import SAMPLE_BYTES, detect, is_utf8
from .packages import paragraphs
from .records import one_line
from .streams import (
    MAX_RECORD_BYTES,
    RecordBatch,
    line_chunks,
    open_bytes,
    place,
    read_whole,
    too_large,
    without_surrogates,
)
from .webpages import html_text
from .whole import file_batch

if TYPE_CHECKING:
    from email.message import Message

FROM_LINE = re.compile(rb"(?:\xef\xbb\xbf)?From .{0,300}? [A-Z][a-z]{2} +\d\d? +\d\d?:\d\d")

_QUOTED_FROM = re.compile(rb">+From ")
_LONGEST_HEADER = 1 << 14


def read_eml(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    with open_bytes(path) as (stream, _):
        data = read_whole(stream, path, MAX_RECORD_BYTES)
    yield _message_batch(data, path, "eml", options)


def read_mbox(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    for number, (line, data, position) in enumerate(_messages(path), 1):
        try:
            (document,) = _message_batch(data, path, "mbox", options, line).documents
        except InputError as error:
            options.reject(error)
            continue
        document["file"]["record"] = number
        if "id" in document:
            document["id"] += f"#{number}"
        yield RecordBatch([document], [line], position)


def _messages(path: Path) -> Iterator[tuple[int, bytes, int]]:
    """Each with its line and the position. `mailbox` opens files for writing, and no compressed ones."""
    message = bytearray()
    first = 0
    number = 0
    position = 0
    for lines, _, position in line_chunks(path):
        for line in b"\n".join([*lines, b""]).splitlines():  # old Macs end lines with CR
            number += 1
            if FROM_LINE.match(line):
                if message.strip():
                    yield first, bytes(message), position
                message.clear()
                first = number
            elif first:
                message += (line[1:] if _QUOTED_FROM.match(line) else line) + b"\n"
            elif line.strip():
                raise InputError(f"{place(path, number)}: not an mbox file, which starts with a From line")
        if len(message) > MAX_RECORD_BYTES:
            raise too_large(path, MAX_RECORD_BYTES, first)
    if message.strip():
        yield first, bytes(message), position


def _message_batch(
    data: bytes, path: Path, type: str, options: ReadOptions, line: int | None = None
) -> RecordBatch:
    from email import message_from_bytes, utils

    try:
        message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
        if not message.keys():
            raise InputError(f"{place(path, line)}: not an e-mail message, since it has no headers")
        text = paragraphs(_texts(message, path, options))
        batch = file_batch(path, type, _header(message, "subject", options), text)
        addresses = {name: utils.getaddresses([_raw(message, name)]) for name in ("from", "to")}
    except RecursionError:
        raise InputError(f"{place(path, line)}: nested too deeply") from None
    (document,) = batch.documents
    mail = {name: [_words(own, options).lower() for _, own in all if own] for name, all in addresses.items()}
    document["mail"] = {"from": next(iter(mail["from"]), ""), "to": mail["to"]}
    with suppress(ValueError, OverflowError):
        document["mail"]["date"] = utils.parsedate_to_datetime(_raw(message, "date")).isoformat()
    return batch


def _texts(part: "Message", path: Path, options: ReadOptions, is_message: bool = True) -> Iterator[str]:
    """Who wrote to whom, the body, and the names of attachments. An enclosed message is read too."""
    if is_message:
        headers = ((name, _header(part, name.lower(), options)) for name in ("From", "To", "Cc", "Subject"))
        yield "\n".join(f"{name}: {value}" for name, value in headers if value)
    with suppress(ValueError, TypeError):  # the name's encoding may be garbled
        yield _words(part.get_filename(""), options)
    if part.is_multipart():
        encloses = part.get_content_maintype() == "message"
        inner = [own for own in part.get_payload() if not isinstance(own, str)]
        texts = (paragraphs(_texts(own, path, options, encloses)) for own in inner)
        # The plain form may only say that the message is in HTML.
        is_choice = part.get_content_subtype() == "alternative"
        yield from [max(texts, key=len, default="")] if is_choice else texts
    elif part.get_content_maintype() in ("text", "multipart"):  # the latter has lost its boundary
        data = part.get_payload(decode=True)
        text = _decoded(data, part.get_content_charset(), options) if isinstance(data, bytes) else ""
        yield html_text(text, path)[0] if part.get_content_subtype() == "html" else text


def _raw(message: "Message", name: str) -> str:
    return next((value for key, value in message.raw_items() if key.lower() == name), "")[:_LONGEST_HEADER]


def _header(message: "Message", name: str, options: ReadOptions) -> str:
    return _words(_raw(message, name), options)


def _words(header: str, options: ReadOptions) -> str:
    """As free text, since the parser of addresses fails on many that are in use."""
    from email import policy

    text = one_line(_decoded(header.encode(errors="surrogateescape"), None, options))
    return without_surrogates(str(policy.default.header_factory("subject", text))) if "=?" in text else text


def _decoded(data: bytes, charset: str | None, options: ReadOptions) -> str:
    """A stray byte is replaced, since nobody can correct a message that they were sent."""
    import webencodings

    stated = webencodings.lookup(charset) if charset and charset != "us-ascii" else None
    if stated and stated.name != "replacement":
        text = stated.codec_info.decode(data, "replace")[0]
    else:
        encoding = "utf-8" if is_utf8(data) else options.encoding or detect(data[:SAMPLE_BYTES])
        text = data.decode(encoding or "cp1252", "replace")
    return without_surrogates(text).replace("\r\n", "\n").replace("\r", "\n")
