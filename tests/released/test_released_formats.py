"""Indexes that a release wrote open whole, and answer as that release did."""

import json
import shutil
from pathlib import Path

import pytest

from axiomsearch.engine import Index, check_index
from axiomsearch.engine.sources.syncing import forget, synced_sources

STORED = sorted(path.with_suffix("") for path in Path(__file__).parent.glob("format*/*.json"))


@pytest.fixture(params=STORED, ids=lambda path: f"{path.parent.name}-{path.name}")
def stored(request, tmp_path):
    """A copy of the index, and what its release answered."""
    expected = json.loads(request.param.with_suffix(".json").read_text())
    return shutil.copytree(request.param, tmp_path / "index"), expected


def assert_whole(index, expected):
    assert (index.analyzer.name, list(index.fields)) == (expected["analyzer"], expected["fields"])
    assert str(index.default_scorer) == expected["scorer"]
    assert index.statistics.ids(index.statistics.live_docs()) == [id for id, _ in expected["documents"]]
    assert [[id, index.get(id)] for id, _ in expected["documents"]] == expected["documents"]
    assert index.value_counts("tags") == expected["tags"]
    for kind in "plain", "syntax":
        for query, ranked in expected[kind].items():
            hits = index.search(query, 8, syntax=kind == "syntax")
            found = json.loads(json.dumps([[hit.id, hit.score, hit.highlights()] for hit in hits]))
            width = 2 if '"' in query else 3  # a phrase is marked as one stretch now
            assert [hit[:width] for hit in found] == [hit[:width] for hit in ranked], query


def test_the_fixtures_are_there():
    assert len(STORED) >= 6


def test_it_opens_whole(stored):
    path, expected = stored
    assert not any(file.fault for file in check_index(path))
    assert_whole(Index.open(path), expected)


def test_it_stays_whole_through_changes(stored):
    path, expected = stored
    index = Index.open(path)
    index.add([{"id": "new", index.fields[0]: "albatross"}])
    assert index.search("albatross").ids == ["new"]
    index.delete(["new"])
    assert_whole(Index.open(path), expected)
    index.compact()
    assert_whole(Index.open(path), expected)


def test_an_upgraded_index_knows_what_came_from_which_file(tmp_path):
    index = Index.open(shutil.copytree(Path(__file__).parent / "format1" / "synced", tmp_path / "index"))
    assert synced_sources(index) == ["/srv/notes", "/srv/records/rings.jsonl"]
    assert forget(index, ["/srv/notes/water"]).deleted == 1
    with index.transaction() as change:
        rings = [{"id": "ring-number-0007", "text": "kite"}, {"id": "ring-number-0008", "text": "heron"}]
        assert change.sources.undeleted_rows(rings, origin=0) == [1]
    assert forget(index, ["/srv/records/rings.jsonl"]).deleted == 259
    assert index.search("kite").ids == ["/srv/notes/kites.md"]


def test_old_passages_go_with_their_document(tmp_path):
    index = Index.open(shutil.copytree(Path(__file__).parent / "format1" / "passages", tmp_path / "index"))
    assert index.delete(["n1"]).deleted == 3
