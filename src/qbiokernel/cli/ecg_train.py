"""``qbiokernel ecg train``."""

from pathlib import Path
from typing import Annotated

import typer

from qbiokernel.cli.options import SeedOption
from qbiokernel.cli.present import progress, tell
from qbiokernel.outputs import refuse_overwrite

LeadOption = Annotated[
    str | None, typer.Option(help="The signal to use in every record, by name or number from 0.")
]
AnnotatorOption = Annotated[str, typer.Option(help="The ending of the annotation files.")]


def train(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="RECORD",
            help="Annotated WFDB records, folders of them, or the databases mitdb and svdb.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="Write the model to this file.")
    ],
    lead: LeadOption = None,
    annotator: AnnotatorOption = "atr",
    seed: SeedOption = 0,
) -> None:
    """Fit a beat classifier and an anomaly detector, for ecg analyze --model."""
    from qbiokernel.ecg.examples import find_records
    from qbiokernel.ecg.training import train_model

    refuse_overwrite([output], [])
    with progress("Downloading") as advance:
        records = find_records(sources, annotator, advance)
    refuse_overwrite([output], (file for record in records for file in record.files(annotator)))
    with progress("Reading records") as advance:
        model = train_model(records, lead=lead, annotator=annotator, seed=seed, progress=advance)
    model.save(output)
    tell(f"Wrote {output}, which gives the labels {', '.join(model.classifier.classes_)}.")
    tell(f"Training {model.training_data}.")
