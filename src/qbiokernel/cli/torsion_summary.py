"""The readable summary of ``torsion classify``. The wwPDB's verdicts lead."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, get_type_hints

import numpy as np

from qbiokernel.cli.batch import Report
from qbiokernel.cli.present import text_table
from qbiokernel.torsion.comparison import Comparison
from qbiokernel.torsion.dssp import STATES
from qbiokernel.torsion.notes import listing
from qbiokernel.torsion.result import Classification, Residues, Totals, Verdicts

if TYPE_CHECKING:
    from rich.console import RenderableType

MAX_ROWS = 50  # of a list; CSV and JSON have them all


def summary(result: Classification | Comparison) -> Iterator[RenderableType]:
    """Yield the lines and tables that describe one structure."""
    if isinstance(result, Comparison):
        yield from summary(result.later)
        yield from _changes(result)
        return
    totals = result.totals
    yield _headline(result, totals)
    if totals.judged:
        yield f"\nRamachandran verdicts (wwPDB, Top8000) of {totals.judged:,} residues"
        yield f"  favored  {totals.favored_percent:6.2f}%  {totals.favored:7,}"
        yield f"  allowed  {totals.allowed_percent:6.2f}%  {totals.allowed:7,}"
        yield f"  outliers {totals.outliers_percent:6.2f}%  {totals.outliers:7,}"
    elif not totals.modified:
        yield "No residue has both φ and ψ, so there are no verdicts."
    if totals.modified:
        yield (
            f"Modified residues, which a wwPDB report does not count: {totals.modified:,}, "
            f"of which outliers: {totals.modified_outliers:,}"
        )
    b_heading = "pLDDT" if result.predicted else "B-factor"
    yield from _outliers("Outliers", result.outliers, b_heading, totals.models > 1)
    hidden = "Outliers in conformers that are not shown or counted"
    yield from _outliers(hidden, result.alt_outliers, b_heading, totals.models > 1)
    yield ""
    yield from _peptides(result, totals)
    yield from _secondary_structure(result.residues)
    if totals.judged:
        yield from _models(result.residues)
    if result.notes:
        yield "\n" + "\n".join(result.notes)


def summary_row(result: Classification | Comparison) -> dict[str, Any]:
    """Return a structure's row of ``--summary``."""
    result = result.later if isinstance(result, Comparison) else result
    return asdict(result.totals) | {"notes": " ".join(result.notes) or None}


REPORT: Report[Classification | Comparison] = Report(
    summary,
    summary_row,
    columns=get_type_hints(Totals) | {"notes": str},
    headings={
        "residues": "residues",
        "favored_percent": "favored %",
        "allowed_percent": "allowed %",
        "outliers_percent": "outliers %",
        "outliers": "outliers",
        "alt_outliers": "in other conformers",
        "cis_nonproline": "cis non-Pro",
        "twisted": "twisted",
    },
)


def _headline(result: Classification, totals: Totals) -> str:
    chains = [chain or "(blank)" for chain in dict.fromkeys(result.residues.chain.tolist())]
    line = f"{result.source}: {totals.residues:,} residues in chain{'s' * (len(chains) > 1)} "
    line += listing(chains)
    if totals.models > 1:
        return f"{line} of {totals.models:,} models"
    if len(result.file_models) > 1:
        return f"{line} (the first of {len(result.file_models):,} models: see --all-models)"
    return line


def _outliers(
    title: str, outliers: Verdicts, b_heading: str, ensemble: bool
) -> Iterator[RenderableType]:
    if not len(outliers):
        return
    headings = ["residue", "category", "φ", "ψ", "percentile", b_heading]
    rows: dict[str, list[str]] = {}
    for label, found in zip(outliers.labels(), outliers.to_records(), strict=True):
        label += f" ({found['altloc']})" if found["altloc"] and not ensemble else ""
        category = ", ".join([found["category"], *filter(found.get, ("mirrored", "modified"))])
        row = [label, category, f"{found['phi']:.1f}", f"{found['psi']:.1f}"]
        row += [f"{found['percentile']:.3f}", f"{found['b_factor'] or 0:.1f}"]
        if ensemble and "outlier_share" in found:
            row += [str(found["model"]), f"{found['outlier_share']:.0%}"]
        rows.setdefault(label, row)  # in an ensemble, a residue's worst model stands for it
    listed = list(rows.values())
    if len(listed[0]) > len(headings):
        headings += ["worst in", "of models"]
        listed.sort(key=lambda row: -float(row[-1].rstrip("%")))
    yield f"\n{title}, {'most often' if 'worst in' in headings else 'worst'} first"
    yield text_table(headings, listed[:MAX_ROWS], left=2)
    if len(listed) > MAX_ROWS:
        yield f"and {len(listed) - MAX_ROWS:,} more: see --format json"


def _peptides(result: Classification, totals: Totals) -> Iterator[str]:
    yield (
        f"Peptide bonds: {totals.cis_proline:,} cis-proline, "
        f"{totals.cis_nonproline:,} cis non-proline, {totals.twisted:,} twisted"
    )
    odd = result.odd_peptides
    for kind in ("cis", "twisted"):
        some = odd.take(odd.peptide == kind)
        if omega := dict(zip(some.labels(), some.omega_deg.tolist(), strict=True)):
            yield f"  {kind}, before " + listing([f"{at} (ω {w:.0f}°)" for at, w in omega.items()])


def _secondary_structure(residues: Residues) -> Iterator[str]:
    counts = Counter(residues.ss[residues.ss != ""].tolist())
    shares = [
        (name, counts[state] / counts.total()) for state, name in STATES.items() if counts[state]
    ]
    if shares:
        parts = (
            f"{share:.0%} {name}" if share >= 0.005 else f"<1% {name}" for name, share in shares
        )
        yield "Secondary structure (DSSP): " + ", ".join(parts)


def _models(residues: Residues) -> Iterator[str]:
    same = np.mean((residues.kernel_verdict == residues.verdict)[residues.verdict != ""])
    yield (
        f"Residue-aware kernel models: the same verdict on {same:.1%} of residues; "
        f"outliers: {np.sum(residues.kernel_verdict == 'outlier'):,}"
    )
    empirical, rbf, quantum = (
        np.sum(column == "disallowed")
        for column in (residues.empirical, residues.rbf, residues.quantum)
    )
    yield (
        f"Disallowed on one map for all residue types: {empirical:,} empirical, {rbf:,} RBF, "
        f"{quantum:,} quantum-inspired"
    )


def _changes(comparison: Comparison) -> Iterator[str]:
    before, after = comparison.earlier.totals, comparison.later.totals
    yield (
        f"\nAgainst {comparison.earlier.source}: "
        f"outliers {before.outliers:,} → {after.outliers:,}, "
        f"favored {before.favored_percent:.2f}% → {after.favored_percent:.2f}%"
    )
    for name, residues in comparison.groups().items():
        if len(residues) or name != "removed":
            names = listing(list(dict.fromkeys(residues.labels())))
            yield f"  {name:<9} {len(residues):4,}  {names}".rstrip()
