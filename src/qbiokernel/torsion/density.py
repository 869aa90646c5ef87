"""The empirical Ramachandran density in 1° pixels, and the allowed region that it defines.

Grids have the axes (φ, ψ). Pixel i covers [i − 180°, i − 179°).
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel import storage
from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.errors import InputError
from qbiokernel.outputs import PathLike
from qbiokernel.torsion.residues import CATEGORIES

if TYPE_CHECKING:
    import polars as pl

SHIPPED_DENSITY = Path(__file__).with_name("data") / "pdb.density"
SIDE = 360
LAYERS = (*CATEGORIES, "unknown")  # bare angles have no category
# The paper names neither value. With these, its figures for the linear and quantum kernels recur.
THRESHOLD = 1e-6
MIN_PIXELS = 100


def pixel_of(phi_deg: ArrayLike, psi_deg: ArrayLike) -> Ints:
    """Return the flat index into a grid of finite angles. +180° is −180°."""
    phi, psi = np.floor(phi_deg), np.floor(psi_deg)
    if not (np.isfinite(phi).all() and np.isfinite(psi).all()):
        raise InputError("an angle is NaN or infinite: leave undefined angles out")
    return np.asarray((phi + 180) % SIDE * SIDE + (psi + 180) % SIDE, dtype=np.intp)


def pixel_centres_deg(pixels: ArrayLike | None = None) -> Floats:
    """Return (φ, ψ), of shape (n, 2), at the centres of some pixels or of all."""
    index = np.arange(SIDE * SIDE) if pixels is None else np.asarray(pixels)
    centres: Floats = np.column_stack(np.divmod(index, SIDE)) - 179.5
    return centres


def cell_of(phi_deg: ArrayLike, psi_deg: ArrayLike, category: ArrayLike | None = None) -> Ints:
    """Return the flat index into `Density.counts` of each residue that has both angles."""
    phi, psi = np.asarray(phi_deg, float), np.asarray(psi_deg, float)
    if phi.shape != psi.shape:
        raise InputError(f"φ has shape {phi.shape} but ψ has shape {psi.shape}")
    layer, names = np.full(phi.shape, LAYERS.index("unknown")), np.asarray(category)
    for number, name in enumerate(CATEGORIES if category is not None else ()):
        layer[names == name] = number
    defined = ~(np.isnan(phi) | np.isnan(psi))
    cells: Ints = layer[defined] * SIDE * SIDE + pixel_of(phi[defined], psi[defined])
    return cells


@dataclass(frozen=True, eq=False)
class Density:
    """Counts of residues. Densities of separate sets of residues merge with ``+``.

    Attributes
    ----------
    counts : array of int, shape (layer, φ, ψ)
        A layer for each category of residue, as in `LAYERS`. D-residues are mirrored.
    credit : str
        Where the residues come from.
    """

    counts: Ints
    credit: str = ""

    def __post_init__(self) -> None:
        counts, shape = np.asarray(self.counts), (len(LAYERS), SIDE, SIDE)
        if counts.shape != shape or counts.dtype.kind not in "iu" or counts.min() < 0:
            raise InputError(f"a density holds counts of shape {shape}")

    @classmethod
    def of(
        cls, phi_deg: ArrayLike, psi_deg: ArrayLike, category: ArrayLike | None = None
    ) -> Density:
        """Count torsion pairs in degrees, leaving out those with a NaN."""
        return cls.of_cells(cell_of(phi_deg, psi_deg, category))

    @classmethod
    def of_cells(cls, cells: Ints) -> Density:
        """Count indices from `cell_of`."""
        return cls(np.bincount(cells, minlength=len(LAYERS) * SIDE**2).reshape(-1, SIDE, SIDE))

    @classmethod
    def shipped(cls) -> Density:
        """Return the density of 4.2 million residues of the Protein Data Bank."""
        return cls.load(SHIPPED_DENSITY)

    @classmethod
    def load(cls, path: PathLike) -> Density:
        """Read a file that `save` wrote."""
        with storage.reading(path, "torsion density") as content:
            counts = content["counts"].astype(np.int64, casting="same_kind")
            return cls(counts, str(content["credit"]))

    def save(self, path: PathLike) -> None:
        """Write a density file."""
        content = {"layers": LAYERS, "counts": compact(self.counts), "credit": self.credit}
        storage.write(path, "torsion density", content)

    def __add__(self, other: Density) -> Density:
        credits = dict.fromkeys(filter(None, (self.credit, other.credit)))
        return Density(self.counts + other.counts, "; ".join(credits))

    @property
    def total(self) -> Ints:
        """The counts of all categories together, of shape (φ, ψ)."""
        return np.asarray(self.counts.sum(axis=0))

    def allowed(self, threshold: float = THRESHOLD, min_pixels: int = MIN_PIXELS) -> Bools:
        """Return the paper's allowed mask: `threshold_density`, then `clean_mask`."""
        return clean_mask(threshold_density(self.total, threshold), min_pixels)

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each category and pixel that holds a residue."""
        import polars as pl

        layer, pixel = np.divmod(np.flatnonzero(self.counts), SIDE * SIDE)
        phi, psi = pixel_centres_deg(pixel).T
        counts = self.counts[self.counts > 0]
        return pl.DataFrame(
            {"category": np.array(LAYERS)[layer], "phi": phi, "psi": psi, "count": counts}
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the totals."""
        return {
            "residues": int(self.counts.sum()),
            "categories": dict(zip(LAYERS, self.counts.sum(axis=(1, 2)).tolist(), strict=True)),
            "occupied_pixels": int(np.count_nonzero(self.total)),
            "credit": self.credit,
        }


def compact(counts: Ints) -> Ints:
    """Return counts in the narrowest type that holds them, for a file."""
    return counts.astype(np.min_scalar_type(counts.max()))


def threshold_density(counts: Ints, threshold: float = THRESHOLD) -> Bools:
    """Return the pixels that hold at least the share `threshold` of all residues."""
    if not 0 <= threshold < 1:
        raise InputError(f"the threshold is a probability below 1, not {threshold}")
    return np.greater_equal(counts, max(1.0, threshold * float(counts.sum())))


def clean_mask(mask: Bools, min_pixels: int = MIN_PIXELS) -> Bools:
    """Remove the islands, and then fill the holes, of fewer than `min_pixels` on the torus."""
    without_islands = component_sizes(mask) >= max(1, min_pixels)
    return component_sizes(~without_islands) < max(1, min_pixels)


def component_sizes(mask: Bools) -> Ints:
    """Return the size of each pixel's region, and 0 outside `mask`.

    Pixels are connected by their sides, and the grid's opposite edges meet.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    index = np.arange(mask.size).reshape(mask.shape)
    links = [
        np.stack([index, np.roll(index, 1, axis)])[:, mask & np.roll(mask, 1, axis)]
        for axis in (0, 1)
    ]
    start, end = np.hstack(links)
    graph = coo_array((np.ones(len(start)), (start, end)), shape=(mask.size, mask.size))
    region = connected_components(graph, directed=False)[1]
    return np.where(mask, np.bincount(region)[region].reshape(mask.shape), 0)
