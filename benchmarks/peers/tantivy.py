"""tantivy, with positions and stored text. It searches without counting the matches."""

from pathlib import Path
from typing import Any

import tantivy
from tantivy import Filter, Occur, Query

from ..engines import Search
from . import read_corpus

HEAP_BYTES_PER_THREAD = 400_000_000  # room for few, large segments, which search fastest


def analyzer() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    for step in Filter.lowercase(), Filter.stopword("english"), Filter.stemmer("english"):
        builder = builder.filter(step)
    return builder.build()


def build(corpus: Path, folder: Path, threads: int) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
    schema.add_text_field("body", stored=True, tokenizer_name="english", index_option="position")
    index = tantivy.Index(schema.build(), str(folder))
    index.register_tokenizer("english", analyzer())
    writer = index.writer(HEAP_BYTES_PER_THREAD * threads, threads)
    for id, text in read_corpus(corpus):
        document = tantivy.Document()
        document.add_text("id", id)
        document.add_text("body", text)
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


class Peer:
    def __init__(self, folder: Path) -> None:
        index = tantivy.Index.open(str(folder))
        index.register_tokenizer("english", analyzer())
        self._index = index
        self._schema = index.schema
        self._searcher = index.searcher()
        self._analyze = analyzer().analyze

    def _parse(self, text: str, occur: Occur) -> Query:
        terms = [
            (occur, Query.term_query(self._schema, "body", term, "freq")) for term in self._analyze(text)
        ]
        return Query.boolean_query(terms)

    def search(self, text: str, k: int, occur: Occur = Occur.Should) -> list[Any]:
        return self._searcher.search(self._parse(text, occur), k, count=False).hits

    def phrase(self, text: str, k: int) -> list[Any]:
        return self._searcher.search(self._index.parse_query(text, ["body"]), k, count=False).hits

    def page(self, text: str, k: int) -> list[Any]:
        """Each hit's stored document and snippet."""
        query = self._parse(text, Occur.Should)
        searcher = self._searcher
        snippets = tantivy.SnippetGenerator.create(searcher, query, self._schema, "body")
        documents = [searcher.doc(address) for _, address in searcher.search(query, k, count=False).hits]
        found = map(snippets.snippet_from_doc, documents)
        return [(d.to_dict(), s.fragment(), s.highlighted()) for d, s in zip(documents, found, strict=True)]


def searches(folder: Path) -> dict[str, Search]:
    peer = Peer(folder)
    return {"union": lambda queries, k: [peer.search(text, k) for text in queries]}
