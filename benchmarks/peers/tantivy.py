"""tantivy, with positions and stored text. It searches without counting the matches."""

from pathlib import Path

import tantivy
from tantivy import Filter, Occur, Query

from ..engines import Search
from . import read_corpus

HEAP_BYTES_PER_THREAD = 400_000_000  # room for few, large segments, which search fastest


def _analyzer() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    for step in Filter.lowercase(), Filter.stopword("english"), Filter.stemmer("english"):
        builder = builder.filter(step)
    return builder.build()


def build(corpus: Path, folder: Path, threads: int) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
    schema.add_text_field("body", stored=True, tokenizer_name="english", index_option="position")
    index = tantivy.Index(schema.build(), str(folder))
    index.register_tokenizer("english", _analyzer())
    writer = index.writer(HEAP_BYTES_PER_THREAD * threads, threads)
    for id, text in read_corpus(corpus):
        document = tantivy.Document()
        document.add_text("id", id)
        document.add_text("body", text)
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


def searches(folder: Path) -> dict[str, Search]:
    index = tantivy.Index.open(str(folder))
    schema, searcher, analyze = index.schema, index.searcher(), _analyzer().analyze

    def parse(text: str) -> Query:
        terms = [(Occur.Should, Query.term_query(schema, "body", term, "freq")) for term in analyze(text)]
        return Query.boolean_query(terms)

    return {"union": lambda queries, k: [searcher.search(parse(text), k, count=False) for text in queries]}
