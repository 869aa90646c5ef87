"""The outliers as scripts for Coot, PyMOL and ChimeraX.

Names come from the user's file, so none reaches a script except as a quoted or a plain word.
"""

import re
from collections.abc import Iterator

from qbiokernel.errors import InputError
from qbiokernel.torsion.result import Classification, Verdicts

SELECTION = "rama_outliers"

_PLAIN = re.compile(r"[A-Za-z0-9_-]*")


def coot_script(result: Classification) -> str:
    """Return a Python script for Coot that opens a list with a button for each finding.

    Outliers come first, then those among other conformers, then cis and twisted peptides.
    """
    buttons = []
    for found in (result.outliers, result.alt_outliers):
        details = (
            f"{c} outlier, {p:.3f}%" for c, p in zip(found.category, found.percentile, strict=True)
        )
        buttons += _buttons(found, details)
    odd = result.odd_peptides
    details = (
        f"{kind} peptide, omega {w:.0f}" for kind, w in zip(odd.peptide, odd.omega_deg, strict=True)
    )
    buttons += _buttons(odd, details)
    return (
        "# In Coot: Calculate > Run Script\n"
        "try:\n"
        "    interesting_things_gui\n"
        "except NameError:  # Coot 1 keeps it in a module\n"
        "    from coot_gui import interesting_things_gui\n"
        f"interesting_things_gui({'Ramachandran outliers: ' + result.source!a}, [\n"
        + "".join(f"    {button!a},\n" for button in buttons)
        + "])\n"
    )


def pymol_script(result: Classification) -> str:
    """Return a PyMOL script that selects the outliers, of any conformer, and shows them."""
    lines = [f"select {SELECTION}, none"]
    for chain, segment, number in _outliers(result, "PyMOL"):
        where = f'chain "{chain}"' + (f' and segi "{segment}"' if segment else "")
        resi = number.replace("-", "\\-")  # a bare minus is a range
        lines.append(f"select {SELECTION}, {SELECTION} or ({where} and resi {resi})")
    return "\n".join([*lines, f"show sticks, {SELECTION}", f"color red, {SELECTION}", ""])


def chimerax_script(result: Classification) -> str:
    """Return a ChimeraX script that names the outliers, of any conformer, and shows them."""
    residues = [f"/{chain or '?'}:{number}" for chain, _, number in _outliers(result, "ChimeraX")]
    if not residues:
        return "select clear\n"
    return (
        f"select {' '.join(residues)}\n"
        f"name frozen {SELECTION} sel\n"
        f"show {SELECTION} atoms\n"
        f"color {SELECTION} red\n"
    )


def _buttons(residues: Verdicts, details: Iterator[str]) -> list[list[object]]:
    """A button holds a position, which is right whatever Coot calls the molecule or the chain."""
    columns = (residues.labels(), residues.altloc, details, residues.ca_xyz.round(3).tolist())
    return [
        [f"{label}{f' ({altloc})' if altloc else ''}: {detail}", *xyz]
        for label, altloc, detail, xyz in zip(*columns, strict=True)
    ]


def _outliers(result: Classification, program: str) -> Iterator[tuple[str, str, str]]:
    """Yield the chain id, segment and number that each outlier has in the user's file."""
    places = dict.fromkeys(result.outliers.places() + result.alt_outliers.places())
    for name, resseq, icode in places:
        chain, segment = result.origins.get(name, (name, ""))
        if not _PLAIN.fullmatch(chain + segment + icode):
            raise InputError(f"{program} cannot select {name!r} {resseq}{icode}: rename the chain")
        yield chain, segment, f"{resseq}{icode}"
