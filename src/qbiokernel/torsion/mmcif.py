"""Writing one model as mmCIF that a viewer can draw, whatever the file that it came from."""

from itertools import groupby

import gemmi

from qbiokernel.torsion.atoms import CA
from qbiokernel.torsion.backbone import Backbone

_GROUPS = ("block_name", "entry", "entity", "entity_poly", "entity_poly_seq", "struct_asym")
# What a file with no element column makes of an amino acid's CA, CD, CE, HG, NE, ND, NH and OG.
_MISREAD_ELEMENTS = {"X", "Ca", "Cd", "Ce", "Hg", "Ne", "Nd", "Nh", "Og"}


def viewer_text(single: gemmi.Structure, backbone: Backbone) -> str:
    """Give a one-model structure the chain names of its `backbone`, and return it as mmCIF.

    Viewers draw no cartoon without entities and ``label_*`` ids, so these are made afresh.
    """
    atoms, alpha = backbone.atoms, backbone.index[0, :, CA]
    protein = set(zip(atoms.part[alpha].tolist(), atoms.resseq[alpha].tolist(), strict=True))
    single.name = "structure"
    single.add_entity_types(overwrite=False)
    for part, chain in enumerate(single[0]):
        chain.name = backbone.part_names[part]
        for residue in chain:
            if (part, residue.seqid.num) in protein and residue.find_atom("N", "*"):
                residue.entity_type = gemmi.EntityType.Polymer
                _mend_elements(residue)
    single.merge_chain_parts()
    for chain in single[0]:
        for kind, residues in groupby(chain, lambda residue: residue.entity_type):
            _add_entity(single, kind, list(residues))
    single.ensure_entities()  # fills in the kind of each polymer
    groups = dict.fromkeys([*_GROUPS, "atoms", "group_pdb", "auth_all"], True)
    return single.make_mmcif_document(gemmi.MmcifOutputGroups(False, **groups)).as_string()


def _mend_elements(residue: gemmi.Residue) -> None:
    for atom in residue:
        if atom.element.name in _MISREAD_ELEMENTS:
            atom.element = gemmi.Element(atom.name.lstrip("0123456789")[:1])


def _add_entity(
    structure: gemmi.Structure, kind: gemmi.EntityType, residues: list[gemmi.Residue]
) -> None:
    entity = gemmi.Entity(str(len(structure.entities) + 1))
    entity.entity_type, entity.subchains = kind, [f"M{entity.name}"]
    polymer = kind == gemmi.EntityType.Polymer
    sequence: list[str] = []
    for _, alternatives in groupby(residues, lambda residue: str(residue.seqid)):
        names = []
        for residue in alternatives:
            residue.entity_id, residue.subchain = entity.name, entity.subchains[0]
            residue.label_seq = len(sequence) + 1 if polymer else None
            names.append(residue.name)
        sequence.append(",".join(names))
    entity.full_sequence = sequence if polymer else []
    structure.entities.append(entity)
