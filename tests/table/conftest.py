import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def clinic():
    """A table with all that real ones have: ids, text, gaps, a constant and mixed scales."""
    rng = np.random.default_rng(0)
    ill = np.arange(90) % 3 == 0
    return pl.DataFrame(
        {
            "SampleID": [f"S{i:03}" for i in range(90)],
            "marker": rng.normal(3 * ill).round(3),
            "platelets": rng.normal(250_000, 40_000, 90).round(),
            "age": np.where(rng.random(90) < 0.2, np.nan, rng.integers(30, 80, 90)),
            "smoker": np.where(rng.random(90) < 0.3 + 0.5 * ill, "yes", "never"),
            "site": "north",
            "outcome": np.where(ill, "ill", "well"),
        }
    )
