import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from qbiokernel.ecg.neighbours import family_mean, nearby_mean, nearby_quantile


@given(st.integers(1, 60), st.integers(2, 30), st.integers(0, 99))
def test_nearby_mean_equals_the_plain_sum(count, reach, seed):
    generator = np.random.default_rng(seed)
    values, weights = generator.normal(size=(count, 3)), generator.uniform(0.1, 1, count)
    apart = np.abs(np.subtract.outer(range(count), range(count)))
    table = (apart > 0) * (1 - 1 / reach) ** (
        apart - 1.0
    ) * weights + 0.01 * weights / weights.sum()
    expected = table @ values / table.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(nearby_mean(values, weights, reach), expected, atol=1e-4)


def test_nearby_quantile_looks_only_at_the_chosen_beats():
    values = np.tile([1.0, 50.0], 20)
    assert (nearby_quantile(values, values < 10, 4) == 1).all()


def test_family_mean_finds_a_rare_shape_among_thousands_of_beats():
    generator = np.random.default_rng(0)
    forms = generator.normal(size=(3, 32)).astype(np.float32)
    kind = generator.choice(3, 3000, p=[0.8, 0.19, 0.01])
    shapes = forms[kind] + generator.normal(0, 0.05, (3000, 32)).astype(np.float32)
    noisy = kind + generator.normal(0, 0.3, 3000)
    assert np.abs(family_mean(noisy[:, None], shapes, forms[0])[:, 0] - kind).max() < 0.2


def test_a_beat_with_no_relative_keeps_its_own_value():
    forms = np.random.default_rng(0).normal(size=(2, 32)).astype(np.float32)
    kind = np.array([0] * 11 + [1])
    means = family_mean(kind[:, None], forms[kind], forms[0])
    np.testing.assert_allclose(means[:, 0], kind, atol=1e-3)
