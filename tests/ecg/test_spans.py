import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from qbiokernel.ecg import spans

LENGTH = 60
some_spans = st.lists(st.tuples(st.integers(0, LENGTH), st.integers(0, LENGTH)), max_size=6)


def painted(pairs):
    mask = np.zeros(LENGTH, bool)
    for start, stop in pairs:
        mask[start:stop] = True
    return mask, spans.merged(np.array(pairs, int).reshape(-1, 2))


@given(some_spans)
def test_spans_and_masks_agree(pairs):
    mask, merged = painted(pairs)
    np.testing.assert_array_equal(merged, spans.runs(mask))
    np.testing.assert_array_equal(spans.as_mask(merged, LENGTH), mask)
    np.testing.assert_array_equal(spans.inside(merged, np.arange(LENGTH)), mask)
    covered = spans.covered(merged, np.arange(0, LENGTH + 1, 10))
    np.testing.assert_allclose(covered, mask.reshape(-1, 10).sum(axis=1))


@given(some_spans, st.sets(st.integers(0, LENGTH - 1), min_size=1))
def test_an_interval_is_interrupted_if_it_touches_a_span(pairs, places):
    mask, merged = painted(pairs)
    places = np.array(sorted(places))
    touched = [mask[places[i - 1] : places[i] + 1].any() for i in range(1, len(places))]
    assert spans.interrupted(merged, places).tolist() == [True, *touched]
