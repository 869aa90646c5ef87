"""From the bytes of a PDB, mmCIF or BinaryCIF file to gemmi's hierarchy.

The format is told by the content, so a wrongly named file reads the same.
"""

import codecs
import io
import re

import gemmi
from isal import igzip, isal_zlib

from qbiokernel.errors import InputError, LimitError, require
from qbiokernel.torsion.residues import FORCE_FIELD_NAMES

MAX_BYTES = 512 * 2**20  # unpacked; about five million atoms of mmCIF

_MMCIF_START = re.compile(rb"(?:\s|#[^\r\n]*+)*+data_", re.IGNORECASE)
# gemmi insists on these columns, which programs leave out and torsions do not need.
_OPTIONAL_COLUMNS = {"id": "0", "type_symbol": "X", "label_alt_id": ".", "label_asym_id": "."}
_BINARY_CATEGORIES = ("atom_site", "cell", "entity", "exptl", "ma_qa_metric")
_PDB_WIDTH = 78  # the last two columns hold a charge, or a line number in old entries
_ATOM_RECORDS = (b"ATOM", b"HETATM")


def unpack(content: bytes, name: str, max_bytes: int) -> bytes:
    """Return a file's content, gunzipped if need be, and never larger than `max_bytes`."""
    if content.startswith(b"\x1f\x8b"):
        try:
            with igzip.GzipFile(fileobj=io.BytesIO(content)) as stream:  # thrice as fast as gzip
                content = stream.read(max_bytes + 1)
        except (OSError, EOFError, isal_zlib.error) as error:
            raise InputError(f"{name} is a damaged or cut-off gzip file: get it again") from error
    if len(content) > max_bytes:
        raise LimitError(f"{name} is larger than the limit of {max_bytes / 2**20:g} MB, unpacked")
    return content.removeprefix(codecs.BOM_UTF8)


def parse(content: bytes, *, split: bool = False) -> tuple[gemmi.Structure, bool]:
    """Return the atoms of an unpacked file, and whether it says that its B-factors are pLDDT.

    gemmi folds residues of one chain id and number into one. With `split`, molecules that share
    a chain id are told apart first, which is slower.
    """
    if content[:1] >= b"\x80" and b"dataBlocks" in content[:1024]:
        return _from_cif(_decode_binary_cif(content), split)
    if not content.isascii():  # which both formats demand; one "?" a character keeps the columns
        content = content.decode(errors="replace").encode("ascii", errors="replace")
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    if _MMCIF_START.match(content):
        return _from_cif(gemmi.cif.read_string(content, check_level=0), split)
    return _from_pdb(content, split), False


def _from_cif(document: gemmi.cif.Document, split: bool) -> tuple[gemmi.Structure, bool]:
    for block in document:
        loop = block.find_values("_atom_site.Cartn_x").get_loop()
        if loop is None:
            continue
        for column, value in _OPTIONAL_COLUMNS.items():
            if not block.find_values(f"_atom_site.{column}"):
                loop.add_columns([f"_atom_site.{column}"], value)
        if split:
            _split_cif_chains(block)
        metrics = block.find_values("_ma_qa_metric.type")
        plddt = any("plddt" in metric.lower() for metric in metrics)
        return gemmi.make_structure_from_block(block), plddt
    return gemmi.Structure(), False


def _split_cif_chains(block: gemmi.cif.Block) -> None:
    """Name by `label_asym_id` each molecule that reuses the author's ids of an earlier one."""
    owners: dict[tuple[str, str], str] = {}
    atoms = block.find("_atom_site.", ["auth_asym_id", "auth_seq_id", "label_asym_id"])
    reusing = {row[2] for row in atoms if owners.setdefault((row[0], row[1]), row[2]) != row[2]}
    for row in atoms:
        if row[2] in reusing:
            row[0] = gemmi.cif.quote(f"{row.str(0)}-{row.str(2)}".lstrip("-"))


def _decode_binary_cif(content: bytes) -> gemmi.cif.Document:
    pdbx = require("biotite.structure.io.pdbx", "bcif")
    document = gemmi.cif.Document()
    try:
        for number, source in enumerate(pdbx.BinaryCIFFile.read(io.BytesIO(content)).values()):
            block = document.add_new_block(str(number))
            for category in filter(source.__contains__, _BINARY_CATEGORIES):
                columns = {
                    tag: [None if text in ".?" else text for text in column.as_array(str).tolist()]
                    for tag, column in source[category].items()
                }
                block.set_mmcif_category(f"_{category}.", columns)
    except MemoryError:
        raise
    except Exception as error:  # biotite and msgpack have many kinds of error for a damaged file
        raise ValueError(f"damaged BinaryCIF ({error})") from error
    return document


def _from_pdb(text: bytes, split: bool) -> gemmi.Structure:
    if _is_cut_off(text):
        raise ValueError("it is cut off in the middle of its last line")
    text = _ends_as_models(text)
    if split:
        text = _split_pdb_chains(text)
    structure = gemmi.read_pdb_string(text, _PDB_WIDTH, split_chain_on_ter=True)
    if any(map(_is_overflow_of_a_name, structure[0])):
        text = re.sub(rb"(?m)^((?:ATOM  |HETATM).{11})(\w{4})", _three_letters, text)
        structure = gemmi.read_pdb_string(text, _PDB_WIDTH, split_chain_on_ter=True)
    return structure


def _is_cut_off(text: bytes) -> bool:
    """Say whether a file stops partway through an atom. An element and a charge may be absent."""
    *_, before, last = [b"", *text[-200:].split(b"\n")]
    records = [line.startswith((*_ATOM_RECORDS, b"ANISOU")) for line in (before, last)]
    return all(records) and len(last) < min(len(before.rstrip()), 66)


def _ends_as_models(text: bytes) -> bytes:
    """Trajectories part their frames with END, where gemmi would stop reading."""
    end = text.find(b"\nEND")
    if end < 0 or text.startswith(b"\nENDMDL", end) or text.find(b"\nATOM", end) < 0:
        return text
    return re.sub(rb"(?m)^END\b", b"ENDMDL", text)


def _split_pdb_chains(text: bytes) -> bytes:
    """Put TER wherever the segment changes or the numbering starts again."""
    lines = []
    segment, number = b"", b""
    for line in text.splitlines():
        if line.startswith(_ATOM_RECORDS):
            # Numbers are right-aligned, so their text sorts as they do.
            if line[72:76].strip() != segment or line[22:26] < number:
                lines.append(b"TER")
            segment, number = line[72:76].strip(), line[22:26]
        lines.append(line)
    return b"\n".join(lines)


def _is_overflow_of_a_name(chain: gemmi.Chain) -> bool:
    """Say whether a chain's id is really the fourth letter of a name such as LYSH."""
    name = chain[0].name
    return (
        len(name + chain.name[:1]) == 4
        and name + chain.name[0] in FORCE_FIELD_NAMES
        and all(residue.name == name for residue in chain)
    )


def _three_letters(match: re.Match[bytes]) -> bytes:
    parent = FORCE_FIELD_NAMES.get(match[2].decode())
    return match[1] + parent.encode() + b" " if parent else match[0]
