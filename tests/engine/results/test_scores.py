import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from axiomsearch.engine.results.scores import strictly_decreasing

pytestmark = pytest.mark.parametrize("dtype", [np.float32, np.float64])


@given(st.lists(st.floats(-1e6, 1e6) | st.sampled_from([0.0, 1.0, 1 + 1e-12, -1.0, 1e-42]), max_size=30))
@example([0.0, -0.0, 0.0])
def test_scores_strictly_decrease_and_barely_change(dtype, scores):
    scores = np.array(sorted(scores, reverse=True))
    written = strictly_decreasing(scores, dtype)
    assert written.dtype == dtype
    assert (written[1:] < written[:-1]).all()
    assert ((written == 0) | (abs(written) >= np.finfo(dtype).tiny)).all()
    np.testing.assert_allclose(written, scores, rtol=1e-5, atol=1e-35)


def test_distinct_scores_are_kept(dtype):
    scores = np.array([7.25, 0.1, 0, -3.3], dtype)
    assert strictly_decreasing(scores, dtype).tolist() == scores.tolist()
