"""What the answers hold, as JSON Schema for the OpenAPI document. More fields may follow."""

from typing import Any

Shape = dict[str, Any]

TEXT: Shape = {"type": "string"}
WHOLE: Shape = {"type": "integer"}
FLAG: Shape = {"type": "boolean"}
NUMBER: Shape = {"type": ["number", "null"]}  # null where it is undefined


def _record(**properties: Shape) -> Shape:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _list(items: Shape) -> Shape:
    return {"type": "array", "items": items}


def _each(shape: Shape, names: str) -> dict[str, Shape]:
    return dict.fromkeys(names.split(), shape)


def _said(shape: Shape, description: str) -> Shape:
    return shape | {"description": description}


_NUMBERS = _list(NUMBER)
_ALLOWED = {"enum": ["allowed", "disallowed", None]}
_LABEL = {"enum": list("NSVFQ")}

ERROR = _record(
    error=_said(TEXT, "The cause, for a program."),
    message=_said(TEXT, "What is wrong and what to do, for a person."),
    field=_said(TEXT, "The field to give or to change."),
    choices=_said(_list(TEXT), "The signals that `lead` can name."),
) | {"required": ["error", "message"]}

_RESIDUE = _record(
    **_each(WHOLE, "model resseq"),
    **_each(TEXT, "chain icode resname altloc"),
    **_each(_said(NUMBER, "In degrees."), "phi psi omega"),
    ss=_said({"type": ["string", "null"]}, "DSSP's letter, or - for loop."),
    category={"type": ["string", "null"]},
    verdict=_said({"enum": ["favored", "allowed", "outlier", None]}, "As the wwPDB gives it."),
    percentile=_said(NUMBER, "From 0 to 100, in the Top8000 map of the category."),
    **_each(_ALLOWED, "empirical rbf quantum"),
    **_each(_said(NUMBER, "The probability of allowed."), "p_rbf p_quantum"),
    b_factor=NUMBER,
    outlier_share=_said(NUMBER, "The share of the classified models in which it is an outlier."),
)
STRUCTURE = _record(
    source=TEXT,
    file_models=_list(WHOLE),
    chains=_list(TEXT),
    predicted=_said(FLAG, "Whether b_factor holds pLDDT."),
    totals=_record(
        **_each(WHOLE, "residues judged favored allowed outliers"),
        **_each(NUMBER, "favored_percent allowed_percent outliers_percent"),
        **_each(WHOLE, "cis_proline cis_nonproline twisted"),
    ),
    notes=_said(_list(TEXT), "What could not be judged, and why."),
    outliers=_said(_list(_RESIDUE), "Worst first."),
)
STRUCTURE["properties"]["residues"] = _said(_list(_RESIDUE), "Left out if brief.")
POINTS = _record(
    totals=_record(**_each(WHOLE, "points empirical rbf quantum models_disagree")),
    points=_record(
        **_each(_NUMBERS, "phi psi p_rbf p_quantum density"),
        **_each(_list(_ALLOWED), "empirical rbf quantum"),
    ),
)

_BEAT = _record(
    **_each(WHOLE, "index sample"),
    **_each(NUMBER, "time_s rr_s confidence"),
    label=_LABEL,
    anomaly=_said(NUMBER, "Higher is more unusual. A beat is flagged above 0."),
    flagged=FLAG,
    reason=TEXT,
)
RECORDING = _record(
    **_each(TEXT, "source notice lead unit"),
    leads=_list(TEXT),
    **_each(NUMBER, "fs duration_s"),
    summary=_record(
        **_each(WHOLE, "beats flagged"),
        counts=_record(**_each(WHOLE, "N S V F Q")),
        rates=_record(**_each(NUMBER, "lowest_bpm mean_bpm highest_bpm")),
    ),
    **_each(_said(_list(_NUMBERS), "Each stretch's start and stop."), "unreadable irregular"),
    most_unusual=_list(_BEAT),
)
RECORDING["properties"]["beats"] = _said(_list(_BEAT), "Left out if brief.")
TRACE = _record(**_each(_NUMBERS, "time_s values"), thinned=FLAG)
TIMELINE = _record(
    **_each(_NUMBERS, "time_s rr_s anomaly"),
    label=_list(_LABEL),
    flagged=_list(FLAG),
    reason=_list(TEXT),
)

FIELD = _record(**_each(_list(_NUMBERS), "angle_factor gap_factor kernel"))
COMPARISON = _record(
    **_each(NUMBER, "theta_deg radius_x radius_y gap angle_factor gap_factor kernel")
)
BEAT_DETAIL = _record(
    beat=_BEAT,
    overlay=_record(**_each(_NUMBERS, "time_s beat"), normal={"type": ["array", "null"]}),
    reasons=_list(
        _record(**_each(TEXT, "feature meaning text"), **_each(NUMBER, "value usual deviation"))
    ),
    qubits=_list(
        _record(
            **_each(TEXT, "feature meaning"),
            value=NUMBER,
            **_each(_said(_NUMBERS, "⟨X⟩, ⟨Y⟩ and ⟨Z⟩."), "bloch reference"),
            turn_deg=_said(NUMBER, "The angle between those two."),
        )
    ),
    against_reference=COMPARISON,
)
