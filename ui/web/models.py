"""What the API takes and gives. These classes are its OpenAPI description."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

MAX_K = 100
MAX_OFFSET = 10_000
MAX_DEPTH = 500
DEFAULT_DEPTH = 100
MAX_QUERY = 4000
MAX_FILTERS = 16
MAX_VALUES = 50  # of one field's counts

Id = Annotated[str, Field(min_length=1, max_length=4096)]
Span = tuple[int, int]


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter must not go unnoticed

    token: str = Field("", description="In place of the Authorization header.")


class Ranking(Asked):
    """A query, and a way to rank its matches."""

    q: str = Field(max_length=MAX_QUERY, description="The query.", examples=["solar wind"])
    syntax: bool = Field(False, description="Read phrases, +, -, AND, OR, NOT, field:word and prefix*.")
    fuzzy: bool = Field(False, description="Search for near spellings of words that the index lacks.")
    where: str = Field(
        "{}", max_length=4000, description="Filters, as JSON.", examples=['{"year":{"gte":2020}}']
    )
    scorer: str = Field(
        "", max_length=500, description="A spec; by default the index's.", examples=["bm25:b=0.4"]
    )
    rerank: bool = Field(False, description="Re-rank the best hits with axioms.")
    depth: int = Field(DEFAULT_DEPTH, ge=1, le=MAX_DEPTH, description="How many hits are re-ranked.")


class Search(Ranking):
    k: int = Field(10, ge=0, le=MAX_K, description="How many hits.")
    offset: int = Field(0, ge=0, le=MAX_OFFSET, description="How many to pass over first.")
    ids: int = Field(0, ge=0, le=MAX_OFFSET, description="Also list the ids of this many of the best hits.")
    total: bool = Field(False, description="Also count all matches.")
    counts: list[Annotated[str, Field(max_length=200)]] = Field(
        [], max_length=MAX_FILTERS, description="Count matches by these fields, each without its own filter."
    )


class OneHit(Ranking):
    id: Id


class TwoHits(Ranking):
    first: Id
    second: Id


class Lookup(Asked):
    id: Id
    q: str = Field("", max_length=MAX_QUERY, description="A query whose terms are highlighted.")
    syntax: bool = False
    fuzzy: bool = False


class Fault(BaseModel):
    detail: str


class Marked(BaseModel):
    text: str
    highlights: list[Span] = Field(description="Start and end, in Unicode code points.")


class Excerpt(Marked):
    field: str
    cut_before: bool
    cut_after: bool
    is_code: bool = Field(description="Whether its line breaks and indentation matter.")


class Location(BaseModel):
    """Of the best match, from 1. It has only the keys that apply to the file."""

    line: int | None = None
    column: int | None = Field(None, description="In Unicode code points.")
    page: int | None = None
    slide: int | None = None
    sheet: str | None = None


class Correction(BaseModel):
    typed: str
    words: list[str] = Field(description="What was searched instead, the likeliest first.")


class Found(BaseModel):
    rank: int
    original_rank: int = Field(description="Before re-ranking.")
    id: str
    score: float
    title: Marked
    heading: Marked = Field(description="The title if it says more than the file's name, or else `name`.")
    name: str = Field(description="A file's path below its source, or else the id.")
    location: Location
    snippet: Excerpt


class Results(BaseModel):
    hits: list[Found]
    more: bool = Field(description="Whether hits follow these.")
    ids: list[str]
    total: int | None
    counts: dict[str, list[tuple[bool | int | float | str, int]]]
    reason: str | None = Field(description="Why nothing was found.")
    suggestion: str | None
    corrections: list[Correction]
    milliseconds: float


class Stored(BaseModel):
    id: str
    document: dict[str, Any]
    fields: dict[str, Marked] = Field(description="The searched fields that have text.")
    best_match: int | None = Field(description="Where in the field `text` the snippet's first match starts.")


class FieldPart(BaseModel):
    field: str
    tf: int
    length: int
    score: float


class TermPart(BaseModel):
    term: str
    query_weight: float
    df: int
    tf: int
    weight: float | None
    saturation: float | None
    score: float
    fields: list[FieldPart]


class AxiomPart(BaseModel):
    axiom: str
    description: str
    weight: float
    grade: float
    score: float
    places: int = Field(description="How much lower the hit would rank without this axiom.")


class Why(BaseModel):
    id: str
    scorer: str
    length: int
    score: float = Field(description="The scorer's; the terms add up to it.")
    terms: list[TermPart]
    axioms: list[AxiomPart] = Field(description="They add up to the score after re-ranking.")
    near: list[tuple[str, str]] = Field([], description="Query words that the hit lacks, and its near words.")
    light: list[str] = Field([], description="Query words that counted little.")


class Side(BaseModel):
    id: str
    rank: int
    score: float | None


class Verdict(BaseModel):
    axiom: str
    description: str
    preference: float = Field(description="Positive for the first document, negative for the second.")
    values: dict[str, tuple[Any, Any]]
    unmet: str | None


class Pair(BaseModel):
    query: str
    first: Side
    second: Side
    verdicts: list[Verdict]


class About(BaseModel):
    name: str
    documents: int
    analyzer: str
    fields: list[str]
    facets: list[str] = Field(description="Stored fields with few values, which suit filters.")
    scorer: str
    scorers: dict[str, dict[str, float]] = Field(description="Each one's parameters, with their defaults.")
