"""A category's favored and allowed regions, from its own residues alone.

They are defined as MolProbity defines its own: by the share of residues that lie where the
smoothed density is lower.
"""

import numpy as np
from scipy.ndimage import gaussian_filter

from qbiokernel.arrays import Bools, Ints

FEWEST_RESIDUES = 50
_FINEST_DEG, _COARSEST_DEG = 3.0, 15.0


def regions(counts: Ints, percentiles: tuple[float, ...]) -> list[Bools]:
    """Return, for each percentile, the region outside which that percentage of residues lie."""
    # The best bandwidth in two dimensions falls as n^(−1/6). A million residues bear 3°.
    width_deg = np.clip(_FINEST_DEG * (counts.sum() / 1e6) ** (-1 / 6), _FINEST_DEG, _COARSEST_DEG)
    smooth = gaussian_filter(counts.astype(float), width_deg, mode="wrap")
    # A residue is ranked without its own bump, as a new residue would be.
    own = 1 / (2 * np.pi * width_deg**2)
    held = counts > 0
    levels = np.percentile(
        smooth[held] - own, percentiles, weights=counts[held], method="inverted_cdf"
    )
    # Where lone residues make the level zero, a region ends three widths from them.
    return [smooth > max(level, own * np.exp(-(3**2) / 2)) for level in levels]
