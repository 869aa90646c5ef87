"""Classifying structures."""

from functools import cache
from typing import Any

from apiflask import APIBlueprint
from flask import Response
from marshmallow import fields
from werkzeug.datastructures import FileStorage

from qbiokernel import torsion
from qbiokernel.errors import InputError
from qbiokernel.torsion.ids import ID_EXAMPLES
from qbiokernel.torsion.structure import Structure
from qbiokernel.web import state
from qbiokernel.web.api import shapes
from qbiokernel.web.api.answers import FORMATS, as_file, as_json, documented, in_format, kept
from qbiokernel.web.api.fields import EXAMPLE, Fields, about, choice, file_name, flag, keep, upload

routes = APIBlueprint("torsion", __name__, tag="Structures")

_SCRIPTS = {
    "coot": torsion.coot_script,
    "pymol": torsion.pymol_script,
    "chimerax": torsion.chimerax_script,
}
_FORMATS = (*FORMATS, *_SCRIPTS, "cif")
_BYTES_PER_ATOM = 160  # in gemmi's hierarchy, with its share of a residue


class StructureView(Fields):
    chain = fields.String(metadata=about("Report this chain only."))
    model = fields.Integer(metadata=about("The number of the model; by default the first."))
    all_models = flag("Classify every model of an ensemble.")
    brief = flag("Leave the long list of residues out of the JSON.")
    conformer = choice(("highest", "last"), "The conformer to show: by occupancy, or the last.")
    format = choice(
        _FORMATS, "The rows, the six panels, a script that shows the outliers, or the coordinates."
    )


class StructureUpload(StructureView):
    file = upload("A PDB, mmCIF or BinaryCIF file, gzipped or not.")
    id = fields.String(metadata=about(f"Instead of a file: {ID_EXAMPLES}, or {EXAMPLE}."))
    keep = keep()


@routes.post("/torsion")
@routes.input(StructureUpload, location="files", arg_name="form")
@routes.doc(responses=documented("Verdicts", shapes.STRUCTURE, _FORMATS, 400, 404, 413, 415, 502))
def classify(form: dict[str, Any]) -> Response:
    """Classify a structure's residues.

    The answer is what `qbiokernel torsion classify --format json` prints.
    """
    structure = _open(form.get("file"), form.get("id"))
    response = _answer(structure, form)
    if not form["keep"]:
        return response
    atoms = sum(model.count_atom_sites() for model in structure.hierarchy)
    return kept(response, structure, atoms * _BYTES_PER_ATOM)


@routes.get("/torsion/results/<token>")
@routes.input(StructureView, location="query", arg_name="view")
@routes.doc(responses=documented("Verdicts", shapes.STRUCTURE, _FORMATS))
def result(token: str, view: dict[str, Any]) -> Response:
    """Get another chain, model or format of a kept structure.

    The token `example` always names the shipped entry.
    """
    return _answer(_example() if token == EXAMPLE else state.store().get(token, Structure), view)


@routes.delete("/torsion/results/<token>")
@routes.doc(responses={204: "It is no longer held"})
def forget(token: str) -> Response:
    """Forget a kept structure at once."""
    state.store().drop(token)
    return Response(status=204)


def _open(file: FileStorage | None, entry: str | None) -> Structure:
    limit = state.settings().structure_bytes
    if file is not None and not entry:
        return torsion.parse_structure(file.read(limit + 1), file_name(file), max_bytes=limit)
    if file or not entry:
        raise InputError("send a multipart form with either a file or an id")
    if entry == EXAMPLE:
        return _example()
    # Only a parsed id may be opened: text could be a path.
    return torsion.open_structure(torsion.parse_id(entry), name=entry.strip(), max_bytes=limit)


@cache
def _example() -> Structure:
    return torsion.open_structure(torsion.EXAMPLE, name="1tii")


def _answer(structure: Structure, view: dict[str, Any]) -> Response:
    format, stem = view["format"], structure.name.partition(".")[0]
    if format == "cif":
        return as_file(structure.to_mmcif(view.get("model")), format, stem)
    classified = torsion.classify(
        structure,
        all_models=view["all_models"],
        model=view.get("model"),
        chain=view.get("chain"),
        conformer=view["conformer"],
    )
    if format in _SCRIPTS:
        return as_file(_SCRIPTS[format](classified), format, f"{stem}-outliers")
    if format == "json" and view["brief"]:
        return as_json(
            {key: part for key, part in classified.to_dict().items() if key != "residues"}
        )
    return in_format(classified, format, f"{stem}-ramachandran", torsion.ramachandran_figure)
