"""Opening a structure from a path, an id or an upload, and writing it for a viewer."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

import gemmi

from qbiokernel.errors import DownloadError, InputError, LimitError, QbiokernelError
from qbiokernel.outputs import PathLike
from qbiokernel.torsion.atoms import Atoms, backbone_atoms, single_model
from qbiokernel.torsion.backbone import Backbone, Conformer, build_backbone, repeated_atoms
from qbiokernel.torsion.chains import has_mixed_segments
from qbiokernel.torsion.formats import MAX_BYTES, parse, unpack
from qbiokernel.torsion.ids import ID_EXAMPLES, EntryId, fetch_entry, parse_id
from qbiokernel.torsion.mmcif import viewer_text

# wwPDB entry 1TII (CC0): heat-labile enterotoxin IIb, by van den Akker and Hol.
EXAMPLE = Path(__file__).with_name("data") / "1tii.pdb.gz"
# The endings by which structures are found in a folder; .pdb1 is an assembly.
SUFFIXES = tuple(
    f".{kind}{packing}"
    for kind in ("pdb", "pdb1", "ent", "cif", "mmcif", "bcif")
    for packing in ("", ".gz")
)


@dataclass(frozen=True)
class Structure:
    """A parsed coordinate file.

    Attributes
    ----------
    name : str
        What messages and the ``source`` column call it.
    hierarchy : gemmi.Structure
    first_atoms : Atoms
        The backbone atoms of the first model.
    says_plddt : bool
        Whether the file says that its B-factor column holds pLDDT.
    chain : str or None
        The one chain to report, as in ``1hv4_A``.
    """

    name: str
    hierarchy: gemmi.Structure
    first_atoms: Atoms
    says_plddt: bool = False
    chain: str | None = None

    @property
    def models(self) -> list[int]:
        """The numbers of the models, in the file's order."""
        return [model.num for model in self.hierarchy]

    def model_index(self, number: int | None) -> int:
        """Return the index of the model of a number, or of the first."""
        if number is not None and number not in self.models:
            raise InputError(f"{self.name} has no model {number}")
        return 0 if number is None else self.models.index(number)

    def backbone(self, index: int = 0, conformer: Conformer = "highest") -> Backbone:
        """Return the protein residues of the model at an index."""
        atoms = backbone_atoms(self.hierarchy, index) if index else self.first_atoms
        return build_backbone(self.hierarchy[index], atoms, conformer)

    def to_mmcif(self, model: int | None = None) -> str:
        """Return one model, by default the first, as mmCIF text for a viewer.

        Its ``auth_asym_id``, ``auth_seq_id`` and ``pdbx_PDB_ins_code`` are the ``chain``,
        ``resseq`` and ``icode`` of a classification. Nothing of the header is passed on.
        """
        index = self.model_index(model)
        return viewer_text(single_model(self.hierarchy, index), self.backbone(index))


def open_structure(
    source: PathLike | EntryId, *, name: str | None = None, max_bytes: int = MAX_BYTES
) -> Structure:
    """Read a file, or fetch an entry.

    Parameters
    ----------
    source : path, str or EntryId
        A string is a path if such a file exists, and otherwise an id. An `EntryId` never touches
        any file but its own download.
    name : str, optional
        What to call the structure; by default, `source` as given.
    max_bytes : int, optional
        The largest unpacked size to accept.
    """
    if isinstance(source, EntryId):
        return _open_entry(source, name or str(source), max_bytes)
    name = name or os.fspath(source)
    try:
        with Path(source).open("rb") as stream:
            content = stream.read(max_bytes + 1)
    except FileNotFoundError:
        try:
            entry = parse_id(os.fspath(source))
        except InputError:
            raise InputError(f"{name}: no such file, and not an id such as {ID_EXAMPLES}") from None
        return _open_entry(entry, name, max_bytes)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error
    return parse_structure(content, name, max_bytes=max_bytes)


def parse_structure(content: bytes, name: str, *, max_bytes: int = MAX_BYTES) -> Structure:
    """Read the bytes of a PDB, mmCIF or BinaryCIF file, gzipped or not.

    Raises
    ------
    LimitError
        If they unpack to more than `max_bytes`.
    InputError
        If they are no structure.
    """
    content = unpack(content, name, max_bytes)
    try:
        structure = _parse(content, name, split=False)
        if len(repeated_atoms(structure.first_atoms)) or has_mixed_segments(structure.hierarchy[0]):
            return _parse(content, name, split=True)
    except QbiokernelError:
        raise
    except (RuntimeError, ValueError, IndexError) as error:  # gemmi's complaints
        cause = re.sub(r"^data:(\d+)\S*", r"line \1:", " ".join(str(error).split()))
        raise InputError(f"cannot read {name}: {cause[:200]}") from error
    return structure


def _parse(content: bytes, name: str, *, split: bool) -> Structure:
    hierarchy, says_plddt = parse(content, split=split)
    hierarchy.remove_empty_chains()
    for index in reversed(range(len(hierarchy))):
        if not len(hierarchy[index]):
            del hierarchy[index]
    if not len(hierarchy):
        fault = "has no atoms" if content.strip() else "is empty"
        raise InputError(f"{name} {fault}: give a PDB, mmCIF or BinaryCIF coordinate file")
    return Structure(name, hierarchy, backbone_atoms(hierarchy, 0), says_plddt)


def _open_entry(entry: EntryId, name: str, max_bytes: int) -> Structure:
    path = fetch_entry(entry)
    try:
        return replace(open_structure(path, name=name, max_bytes=max_bytes), chain=entry.chain)
    except LimitError:
        raise
    except InputError as error:
        path.unlink(missing_ok=True)  # such as a proxy's error page, which must not stay cached
        raise DownloadError(f"the server sent no structure for {name}: try again") from error
