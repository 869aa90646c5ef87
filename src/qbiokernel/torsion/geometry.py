"""Lengths and angles of many points at once. Coordinates lie along the last axis."""

import numpy as np

from qbiokernel.arrays import Floats

_NEXT, _PREVIOUS = np.array([1, 2, 0]), np.array([2, 0, 1])


def dot(a: Floats, b: Floats) -> Floats:
    product: Floats = np.einsum("...i,...i->...", a, b)
    return product


def cross(a: Floats, b: Floats) -> Floats:
    # np.cross spends longer on its axes than on a protein's worth of arithmetic.
    return a[..., _NEXT] * b[..., _PREVIOUS] - a[..., _PREVIOUS] * b[..., _NEXT]


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def dihedrals_deg(path: Floats) -> Floats:
    """Return the IUPAC dihedral angle about each inner bond of paths of atoms.

    Parameters
    ----------
    path : array, shape (atoms, n, 3)

    Returns
    -------
    array, shape (atoms - 3, n)
        Degrees; NaN where three atoms lie on a line or two coincide.
    """
    bonds = path[1:] - path[:-1]
    normals = cross(bonds[:-1], bonds[1:])
    sine = dot(bonds[:-2], normals[1:]) * length(bonds[1:-1])
    cosine = dot(normals[:-1], normals[1:])
    return np.where((sine == 0) & (cosine == 0), np.nan, np.degrees(np.arctan2(sine, cosine)))
