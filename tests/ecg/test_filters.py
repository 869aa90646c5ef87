import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from qbiokernel.ecg.filters import RATE_HZ, convolve, lowpass_taps, resample, running_quantile


@pytest.mark.parametrize("fs", [100, 128, 130.16, 250, 360, 513.625, 1000, 8000])
def test_resampling_reproduces_a_tone_at_the_new_instants(fs):
    def tone(time_s):
        return np.sin(2 * np.pi * 23 * time_s)

    result = resample(tone(np.arange(int(4 * fs)) / fs), fs, 0.3, 990)
    expected = tone(0.3 / fs + np.arange(990) / RATE_HZ)
    assert np.abs(result - expected)[40:-40].max() < 0.01


@pytest.mark.parametrize(("fs", "hz"), [(360, 175), (500, 200), (1000, 230)])
def test_resampling_lets_nothing_fold_back(fs, hz):
    result = resample(np.sin(2 * np.pi * hz * np.arange(4 * fs) / fs), fs, 0, 1000)
    assert np.abs(result[40:-40]).max() < 0.01


@given(st.integers(1, 5000), st.integers(0, 40))
def test_convolve_equals_scipy(length, reach):
    values = np.random.default_rng(length).normal(size=length)
    taps = lowpass_taps(30, 2 * reach + 1, RATE_HZ)
    expected = ndimage.correlate1d(values, taps, mode="nearest")
    np.testing.assert_allclose(convolve(values, taps), expected, atol=1e-5)


@given(st.integers(12, 200), st.integers(0, 10))
def test_running_quantile_equals_scipy(length, reach):
    values = np.random.default_rng(length).normal(size=length)
    expected = ndimage.median_filter(values, 2 * reach + 1, mode="mirror")
    np.testing.assert_array_equal(running_quantile(values, reach), expected)
