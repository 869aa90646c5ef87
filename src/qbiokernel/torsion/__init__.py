"""Protein backbone torsions: angles, secondary structure and Ramachandran verdicts."""

from typing import TYPE_CHECKING

from qbiokernel.lazy import lazy_exports

if TYPE_CHECKING:
    from qbiokernel.torsion.analysis import classify
    from qbiokernel.torsion.angles import Torsions
    from qbiokernel.torsion.comparison import Comparison, compare
    from qbiokernel.torsion.ids import EntryId, parse_id
    from qbiokernel.torsion.measuring import read_torsions
    from qbiokernel.torsion.plots import ramachandran_figure
    from qbiokernel.torsion.residues import CATEGORIES, categorize
    from qbiokernel.torsion.result import Classification
    from qbiokernel.torsion.structure import EXAMPLE, Structure, open_structure, parse_structure
    from qbiokernel.torsion.viewers import chimerax_script, coot_script, pymol_script

__all__ = [
    "CATEGORIES",
    "EXAMPLE",
    "Classification",
    "Comparison",
    "EntryId",
    "Structure",
    "Torsions",
    "categorize",
    "chimerax_script",
    "classify",
    "compare",
    "coot_script",
    "open_structure",
    "parse_id",
    "parse_structure",
    "pymol_script",
    "ramachandran_figure",
    "read_torsions",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "analysis": ["classify"],
        "angles": ["Torsions"],
        "comparison": ["Comparison", "compare"],
        "ids": ["EntryId", "parse_id"],
        "measuring": ["read_torsions"],
        "plots": ["ramachandran_figure"],
        "residues": ["CATEGORIES", "categorize"],
        "result": ["Classification"],
        "structure": ["EXAMPLE", "Structure", "open_structure", "parse_structure"],
        "viewers": ["chimerax_script", "coot_script", "pymol_script"],
    },
)
