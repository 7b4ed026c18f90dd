import pytest

from axiomsearch.axioms.similarity.vectors import WordVectors
from axiomsearch.engine import AxiomSearchError


@pytest.mark.parametrize("header", ["", "4 2\n"])
def test_words_may_hold_spaces(tmp_path, header):
    path = tmp_path / "a.vec"
    path.write_text(f"{header}new york 3.0 4.0\n. . . 0.0 1.0\nroute 66 -1.0 0.0\ncar 1.0 0.0\n")
    cosines = WordVectors(path).between(["car"], ["new york", ". . .", "route 66", "route"])
    assert cosines[0] == pytest.approx([0.6, 0, -1, 0])


def test_a_number_too_many_is_no_part_of_the_word(tmp_path):
    (tmp_path / "a.vec").write_text("car 1.0 0.0\nbus 0.5 1.0 0.0\n")
    with pytest.raises(AxiomSearchError, match="line 2: expected 2 numbers after the word, not 3"):
        WordVectors(tmp_path / "a.vec")
