"""Classifying a structure, or bare angles: read, measure, assign secondary structure, judge."""

from __future__ import annotations

import os

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Array, Bools, Floats, Strings
from qbiokernel.errors import InputError
from qbiokernel.torsion import top8000
from qbiokernel.torsion.angles import Torsions, from_angles
from qbiokernel.torsion.atoms import O
from qbiokernel.torsion.backbone import Backbone, Conformer
from qbiokernel.torsion.dssp import secondary_structure
from qbiokernel.torsion.ids import EntryId
from qbiokernel.torsion.measuring import Measured, Source, in_chain, measure_models
from qbiokernel.torsion.models import TorsionModels
from qbiokernel.torsion.notes import describe_gaps
from qbiokernel.torsion.residues import by_name, is_proline
from qbiokernel.torsion.result import Classification, Residues, Verdicts
from qbiokernel.torsion.structure import Structure, open_structure


def classify(
    source: Source | ArrayLike,
    *,
    all_models: bool = False,
    model: int | None = None,
    chain: str | None = None,
    conformer: Conformer = "highest",
    category: ArrayLike | None = None,
    models: TorsionModels | None = None,
) -> Classification:
    """Give each protein residue its angles, its secondary structure and its verdicts.

    Parameters
    ----------
    source : path, id, Structure, or array of shape (n, 2)
        A PDB, mmCIF or BinaryCIF file; an id such as ``1hv4``, ``1hv4_A`` or ``AF-P69905``; or
        rows of φ and ψ in degrees, with NaN for an undefined angle.
    all_models : bool, default False
        Classify every model of an ensemble, not only the first.
    model : int, optional
        Classify the model of this number instead of the first.
    chain : str, optional
        Report this chain only. The others still count for secondary structure.
    conformer : {"highest", "last"}
        Show each residue's conformer of highest occupancy, or the last one, as mkdssp does.
    category : str or array of str, optional
        For bare angles, the Ramachandran category of each; by default ``general``.
    models : TorsionModels, optional
        The kernel models; by default the shipped ones.

    Raises
    ------
    InputError
        If the source cannot be read or has no protein backbone.
    DownloadError
        If an id cannot be fetched.
    """
    models = models or TorsionModels.shipped()
    if not isinstance(source, str | os.PathLike | EntryId | Structure):
        judged = judge(from_angles(source, "general" if category is None else category))
        blank = np.zeros(len(judged), bool)
        residues = _describe(judged, np.full(len(judged), ""), blank, models)
        return Classification("angles", residues, judged.take(blank), (1,), False, (), {})
    if category is not None:
        raise InputError("category is for bare angles: a structure's residues have their own")

    structure = source if isinstance(source, Structure) else open_structure(source)
    measured = list(measure_models(structure, all_models, model, conformer))
    judged = judge(Torsions.concatenate([each.torsions for each in measured]))
    offsets = np.cumsum([0] + [each.size for each in measured])
    residue = np.concatenate([m.residue + at for m, at in zip(measured, offsets, strict=False)])
    shown = np.concatenate([np.arange(len(m.residue)) < m.size for m in measured])
    alt_outlier = np.zeros(offsets[-1], bool)
    alt_outlier[residue[~shown & (judged.verdict == "outlier")]] = True
    try:
        ss = np.concatenate([assign_states(each) for each in measured])
    except InputError as error:
        raise InputError(f"{structure.name}: {error}") from error

    chain = structure.chain if chain is None else chain
    wanted = in_chain(structure.name, judged.chain, chain)
    rows = wanted[shown]
    first = measured[0]
    hierarchy = structure.hierarchy[first.index]
    return Classification(
        source=structure.name,
        residues=_describe(judged.take(wanted & shown), ss[rows], alt_outlier[rows], models),
        alternates=judged.take(wanted & ~shown),
        file_models=tuple(structure.models),
        predicted=structure.says_plddt or _looks_predicted(structure, first.backbone),
        notes=tuple(describe_gaps(hierarchy, first.backbone, first.torsions, chain)),
        origins={
            name: (part.name, part[0].segment)
            for part, name in zip(hierarchy, first.backbone.part_names, strict=True)
            if name != part.name
        },
    )


def judge(torsions: Torsions) -> Verdicts:
    """Give the wwPDB's verdict on each residue that has both φ and ψ."""
    defined = torsions.category != ""
    phi_deg, psi_deg = torsions.l_angles()
    percentile, verdict = top8000.judge(
        torsions.category[defined], phi_deg[defined], psi_deg[defined]
    )
    return Verdicts(
        **torsions.columns(),
        percentile=_spread(percentile, defined),
        verdict=_spread(verdict, defined),
    )


def assign_states(measured: Measured) -> Strings:
    """Return the DSSP state of each residue of a model, in its shown conformer."""
    torsions, size = measured.torsions, measured.size
    return secondary_structure(
        measured.backbone.xyz,
        measured.backbone.chain,
        by_name(is_proline, torsions.resname[:size]),
        torsions.phi_deg[:size],
        torsions.psi_deg[:size],
    )


def _describe(judged: Verdicts, ss: Strings, alt_outlier: Bools, models: TorsionModels) -> Residues:
    defined = judged.verdict != ""
    scores = models.score(judged.phi_deg[defined], judged.psi_deg[defined])
    phi_deg, psi_deg = judged.l_angles()
    kernel_verdict = models.verdict(judged.category[defined], phi_deg[defined], psi_deg[defined])

    def in_words(allowed: Bools) -> Strings:
        return _spread(np.where(allowed, "allowed", "disallowed"), defined)

    return Residues(
        **judged.columns(),
        ss=ss,
        empirical=in_words(scores.empirical),
        rbf=in_words(scores.rbf),
        quantum=in_words(scores.quantum),
        p_rbf=_spread(scores.p_rbf.astype(float), defined),
        p_quantum=_spread(scores.p_quantum.astype(float), defined),
        kernel_verdict=_spread(kernel_verdict, defined),
        alt_outlier=alt_outlier,
        outlier_share=_outlier_share(judged),
    )


def _outlier_share(judged: Verdicts) -> Floats:
    """Return the fraction of the models that judge a residue in which it is an outlier."""
    outlier, defined = judged.verdict == "outlier", judged.verdict != ""
    if np.all(judged.model == judged.model[:1]):
        return np.where(defined, outlier, np.nan)
    numbers: dict[object, int] = {}
    residue = np.array([numbers.setdefault(key, len(numbers)) for key in judged.places()])
    counts = np.bincount(residue, defined)
    share: Floats = np.bincount(residue, outlier) / np.where(counts, counts, np.nan)
    return share.take(residue)


def _looks_predicted(structure: Structure, backbone: Backbone) -> bool:
    """Recognise pLDDT where the file does not declare it: no experiment, one value a residue."""
    hierarchy = structure.hierarchy
    if hierarchy.cell.is_crystal() or hierarchy.resolution or "_exptl.method" in hierarchy.info:
        return False
    values = backbone.atoms.b_factor[backbone.index[0, :, :O]]
    varies = values.min() < values.max()
    return bool(
        varies and values.min() >= 0 and values.max() <= 100 and np.ptp(values, 1).max() == 0
    )


def _spread(values: Array, defined: Bools) -> Array:
    """Put values where `defined` is true, and NaN or empty text elsewhere."""
    spread = np.full(len(defined), "" if values.dtype.kind == "U" else np.nan, values.dtype)
    spread[defined] = values
    return spread
