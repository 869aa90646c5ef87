"""Secondary structure by the rules of Kabsch and Sander (1983), with DSSP 4's amendments.

DSSP 4 lets a π-helix override an α-helix, and adds the polyproline II helix.
"""

from dataclasses import dataclass

import numpy as np

from qbiokernel.arrays import Bools, Floats, Ints, Strings
from qbiokernel.torsion.atoms import CA, C, N, O
from qbiokernel.torsion.backbone import peptide_bonded
from qbiokernel.torsion.geometry import dot, length
from qbiokernel.torsion.hbonds import hydrogen_bonds

LOOP = "-"
STATES = {
    "H": "α-helix",
    "G": "3₁₀-helix",
    "I": "π-helix",
    "P": "polyproline II helix",
    "E": "strand",
    "B": "bridge",
    "T": "turn",
    "S": "bend",
    LOOP: "loop",
}
BEND_DEG = 70.0
PPII_PHI_DEG, PPII_PSI_DEG, PPII_TOLERANCE_DEG, PPII_LENGTH = -75.0, 145.0, 29.0, 3
BULGE_SHORT, BULGE_LONG = 1, 4  # extra residues on the one strand of a bulge, and on the other

# Each helix: its turn, its letter and the states that it may replace.
_HELICES = ((4, "H", None), (3, "G", LOOP + "G"), (5, "I", LOOP + "IH"))


def secondary_structure(
    xyz: Floats, chain: Strings, proline: Bools, phi_deg: Floats, psi_deg: Floats
) -> Strings:
    """Return the DSSP state of each residue.

    Parameters
    ----------
    xyz : array, shape (n, slots, 3)
        N, CA, C and O of the residues of one model, in order.
    chain : array of str, shape (n,)
    proline : array of bool, shape (n,)
        The residues that have no amide hydrogen.
    phi_deg, psi_deg : array, shape (n,)

    Returns
    -------
    array of str, shape (n,)
        A key of `STATES`; empty for a residue with no O, which counts as a break.
    """
    states = np.full(len(xyz), "", "U1")
    rows = np.flatnonzero(np.isfinite(xyz[:, O, 0]))
    if len(rows):
        xyz, chain = xyz[rows], chain[rows]
        follows = np.zeros(len(rows), bool)
        follows[1:] = (chain[1:] == chain[:-1]) & peptide_bonded(xyz[:-1, C], xyz[1:, N])
        network = _Network(hydrogen_bonds(xyz, follows & ~proline[rows]), np.cumsum(~follows))
        phi_deg = np.where(follows, phi_deg[rows], np.nan)
        psi_deg = np.where(np.append(follows[1:], False), psi_deg[rows], np.nan)
        states[rows] = _assign(network, xyz[:, CA], phi_deg, psi_deg)
    return states


@dataclass(frozen=True)
class _Network:
    """The hydrogen bonds of a model, and the unbroken stretch that each residue lies in."""

    acceptors: Ints
    stretch: Ints

    def hbond(self, i: Ints, j: Ints) -> Bools:
        """The paper's Hbond(i, j): the C=O of residue i binds the N-H of residue j."""
        bound: Bools = (self.acceptors[0][j] == i) | (self.acceptors[1][j] == i)
        return bound

    def unbroken(self, span: int) -> Ints:
        """Return each residue i that is joined without a break to residue i + span."""
        return np.flatnonzero(self.stretch[span:] == self.stretch[:-span])


def _assign(network: _Network, alpha: Floats, phi_deg: Floats, psi_deg: Floats) -> Strings:
    states = np.full(len(alpha), LOOP, "U1")
    for ladder in sorted(_join_bulges(_ladders(network), network.stretch), key=_Ladder.is_strand):
        states[ladder.first_i : ladder.last_i + 1] = "E" if ladder.is_strand() else "B"
        states[ladder.low_j : ladder.high_j + 1] = "E" if ladder.is_strand() else "B"

    in_turn = np.zeros(len(alpha), bool)
    for n, letter, replaces in _HELICES:
        i = network.unbroken(n)
        turns = i[network.hbond(i, i + n)]
        in_turn[turns[:, None] + np.arange(1, n)] = True
        # Turns at i - 1 and at i make a minimal helix of the residues i to i + n - 1.
        helices = turns[1:][turns[1:] == turns[:-1] + 1][:, None] + np.arange(n)
        if replaces is not None and len(helices):
            helices = helices[(states[helices][..., None] == list(replaces)).any(2).all(1)]
        states[helices] = letter

    for letter, rows in (
        ("T", np.flatnonzero(in_turn)),
        ("S", _bends(network, alpha)),
        ("P", _polyproline(phi_deg, psi_deg)),
    ):
        states[rows[states[rows] == LOOP]] = letter
    return states


def _bends(network: _Network, alpha: Floats) -> Ints:
    """Return where the chain's direction over two residues changes by more than 70°."""
    i = network.unbroken(4) + 2
    before, after = alpha[i] - alpha[i - 2], alpha[i + 2] - alpha[i]
    bent = dot(before, after) < np.cos(np.radians(BEND_DEG)) * length(before) * length(after)
    return i.compress(bent)


def _polyproline(phi_deg: Floats, psi_deg: Floats) -> Ints:
    """Return the residues of each run of three that have polyproline's angles."""
    near = np.abs(phi_deg - PPII_PHI_DEG) <= PPII_TOLERANCE_DEG
    rows = np.flatnonzero(near & (np.abs(psi_deg - PPII_PSI_DEG) <= PPII_TOLERANCE_DEG))
    span = PPII_LENGTH - 1
    starts = rows[:-span][rows[span:] - rows[:-span] == span]
    return np.concatenate([starts + step for step in range(PPII_LENGTH)])


@dataclass(slots=True)
class _Ladder:
    """Bridges of one kind between the strands first_i…last_i and low_j…high_j."""

    first_i: int
    last_i: int
    low_j: int
    high_j: int
    parallel: bool

    def is_strand(self) -> bool:
        return self.last_i > self.first_i


def _bridges(network: _Network) -> tuple[Ints, Ints, Bools]:
    """Return i, j and whether it is parallel for each bridge, sorted by i and then j."""
    size = len(network.stretch)
    rank, donor = np.nonzero(network.acceptors >= 0)
    acceptor = network.acceptors[rank, donor]
    # Every pattern below holds a bond whose ends are the bridge's, or these neighbours of them.
    a = np.concatenate([acceptor, acceptor + 1, acceptor + 1])
    b = np.concatenate([donor, donor, donor - 1])
    i, j = np.minimum(a, b), np.maximum(a, b)
    inner = np.zeros(size + 1, bool)
    inner[network.unbroken(2) + 1] = True
    possible = inner[i] & inner[j] & (j - i >= 3)
    i, j = i[possible], j[possible]

    hbond = network.hbond
    parallel = (hbond(i - 1, j) & hbond(j, i + 1)) | (hbond(j - 1, i) & hbond(i, j + 1))
    antiparallel = (hbond(i, j) & hbond(j, i)) | (hbond(i - 1, j + 1) & hbond(j - 1, i + 1))
    found = np.flatnonzero(parallel | antiparallel)
    found = found[np.unique(i[found] * size + j[found], return_index=True)[1]]
    return i[found], j[found], parallel[found]


def _ladders(network: _Network) -> list[_Ladder]:
    """Return the runs of consecutive bridges, in order of their first residue."""
    i, j, parallel = _bridges(network)
    if not len(i):
        return []
    # Along a ladder j - i is constant if it is parallel, and j + i if it is not.
    register = 2 * np.where(parallel, j - i, j + i) + parallel
    order = np.lexsort((i, register))
    breaks = np.flatnonzero((np.diff(register[order]) != 0) | (np.diff(i[order]) != 1))
    first, last = order[np.append(0, breaks + 1)], order[np.append(breaks, -1)]
    first, last = np.sort(first), last[np.argsort(first)]
    low, high = np.minimum(j[first], j[last]), np.maximum(j[first], j[last])
    columns = (i[first], i[last], low, high, parallel[first])
    return list(map(_Ladder, *(column.tolist() for column in columns)))


def _join_bulges(ladders: list[_Ladder], stretch: Ints) -> list[_Ladder]:
    """Join ladders that a β-bulge links. Each looks only at the few that ended just before it."""
    joined: list[_Ladder] = []
    recent: list[_Ladder] = []
    for ladder in ladders:
        recent = [old for old in recent if ladder.first_i - old.last_i - 1 <= BULGE_LONG]
        for old in recent:
            if _bulge_links(old, ladder, stretch):
                old.last_i = ladder.last_i
                old.low_j = min(old.low_j, ladder.low_j)
                old.high_j = max(old.high_j, ladder.high_j)
                break
        else:
            joined.append(ladder)
            recent.append(ladder)
    return joined


def _bulge_links(old: _Ladder, new: _Ladder, stretch: Ints) -> bool:
    extra_i = new.first_i - old.last_i - 1
    extra_j = (new.low_j - old.high_j if old.parallel else old.low_j - new.high_j) - 1
    return bool(
        old.parallel == new.parallel
        and extra_i >= 0
        and -1 <= extra_j <= BULGE_LONG  # the two may share a residue of the second strand
        and min(extra_i, extra_j) <= BULGE_SHORT
        and stretch[old.first_i] == stretch[new.last_i]
        and stretch[old.low_j] == stretch[new.low_j]
    )
