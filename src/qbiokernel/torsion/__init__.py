"""Protein backbone torsions: angles, secondary structure and Ramachandran verdicts."""

from typing import TYPE_CHECKING

from qbiokernel.lazy import lazy_exports

if TYPE_CHECKING:
    from qbiokernel.torsion.analysis import classify
    from qbiokernel.torsion.angles import Torsions
    from qbiokernel.torsion.benchmark import Benchmark, run_benchmark, run_split
    from qbiokernel.torsion.comparison import Comparison, compare
    from qbiokernel.torsion.corpus import read_density
    from qbiokernel.torsion.dataset import balanced_points
    from qbiokernel.torsion.density import Density, clean_mask, threshold_density
    from qbiokernel.torsion.ids import EntryId, parse_id
    from qbiokernel.torsion.maps import map_figure
    from qbiokernel.torsion.measuring import read_torsions
    from qbiokernel.torsion.models import TorsionModels
    from qbiokernel.torsion.plots import ramachandran_figure
    from qbiokernel.torsion.residues import CATEGORIES, categorize
    from qbiokernel.torsion.result import Classification
    from qbiokernel.torsion.sampler import probe, sample, score_grid
    from qbiokernel.torsion.structure import EXAMPLE, Structure, open_structure, parse_structure
    from qbiokernel.torsion.training import train
    from qbiokernel.torsion.viewers import chimerax_script, coot_script, pymol_script

__all__ = [
    "CATEGORIES",
    "EXAMPLE",
    "Benchmark",
    "Classification",
    "Comparison",
    "Density",
    "EntryId",
    "Structure",
    "TorsionModels",
    "Torsions",
    "balanced_points",
    "categorize",
    "chimerax_script",
    "classify",
    "clean_mask",
    "compare",
    "coot_script",
    "map_figure",
    "open_structure",
    "parse_id",
    "parse_structure",
    "probe",
    "pymol_script",
    "ramachandran_figure",
    "read_density",
    "read_torsions",
    "run_benchmark",
    "run_split",
    "sample",
    "score_grid",
    "threshold_density",
    "train",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "analysis": ["classify"],
        "angles": ["Torsions"],
        "benchmark": ["Benchmark", "run_benchmark", "run_split"],
        "comparison": ["Comparison", "compare"],
        "corpus": ["read_density"],
        "dataset": ["balanced_points"],
        "density": ["Density", "clean_mask", "threshold_density"],
        "ids": ["EntryId", "parse_id"],
        "maps": ["map_figure"],
        "measuring": ["read_torsions"],
        "models": ["TorsionModels"],
        "plots": ["ramachandran_figure"],
        "residues": ["CATEGORIES", "categorize"],
        "result": ["Classification"],
        "sampler": ["probe", "sample", "score_grid"],
        "structure": ["EXAMPLE", "Structure", "open_structure", "parse_structure"],
        "training": ["train"],
        "viewers": ["chimerax_script", "coot_script", "pymol_script"],
    },
)
