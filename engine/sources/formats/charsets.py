"""Tells the encoding of bytes that are not UTF-8."""

import re

# The encodings that people save files in. Rarer ones win by chance on short texts.
_USUAL = (
    "cp874 cp932 cp949 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp850 cp852 cp866 "
    "iso8859-2 iso8859-5 iso8859-6 iso8859-7 iso8859-8 koi8-r koi8-u mac-roman mac-cyrillic "
    "gb18030 big5hkscs euc_jis_2004 iso2022_jp_2 iso2022_jp_ext iso2022_kr "
    "utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be"
)
_LEAST_CONFIDENCE = 0.05
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_NO_TEXT = re.compile("[\x80-\x9f]")
_NOT_WESTERN = re.compile(rb"[\xc0-\xff]{4}")  # four accented letters in a row
_RARE_IN_WESTERN = re.compile("[ÐÝÞðýþ¤]")  # where Turkish has its letters, and Latin-9 the euro
_LONE_SIGN = re.compile(rb"(?<![A-Za-z\x80-\xff])[\x80-\xbf](?![A-Za-z\x80-\xff])")

SAMPLE_BYTES = 200_000


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def utf8_share(data: bytes) -> float:
    """Of the runs of bytes outside ASCII. In another encoding hardly any is valid UTF-8."""
    runs = _NOT_ASCII.findall(data)
    return sum(map(is_utf8, runs)) / max(len(runs), 1)


def detect(sample: bytes) -> str | None:
    """None where the sample has no reading that is clearly the best."""
    import chardet

    readings: dict[str, tuple[str, float]] = {}  # encodings that give the same text are no rivals
    for guess in chardet.detect_all(
        sample, ignore_threshold=True, compat_names=False, include_encodings=_USUAL.split()
    ):
        name, confidence = guess["encoding"], guess["confidence"]
        if name:
            text = sample.decode(name, "replace")
            if name.startswith("utf") or not _NO_TEXT.search(text):
                readings.setdefault(text, (name, confidence))
    as_western = sample.decode("cp1252", "replace")
    western = None if _RARE_IN_WESTERN.search(as_western) else readings.get(as_western)
    (name, best), (_, second), *_ = *readings.values(), ("", 0.0), ("", 0.0)
    if western and b"\0" not in sample and (western[1] >= 0.9 * best or _has_lone_signs(sample)):
        return None if _NOT_WESTERN.search(sample) else "cp1252"  # by far the likeliest in a close race
    evidence = sum(map(len, _NOT_ASCII.findall(sample))) or len(sample)
    return name if best >= _LEAST_CONFIDENCE and best > second * (1.02 + 3 / evidence) else None


def _has_lone_signs(sample: bytes) -> bool:
    """Nothing outside ASCII but the likes of `5 €`, of which the models of languages know nothing."""
    return not sample.isascii() and _LONE_SIGN.sub(b"", sample).isascii()
