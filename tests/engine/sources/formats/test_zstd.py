import io
import random

import pytest
import zstandard

from axiomsearch.engine.sources.formats.zstd import zstd_blocks

SKIPPED = b"\x50\x2a\x4d\x18\x03\0\0\0abc"


def read(data):
    return b"".join(zstd_blocks(io.BytesIO(data)))


@pytest.mark.parametrize("checksum", [False, True])
def test_a_stream_may_end_only_between_frames(checksum):
    pack = zstandard.ZstdCompressor(write_checksum=checksum).compress
    texts = [b"red kite " * 40, random.Random(0).randbytes(200), b"", b"a" * 300_000]
    stream = b""
    content = b""
    wholes = {}
    for frame, text in [(SKIPPED, b""), *((pack(text), text) for text in texts), (SKIPPED, b"")]:
        stream += frame
        content += text
        wholes[len(stream)] = content
    for size in range(len(stream) + 1):
        if size in wholes:
            assert read(stream[:size]) == wholes[size]
        else:
            with pytest.raises(EOFError):
                read(stream[:size])


def test_what_follows_the_last_frame_is_damage():
    with pytest.raises(OSError):
        read(zstandard.compress(b"kite") + b"no frame at all, but some words")


@pytest.mark.parametrize(
    "text", [bytes(50 << 20), random.Random(0).randbytes(1 << 20)], ids=["flat", "random"]
)
def test_blocks_stay_small(text):
    blocks = list(zstd_blocks(io.BytesIO(zstandard.compress(text))))
    assert b"".join(blocks) == text
    assert max(map(len, blocks)) <= 256 << 10
