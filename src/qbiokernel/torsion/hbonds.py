"""Backbone hydrogen bonds, by the electrostatic rule of Kabsch and Sander (1983)."""

import math
from collections.abc import Iterator

import numpy as np

from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.errors import InputError
from qbiokernel.torsion.atoms import CA, C, N, O
from qbiokernel.torsion.geometry import dot, length

COUPLING = 0.42 * 0.20 * 332  # the partial charges q₁q₂, and the factor to kcal/mol
MAX_ENERGY = -0.5  # kcal/mol: a bond lies below this
MIN_ENERGY = -9.9  # given to atoms that clash
CLASH = 0.5  # ångströms
MAX_CA_DISTANCE = 9.0

_MAX_CARBONYL = 3.0  # ångströms; a longer C=O is broken, and does not widen the search
_BLOCK = 4096  # donors at a time, which keeps the pairs in the processor's cache
_MAX_CANDIDATES = 2000  # for each donor; packed protein has about 30
_COLUMNS = np.array([(x << 40) + (y << 20) for x in (-1, 0, 1) for y in (-1, 0, 1)])


def hydrogen_bonds(xyz: Floats, donates: Bools) -> Ints:
    """Return the two residues whose C=O bind each residue's N-H best.

    Parameters
    ----------
    xyz : array, shape (n, slots, 3)
    donates : array of bool, shape (n,)
        Whether the residue has an amide hydrogen that can be placed.

    Returns
    -------
    array of int, shape (2, n)
        The acceptors, best first; -1 where there is none.
    """
    nitrogen, alpha, carbon, oxygen = (xyz[:, slot].copy() for slot in (N, CA, C, O))
    # H lies 1 Å from N, opposite to the O of the preceding carbonyl.
    carbonyl = np.maximum(length(carbon - oxygen), 1e-9)
    hydrogen = nitrogen.copy()
    hydrogen[1:] += ((carbon - oxygen) / carbonyl[:, None])[:-1]

    acceptors = np.full((2, len(xyz)), -1)
    reach = _reach(min(carbonyl.max(), _MAX_CARBONYL))
    for donor, acceptor in _pairs_in_reach(nitrogen, oxygen, np.flatnonzero(donates), reach):
        n, h = nitrogen.take(donor, axis=0), hydrogen.take(donor, axis=0)
        c, o = carbon.take(acceptor, axis=0), oxygen.take(acceptor, axis=0)
        distances = length(np.array([o - n, c - h, o - h, c - n]))
        on, ch, oh, cn = 1 / np.maximum(distances, CLASH)
        energy = np.maximum((COUPLING * (on + ch - oh - cn)).round(3), MIN_ENERGY)
        energy[distances.min(axis=0) < CLASH] = MIN_ENERGY
        apart = length(alpha.take(donor, axis=0) - alpha.take(acceptor, axis=0))
        bonds = np.flatnonzero((energy < MAX_ENERGY) & (apart < MAX_CA_DISTANCE))
        bonds = bonds[np.lexsort((acceptor[bonds], energy[bonds], donor[bonds]))]
        donor, acceptor = donor[bonds], acceptor[bonds]
        rank = np.arange(len(donor)) - np.searchsorted(donor, donor)
        acceptors[rank[rank < 2], donor[rank < 2]] = acceptor[rank < 2]
    return acceptors


def _reach(carbonyl: float) -> float:
    """Return the furthest that N can be from O in a bond: 5.5 Å for a C=O of the usual length.

    Two dipoles in line, r apart, have an energy of about -2 · COUPLING · (their lengths) / r³.
    """
    centres = math.cbrt(2 * COUPLING * carbonyl / -MAX_ENERGY)
    return centres + abs(carbonyl - 1) / 2 + 0.25  # the last term covers the "about"


def _pairs_in_reach(
    nitrogen: Floats, oxygen: Floats, donors: Ints, reach: float
) -> Iterator[tuple[Ints, Ints]]:
    """Yield blocks of (donor, acceptor), found through a grid so that time grows linearly.

    Sorted by cell, the oxygens of three cells in a column are one run; nine runs surround an N.
    """
    cells = _cells(oxygen, reach)
    order = np.argsort(cells)
    cells, oxygen = cells[order], oxygen[order]
    homes = _cells(nitrogen, reach)
    donors = donors[np.argsort(homes[donors])]  # searchsorted is fastest on sorted questions
    for start in range(0, len(donors), _BLOCK):
        block = donors[start : start + _BLOCK]
        columns = (_COLUMNS[:, None] + homes[block]).ravel()
        first = np.searchsorted(cells, columns - 1)
        counts = np.searchsorted(cells, columns + 2) - first
        ends = np.cumsum(counts)
        if ends[-1] > _MAX_CANDIDATES * len(block):
            raise InputError("its residues lie on top of each other: check the coordinates")
        place = np.arange(ends[-1]) + np.repeat(first + counts - ends, counts)
        donor = np.repeat(np.tile(block, len(_COLUMNS)), counts)
        gap = nitrogen.take(donor, axis=0) - oxygen.take(place, axis=0)
        near = np.flatnonzero(dot(gap, gap) < reach**2)
        donor, acceptor = donor[near], order[place[near]]
        other = (acceptor != donor) & (acceptor != donor - 1)  # not its own two peptides
        yield donor[other], acceptor[other]


def _cells(points: Floats, side: float) -> Ints:
    cells: Ints = np.floor(points / side).astype(np.int64) @ np.array([1 << 40, 1 << 20, 1])
    return cells
