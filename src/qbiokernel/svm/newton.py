"""The linear system that both Newton methods on explicit features solve."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from qbiokernel.arrays import Floats


def with_bias(features: Floats) -> Floats:
    """Append the column of ones that carries the bias."""
    return np.column_stack([features, np.ones(len(features))])


def factorise(design: Floats, curvatures: Floats) -> Callable[[Floats], Floats] | None:
    """Return a solver for I + designᵀ diag(curvatures) design, or None if that is singular.

    The bias is not regularised, so I has no entry for the last column.
    """
    scaled = design * np.sqrt(curvatures)[:, None]
    system = scaled.T @ scaled
    system.ravel()[: -1 : len(system) + 1] += 1
    factor, failed = dpotrf(system.T, lower=1, overwrite_a=1, clean=0)
    return None if failed else lambda right: dpotrs(factor, right, lower=1)[0]
