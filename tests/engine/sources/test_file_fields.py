"""What is searched of a file beside its text: its name, folders, headings, definitions and front matter."""

import pytest

from axiomsearch.engine import Index
from axiomsearch.engine.sources import Sources
from axiomsearch.engine.sources.caches import open_index_or_folder
from axiomsearch.engine.sources.formats import outlines
from axiomsearch.engine.sources.formats.front_matter import read_front_matter, tags_of
from axiomsearch.engine.sources.syncing import sync

NOTES = {
    "work/Meeting with Alice.md": "We agreed on the budget.\n",
    "work/diary.md": "A meeting, and another meeting. Bob said that Alice was away. " + "More words. " * 9,
    "taxes/2023/summary.txt": "All paid.\n",
    "kites.md": "---\ntitle: Kites\ntags: [hobby, wind]\nyear: 2021\ndraft: true\n---\n## Tails\nLong.\n",
    "lib.py": "def load_table(path):\n    return path\n",
    "use.py": "load_table(1)\nload_table(2)\nload_table(3)\n",
}


@pytest.fixture(params=["create", "sync", "cache"])
def index(request, tmp_path):
    folder = tmp_path / "private" / "notes"
    for name, text in NOTES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    if request.param == "create":
        return Index.create(None, Sources(folder))
    if request.param == "sync":
        return sync(tmp_path / "index", Sources(folder)).target
    return open_index_or_folder(folder).target


def names(hits):
    return [hit.document["file"]["name"] for hit in hits]


def test_a_file_is_found_by_what_names_it(index):
    assert names(index.search("meeting alice"))[0] == "Meeting with Alice.md"
    assert names(index.search("taxes 2023")) == ["summary.txt"]
    assert names(index.search("load_table")) == ["lib.py", "use.py"]
    assert names(index.search("load_table", scorer="bm25")) == ["use.py", "lib.py"]
    assert names(index.search("file.headings:tails", syntax=True)) == ["kites.md"]


def test_folders_above_the_source_are_not_searched(index):
    assert not index.search("private")


@pytest.mark.parametrize(
    "where", [{"tags": "wind"}, {"year": {"gt": 2020}}, {"draft": True}, {"front_matter.year": 2021}]
)
def test_front_matter_is_filtered_on(index, where):
    assert names(index.search("kites budget", where=where)) == ["kites.md"]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("async def fetch_all(url):", "fetch_all"),
        ("    class Inner(Base):", "Inner"),
        ("pub(crate) struct Point {", "Point"),
        ("func (s *Server) Listen(port int) error {", "Listen"),
        ("export const useThing = () => 1", "useThing"),
        ("export default async function load(a) {", "load"),
        ("static int parse_args(int argc, char **argv)\n{", "parse_args"),
        ("    public void setName(String name) {", "setName"),
        ("#define PAGE_SIZE 4096", "PAGE_SIZE"),
        ("MAX_DEPTH = 3", "MAX_DEPTH"),
        ("CREATE TABLE IF NOT EXISTS orders (", "orders"),
        ("clean_up() {", "clean_up"),
        ("if (ready) {", None),
        ("result = compute(1)", None),
        ("# the class of all things", None),
    ],
)
def test_definitions(code, name):
    assert outlines.definitions(f"\n{code}\n") == ([(1 + code.index(name), name)] if name else [])


def test_headings():
    markdown = "# One #\n```\n# a comment\n```\nTwo\n---\n### [Three](http://example.org)\n#hashtag\n"
    assert [own for _, own in outlines.markdown_headings(markdown)] == ["One", "Two", "Three"]
    rst = "=====\nTitle\n=====\n\ntext\n\nThe :mod:`os` module\n--------------------\n"
    assert outlines.underlined_headings(rst) == [(6, "Title"), (25, "The os module")]


@pytest.mark.parametrize("piece", ["a ", "a(", "```\n", "[a](", "=", " ", "\n", "int a "])
def test_long_runs_of_one_piece_have_no_outline(piece):
    text = piece * 200_000  # this would not end if an expression took quadratic time
    assert (
        outlines.definitions(text) == outlines.markdown_headings(text) == outlines.text_headings(text) == []
    )


@pytest.mark.parametrize(
    ("head", "keys"),
    [
        (
            "---\nday: 2024-01-31\nzip: 01234\nreply: no\n---",
            {"day": "2024-01-31", "zip": "01234", "reply": "no"},
        ),
        ("+++\nday = 2024-01-31\ntags = ['a']\n+++", {"day": "2024-01-31", "tags": ["a"]}),
        ("---\ntitle: Kites: a guide\n---", {"title": "Kites: a guide"}),
        ("---\nrun: !!python/object/apply:os.getcwd []\n---", {"run": []}),
    ],
)
def test_front_matter(head, keys):
    assert read_front_matter(f"{head}\nText") == (keys, len(head))


def test_aliases_cannot_blow_front_matter_up():
    lines = ["a0: &a0 [x, x]", *(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]" for n in range(1, 40))]
    keys, _ = read_front_matter("\n".join(["---", *lines, "---"]))
    assert len(str(keys)) < 2000


@pytest.mark.parametrize("tags", [["a", "#b"], "a, b", "#a #b"])
def test_tags(tags):
    assert tags_of({"Tags": tags}) == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "line"), [(b"a\rb\nkite\n", 2), (b"a\rb\rkite\r", 3), (b"a\r\nb\r\nkite", 3)]
)
def test_lines_are_counted_as_an_editor_does(tmp_path, text, line):
    (tmp_path / "log.txt").write_bytes(text)
    assert Index.create(None, Sources(tmp_path)).search("kite")[0].location().line == line
