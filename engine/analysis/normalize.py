"""What happens to a token once it is cut out: folding, stop words and stemming."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import compress, count
from operator import not_
from typing import Any

import tantivy

# Lucene's.
ENGLISH_STOP_WORDS = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such "  # noqa: SIM905
    "that the their then there these they this to was will with".split()
)

# The Snowball languages, with the accented letters that belong to each alphabet.
OWN_LETTERS = {
    "arabic": "",
    "danish": "åæø",
    "dutch": "",
    "english": "",
    "finnish": "åäöšž",
    "french": "àâçèéêëîïôùûüÿ",
    "german": "äöü",
    "greek": "",
    "hungarian": "áéíóöőúüű",
    "italian": "àèéìíòóùú",
    "norwegian": "åæø",
    "portuguese": "àáâãçéêíóôõú",
    "romanian": "ăâîșşțţ",
    "russian": "",
    "spanish": "áéíñóúü",
    "swedish": "åäö",
    "tamil": "",
    "turkish": "çğıöşü",
}
_WITHOUT_STOP_LIST = {"arabic", "greek", "romanian", "tamil", "turkish"}
_STEMMED_SCRIPTS = re.compile(
    r"(?P<greek>[\u0370-\u03ff])|(?P<russian>[\u0400-\u04ff])|"
    r"(?P<arabic>[\u0620-\u06ff])|(?P<tamil>[\u0b80-\u0bff])"
)

_IDENTIFIER = re.compile("[_.@]")
_JOINER = re.compile("[-_.:@]")

# Marks that writers of a script may leave out: accents, Hebrew points, Arabic vowels and tatweel, variants.
_OPTIONAL = (0x0300, 0x036F), (0x0591, 0x05C7), (0x0640, 0x0640), (0x064B, 0x065F), (0xFE00, 0xFE0F)


def is_compound(word: str) -> bool:
    return _JOINER.search(word) is not None


def _pipeline(token_filter: Any) -> Callable[[str], list[str]]:
    return tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace()).filter(token_filter).build().analyze


class _Letters(dict[int, str]):
    """A `str.translate` table that takes the accents off Latin and Greek letters."""

    def __init__(self, own: str) -> None:
        super().__init__({ord(letter): letter for letter in own})

    def __missing__(self, point: int) -> str:
        letter = chr(point)
        if unicodedata.category(letter) in ("Cf", "Zs") or any(a <= point <= b for a, b in _OPTIONAL):
            letter = ""
        elif unicodedata.name(letter, "").startswith("LATIN"):
            letter = _pipeline(tantivy.Filter.ascii_fold())(letter)[0].lower()
        elif unicodedata.name(letter, "").startswith("GREEK"):
            letter = unicodedata.normalize("NFD", letter)[0]
        elif letter.isdecimal():
            letter = str(unicodedata.decimal(letter))
        self[point] = letter
        return letter


class Normalizer:
    """Takes case, accents and compatibility forms out of tokens."""

    def __init__(self, language: str, kept: str = "") -> None:
        self._letters = _Letters(OWN_LETTERS.get(language, "") + kept)
        self._dotless = language == "turkish"

    def __call__(self, tokens: list[str]) -> list[str]:
        if self._dotless:
            tokens = [unicodedata.normalize("NFC", t).replace("I", "ı").replace("İ", "i") for t in tokens]
        words = list(map(str.lower, tokens))
        text = "".join(tokens)
        for place in () if text.isascii() else compress(count(), map(not_, map(str.isascii, tokens))):
            words[place] = self._fold(tokens[place])
        if "," in text:  # 2,750 is 2750
            return [word.replace(",", "") if "," in word and word[-1] != "," else word for word in words]
        return words

    def _fold(self, token: str) -> str:
        caseless = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", token).casefold())
        return caseless.translate(self._letters) or token


def normalize_like_lucene(tokens: list[str]) -> list[str]:
    bare = [t[:-2] if len(t) > 2 and t[-1] in "sS" and t[-2] in "'’＇" else t for t in tokens]
    # Java lowers each character on its own: there is no final sigma, and İ loses its dot.
    return [t.lower() if t.isascii() else "".join(letter.lower()[0] for letter in t) for t in bare]


class Snowball:
    """Stems words, and gives "" for each stop word.

    A stemmer leaves other scripts alone, so a word in a script that has one of its own goes to that.
    """

    def __init__(self, language: str) -> None:
        self._language = language
        self._stem = _stemmer(language)

    def __call__(self, words: list[str]) -> list[str]:
        text = " ".join(words)
        stop_words = self._stop_words(words, text)
        stems = self._stem(text)
        if not text.isascii():
            for place, word in enumerate(words):
                if word >= "\u0370" and (script := _STEMMED_SCRIPTS.match(word)):
                    (stems[place],) = _stemmer(script.lastgroup)(word)
        if _IDENTIFIER.search(text):  # get_user is not get_users
            stems = [
                word if _IDENTIFIER.search(word) else stem for word, stem in zip(words, stems, strict=True)
            ]
        return ["" if word in stop_words else stem or word for word, stem in zip(words, stems, strict=True)]

    def _stop_words(self, words: list[str], text: str) -> frozenset[str]:
        if self._language == "english":
            return ENGLISH_STOP_WORDS
        if self._language in _WITHOUT_STOP_LIST:
            return frozenset()
        return frozenset(words).difference(_stop_filter(self._language)(text))


@cache
def _stemmer(language: str) -> Callable[[str], list[str]]:
    return _pipeline(tantivy.Filter.stemmer(language))


@cache
def _stop_filter(language: str) -> Callable[[str], list[str]]:
    return _pipeline(tantivy.Filter.stopword(language))


@cache
def _porter() -> Any:
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS)


def stem_like_lucene(words: list[str]) -> list[str]:
    stem = _porter().stem
    return ["" if word in ENGLISH_STOP_WORDS else stem(word, to_lowercase=False) for word in words]
