"""The paper's classification problem: equally many points from inside and outside the mask."""

import numpy as np

from qbiokernel.arrays import Bools, Floats
from qbiokernel.errors import InputError
from qbiokernel.torsion.density import Density, pixel_centres_deg

PER_CLASS = 5000
_FEWEST_PER_CLASS = 100


def balanced_points(
    mask: Bools | None = None, per_class: int = PER_CLASS, seed: int = 0
) -> tuple[Floats, Bools]:
    """Draw pixel centres, without replacement, from the allowed and the disallowed region.

    Parameters
    ----------
    mask : array of bool, shape (360, 360), optional
        The allowed region; by default, that of the shipped density.
    per_class : int, default 5000
        If a region has fewer pixels, each class gets that many.
    seed : int, default 0

    Returns
    -------
    radians : array of shape (2 · per_class, 2)
        (φ, ψ), in random order.
    allowed : array of bool
    """
    mask = Density.shipped().allowed() if mask is None else mask
    regions = np.flatnonzero(mask), np.flatnonzero(~mask)
    smallest = min(map(len, regions))
    if smallest < _FEWEST_PER_CLASS:
        raise InputError(
            f"{len(regions[0]):,} of the {mask.size:,} pixels are allowed, which is too one-sided "
            "to learn from: use more residues, or change the threshold"
        )
    rng = np.random.default_rng(seed)
    drawn = [rng.choice(region, min(per_class, smallest), replace=False) for region in regions]
    pixels = rng.permutation(np.concatenate(drawn))
    return np.radians(pixel_centres_deg(pixels)), mask.ravel()[pixels]
