"""From a source to the torsions of its models, with no verdict yet."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

import numpy as np

from qbiokernel.arrays import Bools, Ints, Strings
from qbiokernel.errors import InputError
from qbiokernel.outputs import PathLike
from qbiokernel.torsion.angles import Torsions, measure
from qbiokernel.torsion.backbone import Backbone, Conformer
from qbiokernel.torsion.ids import EntryId
from qbiokernel.torsion.notes import describe_absence, listing
from qbiokernel.torsion.structure import Structure, open_structure

Source = PathLike | EntryId | Structure


def read_torsions(
    source: Source, *, all_models: bool = False, conformer: Conformer = "highest"
) -> Torsions:
    """Return the residues and angles that `classify` would, and do nothing more."""
    structure = source if isinstance(source, Structure) else open_structure(source)
    measured = measure_models(structure, all_models, None, conformer)
    torsions = Torsions.concatenate([m.torsions.take(np.arange(m.size)) for m in measured])
    return torsions.take(in_chain(structure.name, torsions.chain, structure.chain))


@dataclass(frozen=True)
class Measured:
    """One model. The first `size` torsions are its shown conformers; `residue` is of them all."""

    index: int
    backbone: Backbone
    torsions: Torsions
    residue: Ints

    @property
    def size(self) -> int:
        return len(self.backbone.chain)


def measure_models(
    structure: Structure, all_models: bool, model: int | None, conformer: Conformer
) -> Iterator[Measured]:
    """Yield each of the chosen models that has protein, and raise if none has."""
    if conformer not in get_args(Conformer):
        raise InputError(f"conformer must be 'highest' or 'last', not {conformer!r}")
    numbers = structure.models
    indices = range(len(numbers)) if all_models else [structure.model_index(model)]
    found = False
    for index in indices:
        backbone = structure.backbone(index, conformer)
        if len(backbone.chain):
            found = True
            yield Measured(index, backbone, *measure(backbone, numbers[index]))
    if not found:
        reason = describe_absence(structure.hierarchy[index], backbone)
        raise InputError(f"{structure.name} has no protein backbone: {reason}")


def in_chain(name: str, chains: Strings, chain: str | None) -> Bools:
    """Select the rows of one chain, or of all."""
    if chain is None:
        return np.ones(len(chains), bool)
    wanted: Bools = chains == chain
    if not wanted.any():
        present = listing([each or "(blank)" for each in dict.fromkeys(chains.tolist())])
        raise InputError(f"{name} has no protein chain {chain}: it has {present}")
    return wanted
