"""The wwPDB's Ramachandran verdict: a look-up in MolProbity's Top8000 percentiles.

The percentiles are the Richardson laboratory's (Williams et al. 2018, Protein Science 27:293;
CC BY 4.0). `top8000_rebuild` samples the shipped table.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Floats, Ints, Strings
from qbiokernel.errors import InputError
from qbiokernel.torsion.residues import CATEGORIES

TABLE = Path(__file__).with_name("data") / "top8000.npz"
STEP_DEG = 2.0
NODES_DEG = np.arange(-179.0, 180.0, STEP_DEG)

VERDICTS = ("favored", "allowed", "outlier")
FAVORED = 2.0  # the lowest percentile that is favored
# The lowest percentile that is allowed. The rarer categories have too few residues for 0.05.
CUTOFFS = dict.fromkeys(CATEGORIES, 0.1) | {"general": 0.05, "cis-Pro": 0.2}


@cache
def percentiles() -> Floats:
    """Return the table, of shape (category, φ, ψ), at `NODES_DEG` and from 0 to 100."""
    with np.load(TABLE) as stored:
        table: Floats = stored["millionths"] / 1e4
    table.flags.writeable = False
    return table


def judge(category: ArrayLike, phi_deg: ArrayLike, psi_deg: ArrayLike) -> tuple[Floats, Strings]:
    """Return the percentile and the verdict of L-residues.

    Parameters
    ----------
    category : str, or array of str
        Members of `CATEGORIES`.
    phi_deg, psi_deg : array
        Finite angles.

    Returns
    -------
    percentile : array of float
        The percentage of well-determined residues that lie where the density is lower.
    verdict : array of str
        Members of `VERDICTS`.
    """
    kind = _category_index(np.asarray(category))
    (i, u), (j, v) = _node_below(phi_deg), _node_below(psi_deg)
    i_next, j_next = (i + 1) % len(NODES_DEG), (j + 1) % len(NODES_DEG)
    table = percentiles()
    low = (1 - v) * table[kind, i, j] + v * table[kind, i, j_next]
    high = (1 - v) * table[kind, i_next, j] + v * table[kind, i_next, j_next]
    percentile = (1 - u) * low + u * high
    cutoff = np.array(list(CUTOFFS.values()))[kind]
    return percentile, np.array(VERDICTS)[(percentile < FAVORED) * 1 + (percentile < cutoff)]


def _category_index(category: Strings) -> Ints:
    matches = category[..., None] == CATEGORIES
    if not (known := matches.any(axis=-1)).all():
        raise InputError(f"'{category[~known][0]}' is not one of {', '.join(CATEGORIES)}")
    index: Ints = matches.argmax(axis=-1)
    return index


def _node_below(angle_deg: ArrayLike) -> tuple[Ints, Floats]:
    """Return the node at or below each angle, and how far towards the next the angle lies."""
    steps = (np.asarray(angle_deg, float) - NODES_DEG[0]) / STEP_DEG
    node = np.floor(steps)
    return node.astype(np.intp) % len(NODES_DEG), steps - node
