"""The version of each kind of file, and how an older one is read.

A segment of format 1 has the postings of today's, under other names. It lacks origins, parents and word
counts, which only changes need; the first change to its index writes it anew (`write/upgrade.py`).
"""

import re
from dataclasses import replace

from ...analysis import Analyzer, get_analyzer
from ...analysis.normalize import Normalizer
from ...errors import StorageError

# The version in which each kind of file is written. The manifest's is the format of the index.
VERSIONS = {"manifest": 2, "segment": 2, "deletions": 2, "attachment": 1, "source files": 2}

_TOKENIZERS_OF_1 = {
    "standard": "c10780f872e27102",
    "lucene": "b81bd493f6487c53",
    "whitespace": "55bbdb966bb44ce5",
}
_RENAMED_SINCE_1 = {
    "term_runs": "term_partitions",
    "run_starts": "partition_starts",
    "run_sizes": "partition_sizes",
    "run_windows": "partition_windows",
    "position_marks": "position_skips",
    "doc_entries": "doc_extents",
    "entry_fields": "extent_fields",
    "entry_lengths": "extent_lengths",
    "entry_ends": "extent_ends",
    "vector_starts": "term_vector_starts",
    "vector_sizes": "term_vector_sizes",
    "vector_data": "term_vector_data",
}


def check_version(label: str, kind: str | None, version: int) -> None:
    """Files of format 1 name no kind."""
    if version > (VERSIONS.get(kind, 0) if kind else 1):
        raise StorageError(f"{label} has format {version}: it needs a newer axiomsearch")


def section_name(name: str, version: int) -> str:
    return _RENAMED_SINCE_1.get(name, name) if version == 1 else name


def format1_words(words: bytes, prefix: str) -> list[str]:
    """They lie in no order, each after a line break, and some more than once."""
    return re.findall(f"\n({re.escape(prefix)}.*)", words.decode())


def analyzer(name: str, version: int) -> Analyzer:
    """French words in format 1 kept their ligatures."""
    found = get_analyzer(name)
    return replace(found, normalize=Normalizer(name, "æœ")) if (name, version) == ("french", 1) else found


def fingerprint(stored: str, analyzer: str, version: int) -> str:
    """That of format 1 says nothing of the tokenizer. These ones put its words at the same positions."""
    return (
        f"{stored}\n{_TOKENIZERS_OF_1.get(analyzer, _TOKENIZERS_OF_1['standard'])}"
        if version == 1
        else stored
    )
