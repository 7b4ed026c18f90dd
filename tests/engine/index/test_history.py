"""After any history, an index behaves as a fresh index of its live documents."""

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from naive import documents, ranking, with_windows

from axiomsearch.engine import Index
from axiomsearch.engine.index.format.store import decompress

IDS = st.sampled_from("abcdefghijkl")
TEXTS = st.lists(st.sampled_from("wxyz"), max_size=9).map(" ".join)
DOCUMENTS = st.fixed_dictionaries(
    {"id": IDS, "n": st.integers(0, 2)}, optional={"title": TEXTS, "text": TEXTS}
)


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.index, self.live = with_windows(3), {}

    def remember(self, batch):
        for document in batch:
            self.live.pop(document["id"], None)
            self.live[document["id"]] = document

    @rule(batch=st.lists(DOCUMENTS, max_size=8))
    def add(self, batch):
        added = len({document["id"] for document in batch} - self.live.keys())
        assert self.index.add(batch) == (added, len(batch) - added, 0)
        self.remember(batch)

    @rule(ids=st.lists(IDS, max_size=4), batch=st.lists(DOCUMENTS, max_size=2))
    def delete_and_add(self, ids, batch):
        with self.index.transaction() as change:
            change.delete(ids)
            change.add(batch)
        assert change.changes.deleted == len(self.live.keys() & ids)
        self.live = {id: document for id, document in self.live.items() if id not in ids}
        self.remember(batch)

    @rule()
    def compact(self):
        self.index.compact()
        assert self.index.info().deleted == 0

    @invariant()
    def equals_a_fresh_index(self):
        fresh = Index.create(None, self.live.values(), analyzer="whitespace")
        assert len(self.index) == len(self.live)
        assert self.index.value_counts("n") == fresh.value_counts("n")
        for scorer in "bm25", "bm25f", "lucene", "ql":
            ours, theirs = (i.search_many(["w x", "y z z w"], 5, scorer) for i in (self.index, fresh))
            assert [(ranking(h), h.documents) for h in ours] == [(ranking(h), h.documents) for h in theirs]


TestHistory = History.TestCase
TestHistory.settings = settings(max_examples=20, stateful_step_count=14)


def test_small_commits_are_merged():
    index = Index.create(None, documents(["first"] * 500))
    for number in range(100):
        index.add([{"id": number, "text": "later"}])
        assert index.info().segments <= 8
    assert index.search("later", 200).ids == [str(number) for number in range(100)]


def test_no_deleted_text_remains_after_compacting(tmp_path):
    index = Index.create(tmp_path, [*documents(["public"] * 9), {"id": "xylophone", "text": "xylophone"}])

    def traces():
        found = sum(b"xylophon" in file.read_bytes() for file in tmp_path.iterdir())
        for part in index.statistics.parts:
            found += "xylophon" in str(
                [*part.segment.store.read(np.arange(part.segment.size)), part.segment.words.starting_with("")]
            )
            found += b"xylophon" in decompress(part.segment.file["column_data"].whole())
        return found

    index.delete("xylophone")
    assert traces() == 3
    index.compact()
    assert traces() == 0
