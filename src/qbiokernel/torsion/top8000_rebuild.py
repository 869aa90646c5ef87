"""Sample the shipped Top8000 table from PyPI's ``cctbx-base``.

Run ``python -m qbiokernel.torsion.top8000_rebuild``.
"""

import numpy as np

from qbiokernel.errors import require
from qbiokernel.outputs import whole_file

CCTBX_NAMES = {
    "general": "general",
    "Gly": "glycine",
    "Ile/Val": "isoleucine or valine",
    "pre-Pro": "pre-proline",
    "trans-Pro": "trans-proline",
    "cis-Pro": "cis-proline",
}


def main() -> None:
    # cctbx crashes on import once gemmi is loaded, so it comes first.
    evaluate = require("mmtbx.rotamer.ramachandran_eval", "top8000").RamachandranEval().evaluate
    from qbiokernel.torsion.residues import CATEGORIES
    from qbiokernel.torsion.top8000 import NODES_DEG, TABLE

    fractions = [
        [[evaluate(CCTBX_NAMES[category], [phi, psi]) for psi in NODES_DEG] for phi in NODES_DEG]
        for category in CATEGORIES
    ]
    # cctbx keeps six decimals, so whole millionths lose nothing and pack well.
    millionths = np.rint(np.multiply(fractions, 1e6)).astype(np.int32)
    with whole_file(TABLE) as scratch:
        np.savez_compressed(scratch, millionths=millionths)


if __name__ == "__main__":
    main()
