import numpy as np
import polars as pl
import pytest


def patients(count, seed):
    """A table with all that real ones have: ids, text, gaps, a constant and mixed scales."""
    rng = np.random.default_rng(seed)
    ill = np.arange(count) % 3 == 0
    return pl.DataFrame(
        {
            "SampleID": [f"S{i:03}" for i in range(count)],
            "marker": rng.normal(3 * ill).round(3),
            "platelets": rng.normal(250_000, 40_000, count).round(),
            "age": np.where(rng.random(count) < 0.2, np.nan, rng.integers(30, 80, count)),
            "smoker": np.where(rng.random(count) < 0.3 + 0.5 * ill, "yes", "never"),
            "site": "north",
            "outcome": np.where(ill, "ill", "well"),
        }
    )


@pytest.fixture(scope="session")
def clinic():
    return patients(90, seed=0)


@pytest.fixture(scope="session")
def new_patients():
    """Enough unseen rows to measure an accuracy to within a point."""
    return patients(2000, seed=1)
