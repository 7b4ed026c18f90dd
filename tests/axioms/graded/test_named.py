"""NAMED: a file is asked for by its name, a heading or a name that it defines."""

import pytest

from axiomsearch.axioms import feature_matrix, rerank
from axiomsearch.engine import Index
from axiomsearch.engine.sources import Sources

FILES = {
    "plot/tri_mesh.py": "x = 1\n",
    "plot/collections.py": "class TriMesh:\n    pass\n",
    "plot/meshes.md": "# Guide\n\n## 2.1. Tri meshes\n",
    "plot/refine.md": "# Guide\n\n## Refine a tri mesh\n",
    "plot/apart.md": "# Tri\n\n## Mesh\n",
    "plot/mentions.md": "# Guide\n\n" + "A tri mesh. " * 30,
    "plot/wrapper.py": "class A:\n    def tri_mesh(self):\n        pass\n",
    "other/tri_mesh.txt": "plot",
    "café.md": "# Notes\n\n## Crème brûlée\n",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named").resolve()
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return Index.create(None, Sources(folder))


def grades(index, query, **options):
    hits = index.search(query, k=100, **options)
    names = (hit.document["file"]["name"] for hit in hits)
    return {name: grade for name, (grade,) in zip(names, feature_matrix(hits, "NAMED"), strict=True) if grade}


def test_worked_values(index):
    assert grades(index, "tri mesh") == pytest.approx(
        {
            "tri_mesh.py": 1,
            "tri_mesh.txt": 1,
            "collections.py": 0.85,
            "wrapper.py": 0.7,
            "meshes.md": 0.85 * 0.8,
            "refine.md": 0.85 * 0.5 * (2 / 4) ** 2,
        }
    )


@pytest.mark.parametrize("query", ["TriMesh", "trimesh", "tri_mesh", "tri-mesh", "Tri Mesh"])
def test_any_way_of_joining_the_words_names_a_definition(index, query):
    assert grades(index, query)["collections.py"] == 0.85


@pytest.mark.parametrize(
    ("query", "name", "grade"),
    [
        ("plot tri_mesh", "tri_mesh.py", 1),
        ("collections.py", "collections.py", 1),
        ("cafe", "café.md", 1),
        ("creme brulee", "café.md", 0.85),
        ("notes", "café.md", 0.4),
        ("colections", "collections.py", 1),
    ],
)
def test_other_names(index, query, name, grade):
    assert grades(index, query, fuzzy=True) == {name: grade}


def test_the_named_files_come_before_one_that_only_mentions_the_words(index):
    names = [hit.document["file"]["name"] for hit in rerank(index.search("tri mesh", k=100, scorer="bm25"))]
    assert names.index("collections.py") < names.index("mentions.md")


def test_records_have_no_grade():
    hits = Index.create(None, [{"title": "tri mesh"}]).search("tri mesh")
    assert feature_matrix(hits, "NAMED").tolist() == [[0]]
