"""Saying which chains and residues could not be judged, and why."""

from collections.abc import Iterable, Iterator

import gemmi
import numpy as np

from qbiokernel.arrays import Ints, Strings
from qbiokernel.torsion.angles import Torsions
from qbiokernel.torsion.atoms import CA, O
from qbiokernel.torsion.backbone import Backbone, repeated_atoms
from qbiokernel.torsion.residues import residue_label

MAX_NAMED = 20  # of a kind, in one note


def describe_gaps(
    model: gemmi.Model, backbone: Backbone, torsions: Torsions, only: str | None = None
) -> Iterator[str]:
    """Yield a sentence for each kind of gap in a model's verdicts, or in `only` one chain's."""
    atoms, names = backbone.atoms, np.array(backbone.part_names)

    def residues(indices: Ints) -> Iterator[str]:
        for atom in indices:
            if only in (None, chain := names[atoms.part[atom]]):
                label = (atoms.resseq[atom], atoms.icode[atom], atoms.resname[atom])
                yield residue_label(chain, *label)

    def chains(ids: Iterable[str]) -> Iterator[str]:
        return (chain or "(blank)" for chain in ids if only in (None, chain))

    incomplete: Strings = names[atoms.part[backbone.incomplete]]
    traces = np.zeros(0, bool)
    if len(incomplete):
        traces = ~np.isin(incomplete, backbone.chain)
    phi_psi = np.isnan([torsions.phi_deg, torsions.psi_deg])[:, : len(backbone.chain)]
    inner = backbone.chain[1:] == backbone.chain[:-1]
    at_break = np.zeros(len(backbone.chain), bool)
    at_break[1:] = inner & phi_psi[0, 1:]
    at_break[:-1] |= inner & phi_psi[1, :-1]
    alpha = backbone.index[0, :, CA]
    for reason, items in (
        ("Chains not judged, being nucleic acid", chains(_nucleic_chains(model))),
        ("Chains not judged, for lack of N, CA or C atoms", chains(incomplete[traces].tolist())),
        ("Residues not judged, for lack of N, CA or C", residues(backbone.incomplete[~traces])),
        ("Residues not judged, being at a chain break", residues(alpha[at_break])),
        ("No secondary structure, for lack of O", residues(alpha[backbone.index[0, :, O] < 0])),
        ("Residues given twice, of which the first is used", residues(repeated_atoms(atoms))),
    ):
        if listed := list(dict.fromkeys(items)):
            yield f"{reason}: {listing(listed)}."


def describe_absence(model: gemmi.Model, backbone: Backbone) -> str:
    """Say what a model with no protein backbone holds instead."""
    if len(backbone.incomplete):
        traced = np.mean(backbone.atoms.slot[backbone.incomplete] == CA) > 0.5
        return "its amino acids " + ("have CA but lack N or C" if traced else "lack N, CA or C")
    if any(True for _ in _nucleic_chains(model)):
        return "it holds nucleic acid only"
    return "no residue has atoms named N, CA and C"


def listing(items: list[str]) -> str:
    """Join names with commas, and cut a long list short."""
    more = f" and {len(items) - MAX_NAMED:,} more" if len(items) > MAX_NAMED else ""
    return ", ".join(items[:MAX_NAMED]) + more


def _nucleic_chains(model: gemmi.Model) -> Iterator[str]:
    for chain in model:
        sugars = (chain[index].find_atom("C4'", "*") for index in (0, 1))
        if len(chain) > 1 and all(sugars) and chain[1].find_atom("P", "*"):
            yield chain.name
