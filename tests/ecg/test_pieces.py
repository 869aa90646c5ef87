import tracemalloc

import numpy as np
import pytest

from qbiokernel import ecg
from qbiokernel.ecg import pieces
from qbiokernel.ecg.describe import describe_lead
from qbiokernel.ecg.recording import from_array


@pytest.mark.parametrize("fs", [360, 333.3])
@pytest.mark.parametrize("piece_s", [11, 97])
def test_no_beat_is_lost_doubled_or_moved_where_pieces_join(monkeypatch, example, fs, piece_s):
    signal = example.copy()
    signal[35_000:39_000] = np.nan
    (lead,) = from_array(signal, fs).leads
    whole = describe_lead(lead)
    monkeypatch.setattr(pieces, "PIECE_S", piece_s)
    assert len(list(pieces.pieces(lead))) > 2
    joined = describe_lead(lead)
    np.testing.assert_array_equal(joined.samples, whole.samples)
    np.testing.assert_allclose(joined.unreadable_s, whole.unreadable_s)


def test_given_beats_are_all_kept_across_joins(monkeypatch, example):
    monkeypatch.setattr(pieces, "PIECE_S", 30)
    given = np.r_[0 : len(example) : 360, len(example) - 1]
    assert describe_lead(from_array(example, 360).leads[0], given).samples.tolist() == list(given)


def test_memory_does_not_follow_the_length_of_a_recording(example):
    def peak_bytes(hours):
        def read(start, stop):
            return np.resize(np.roll(example, -start), stop - start)

        lead = ecg.Lead("II", "mV", 360, hours * 3600 * 360, read)
        tracemalloc.start()
        describe_lead(lead)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(6) < 1.2 * peak_bytes(2)
