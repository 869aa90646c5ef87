"""Each category's favored and allowed regions, from its own residues alone.

They are defined as MolProbity defines its own: by the share of residues that lie where the
smoothed density is lower.
"""

import numpy as np
from scipy.ndimage import convolve1d, gaussian_filter

from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.torsion.density import LAYERS, Density
from qbiokernel.torsion.top8000 import CUTOFFS, FAVORED

FEWEST_RESIDUES = 50
_NEIGHBOURS = np.array([1, 1, 1, 0, 1, 1, 1])


def regions(density: Density) -> dict[str, tuple[Bools, Bools]]:
    """Return the favored region and the wider allowed one, for each category with the residues."""
    found = {}
    for category, cutoff in CUTOFFS.items():
        counts = density.counts[LAYERS.index(category)]
        if counts.sum() < FEWEST_RESIDUES:
            continue
        # Each half of the residues is ranked in the density of the other, as new ones would be.
        half = np.random.default_rng(0).binomial(counts, 0.5)
        halves = np.array([half, counts - half])
        if category == "Gly":  # it has no hand, so its mirror image is as likely
            halves = halves + halves[:, ::-1, ::-1]
        smooth, held = np.array([_smooth(each) for each in halves]), halves[::-1] > 0
        inner, outer = np.percentile(
            smooth[held], (FAVORED, cutoff), weights=halves[::-1][held], method="inverted_cdf"
        )
        found[category] = smooth.mean(axis=0) > inner, smooth.mean(axis=0) > outer
    return found


def favored_cells(density: Density) -> Bools:
    """Return the favored regions in the shape of `Density.counts`; all of a layer that has none."""
    favored = np.ones(density.counts.shape, bool)
    for category, (region, _) in regions(density).items():
        favored[LAYERS.index(category)] = region
    return favored


def well_ordered(cells: Ints, favored: Bools) -> Bools:
    """Say which residues, in chain order, have three favored neighbours on each side.

    Errors of model building come in stretches, whereas a residue that really is strained stands
    among well-placed ones. A residue's own angles play no part, so rare ones are kept.
    """
    is_odd = (~favored.ravel()[cells]).astype(int)
    return np.equal(convolve1d(is_odd, _NEIGHBOURS, mode="constant"), 0)


def _smooth(counts: Ints) -> Floats:
    # The best bandwidth in two dimensions falls as n^(−1/6). Blurring a root of the density, and
    # not the density, keeps a tall peak from spilling over the steric cliff beside it.
    scale = min(5.0, (max(1, counts.sum()) / 5e5) ** (-1 / 6))
    pilot = gaussian_filter(counts.astype(float), 0.8 * scale, mode="wrap")
    return gaussian_filter(pilot**0.25, 3 * scale, mode="wrap")
